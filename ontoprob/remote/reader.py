"""All the solutions of a pattern in a store, or an error. Stores cut results without a word, so each is counted."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial

import polars as pl

from ontoprob.errors import FileError
from ontoprob.remote import answers, virtuoso
from ontoprob.remote.connection import Connection
from ontoprob.remote.endpoint import Endpoint, graph_term

MOST_VALUES = 1000
"""How many IRIs one VALUES should list. Virtuoso refuses 5,000, and is slower for each well before that."""

_RAISE_LIMIT = "Raise its limit on rows (ResultSetMaxRows in Virtuoso), or ask about less."


class Reader:
    """For one thread. Every method may raise `FileError`. `where` is a group pattern without its braces."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.rows_read = 0
        self.has_mended = False
        """Whether an IRI read so far, such as one with a space, is spelled so that the store would not know it."""
        self._connection = Connection(endpoint)
        self._counts: dict[str, int] = {}
        self._truths: dict[str, bool] = {}

    @property
    def requests(self) -> int:
        return self._connection.requests

    def rows(self, variables: Sequence[str], where: str, *, in_one_response: bool = False) -> pl.DataFrame:
        """The distinct solutions as spelled terms, in no set order. Each variable (without `?`) is always bound."""
        count = self.count(variables, where)
        if not count:
            return pl.DataFrame(schema=dict.fromkeys(variables, pl.String))
        terms = self._all(variables, where, count, in_one_response, rounded=set())
        if any(column.struct.field("value").has_nulls() for column in terms.select(variables)):
            raise self._incomplete("The store left out a value of a solution.", "Report this to the store's makers.")
        columns = [virtuoso.mended(terms, name) if self._connection.is_virtuoso else terms[name] for name in variables]
        self.has_mended |= any(map(answers.has_unwritable_iri, columns))
        frame = pl.DataFrame([answers.spelled(column) for column in columns])
        # A store may keep apart what is one term here, such as "a" and "a"^^xsd:string.
        return frame.unique(maintain_order=True)

    def count(self, variables: Sequence[str], where: str) -> int:
        """How many distinct solutions the store has."""
        query = f"SELECT (COUNT(*) AS ?n) {self._dataset} {{ {{ {_distinct(variables, where)} }} }}"
        if self._counts.setdefault(query, count := self._count(query)) != count:
            raise self._changed()
        return count

    def ask(self, where: str) -> bool:
        query = f"ASK {self._dataset} {{ {where}\n}}"
        if self._truths.setdefault(query, truth := self._connection.query(query, answers.truth)) != truth:
            raise self._changed()
        return truth

    def confirm(self) -> None:
        """Raises if anything that was read so far has another count now."""
        if any(self._connection.query(query, answers.truth) != truth for query, truth in self._truths.items()) or any(
            self._count(query) != count for query, count in self._counts.items()
        ):
            raise self._changed()

    @cached_property
    def has_stable_blanks(self) -> bool:
        """Whether a blank node keeps its label from one response to the next. True if the store has none."""
        if self._connection.is_virtuoso:
            return True
        # A store that numbers the blank nodes of each response gives the second the label of the first.
        query = f"SELECT DISTINCT ?b {self._dataset} {{ {{ ?b ?p ?o }} UNION {{ ?s ?p ?b }} FILTER(isBlank(?b)) }}"
        if not len(first := self._select(["b"], f"{query} LIMIT 2")):
            return True
        return self._select(["b"], f"{query} LIMIT 1 OFFSET {len(first) - 1}").equals(first.tail(1))

    @cached_property
    def _dataset(self) -> str:
        """The FROM clauses. An empty graph is most likely misspelled, and would pass for a lack of evidence."""
        excluded = (
            " ".join(f"NOT FROM <{graph}>" for graph in virtuoso.OWN_GRAPHS) if self._connection.is_virtuoso else ""
        )
        clauses = {f"The graph {graph}": f"FROM {graph_term(graph)}" for graph in self.endpoint.graphs}
        clauses = clauses or {"The default graph": excluded}
        for name, clause in clauses.items():
            if not self._connection.query(query := f"ASK {clause} {{ ?s ?p ?o }}", answers.truth):
                cure = "Name the graphs that hold the data, and check that this account may read them."
                raise self._connection.failure("endpoint-empty", f"{name} has no triples in the store.", cure)
            self._truths[query] = True
        return " ".join(clauses.values())

    def _all(self, variables: Sequence[str], where: str, count: int, at_once: bool, rounded: set[str]) -> pl.DataFrame:
        """The terms as the store gives them. Pages that hold `count` distinct rows hold all, whatever their order."""
        digits = {name: value for each in sorted(rounded) for name, value in virtuoso.digits_of(each).items()}
        names = [*variables, *digits]
        head = " ".join([_listed(variables), *(f"({value} AS ?{name})" for name, value in digits.items())])

        def page(inside: str = "", outside: str = "") -> pl.DataFrame:
            query = f"SELECT {head} {self._dataset} {{ {{ {_distinct(variables, where)} {inside} }} }} {outside}"
            self.rows_read += len(frame := self._select(names, query))
            return frame

        def windows(start: int) -> list[str]:
            return [f"LIMIT {size} OFFSET {offset}" for offset in range(start, count, size)]

        pages = [page()]
        size = len(pages[0])
        for attempt in ("at once", "in pages", "in order"):
            if attempt == "in pages":
                pages += [page(inside=window) for window in windows(size)]
            elif attempt == "in order":  # Sorting apart from OFFSET keeps clear of Virtuoso's MaxSortedTopRows.
                pages += [page(inside=f"ORDER BY {_listed(variables)}", outside=window) for window in windows(0)]
            found = pl.concat(pages)
            is_virtuoso = self._connection.is_virtuoso
            if more := {each for each in variables if is_virtuoso and virtuoso.is_rounded(found[each])} - rounded:
                return self._all(variables, where, count, at_once, rounded | more)
            pages = [found := found.unique(maintain_order=True)]
            if len(found) == count:
                return found
            self.count(variables, where)
            if len(found) > count or not size:
                break
            has_blanks = any((found[each].struct.field("type") == "bnode").any() for each in variables)
            if at_once or (has_blanks and not self.has_stable_blanks):
                message = f"The store gave {len(found):,} of {count:,} rows, which hold together only in one response."
                raise self._incomplete(message, _RAISE_LIMIT)
        raise self._incomplete(f"The store counts {count:,} rows, but gave {len(found):,}.", _RAISE_LIMIT)

    def _select(self, variables: Sequence[str], query: str) -> pl.DataFrame:
        return self._connection.query(query, partial(answers.solutions, variables=variables))

    def _count(self, query: str) -> int:
        return int(self._connection.query(query, answers.number))

    def _incomplete(self, message: str, cure: str) -> FileError:
        return self._connection.failure("endpoint-incomplete", message, cure)

    def _changed(self) -> FileError:
        cure = "Run again while nothing writes to these graphs."
        return self._connection.failure("endpoint-changed", "The data changed while it was being read.", cure)


def _listed(variables: Sequence[str]) -> str:
    return " ".join(f"?{name}" for name in variables)


def _distinct(variables: Sequence[str], where: str) -> str:
    return f"SELECT DISTINCT {_listed(variables)} {{ {where}\n}}"
