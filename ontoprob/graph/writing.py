"""Writing files, whole or not at all, and triples in each RDF syntax."""

from __future__ import annotations

import gzip
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO, RawIOBase
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, cast

import polars as pl
import pyoxigraph as ox

from ontoprob.errors import Fault, FileError
from ontoprob.graph import spelling, turtle
from ontoprob.graph.abbreviation import LETTER, Abbreviator
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.graph import Graph
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.xml_mending import mended

if TYPE_CHECKING:
    import rdflib

RDF_FORMATS = ("turtle", "ntriples", "rdfxml", "jsonld", "nquads", "trig")
_ENDS_IN_XML_NAME = rf"[{LETTER}_][{LETTER}0-9_.-]*>$"
_FORMATS = {
    ".ttl": "turtle",
    ".n3": "turtle",
    ".nt": "ntriples",
    ".rdf": "rdfxml",
    ".owl": "rdfxml",
    ".xml": "rdfxml",
    ".jsonld": "jsonld",
    ".nq": "nquads",
    ".trig": "trig",
    ".csv": "csv",
    ".json": "json",
    ".txt": "table",
}


def format_of(path: str | Path) -> str:
    """The format that a file's extension asks for: one of `RDF_FORMATS`, csv, json or table. `.gz` may follow."""
    extension = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if extension not in _FORMATS:
        cure = f"End the name in one of {', '.join(_FORMATS)}."
        raise FileError(Fault("unknown-format", "Its extension names no format.", cure, file=str(path)))
    return _FORMATS[extension]


def refuse_overwrite(path: str | Path, dataset: Dataset) -> None:
    """Raises `FileError` if the path is an input or an import, under whichever name."""
    target = Path(path).expanduser()
    for document in dataset.documents:
        if document.path and document.path.exists() and target.exists() and target.samefile(document.path):
            message = (
                f"It is {'imported by' if document.imported else 'part of'} the input, which is never overwritten."
            )
            raise FileError(Fault("overwrites-input", message, "Choose another name.", file=str(path)))


class _Undescribed(RawIOBase):
    """A compressor without its file's descriptor, to which polars would write directly."""

    def __init__(self, packed: gzip.GzipFile) -> None:
        self._packed = packed

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        return self._packed.write(data)


@contextmanager
def write_whole(path: str | Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends well. A name that ends in `.gz` is gzipped."""
    given = Path(path).expanduser()
    try:
        with _replacing(given) as file:
            if given.suffix.lower() != ".gz":
                yield file
                return
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
                yield cast("BinaryIO", _Undescribed(packed))
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = error.strerror or error if given.parent.is_dir() else f"There is no folder {given.parent}"
        cure = "Choose a file in a folder that exists, has room and may be written to."
        raise FileError(Fault("file-unwritable", f"{reason}.", cure, file=str(path))) from None


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():  # A pipe or a device can only be written to.
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    draft = target.with_name(f".ontoprob-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                target.open("ab").close()  # Replacing would get round a file's own write protection.
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_triples(frame: pl.DataFrame, out: BinaryIO, format: str, prefixes: Mapping[str, str]) -> None:
    """Writes three columns of spelled subjects, predicates and objects, in their order and with every digit."""
    if format in ("turtle", "trig"):
        turtle.write_flat(frame, out, prefixes)
    elif format in ("ntriples", "nquads"):
        turtle.write_rows(frame, out, " .\n")
    elif format in ("rdfxml", "jsonld"):
        _refuse_unwritable(frame, format)
        turtle.write_rows(frame, lines := BytesIO(), " .\n")
        triples = ox.parse(lines.getvalue(), ox.RdfFormat.N_TRIPLES, lenient=True)
        syntax = ox.RdfFormat.RDF_XML if format == "rdfxml" else ox.RdfFormat.JSON_LD
        written = ox.serialize(triples, format=syntax, prefixes=Abbreviator(prefixes).prefixes) or b""
        out.write((mended(written) if format == "rdfxml" else written) + b"\n")
    else:
        cure = f"Choose one of {', '.join(RDF_FORMATS)}."
        raise FileError(Fault("unknown-format", f"Triples cannot be written as {format}.", cure))


def _refuse_unwritable(frame: pl.DataFrame, format: str) -> None:
    _, predicates, objects = frame
    if format == "jsonld":
        problems = {"JSON-LD has no triple terms": objects.filter(objects.str.starts_with(spelling.TRIPLE_START))}
    else:
        predicates, controls = predicates.unique().sort(), r"(?:^|[^\\])(?:\\\\)*\\(?:[bf]|u00[01]|uFFF)"
        problems = {
            "XML needs a property to end in a name": predicates.filter(~predicates.str.contains(_ENDS_IN_XML_NAME)),
            "XML has no control characters": objects.filter(objects.str.contains(controls)),
        }
    for problem, culprits in problems.items():
        if len(culprits):
            raise FileError(Fault("unwritable-triple", f"{problem}.", "Write Turtle instead.", culprits[0][:200]))


def write_graph(graph: Graph, out: BinaryIO, format: str, prefixes: Mapping[str, str]) -> None:
    """Writes a graph in sorted order; as Turtle, laid out for reading and editing."""
    frame = pl.DataFrame(dict(zip("spo", map(graph.terms.texts, graph.columns()), strict=True)))
    if format in ("turtle", "trig"):
        out.write(turtle.readable(frame.rows(), prefixes).encode())
    else:
        write_triples(frame.sort("s", "p", "o"), out, format, prefixes)


def to_rdflib(frame: pl.DataFrame, prefixes: Mapping[str, str]) -> rdflib.Graph:
    """An rdflib graph of three columns of spelled subjects, predicates and objects."""
    import rdflib

    graph = rdflib.Graph(bind_namespaces="core")
    for prefix, namespace in prefixes.items():
        graph.bind(prefix, namespace, replace=True)
    parsed = Parsed.of(frame)
    nodes = [spelling.node(text) for text in parsed.spellings.to_list()]
    graph.addN((nodes[s], nodes[p], nodes[o], graph) for s, p, o in parsed.triples.T.tolist())
    return graph
