"""What `check` returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, BinaryIO

import polars as pl

from ontoprob.errors import Fault
from ontoprob.graph import writing
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.inputs import with_files
from ontoprob.results.formats import LISTINGS, POSTERIOR_FORMATS, choose_format
from ontoprob.results.listing import as_cells, write_json
from ontoprob.results.result import Result
from ontoprob.results.shacl_report import report_triples
from ontoprob.results.wording import counted, fault_text
from ontoprob.rules.shapes.outcomes import Outcome
from ontoprob.rules.shapes.vocabulary import SH

if TYPE_CHECKING:
    import rdflib

_COLUMNS = pl.Schema(
    {
        "severity": pl.String,
        "code": pl.String,
        "file": pl.String,
        "line": pl.Int64,
        "term": pl.String,
        "message": pl.String,
        "cure": pl.String,
    }
)


@dataclass(frozen=True, repr=False)
class Report(Result):
    """Every fault that was found in model and data. Errors make it fail; warnings do not."""

    errors: tuple[Fault, ...] = ()
    warnings: tuple[Fault, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    """The results of shapes in full, for the report in RDF."""
    prefixes: Mapping[str, str] = field(default_factory=dict, hash=False)
    _dataset: Dataset = field(default_factory=lambda: with_files(()), compare=False)
    formats = POSTERIOR_FORMATS

    @property
    def ok(self) -> bool:
        return not self.errors

    @property
    def summary(self) -> str:
        if not (self.errors or self.warnings):
            return "No faults found."
        return f"{counted(len(self.errors), 'error')}, {counted(len(self.warnings), 'warning')}."

    def __bool__(self) -> bool:
        """So that `assert kb.check()` checks."""
        return self.ok

    def __repr__(self) -> str:
        return self.table().rstrip("\n")

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"

    def table(self, *, colour: bool = False) -> str:
        """The faults for people to read, then how many there are. `colour` adds a terminal's escape codes."""
        faults = [fault_text(fault, severity, colour=colour) for severity, fault in self._faults()]
        return "\n\n".join([*faults, self.summary]) + "\n"

    def to_polars(self) -> pl.DataFrame:
        """A row for each fault, errors first."""
        fields = _COLUMNS.names()[1:]
        rows = [(severity, *(getattr(fault, name) for name in fields)) for severity, fault in self._faults()]
        return pl.DataFrame(rows, _COLUMNS, orient="row")

    def to_graph(self) -> rdflib.Graph:
        """A standard SHACL validation report. As the standard has it, a warning too makes `sh:conforms` false."""
        return writing.to_rdflib(*self._as_rdf())

    def write(self, out: BinaryIO, format: str) -> None:
        """Writes a table, CSV, JSON or the SHACL report, as UTF-8, to a binary stream."""
        format = choose_format(None, format, POSTERIOR_FORMATS)
        if format not in LISTINGS:
            triples, prefixes = self._as_rdf()
            writing.write_triples(triples, out, format, prefixes)
            return
        frame = self.to_polars()
        if format == "csv":
            frame.with_columns(as_cells(column) for column in frame.drop("line")).write_csv(out)
        elif format == "json":
            write_json(frame, out)
        else:
            out.write(self.table().encode())

    def _as_rdf(self) -> tuple[pl.DataFrame, dict[str, str]]:
        return report_triples(self.outcomes, self.errors, self.warnings), {**self.prefixes, "sh": SH.iri}

    def _faults(self) -> list[tuple[str, Fault]]:
        return [*(("error", fault) for fault in self.errors), *(("warning", fault) for fault in self.warnings)]
