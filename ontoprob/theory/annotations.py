"""Reads the `op:` annotations of a term, and keeps every fault that it meets."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeVar

from ontoprob.arrays import ints
from ontoprob.errors import Fault
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.names import Names, declared_prefixes
from ontoprob.graph.patterns import PatternError, parse_pattern
from ontoprob.graph.vocabulary import OP
from ontoprob.theory.expressions import Branch
from ontoprob.theory.model import Constraint
from ontoprob.theory.parser import Parser
from ontoprob.theory.schema import Schema
from ontoprob.theory.source import Source
from ontoprob.theory.tokens import DistributionError

MAX_WEIGHT = 20

Parsed = TypeVar("Parsed")


class Annotations:
    def __init__(self, dataset: Dataset, schema: Schema, names: Names) -> None:
        self.dataset, self.schema, self.names = dataset, schema, names
        self.terms = dataset.graph.terms
        self.faults: list[Fault] = []
        self.warnings: list[Fault] = []
        self._numbers: dict[str, int] = {}
        self._constraints: dict[tuple[int, str], Constraint | None] = {}

    def sources(self, term: int, annotation: str) -> list[Source]:
        predicate = self.terms[OP[annotation]]
        values = self.dataset.graph.objects(term, predicate)
        return [Source(self.dataset, (term, predicate, value), self.names.short(term)) for value in values]

    def string(self, term: int, annotation: str) -> Source | None:
        """An annotation that a term has at most once. Its datatype or language tag does not matter."""
        found = list({source.text: source for source in self.sources(term, annotation)}.values())
        for extra in found[1:]:
            message = f"It has {len(found)} values of op:{annotation}."
            self.faults.append(extra.fault("repeated-annotation", message, "Keep one, or join them into one."))
        if found and not self.terms.text(found[0].triple[2]).startswith('"'):
            message = f"Its op:{annotation} is not a text."
            self.faults.append(found[0].fault("bad-annotation", message, "Write it in quotes, as a literal."))
            return None
        return found[0] if found else None

    def arguments(self, term: int) -> tuple[str, ...] | None:
        if (source := self.string(term, "arguments")) is None:
            return None
        names = re.findall(r"[?$](\w+)", source.text)
        if names and len(set(names)) == len(names) and not re.sub(r"[?$]\w+|[\s,]", "", source.text):
            return tuple(names)
        message = "op:arguments must be one or more different ?variables."
        self.faults.append(source.fault("bad-annotation", message, 'Write it as "?d ?t".', 0))
        return None

    def weight(self, term: int) -> float:
        if (source := self.string(term, "weight")) is None:
            return 1.0
        with suppress(ValueError):
            if 0 <= (weight := float(source.text)) <= MAX_WEIGHT:
                return weight
        message = f"Its op:weight, {source.text}, is not a number from 0 to {MAX_WEIGHT}."
        self.faults.append(source.fault("bad-annotation", message, "Write it as 0.5, or leave it out for 1."))
        return 1.0

    def constraint(self, term: int, annotation: str) -> Constraint | None:
        if (term, annotation) not in self._constraints:
            source = self.string(term, annotation)
            self._constraints[term, annotation] = self._parse_constraint(source) if source else None
        return self._constraints[term, annotation]

    def distribution(self, source: Source, grammar: type[Parser] = Parser) -> tuple[Branch, ...]:
        """No branches, if it cannot be parsed."""
        prefixes, iris = self._prefixes(source), dict[str, int]()

        def parse(number: Callable[[str], int]) -> tuple[Branch, ...]:
            parser = grammar(source.text, prefixes, number)
            try:
                return parser.branches()
            finally:
                iris.update(parser.iris)

        try:
            return self._numbered(parse)
        except DistributionError as error:
            self.faults.append(source.fault(error.code, error.message, error.cure, error.offset))
            return ()
        finally:
            self._check_known(source, iris.items())

    def constants(self) -> set[int]:
        """The terms in the strings that were parsed, as they are written and as they are known."""
        return {*self._numbers.values(), *map(self.terms.__getitem__, self._numbers)}

    def _parse_constraint(self, source: Source) -> Constraint | None:
        try:
            pattern = self._numbered(partial(parse_pattern, source.text, self._prefixes(source)))
        except PatternError as error:
            self.faults.append(source.fault(error.code, error.message, error.cure, error.offset))
            return None
        self._check_known(source, pattern.iris)
        return Constraint(pattern, source)

    def _check_known(self, source: Source, iris: Iterable[tuple[str, int]]) -> None:
        for spelled, offset in dict(reversed(list(iris))).items():
            if not self.names.is_known(term := self.terms[spelled]):
                name = self.names.short(term)
                message = f"{name} is in no triple of the input.{self.names.suggestion(term)}"
                cure = f"Correct the spelling, or declare {name} in the ontology."
                self.faults.append(source.fault("unknown-iri", message, cure, offset))

    def _prefixes(self, source: Source) -> Mapping[str, str]:
        return declared_prefixes(self.dataset, self.dataset.holders(*source.triple)[0])

    def _numbered(self, parse: Callable[[Callable[[str], int]], Parsed]) -> Parsed:
        """Parses with the one name that each term has. Finding those one at a time would be slow, and few differ."""
        new: dict[str, int] = {}

        def number(spelled: str) -> int:
            return self._numbers[spelled] if spelled in self._numbers else new.setdefault(spelled, self.terms[spelled])

        found = parse(number)
        canonical = dict(zip(new, self.schema.closure.canonical(ints([*new.values()])).tolist(), strict=True))
        self._numbers |= canonical
        return found if canonical == new else parse(self._numbers.__getitem__)
