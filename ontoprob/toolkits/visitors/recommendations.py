"""What to show a visitor next."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from scipy.special import softmax

from ontoprob.arrays import Ints, concatenate, distinct, ints
from ontoprob.errors import Fault, QueryError, did_you_mean, require_option
from ontoprob.formats.identifiers import plain_name
from ontoprob.formats.tables.keys import key
from ontoprob.graph.spelling import lexical, literal
from ontoprob.graph.vocabulary import RDF, XSD
from ontoprob.results.layout import percentages
from ontoprob.results.tabulated import Framed, WithTriples, framed
from ontoprob.results.wording import printable
from ontoprob.toolkits.visitors.reasons import Reasons
from ontoprob.toolkits.visitors.vocabulary import VIS

if TYPE_CHECKING:
    from ontoprob.toolkits.visitors.museum import Museum


class Recommendation(NamedTuple):
    item: str
    """Its IRI, or else its name in the log."""
    probability: float
    """That it is the next new item, given that there is a next and that it is among those asked for."""
    label: str
    basis: str
    """"sequence", "rule", "ontology", "nearness" or "popularity"."""
    reason: str


class Recommendations(WithTriples, Framed):
    """The likeliest first. Index it or iterate to get each `Recommendation`; `print` shows a table."""

    def __init__(self, museum: Museum, seen: Ints, items: Ints, rows: Sequence[Recommendation]) -> None:
        schema = {name: pl.Float64 if name == "probability" else pl.String for name in Recommendation._fields}
        frame = pl.DataFrame(list(map(tuple, rows)), schema, orient="row")
        super().__init__(frame, museum.inputs, museum.warnings)
        self._prefixes = museum.prefixes
        self._ranked = rows
        self._seen, self._iris = ([museum.collection.iris[item] for item in each] for each in (seen, items))

    def __getitem__(self, place: int) -> Recommendation:
        return self._ranked[place]

    def __iter__(self) -> Iterator[Recommendation]:
        return iter(self._ranked)

    def table(self, *, colour: bool = False) -> str:
        if not self._ranked:
            return "Nothing is left to recommend.\n"
        figures = percentages(self._rows["probability"].clip(1e-300), pl.zeros(len(self), eager=True))
        labels = [printable(" ".join(row.label.split())) for row in self]
        width = min(36, max(map(len, labels)))
        return "".join(
            f"{label:<{width}}  {figure:>6}  {printable(' '.join(row.reason.split()))}\n"
            for label, figure, row in zip(labels, figures, self, strict=True)
        )

    def triples(self) -> pl.DataFrame:
        name = "urn:ontoprob:ranking:" + hashlib.sha256(repr([self._seen, self._ranked]).encode()).hexdigest()[:16]
        triples = [(f"<{name}>", RDF.type, VIS.Ranking), *((f"<{name}>", VIS.after, iri) for iri in self._seen)]
        triples += [(f"<{name}>", VIS.recommends, f"<{name}:{rank + 1}>") for rank in range(len(self))]
        for rank, (iri, row) in enumerate(zip(self._iris, self, strict=True), 1):
            values = {
                RDF.type: VIS.Recommendation,
                VIS.item: iri,
                VIS.rank: literal(str(rank), XSD.integer),
                VIS.probability: literal(repr(row.probability), XSD.double),
                VIS.reason: literal(row.reason, language="en"),
            }
            triples += [(f"<{name}:{rank}>", *pair) for pair in values.items()]
        return framed(triples)


def recommend(museum: Museum, seen: Ints, likes: Sequence[str], top: int | None, only_new: bool) -> Recommendations:
    require_option(top is None or top > 0, "top", top, "1 or more")
    ranker, collection = museum.ranker, museum.collection
    seen = ints([*dict.fromkeys(seen[::-1].tolist())][::-1])
    liked = distinct(concatenate([_concepts(museum, name) for name in likes]))
    is_offered = collection.concepts.members[:, liked].sum(1) > 0 if likes else np.ones(len(collection), np.bool_)
    is_offered &= (ranker.counts.seen == 0) | (not only_new)
    is_offered[seen] = False
    if not len(offered := np.flatnonzero(is_offered)):
        return Recommendations(museum, seen, offered, [])

    ranking, reasons = ranker.rank(seen), Reasons(ranker, collection, seen, liked)
    chances = softmax(ranking.log_chances[offered])
    best = np.argsort(-chances.round(14), kind="stable")[:top]
    rows = [
        Recommendation(collection.names[i], chance, collection.labels[i], *reasons.of(i, ranking.credits[:, i]))
        for i, chance in zip(offered[best].tolist(), chances[best].tolist(), strict=True)
    ]
    return Recommendations(museum, seen, offered[best], rows)


def _concepts(museum: Museum, name: str) -> Ints:
    """Those with this value, by IRI, prefixed name, label or local name."""
    concepts, (prefix, _, local) = museum.collection.concepts, name.partition(":")
    iris = name.strip("<>"), museum.prefixes.get(prefix, f"{prefix}:") + local
    found = [place for place, value in enumerate(concepts.values) if lexical(value) in iris]
    for place, (label, value) in enumerate(zip(concepts.labels, concepts.values, strict=True)) if not found else ():
        if key(name) in (key(label), key(label.partition(": ")[2] or label), key(plain_name(value))):
            found.append(place)
    if not found:
        message = f"No item has this concept.{did_you_mean(name[:200], concepts.labels[:20_000])}"
        raise QueryError(Fault("unknown-name", message, "Name a class, or a value such as a creator.", name[:200]))
    return ints(found)
