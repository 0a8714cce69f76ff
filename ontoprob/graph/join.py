"""The one join planner, for rule bodies and the plain parts of patterns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from heapq import nsmallest

import numpy as np

from ontoprob.arrays import NO_INTS, Ints, ints, ranges, unroll
from ontoprob.graph.graph import Graph, Relation
from ontoprob.graph.table import Table

Slot = int | str
"""A term's number, or a variable's name."""
Atom = tuple[Slot, Slot, Slot]
Spread = Callable[[Ints, Ints], tuple[Ints, Ints]]
"""Given the range of triples that fit each row, picks pairs of a row and a triple. `ranges` picks them all."""
_CANDIDATES = 24
"""How many atoms are weighed for each step of a join. Of more, those with the fewest free ends."""


class Sample:
    """A `Spread` that keeps a join small, by picking evenly from each long range when there are too many pairs."""

    BUDGET = 1 << 18

    def __init__(self, rows: int) -> None:
        self._budget = max(self.BUDGET, 4 * rows)
        self.is_partial = False

    def __call__(self, starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
        sizes = stops - starts
        if sizes.sum() <= self._budget:
            return ranges(starts, stops)
        self.is_partial = True
        picked = np.minimum(sizes, self._budget // len(sizes) + 1)
        rows, places = unroll(picked)
        return rows, starts[rows] + places * sizes[rows] // picked[rows]


def join(graph: Graph, atoms: Sequence[Atom], seed: Table | None = None, spread: Spread = ranges) -> Table:
    """Extends each seed row in every way that makes all atoms triples of the graph.

    The seed's columns that the atoms name must be bound in every row; its other columns are carried along.
    With a few seed rows, the cost follows the size of the answer and not that of the graph.
    """
    table = seed or Table()
    pending = list(atoms)
    while pending:
        atom = _cheapest(graph, pending, table) if pending[1:] else pending[0]
        pending.remove(atom)
        table = match(graph, atom, table, spread)
    return table


def match(graph: Graph, atom: Atom, table: Table, spread: Spread = ranges) -> Table:
    """Extends each row by each triple that fits one atom."""
    subject, predicate, object_ = atom
    if not isinstance(predicate, str):
        return _match_pairs(graph[predicate], subject, object_, table, spread)
    if table.size > 1 and all(_is_free(slot, table) for slot in atom):  # `spread` must see the whole product.
        triples = match(graph, atom, Table())
        picked, positions = spread(np.zeros(table.size, np.int64), np.full(table.size, triples.size))
        return table.take(picked).extend(triples.take(positions).columns)
    # Even with no triples at all, the result has a column for each variable.
    parts = [] if graph else [table.take(NO_INTS).extend({slot: NO_INTS for slot in atom if isinstance(slot, str)})]
    for number, relation in graph.relations.items():
        if predicate in table.columns:
            rows = table.take(np.flatnonzero(table[predicate] == number))
        else:
            rows = table.extend({predicate: np.full(table.size, number)})
        parts.append(_match_pairs(relation, subject, object_, rows, spread))
    return Table.stack(parts)


def column(slot: Slot, table: Table) -> Ints:
    """The term that a slot has in each row."""
    return table[slot] if isinstance(slot, str) else np.full(table.size, slot)


def _is_free(slot: Slot, table: Table) -> bool:
    return isinstance(slot, str) and slot not in table.columns


def _match_pairs(relation: Relation, subject: Slot, object_: Slot, table: Table, spread: Spread) -> Table:
    if _is_free(subject, table):
        if not _is_free(object_, table):
            return _match_pairs(relation.inverse, object_, subject, table, spread)
        if subject == object_:
            relation = Relation(relation.keys[relation.subjects == relation.objects])
        rows, positions = spread(np.zeros(table.size, np.int64), np.full(table.size, len(relation)))
        pairs = Relation(relation.keys[positions])
        return table.take(rows).extend({str(subject): pairs.subjects, str(object_): pairs.objects})
    if _is_free(object_, table):
        rows, positions = spread(*relation.spans(column(subject, table)))
        return table.take(rows).extend({str(object_): Relation(relation.keys[positions]).objects})
    return table.take(np.flatnonzero(relation.holds(column(subject, table), column(object_, table))))


def _cheapest(graph: Graph, atoms: list[Atom], table: Table) -> Atom:
    if len(atoms) > _CANDIDATES:
        atoms = nsmallest(_CANDIDATES, atoms, lambda atom: _is_free(atom[0], table) + _is_free(atom[2], table))
    return min(atoms, key=lambda atom: _growth(graph, atom, table))


def _growth(graph: Graph, atom: Atom, table: Table) -> float:
    """About how many rows each row becomes, judged on a sample."""
    subject, predicate, object_ = atom
    free = _is_free(subject, table), _is_free(object_, table)
    if isinstance(predicate, str):
        return len(graph) if all(free) else len(graph.relations)
    relation = graph[predicate]
    if not any(free) or not table.size:
        return 0
    if all(free):
        return len(relation)
    index, known = (relation.inverse, object_) if free[0] else (relation, subject)
    sample = table[known][:: table.size // 64 + 1] if isinstance(known, str) else ints([known])
    starts, stops = index.spans(sample)
    return int((stops - starts).sum()) / len(sample)
