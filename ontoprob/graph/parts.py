"""Documents whose terms are spelled out, so that they can travel; and the one dictionary that makes them a dataset."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ontoprob.arrays import Ints, concatenate, group, ints, offsets
from ontoprob.errors import Fault
from ontoprob.graph.dataset import Dataset, Document
from ontoprob.graph.graph import Graph
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.terms import Terms


class Part(NamedTuple):
    """Some triples of a document."""

    name: str
    path: Path | None
    imported: bool
    parsed: Parsed

    @staticmethod
    def of(document: Document, graph: Graph) -> Part:
        return Part(
            document.name, document.path, document.imported, replace(spelled(graph), prefixes=document.prefixes)
        )


def parts_of(dataset: Dataset) -> list[Part]:
    return [Part.of(document, document.graph) for document in dataset.documents]


def spelled(graph: Graph) -> Parsed:
    numbers = concatenate(graph.columns())
    positions, firsts = group([numbers], len(numbers))
    return Parsed(graph.terms.texts(numbers[firsts]), positions.reshape(3, -1))


def dataset_of(parts: Sequence[Part], warnings: tuple[Fault, ...] = ()) -> Dataset:
    terms, numbered = number_together([part.parsed for part in parts])
    documents = tuple(
        Document(part.name, part.path, part.parsed.prefixes, Graph.of(terms, *triples), part.imported)
        for part, triples in zip(parts, numbered, strict=True)
    )
    return Dataset(documents, reduce(or_, (each.graph for each in documents), Graph(terms, {})), warnings)


def number_together(parts: list[Parsed]) -> tuple[Terms, list[Ints]]:
    """One sorted dictionary of the terms that are in some triple, and each part's triples in its numbers."""
    whole = Parsed.joined(parts)
    is_used = np.zeros(len(whole.spellings), np.bool_)
    is_used[whole.triples] = True
    used = np.flatnonzero(is_used)
    order = used[whole.spellings.gather(used).arg_sort().to_numpy()]
    ordered = whole.spellings.gather(order)
    is_first = ordered.ne_missing(ordered.shift())
    numbers = np.empty(len(is_used), np.int64)
    numbers[order] = np.cumsum(is_first.to_numpy()) - 1
    starts = offsets(ints([len(part.spellings) for part in parts]))
    triples = [numbers[start:][part.triples] for part, start in zip(parts, starts, strict=False)]
    return Terms(ordered.filter(is_first)), triples
