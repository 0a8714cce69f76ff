"""One visitor's interests: the weight of what they saw, its concepts and words, and the hierarchy of those."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from scipy import sparse

from ontoprob.arrays import Floats, Ints, concatenate, ints
from ontoprob.errors import Fault, QueryError, require_option
from ontoprob.graph import spelling
from ontoprob.graph.changing import Spelled
from ontoprob.graph.vocabulary import OWL, RDF, RDFS, SKOS
from ontoprob.results.wording import counted
from ontoprob.toolkits.visitors.collection import Collection
from ontoprob.toolkits.visitors.interest_tree import divide
from ontoprob.toolkits.visitors.naming import Directory
from ontoprob.toolkits.visitors.profile_listing import Profile, aligned, number
from ontoprob.toolkits.visitors.vocabulary import VIS
from ontoprob.words import language_of, located_terms

if TYPE_CHECKING:
    from ontoprob.toolkits.visitors.museum import Museum

MAX_TERMS = 2000
_FAINTEST = 0.01
_TREND = 1.2
_DAY = 86_400
_SAMPLE = 2000
_COLUMNS: dict[str, pl.DataType | type[pl.DataType]] = {
    "interest": pl.String,
    "parent": pl.String,
    "terms": pl.List(pl.String),
    "weight": pl.Float64,
    "trend": pl.String,
    "items": pl.Int64,
}


def find_interests(
    museum: Museum,
    visitor: str | None,
    *,
    seen: Sequence[str],
    like: Sequence[str],
    dislike: Sequence[str],
    half_life: float,
    language: str,
) -> Interests:
    require_option(half_life > 0, "half-life", half_life, "a number above 0")
    if visitor is None and not seen and not like:
        raise QueryError(Fault("bad-option", "Whose interests?", "Give --visitor NAME, or items with --seen."))
    log, collection = museum.log, museum.collection if len(museum.collection) else _individuals(museum)
    visits = ints([]) if visitor is None else np.flatnonzero(log.visitors[log.trips] == museum.visitor(visitor))
    added, liked, disliked = (collection.find([x] if isinstance(x, str) else x) for x in (seen, like, dislike))
    if len(both := np.intersect1d(liked, disliked)):
        message = "It is both liked and disliked."
        raise QueryError(Fault("bad-option", message, "Give it once.", collection.names[both[0]]))
    rated = np.append(liked, disliked)
    items, places = np.unique(np.concatenate([log.items[visits], added, rated]), return_inverse=True)

    # Feedback that is given now takes the place of all earlier visits to its item.
    verdicts = [_verdicts(log.ratings)[visits], np.zeros(len(added)), np.ones(len(liked)), -np.ones(len(disliked))]
    worth = np.interp(np.concatenate(verdicts), [-1, 0, 1], [-1, 1, 2])
    worth[: len(worth) - len(rated)] *= ~np.isin(items[places], rated)[: len(worth) - len(rated)]
    ages = np.append(_ages(np.append(log.times[visits], np.full(len(added), np.nan))), np.zeros(len(rated)))
    now, ever = (np.bincount(places, each, len(items)) for each in (worth * 0.5 ** (ages / half_life), worth))

    terms, labels, topics, specificity = _terms(collection, items, language)
    weights, lasting = (terms @ each / max(each.clip(min=0).sum(), 1e-300) for each in (now, ever))
    masses, rows, named = (terms @ now.clip(min=0)).round(12), [], []
    ranked = sorted(np.flatnonzero(weights >= _FAINTEST), key=lambda term: (-masses[term], specificity[term]))
    for cluster in divide(terms, now.clip(min=0), ints(ranked[:MAX_TERMS])):
        names = sorted(cluster.terms, key=lambda term: specificity[term])
        name, weight, before = "I" + "_".join(map(str, cluster.path)), weights[cluster.leader], lasting[cluster.leader]
        trend = "rising" if weight > _TREND * before else "fading" if before > _TREND * weight else "steady"
        count = int((terms[[cluster.leader]] @ (now > 0))[0])
        rows.append((name, name.rpartition("_")[0] or None, [labels[term] for term in names], weight, trend, count))
        named.append([topics[term] for term in names if topics[term]])
    title = f"{counted(len(rows), 'interest')} from {counted(len(items), 'item')}"
    return Interests(pl.DataFrame(rows, _COLUMNS, orient="row"), named, title, museum)


def _individuals(museum: Museum) -> Collection:
    """Where no log shows what the items are: all that is described, and is no class, property or concept."""
    kb, graph = museum.kb, museum.kb.dataset.graph
    subjects = concatenate([each.subjects for each in graph.relations.values()])
    schema = [graph[link].subjects for link in (RDFS.subClassOf, RDFS.domain, RDFS.range, SKOS.broader)]
    schema += [graph.subjects(RDF.type, kind) for kind in (OWL.Class, OWL.Ontology, SKOS.Concept)]
    nodes = np.setdiff1d(subjects, concatenate([*schema, graph[RDF.type].objects, ints(list(graph.relations))]))
    nodes = np.unique(kb.certainty.closure.canonical(nodes[~graph.terms.is_blank(nodes)]))
    return Collection(kb, Directory(kb), nodes, [""] * len(nodes))


def _verdicts(ratings: Floats) -> Floats:
    """From -1 to 1, and 0 for no rating. The scale is taken to be ±n, 0 to 1, 1 to 5, 1 to 10, or 0 to the highest."""
    low, high = float(np.nanmin(ratings, initial=1)), float(np.nanmax(ratings, initial=1))
    scales = [(-max(-low, high), max(-low, high))] if low < 0 else [(0, 1), (min(low, 1), 5), (min(low, 1), 10)]
    low, high = next((scale for scale in scales if high <= scale[1]), (0, high))
    return np.nan_to_num(2 * (ratings - low) / (high - low) - 1)


def _ages(times: Floats) -> Floats:
    """In days before the last visit, or where there are no times, in visits."""
    if np.isnan(times).all():
        return np.arange(len(times), dtype=float)[::-1]
    return np.nan_to_num((np.nanmax(times) - times) / _DAY)


def _terms(
    collection: Collection, items: Ints, language: str
) -> tuple[sparse.csr_array, list[str], list[str], list[tuple[int, int, str]]]:
    """Terms by items; and each term's label, its concept if any, and a key that puts the narrowest first."""
    concepts = collection.concepts
    sizes, depths = concepts.members.sum(axis=0), np.diff(concepts.above.indptr)
    own = concepts.members[items].T.tocsr()
    # What the whole collection is tells nothing of a visitor.
    kept = np.flatnonzero((np.diff(own.indptr) > 0) & ((sizes < len(collection)) | (len(collection) == 1)))
    labels = [concepts.labels[each] for each in kept]
    words = _words(collection, items, labels, language)
    # An item of which nothing else is known is an interest itself.
    bare = set(range(len(items))) - set(own[kept].indices.tolist()).union(*words.values())
    extents = [*((f'"{word}"', places) for word, places in words.items())]
    extents += [(collection.labels[items[place]], [place]) for place in sorted(bare)]
    further = sparse.lil_array((len(extents), len(items)), dtype=np.int32)
    for row, (_, places) in enumerate(extents):
        further[row, places] = 1
    keys = [(int(sizes[each]), -int(depths[each]), concepts.labels[each]) for each in kept]
    return (
        sparse.vstack([own[kept], further.tocsr()], format="csr"),
        [*labels, *(label for label, _ in extents)],
        [*(concepts.values[each] for each in kept), *[""] * len(extents)],
        [*keys, *((len(collection) + 1, 0, label) for label, _ in extents)],
    )


