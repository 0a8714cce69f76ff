"""Results that are a table for people, rows for programs, and perhaps triples."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, BinaryIO

import polars as pl

from ontoprob.errors import Fault
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.writing import to_rdflib, write_triples
from ontoprob.results.advice_layout import Section, as_html, as_text
from ontoprob.results.formats import LISTINGS, POSTERIOR_FORMATS, choose_format
from ontoprob.results.listing import write_csv, write_json
from ontoprob.results.result import Result
from ontoprob.results.wording import UNPRINTABLE, printable

if TYPE_CHECKING:
    import rdflib

_SHOWN = 50


class Tabulated(Result):
    """`print` shows its table."""

    def __init__(self, inputs: Dataset, warnings: Iterable[Fault]) -> None:
        self._dataset, self.warnings = inputs, tuple(warnings)

    def __repr__(self) -> str:
        return self.table().rstrip("\n")

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"

    @abstractmethod
    def table(self, *, colour: bool = False) -> str:
        """For people to read. `colour` allows a terminal's escape codes."""

    def write(self, out: BinaryIO, format: str) -> None:
        """Writes UTF-8 to a binary stream."""
        format = choose_format(None, format, self.formats)
        if format == "table":
            out.write(self.table().encode())
        else:
            self._write(out, format)

    def _write(self, out: BinaryIO, format: str) -> None:
        """In one of `formats`, but not as a table. In CSV, a list of texts is joined by " & "."""
        if format == "csv":
            write_csv(self.to_polars().with_columns(pl.col(pl.List(pl.String)).list.join(" & ")), out)
        else:
            write_json(self.to_polars(), out)


class WithTriples(Tabulated):
    formats: Sequence[str] = POSTERIOR_FORMATS
    _prefixes: Mapping[str, str]

    @abstractmethod
    def triples(self) -> pl.DataFrame:
        """Three columns, spelled as in N-Triples."""

    def to_graph(self) -> rdflib.Graph:
        """An rdflib graph, which `ontoprob.load` takes."""
        return to_rdflib(self.triples(), self._prefixes)

    def _write(self, out: BinaryIO, format: str) -> None:
        if format in LISTINGS:
            super()._write(out, format)
        else:
            write_triples(self.triples(), out, format, self._prefixes)


class Framed(Tabulated):
    """Its rows are ready."""

    def __init__(self, rows: pl.DataFrame, inputs: Dataset, warnings: Iterable[Fault]) -> None:
        super().__init__(inputs, warnings)
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def to_polars(self) -> pl.DataFrame:
        return self._rows.clone()


class Titled(Framed):
    """Its table is a title over columns with headings. `print` shows the first rows."""

    def __init__(self, rows: pl.DataFrame, title: str, inputs: Dataset, warnings: Iterable[Fault]) -> None:
        super().__init__(rows, inputs, warnings)
        self.title = title

    def __repr__(self) -> str:
        return as_text([self._section(_SHOWN)], ()).rstrip("\n")

    def _repr_html_(self) -> str:
        return as_html([self._section(_SHOWN)], ())

    def table(self, *, colour: bool = False) -> str:
        return as_text([self._section(len(self))], ())

    @abstractmethod
    def _cells(self, rows: pl.DataFrame) -> Mapping[str, Sequence[str] | pl.Series]:
        """The texts under each heading, for the first rows."""

    def _section(self, most: int) -> Section:
        texts = self._cells(self._rows.head(most))
        cells = pl.DataFrame(texts, dict.fromkeys(texts, pl.String))
        cells = cells.select(pl.all().fill_null("").str.replace_all(r"\s", " ").str.replace_all(UNPRINTABLE, "\ufffd"))
        return Section(printable(self.title), cells, f"The first {most} of {len(self):,}." if most < len(self) else "")


def flush_right(heading: str, texts: Sequence[str]) -> dict[str, list[str]]:
    """A column of figures."""
    width = max(map(len, [heading, *texts]))
    return {heading.rjust(width): [text.rjust(width) for text in texts]}


def framed(triples: Iterable[tuple[str, str, str]]) -> pl.DataFrame:
    """Each spelled triple once, in their order."""
    schema = dict.fromkeys(("subject", "predicate", "object"), pl.String)
    return pl.DataFrame(list(dict.fromkeys(triples)), schema, orient="row")
