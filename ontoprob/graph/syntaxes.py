"""A file's text, and which syntax it is in. Extensions mislead: Protégé saves five syntaxes as `.owl`."""

from __future__ import annotations

import gzip
import io
import json
import os
import re
import zlib
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from pyoxigraph import RdfFormat

from ontoprob.errors import Fault, FileError, LimitError, did_you_mean

MAX_BYTES = 4 << 30
"""Of one file, unpacked: about 200 million triples of Turtle."""
MAX_DEPTH = 100
"""Of JSON objects, OWL expressions or triple terms inside each other."""
MAX_XML_DEPTH = 2000
"""Some editors nest the cells of a list, two elements for each."""
LARGE = 200_000
"""From this many characters on, reading by columns is quicker."""
EXTENSIONS = frozenset(
    {".ttl", ".owl", ".owx", ".ofn", ".omn", ".rdf", ".rdfs", ".xml", ".nt", ".nq", ".n3", ".trig", ".jsonld", ".json"}
)
ADDRESS = re.compile("https?://")
OR_FETCH = "Or allow the network with --fetch (in Python, fetch=True)."

_HEAD = 1 << 16
_FOREIGN = {
    "a tune": "abc|musicxml|mxl|midi?",
    "a Bayesian network": "bif|xmlbif|bifxml|xbif|net|hugin|xdsl",
    "a Bayesian knowledge base, for `ontoprob bkb`": "bkb|bkf",
    "a file of UnBBayes": "ubf|plm",
    "a recording or its annotations": r"vtt|srt|eaf|mp(eg)?7(\.xml)?|mp[34]|mkv|mov|webm|wav",
}
_COMMENTS = r"(?:\s|#[^\n]*+)*+"
_XML = re.compile(r"\s*<(?:[?!]|[\w.:-]+\s+[\w.:-]+\s*=|[\w.-]+>[^<]*<[^>]*>[^<]*</|html>)", re.IGNORECASE)
_JSON = re.compile(r'\s*(?:\[\s*)*(?:\{\s*["}]|\]\s*$)')
_NODE = r"(?:<[^<>\n]*+>|_:[^\s<]++(?<!\.))[ \t]*+"
_LITERAL = r'"(?:[^"\\\n]++|\\.|(?!))*+"(?:\^\^<[^<>\n]*+>|@[\w-]++)?[ \t]*+'
_QUADS = rf"(?:[<_#].*+\n|\n)*?{_NODE * 2}(?:{_NODE}|{_LITERAL})(?:{_NODE}\.|_:[\w-]++\.)"
XML_PROLOG = r"(?s:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>|(?!))*+"
_OWL_XML = rf"{XML_PROLOG}<(?:\w+:)?Ontology(?![^>]*:(?:about|ID)\s*=)\s[^>]*(?:2002/07/owl#|owl2-xml#|&owl\w*;)"


class OwlSyntax(Enum):
    XML = "OWL/XML"
    FUNCTIONAL = "functional syntax"
    MANCHESTER = "Manchester syntax"


_OWL_STARTS = {
    OwlSyntax.XML: _OWL_XML,
    OwlSyntax.FUNCTIONAL: _COMMENTS + r"(?:Prefix|Ontology)\s*\(",
    OwlSyntax.MANCHESTER: _COMMENTS + r"(?:Prefix|Ontology):(?:\s|$)",
}


@dataclass(frozen=True)
class Text:
    name: str
    path: Path | None
    """`None` if it was fetched: then its name is its address."""
    content: str
    """With Unix line ends."""

    @property
    def base(self) -> str:
        """What relative IRIs are resolved against."""
        return self.path.resolve().as_uri() if self.path else self.name

    def fault(self, code: str, message: str, cure: str, line: int | None, column: int = 0) -> Fault:
        """A fault at a line, counted from 1, and a column, counted from 0."""
        lines = self.content.split("\n", line) if line else []
        excerpt = lines[line - 1] if line and line <= len(lines) else None
        return Fault(code, message, cure, file=self.name, line=line, excerpt=excerpt, column=column)

    def fault_at(self, code: str, message: str, cure: str, offset: int) -> Fault:
        """A fault at an offset in the content, or at no line if that is negative."""
        line = self.content.count("\n", 0, offset) + 1 if offset >= 0 else None
        return self.fault(code, message, cure, line, max(0, offset - self.content.rfind("\n", 0, offset) - 1))