def _words(collection: Collection, items: Ints, labels: list[str], language: str) -> dict[str, list[int]]:
    """The words that recur in the items' texts, and their places. Not a concept's own, nor those of most items."""
    language = language_of(language)

    def stems(text: str) -> dict[str, str]:
        words = ((term, text[start:stop].lower()) for term, start, stop in located_terms(text, language))
        return {term: word for term, word in words if len(word) > 2 and not any(map(str.isdigit, word))}

    sample = collection.texts[:: 1 + len(collection) // _SAMPLE]
    usual, taken = Counter(each for text in sample for each in stems(text)), stems(" ".join(labels))
    places, spellings = defaultdict[str, list[int]](list), dict[str, str]()
    for place, item in enumerate(items.tolist()):
        for each, word in stems(collection.texts[item]).items():
            if each not in taken and usual[each] <= max(2, len(sample) / 2):
                places[each].append(place)
                spellings[each] = min(spellings.get(each, word), word, key=lambda word: (len(word), word))
    return {spellings[each]: found for each, found in places.items() if len(found) > 1}


class Interests(Profile):
    """A row for each interest, under the more general one. A word stands in quotes. The visitor is not named."""

    def __init__(self, rows: pl.DataFrame, topics: list[list[str]], title: str, museum: Museum) -> None:
        super().__init__(rows, title, museum.inputs, museum.warnings)
        self._topics = topics

    def _cells(self, rows: pl.DataFrame) -> dict[str, list[str]]:
        names = [
            "  " * name.count("_") + ", ".join(terms[:5]) + ", …" * (len(terms) > 5)
            for name, terms in rows["interest", "terms"].rows()
        ]
        figures = aligned("weight", rows["weight"], ".0%") | aligned("items", rows["items"], ",")
        return figures | {"trend": rows["trend"].replace("steady", "").to_list(), "interest": names}

    def _triples(self) -> Iterator[Spelled]:
        yield "_:visitor", RDF.type, VIS.Visitor
        for (name, parent, terms, weight, trend, _), topics in zip(self._rows.rows(), self._topics, strict=True):
            node = f"_:{name}"
            yield (f"_:{parent}", VIS.narrower, node) if parent else ("_:visitor", VIS.hasInterest, node)
            yield from ((node, RDF.type, VIS.Interest), (node, RDFS.label, spelling.literal(", ".join(terms))))
            yield from ((node, VIS.weight, number(weight)), (node, VIS.trend, spelling.literal(trend)))
            yield from ((node, VIS.topic, topic) for topic in topics if topic[0] == "<")
