"""A discrete Bayesian network, as every format gives and takes it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import islice, product

import numpy as np

from ontoprob.arrays import Floats
from ontoprob.errors import Fault, FileError, LimitError, did_you_mean
from ontoprob.grounding.cases import MAX_CELLS

MAX_TEXT = 256 << 20
"""Of the tables of the model. A default row, or a potential without data, can stand for millions in a small file."""

_SMALL = 64
"""Up to this many cells, sorting the numbers costs more than spelling each."""
_LARGEST = 1e300
"""Of a weight, so that a row has a finite sum."""
_CURE = "Correct it in the tool that made it, and save it again."


@dataclass
class Node:
    name: str
    states: Sequence[str]
    parents: Sequence[str] = ()
    table: Floats | None = None
    """Flat: the node's own state changes fastest, then that of its last parent."""
    label: str = ""
    comment: str = ""
    line: int | None = None

    @property
    def rows(self) -> Floats:
        assert self.table is not None
        return self.table.reshape(-1, len(self.states))


@dataclass
class Network:
    source: str
    """Its file, for messages."""
    name: str = ""
    nodes: dict[str, Node] = field(default_factory=dict)
    has_weights: bool = False
    """Whether its format lets a row sum to anything, as Hugin's does."""
    evidence: Mapping[str, str] = field(default_factory=dict)
    """The observed state of some nodes."""
    warnings: list[Fault] = field(default_factory=list)
    _text: float = 0
    """About how much the tables so far take in the model."""

    def add(self, node: Node) -> None:
        if not node.name or node.name in self.nodes:
            raise self.error("It is declared twice." if node.name else "A node has no name.", node.name, node.line)
        if not node.states or not all(node.states):
            raise self.error("It has no states, or one without a name.", node.name, node.line)
        for state in _repeated(node.states):
            raise self.error(f"It has the state {state} twice.", node.name, node.line)
        self.nodes[node.name] = node

    def family(self, child: str, parents: Sequence[str], line: int | None = None) -> Node:
        """Gives a node its parents. Its table is still to be filled."""
        for name in (child, *parents):
            if name not in self.nodes:
                raise self.error(f"No node {name} is declared.{did_you_mean(name, self.nodes)}", child, line)
        for name in _repeated(parents):
            raise self.error(f"It has the parent {name} twice.", child, line)
        if (node := self.nodes[child]).table is not None:
            raise self.error("It has two tables.", child, line)
        node.parents, node.line = parents, line or node.line
        if (cells := self.cells(node)) > MAX_CELLS:
            raise self._too_large(node, f"Its table has more than {MAX_CELLS:,} cells.")
        given = [self.nodes[name].states for name in parents]
        key = sum(sum(map(len, states)) / len(states) + len(":, ") for states in given)
        self.reserve(node, cells / len(node.states) * key + cells * len("0, "))
        return node

    def reserve(self, node: Node, characters: float) -> None:
        """Counts text that a table is about to take in the model."""
        self._text += characters
        if self._text > MAX_TEXT:
            message = f"With its table, written out row by row, the model would pass {MAX_TEXT >> 20} MB."
            raise self._too_large(node, message)

    def _too_large(self, node: Node, message: str) -> LimitError:
        return LimitError(
            Fault("table-too-large", message, "Give it fewer parents.", node.name, self.source, node.line)
        )

    def cells(self, node: Node) -> int:
        return math.prod(len(self.nodes[name].states) for name in node.parents) * len(node.states)

    def keys(self, node: Node) -> Iterator[tuple[str, ...]]:
        """The states of the parents in each row."""
        return product(*(self.nodes[name].states for name in node.parents))

    def row_name(self, node: Node, row: int) -> str:
        return ", ".join(next(islice(self.keys(node), row, None)))

    def numbers(self, node: Node, words: Sequence[str], count: int | None = None) -> Floats:
        """`count` of them, or else a whole table."""
        if len(words) != (count := self.cells(node) if count is None else count):
            raise self.error(f"Its table has {len(words):,} numbers where it needs {count:,}.", node.name, node.line)
        try:
            return np.array(words, np.float64)
        except ValueError as error:
            word = str(error).rpartition(": ")[2]
            raise self.error(f"Its table has {word}, which is not a number.", node.name, node.line) from None

    def check(self) -> None:
        if not self.nodes:
            raise self.error("It has no nodes.")
        for node in self.nodes.values():
            if node.table is None:
                raise self.error("It has no table.", node.name, node.line)
            if not ((node.table >= 0) & (node.table <= _LARGEST)).all():
                raise self.error(
                    "Its table has a number that is negative, too large or not finite.", node.name, node.line
                )
        self.in_order()

    def in_order(self) -> list[Node]:
        """Parents first."""
        try:
            order = TopologicalSorter({name: node.parents for name, node in self.nodes.items()}).static_order()
            return [self.nodes[name] for name in order]
        except CycleError as error:
            raise self.error(f"Its arcs form a cycle: {' → '.join(error.args[1])}.") from None

    def error(self, message: str, node: str | None = None, line: int | None = None) -> FileError:
        return FileError(Fault("bad-network", message, _CURE, node or None, self.source, line))

    def unsupported(self, kind: str, node: str, line: int | None = None) -> FileError:
        cure = "Make it a chance node with a table."
        if kind in ("decision", "utility", "mau"):
            cure = "Import the chance nodes alone, and add decisions and utilities as docs/advice.md shows."
        message = f"It is of the kind `{kind}`, and only discrete chance nodes are imported."
        return FileError(Fault("unsupported-node", message, cure, node, self.source, line))


def spelled_rows(rows: Floats, separator: str) -> list[str]:
    """Each row with every digit. A large table has few distinct numbers."""
    if rows.size <= _SMALL:
        return [separator.join([repr(number + 0.0).removesuffix(".0") for number in row]) for row in rows.tolist()]
    numbers, places = np.unique(rows + 0.0, return_inverse=True)
    words = np.array([repr(number).removesuffix(".0") for number in numbers.tolist()], object)
    return list(map(separator.join, words[places.reshape(rows.shape)].tolist()))


def _repeated(names: Sequence[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
