"""What a SHACL rule is translated to: alternative lists of steps, each of which extends or filters bindings."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from itertools import count, product
from math import prod
from typing import NamedTuple, TypeVar

from ontoprob.arrays import Ints
from ontoprob.errors import Fault, LimitError, ModelError
from ontoprob.graph.graph import Graph
from ontoprob.graph.join import Atom, Slot
from ontoprob.graph.patterns.algebra import HIDDEN
from ontoprob.graph.table import Table
from ontoprob.graph.vocabulary import Namespace
from ontoprob.rules.builtins import Builtin
from ontoprob.rules.swrl.reading import flag, local_name, whole_list

SH = Namespace("http://www.w3.org/ns/shacl#")
THIS = "this"
MAX_ALTERNATIVES = 1_000
MAX_PARTS = 20_000
MAX_DEPTH = 50

T = TypeVar("T")
Canonical = Callable[[Ints], Ints]


class Lookup(ABC):
    """A step that needs the triples it reads to be complete."""

    @property
    @abstractmethod
    def reads(self) -> Iterable[Atom]: ...

    @property
    def is_repeatable(self) -> bool:
        """Whether the same triples give the same result."""
        return True

    @abstractmethod
    def apply(self, graph: Graph, canonical: Canonical, table: Table) -> Table: ...


Step = Atom | Builtin | Lookup
Steps = tuple[Step, ...]


class Branch(NamedTuple):
    steps: Steps
    head: tuple[Atom, ...]


class Source:
    """The graph that a rule is read from. What is missing or malformed there is a fault that names the rule."""

    def __init__(self, graph: Graph, title: str) -> None:
        self.graph, self.title = graph, title
        self._serials, self._parts = count(1), count(1)

    def variable(self) -> str:
        """A new one, that no query can name."""
        return f"{HIDDEN}{next(self._serials)}"

    def all(self, node: int, name: str) -> list[int]:
        return self.graph.objects(node, SH[name])

    def one(self, node: int, name: str) -> int:
        values = self.all(node, name)
        if len(values) != 1:
            raise self.malformed(f"there is {'more than one' if values else 'no'} sh:{name}")
        return values[0]

    def members(self, head: int) -> list[int]:
        members = whole_list(self.graph, head)
        if members is None:
            raise self.malformed(f"{local_name(self.graph.terms, head)} is not a list that ends in rdf:nil")
        return members

    def number(self, node: int, name: str) -> float:
        """0 if it is not given."""
        text = self.graph.terms.lexical(self.one(node, name)) if self.all(node, name) else "0"
        try:
            return float(text)
        except ValueError:
            raise self.malformed(f"sh:{name} is `{text}`, not a number") from None

    def is_deactivated(self, node: int) -> bool:
        return bool(flag(self.graph, node, SH.deactivated))

    def properties(self, node: int) -> dict[int, list[int]]:
        """All that is said of a node."""
        found = {predicate: self.graph.objects(node, predicate) for predicate in self.graph.relations}
        return {predicate: objects for predicate, objects in found.items() if objects}

    def deeper(self, depth: int) -> int:
        if next(self._parts) > MAX_PARTS:  # Thirty levels that each use the next twice have a billion.
            raise self._too_large(f"{MAX_PARTS:,} parts")
        if depth >= MAX_DEPTH:
            raise self.malformed(f"a path or an expression contains itself, or nests more than {MAX_DEPTH} deep")
        return depth + 1

    def combinations(self, choices: Sequence[Sequence[T]]) -> list[tuple[T, ...]]:
        if prod(map(len, choices)) > MAX_ALTERNATIVES:
            raise self._too_large(f"{MAX_ALTERNATIVES:,} combinations of alternatives")
        return list(product(*choices))

    def both(self, parts: Sequence[Sequence[Steps]]) -> list[Steps]:
        """The ways to take one alternative of each part."""
        return [tuple(step for steps in chosen for step in steps) for chosen in self.combinations(parts)]

    def _too_large(self, limit: str) -> LimitError:
        message = f"{self.title} has more than {limit}."
        return LimitError(Fault("rule-too-large", message, "Derive parts of it with rules of their own."))

    def malformed(self, problem: str) -> ModelError:
        cure = "Correct it: https://www.w3.org/TR/shacl-af/ describes rules."
        return ModelError(Fault("malformed-rule", f"{self.title} is malformed: {problem}.", cure))


def atoms_of(steps: Steps) -> tuple[Atom, ...]:
    return tuple(step for step in steps if not isinstance(step, Builtin | Lookup))


def tests_of(steps: Steps) -> tuple[Builtin, ...]:
    return tuple(step for step in steps if isinstance(step, Builtin))


def slots_of(steps: Steps) -> set[Slot]:
    return {slot for slots in (*atoms_of(steps), *(test.arguments for test in tests_of(steps))) for slot in slots}
