"""From a collection to its network."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import polars as pl

from ontoprob.arrays import Floats, Ints, ints, offsets, run_starts
from ontoprob.graph.graph import Relation
from ontoprob.toolkits.retrieval import concepts
from ontoprob.toolkits.retrieval.collection import NONE, Collection
from ontoprob.toolkits.retrieval.forest import lay_out
from ontoprob.toolkits.retrieval.network import Labels, Network, Notes, Postings
from ontoprob.toolkits.retrieval.propagation import survey
from ontoprob.toolkits.retrieval.strings import Strings
from ontoprob.toolkits.retrieval.tokenizing import tokenize
from ontoprob.toolkits.retrieval.weights import WEIGHTINGS, Counts


def build(collection: Collection, weighting: str = "bm25") -> Network:
    forest = lay_out(collection.units, ints(collection.notes["unit"]))
    notes = collection.notes.with_columns(unit=forest.holders[ints(collection.notes["unit"])])
    notes = notes.sort("unit", maintain_order=True)
    labels = concepts.in_languages(collection.thesaurus.labels, notes["language"].unique().sort())
    vocabulary, occurrences, repeats, arranged = _occurrences(collection, notes, labels)

    terms, rows = occurrences.subjects, occurrences.objects
    units, expected = ints(notes["unit"])[rows], repeats * notes["probability"].to_numpy()[rows]
    is_first = run_starts(terms) | run_starts(units)
    pairs = np.cumsum(is_first) - 1
    frequencies, is_word = _sums(pairs, expected, 0), ~vocabulary.str.starts_with("<").to_numpy()
    holders = _sums(terms[is_first], np.minimum(frequencies, 1), len(vocabulary))
    is_written = is_word[terms] & (notes["concept"] == NONE).to_numpy()[rows]
    lengths = _sums(units, expected * is_written, len(forest.units.kinds))
    weights = WEIGHTINGS[weighting](Counts(terms[is_first], units[is_first], frequencies, holders, lengths), forest)
    postings = Postings(
        starts=offsets(ints(np.bincount(terms, minlength=len(vocabulary)))),
        notes=rows.astype(np.int32),
        units=units.astype(np.int32),
        weights=(weights.arcs / frequencies)[pairs] * expected,
        heaviest=float(weights.arcs.max(initial=0)),
    )
    blocks, common = survey(forest.units, weights.shares, postings)
    languages = pl.concat([notes["language"].unique(), labels["language"]]).unique().sort()
    return Network(
        weighting=weighting,
        terms=Strings.of(vocabulary),
        idfs=weights.idfs,
        prior=1 / max(2, int(np.count_nonzero(holders))),
        shares=weights.shares,
        common=common,
        units=forest.units,
        notes=Notes(
            texts=Strings.of(notes["text"]),
            units=notes["unit"].cast(pl.Int32).to_numpy(),
            languages=notes["language"].cast(pl.Enum(languages)).to_physical().cast(pl.Int32).to_numpy(),
            contexts=notes["context"].cast(pl.Int32).to_numpy(),
            probabilities=notes["probability"].to_numpy(),
        ),
        postings=postings,
        blocks=blocks,
        labels=arranged,
        languages=languages.to_list(),
        contexts=[list(names) for names in collection.contexts],
    )


def _occurrences(
    collection: Collection, notes: pl.DataFrame, labels: pl.DataFrame
) -> tuple[pl.Series, Relation, Ints, Labels]:
    """The sorted terms; each term with its notes; how often it is in each of those; and the labels."""
    thesaurus = collection.thesaurus
    rows, terms, words = tokenize(*pl.concat([part.select("text", "language") for part in (notes, labels)]))
    vocabulary = pl.Series([*(f"<{iri}>" for iri in thesaurus.iris), *words], dtype=pl.String)
    places = ints(vocabulary.rank("ordinal")) - 1
    terms, is_label = places[len(thesaurus.iris) :][terms], rows >= len(notes)
    keys = np.sort((terms << 32 | rows)[~is_label])
    label_words = Relation.of(rows[is_label] - len(notes), terms[is_label])
    arranged = concepts.arrange(label_words, ints(labels["concept"]), ints(np.bincount(terms)))
    if thesaurus.iris:
        mentioned = concepts.mentions(arranged, Relation(keys[run_starts(keys)]))
        found = concepts.widening(arranged, notes, concepts.widened(thesaurus, notes, mentioned), mentioned)
        keys = np.sort(np.append(keys, places[found.subjects] << 32 | found.objects))
    firsts = np.flatnonzero(run_starts(keys))
    repeats = np.diff(firsts, append=len(keys))
    return vocabulary.sort(), Relation(keys[firsts]), repeats, replace(arranged, concepts=places[arranged.concepts])


def _sums(groups: Ints, values: Floats, count: int) -> Floats:
    return np.bincount(groups, values, count).astype(np.float64, copy=False)