def read_text(path: Path, name: str) -> Text:
    is_too_large = is_file(path) and path.stat().st_size > MAX_BYTES
    data = b"" if is_too_large else read_bytes(path, name, MAX_BYTES + 1)
    if what := next((what for what, ends in _FOREIGN.items() if re.search(rf"(?i)\.({ends})(\.gz)?$", name)), None):
        message = f"It is {what}, and not RDF."
        cure = "Turn it into RDF with `ontoprob import`, and give the result here."
        raise FileError(Fault("unsupported-syntax", message, cure, file=name))
    if is_too_large or len(data) > MAX_BYTES:
        raise LimitError(Fault("file-too-large", f"It holds more than {MAX_BYTES >> 30} GB.", "Split it.", file=name))
    return Text(name, path, decoded(data, name))


def decoded(data: bytes, name: str) -> str:
    if data.startswith(b"PK\3\4"):
        cure = "Unpack an archive first. Turn a spreadsheet into RDF with `ontoprob import`."
        raise FileError(Fault("unsupported-syntax", "It is a zip archive or a spreadsheet.", cure, file=name))
    declared = re.match(rb"<\?xml[^>]*encoding\s*=\s*[\"'](?!(?i:utf))([\w.-]+)", data)
    encoding = declared[1].decode() if declared else json.detect_encoding(data)
    try:
        content = data.decode(encoding)
        if declared:
            content.encode()  # Some of Python's codecs make halves of characters.
    except (UnicodeError, LookupError) as error:
        line = data.count(b"\n", 0, error.start) + 1 if isinstance(error, UnicodeDecodeError) else 1
        message = f"It is not {encoding.upper()} text."
        raise FileError(Fault("bad-encoding", message, "Save it as UTF-8.", file=name, line=line)) from None
    return content.replace("\r\n", "\n").replace("\r", "\n") if "\r" in content else content


def read_bytes(path: Path, name: str, most: int) -> bytes:
    """The start of a file, unpacked if it is gzipped."""
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            blocks = io.BytesIO()
            while block := stream.read(min(most - blocks.tell(), 1 << 24)):
                blocks.write(block)
            return blocks.getvalue()
    except FileNotFoundError:
        if ADDRESS.match(name):
            message, cure = "Nothing is fetched unless you ask.", f"Download it and give its path. {OR_FETCH}"
        else:
            near = did_you_mean(path.name, (other.name for other in path.parent.glob("*")))
            message, cure = f"There is no such file.{near}", "Check the path."
        raise FileError(Fault("file-not-found", message, cure, file=name)) from None
    except (OSError, EOFError, ValueError, zlib.error) as error:
        is_folder = os.path.isdir(path)  # noqa: PTH112
        reason = "It is a folder" if is_folder else getattr(error, "strerror", None) or error
        cure = "Name a whole RDF file that you may read."
        raise FileError(Fault("file-unreadable", f"{reason}.", cure, file=name)) from None


def is_file(path: Path) -> bool:
    """False too for a name that no file can have, on which `Path.is_file` raises."""
    return os.path.isfile(path)  # noqa: PTH113


def syntax_of(text: Text) -> RdfFormat | OwlSyntax:
    """TriG stands for Turtle and N-Triples too, which are parts of it."""
    head = text.content[:_HEAD]
    for syntax, start in _OWL_STARTS.items():
        if re.match(start, head):
            return syntax
    if _XML.match(head):
        return RdfFormat.RDF_XML
    if _JSON.match(head):
        return RdfFormat.JSON_LD
    if re.match(r"format-version:\s", head):
        raise unsupported(text, "OBO format", "In Protégé, choose File > Save as, then any other syntax.")
    is_quads = re.search(r"(?i)\.nq(\.gz)?$", text.name) or re.match(_QUADS, head)
    return RdfFormat.N_QUADS if is_quads and not re.search("(?im)^@?prefix ", head) else RdfFormat.TRIG


def too_deep(text: Text, limit: int = MAX_DEPTH, what: str = "terms") -> LimitError:
    message = f"It nests {what} more than {limit} deep."
    return LimitError(Fault("file-too-deep", message, "Name the inner ones and state them apart.", file=text.name))


def unsupported(text: Text, syntax: str, cure: str) -> FileError:
    return FileError(Fault("unsupported-syntax", f"It is in {syntax}, which is not read.", cure, file=text.name))
