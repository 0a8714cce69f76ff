"""A SPARQL store as a source of facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
import polars as pl

from ontoprob.arrays import NO_INTS, Ints, ints
from ontoprob.graph.join import Atom, Slot
from ontoprob.graph.parsed import Parsed, factorize
from ontoprob.graph.table import Table
from ontoprob.graph.terms import Terms
from ontoprob.graph.vocabulary import OP, OWL, RDF
from ontoprob.remote.reader import MOST_VALUES, Reader
from ontoprob.scale.claims import OF_CLAIMS, REIFIED
from ontoprob.scale.sources import Source, Step

_ABSOLUTE = "^<[A-Za-z][A-Za-z0-9+.-]*:"
_FEW = 4
"""Up to this many predicates, it does not pay to ask first which of them some subjects have."""
_DEEPEST = 6
"""How many patterns may be chained to reach a blank node. Past that, all blank nodes are looked at."""


class _Origin(NamedTuple):
    """A query cannot name a blank node, but it can repeat the pattern that found it."""

    pattern: str
    variable: str
    depth: int


class StoreSource(Source):
    """Where blank nodes change their labels between responses, it is the store less the triples that have any."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self._origins = reader, dict[str, _Origin]()
        self._known: dict[tuple[str, ...], pl.DataFrame] = {}
        predicates = reader.rows(["p"], "?s ?p ?o")["p"].to_list()
        self._predicates = [*predicates, *REIFIED * (RDF.reifies in predicates)]
        self._classes = reader.rows(["o"], f"?s {RDF.type} ?o FILTER(isIRI(?o))")["o"].to_list()
        self._number_in(Terms(pl.Series(dtype=pl.String)))

    def under(self, terms: Terms) -> StoreSource:
        """The same store, with another dictionary."""
        other = copy(self)
        vars(other).pop("claims", None)
        other._number_in(terms)
        return other

    def fleeting(self) -> Parsed:
        """The triples that `solve` leaves out. Only one response can tell which of their blank nodes are the same."""
        if self.reader.has_stable_blanks:
            return Parsed.joined([])
        where = "?s ?p ?o FILTER(isBlank(?s) || isBlank(?o))"
        return Parsed.of(self.reader.rows([*"spo"], where, in_one_response=True))

    def present(self, predicates: Iterable[int], subjects: Ints | None = None) -> Ints:
        found = super().present(predicates)
        if subjects is None or len(found) <= _FEW:
            return found
        own = self.solve([("s", "verb", "o")], ["verb"], s=subjects)["verb"]
        reified = [self.terms[name] for name in REIFIED if self.terms[RDF.reifies] in own]
        return np.intersect1d(found, np.append(own, ints(reified)))

    def has_rivals(self, steps: Sequence[Step]) -> bool:
        text = self.terms.text

        def link(end: str) -> str:
            return " UNION ".join(
                f"{{ {end} {text(p)} ?x }}" if backwards else f"{{ ?x {text(p)} {end} }}" for p, backwards in steps
            )

        counted = f"SELECT ?x {{ {link('?y')} FILTER(!isLiteral(?y)) }} GROUP BY ?x"
        return self.reader.ask(f"{{ {counted} HAVING(COUNT(DISTINCT ?y) > 1 || isLiteral(?x)) }}")

    def has_literals(self, predicate: int) -> bool:
        return self.reader.ask(f"?s {self.terms.text(predicate)} ?o FILTER(isLiteral(?o))")

    def count(self, predicates: Collection[int]) -> int:
        present = map(self.terms.text, self.present(predicates).tolist())
        return sum(self.reader.count([*"so"], f"?s {each} ?o") for each in present)

    def bulk(self, predicates: Collection[int], classes: Collection[int] | None) -> Parsed:
        """All triples of some predicates, the members of some classes or of all, and all confidences and denials."""
        text, type_ = self.terms.text, self.terms[RDF.type]
        patterns = {text(each): f"?s {text(each)} ?o" for each in self.predicates if each in predicates}
        parts = [self._spelled("so", where).with_columns(p=pl.lit(verb)) for verb, where in patterns.items()]
        named = [text(each) for each in self.classes.tolist() if classes is None or each in classes]
        kinds = [f"VALUES ?o {{ {' '.join(chunk)} }} ?s {RDF.type} ?o" for chunk in _chunks(named)]
        kinds += [f"?s {RDF.type} ?o FILTER(isBlank(?o))"] * (type_ in self.predicates)
        parts += [self._spelled("so", where).with_columns(p=pl.lit(RDF.type)) for where in kinds]
        for mark in {OP.confidence, OWL.assertionProperty}.intersection(self._predicates):
            for verb in set(OF_CLAIMS).intersection(self._predicates).difference(REIFIED):
                parts.append(self._spelled("so", f"?s {mark} ?mark . ?s {verb} ?o").with_columns(p=pl.lit(verb)))
        return Parsed.joined([Parsed.of(part.select("s", "p", "o")) for part in parts if len(part)])

    def _number_in(self, terms: Terms) -> None:
        self.terms = terms
        self.predicates = set(terms.as_spelled(self._predicates, is_adding=True).tolist())
        self.classes = terms.as_spelled(self._classes, is_adding=True)

    def _spelled(self, variables: Sequence[str], where: str) -> pl.DataFrame:
        if not self.reader.has_stable_blanks:
            where += "".join(f" FILTER(!isBlank({name}))" for name in {w for w in where.split() if w.startswith("?")})
        if (found := self._known.get(key := (where, *variables))) is None:
            found = self.reader.rows([*variables], where)
        if len(found) <= MOST_VALUES and len(where) <= MOST_VALUES:  # A short answer may have cost a long search.
            self._known[key] = found
        return found

    def _matches(self, atoms: Sequence[Atom], names: Sequence[str], start: Mapping[str, Ints]) -> Table:
        if not start:
            return self._solved(atoms, names, {}, {})
        [(name, values)] = start.items()
        texts = self.terms.texts(values)
        named = _chunks(texts.filter(texts.str.contains(_ABSOLUTE)).to_list())
        parts = [Table.of(dict.fromkeys(names, NO_INTS)), *(self._solved(atoms, names, {name: c}, {}) for c in named)]
        for origin in dict.fromkeys(filter(None, map(self._origins.get, texts.filter(texts.str.starts_with("_"))))):
            found = self._solved(atoms, [*dict.fromkeys([*names, name])], {}, {name: origin})
            parts.append(found.where(np.isin(found[name], values)).select(names))  # The pattern may find others too.
        return Table.stack(parts)

    def _solved(
        self, atoms: Sequence[Atom], names: Sequence[str], listed: Mapping[str, list[str]], blank: Mapping[str, _Origin]
    ) -> Table:
        depth = 1 + max((origin.depth for origin in blank.values()), default=0)
        variables: dict[str, str] = defaultdict(lambda: f"v{depth}_{len(variables)}")
        variables.update({name: origin.variable for name, origin in blank.items()})

        def written(slot: Slot) -> str:
            return f"?{variables[slot]}" if isinstance(slot, str) else self.terms.text(slot)

        def pattern(place: int, atom: Atom) -> str:
            subject, predicate, object_ = map(written, atom)
            if predicate not in REIFIED:
                return f"{subject} {predicate} {object_} ."
            parts = (object_ if each == predicate else written(f"{place}{each}") for each in REIFIED)
            return f"{subject} {RDF.reifies} <<( {' '.join(parts)} )>> ."

        body = " ".join(pattern(*each) for each in enumerate(atoms))
        starts = [origin.pattern for origin in blank.values()]
        starts += [f"VALUES {written(name)} {{ {' '.join(texts)} }}" for name, texts in listed.items()]
        where = " ".join([*starts, body, *(f"FILTER(isBlank( {written(name)} ))" for name in blank)])
        frame = self._spelled([variables[name] for name in names], where)
        columns = {}
        for name, column in zip(names, frame, strict=True):
            texts, positions = factorize(column)
            origin = _Origin(where if depth < _DEEPEST else "", variables[name], depth)
            for text in texts.filter(texts.str.starts_with("_")).to_list():
                self._origins.setdefault(text, origin)
            columns[name] = self.terms.as_spelled(texts.to_list(), is_adding=True)[positions]
        return Table.of(columns)


def _chunks(texts: list[str]) -> Iterator[list[str]]:
    return (texts[start : start + MOST_VALUES] for start in range(0, len(texts), MOST_VALUES))
