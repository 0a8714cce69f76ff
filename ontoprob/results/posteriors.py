"""What `infer` returns."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import sha256
from html import escape
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import polars as pl

from ontoprob.arrays import Floats, Ints, ints
from ontoprob.errors import Fault, QueryError
from ontoprob.graph import writing
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.names import Names
from ontoprob.grounding.answers import Answers
from ontoprob.results import layout
from ontoprob.results.formats import LISTINGS, POSTERIOR_FORMATS, choose_format
from ontoprob.results.identifiers import graph_hash
from ontoprob.results.listing import as_cells, write_json
from ontoprob.results.live import attach
from ontoprob.results.lookup import Lookup
from ontoprob.results.rdf import Statements
from ontoprob.results.result import Result
from ontoprob.results.rows import Rows
from ontoprob.results.run import Run

if TYPE_CHECKING:
    import owlready2
    import rdflib
    from rdflib.term import Node

_GLIMPSE = 60
"""How many rows a prompt or a notebook shows."""
SLICE = 1 << 19
"""About how many rows of a large result are written at a time."""


class Posteriors(Result):
    """The probability of each triple that was asked about. `len` counts them, and `print` shows a table."""

    noun = "posterior"
    _nothing = "No posteriors: no variable is left unknown among those asked for."
    __iter__ = None  # or Python would iterate by asking for result[0], result[1], ...

    def __init__(
        self,
        answers: Sequence[Answers],
        dataset: Dataset,
        names: Names,
        *,
        run: Run,
        warnings: tuple[Fault, ...] = (),
        canonical: Callable[[Ints], Ints],
        synonyms: Callable[[int], Iterable[tuple[int, bool]]],
    ) -> None:
        self.method, self.diagnostics, self.constraints = run.method, run.diagnostics, run.constraints
        self.run = run
        self.warnings = warnings
        self.answers = tuple(answers)
        self._dataset = dataset
        self.terms = dataset.graph.terms
        self._names = names
        self._canonical, self.synonyms = canonical, synonyms

    def __len__(self) -> int:
        return sum(len(part.objects) for part in self.answers)

    def __getitem__(self, key: tuple[str | Node, ...]) -> dict[Node, float]:
        """`result[individual, term]`: the probability of each state, likeliest first, keyed by rdflib terms.

        An `op:RandomVariable` takes all its arguments: `result[dance, time, variable]`. For a Boolean class the one
        key is the class; for a relation the keys are the individual's possible objects. A measurement has the
        keys `op:mean` and `op:standardDeviation`.

        Raises `QueryError` if a name is unknown, or if the variable has no posterior here.
        """
        return self._by_state(key, self._rows.measures["probability"])

    def errors(self, *key: str | Node) -> dict[Node, float]:
        """How far each number of `result[key]` may be from the truth, 19 times in 20; 0 where it is exact."""
        return self._by_state(key, self._rows.errors)

    @property
    def notice(self) -> str:
        """What a reader must be told who sees only the rows; empty if they are exact posteriors."""
        return self.run.notice(self._errors)

    def _by_state(self, key: tuple[str | Node, ...], numbers: pl.Series) -> dict[Node, float]:
        found, objects = self._find(key)
        if not len(found):
            *arguments, term = (self._names.short(self._names.resolve(name)) for name in key)
            raise QueryError(
                Fault(
                    "no-posterior",
                    f"These results have no posterior for {term}({', '.join(arguments)}).",
                    "Check that the individual is in the term's population, that no finding fixes the value, and that"
                    " `infer` was asked for it. A derived term must be a target, and has no row of probability 0.",
                    term=term,
                )
            )
        rows = self._rows
        probabilities = rows.measures["probability"].gather(found).to_numpy()
        likeliest = np.argsort(-probabilities * ~rows.frame["is_measurement"].gather(found).to_numpy(), kind="stable")
        return {self.terms.node(int(objects[row])): numbers[int(found[row])] for row in likeliest}

    def __contains__(self, key: tuple[str | Node, ...]) -> bool:
        return bool(len(self._find(key)[0]))

    def __repr__(self) -> str:
        return self.table(_GLIMPSE).rstrip("\n")

    def _repr_html_(self) -> str:
        notes = (f'<p class="tex2jax_ignore mathjax_ignore">{escape(note)}</p>' for note in self._notes(_GLIMPSE))
        return "\n".join([layout.as_html(self._arranged(_GLIMPSE), self._nothing), *notes])

    def table(self, limit: int | None = None, *, colour: bool = False) -> str:
        """The posteriors, or the first `limit`, for people to read. `colour` adds a terminal's escape codes."""
        return layout.noted(layout.as_text(self._arranged(limit), self._nothing, colour=colour), self._notes(limit))

    def to_polars(self) -> pl.DataFrame:
        """The sorted columns `subject`, `predicate`, `object` and `probability`: full IRIs and lexical forms.

        If some are approximate, `error` follows.
        """
        return self._rows.listing(self._rows.lexicals)

    def triples(self) -> pl.DataFrame:
        """What `to_graph` holds, as columns `s`, `p` and `o` of terms spelled as in N-Triples."""
        return pl.concat(self.triples_in_pieces())

    def triples_in_pieces(self, *, assignments: bool = False) -> Iterator[pl.DataFrame]:
        """As `triples`, a few million at a time."""
        return (each.triples() for each in self._statements(assignments))

    def to_graph(self, *, assignments: bool = False) -> rdflib.Graph:
        """An `op:Posterior` for each row, and the run. `assignments` makes each a CRM E13 Attribute Assignment too."""
        return writing.to_rdflib(pl.concat(self.triples_in_pieces(assignments=assignments)), self._names.prefixes)

    def to_owlready(self, target: owlready2.Ontology | owlready2.World) -> owlready2.Ontology:
        """Gives each individual of the target's world its `posteriors`, in place of any earlier ones.

        They are held by an ontology of their own, which is returned, so the user's ontologies do not change.
        """
        return attach(self.triples(), target)

    def save(self, path: str | os.PathLike[str], format: str | None = None, *, assignments: bool = False) -> None:
        """Writes a file, whole or not at all, in the format of its extension. It never overwrites an input."""
        path = Path(path)
        format = choose_format(path, format, POSTERIOR_FORMATS)
        writing.refuse_overwrite(path, self._dataset)
        with writing.write_whole(path) as out:
            self.write(out, format, assignments=assignments)

    def write(self, out: BinaryIO, format: str, *, assignments: bool = False) -> None:
        """Writes UTF-8 to a binary stream."""
        format = choose_format(None, format, POSTERIOR_FORMATS)
        if format in ("turtle", "trig"):
            for statements in self._statements(assignments):
                statements.write_turtle(out, self._names.prefixes)
        elif format not in LISTINGS:
            pieces = self.triples_in_pieces(assignments=assignments)
            for piece in pieces if format in ("ntriples", "nquads") else [pl.concat(pieces)]:
                writing.write_triples(piece, out, format, self._names.prefixes)
        elif format == "csv":
            for place, rows in enumerate(self._slices()):
                rows.listing(as_cells(rows.lexicals)).write_csv(out, include_header=not place)
        elif format == "json":
            for place, rows in enumerate(self._slices()):
                write_json(rows.listing(rows.lexicals), array := BytesIO(), None if place else self.run.summary())
                out.write(b"," if place else b"[")
                out.write(array.getbuffer()[1:-2])
            out.write(b"]\n")
        else:
            out.write(self.table().encode())

    @cached_property
    def _rows(self) -> Rows:
        return Rows.of(self.answers, self.terms)

    def _slices(self) -> Iterable[Rows]:
        """The rows in order, so few at a time that their text is never a burden."""
        return [self._rows] if len(self) <= 2 * SLICE else Rows.in_slices(self.answers, self.terms, SLICE)

    def _statements(self, assignments: bool) -> Iterator[Statements]:
        input_hash = graph_hash(self._dataset.graph)
        if self.run.fetched:
            input_hash = sha256(" ".join([input_hash, *self.run.fetched]).encode()).hexdigest()
        for place, rows in enumerate(self._slices()):
            yield Statements(rows, self.terms, self.run, input_hash, assignments=assignments, is_first=not place)

    def _arranged(self, limit: int | None) -> pl.DataFrame:
        is_glimpse = limit is not None and limit < SLICE // 2
        return layout.arrange(next(iter(self._slices())) if is_glimpse else self._rows, self.terms, self._names, limit)

    def _notes(self, limit: int | None) -> list[str]:
        is_cut = limit is not None and limit < len(self)
        more = [f"The first {limit:,} of {len(self):,} {self.noun}s."] if is_cut else []
        return [*more, *self.run.notes(self._errors)]

    @property
    def _errors(self) -> Floats:
        return np.concatenate([np.empty(0), *(part.errors for part in self.answers)])

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._rows, self._canonical, self.synonyms)

    def _find(self, key: tuple[str | Node, ...]) -> tuple[Ints, Ints]:
        if not isinstance(key, tuple) or len(key) < 2:
            raise TypeError('Name an individual and a term, as in result["ex:dance1", "ich:danceType"].')
        *arguments, term = self._canonical(ints([self._names.resolve(name) for name in key])).tolist()
        return self._lookup.find(arguments, term)
