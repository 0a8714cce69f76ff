"""Finding the local file for an IRI, by the XML catalogs that Protégé writes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote
from xml.parsers import expat

from ontoprob.errors import FileError
from ontoprob.graph.spelling import resolved
from ontoprob.graph.syntaxes import is_file, read_text
from ontoprob.graph.xml import XML_NAMESPACE, parse_xml, without_declaration

CATALOG = "catalog-v001.xml"


@dataclass
class _Entries:
    """Of one catalog. The IRIs to match have no percent-escapes, and the targets are absolute."""

    exact: dict[str, list[str]] = field(default_factory=dict)
    rewritings: list[tuple[str, str]] = field(default_factory=list)
    further: list[str] = field(default_factory=list)


class Catalogs:
    """The catalogs of any folders, each read once."""

    def __init__(self) -> None:
        self._read: dict[Path, _Entries] = {}

    def path(self, folder: Path, iri: str) -> Path | None:
        """The file that the folder's catalog gives for an IRI. It may not exist."""
        paths = filter(None, map(local_path, self._targets(folder / CATALOG, unquote(iri))))
        return max(paths, key=is_file, default=None)

    def _targets(self, first: Path, iri: str) -> Iterator[str]:
        """In the order of OASIS's standard: exact entries, the longest rewriting, then the next catalogs."""
        pending, seen = [first], set()
        while pending:
            if not is_file(catalog := pending.pop()) or (key := catalog.resolve()) in seen:
                continue
            seen.add(key)
            if key not in self._read:
                self._read[key] = _entries(catalog)
            entries = self._read[key]
            yield from entries.exact.get(iri, ())
            for start, target in sorted(entries.rewritings, key=lambda pair: -len(pair[0])):
                if iri.startswith(start):
                    yield target + iri.removeprefix(start).replace("%", "%25")
            pending += filter(None, map(local_path, reversed(entries.further)))


def local_path(iri: str) -> Path | None:
    """The path that a `file:` IRI names on this machine."""
    found = re.match(r"file:(?://(?:localhost)?)?(/(?!/)[^#?]*)", iri)
    if not found:
        return None
    path = unquote(found[1])
    return Path(re.sub("^/(?=[A-Za-z]:)", "", path) if os.name == "nt" else path)


def file_name(iri: str) -> str:
    """The name under which a browser would save what is at an IRI."""
    return re.split(r"[/\\:]", unquote(re.split("[#?]", iri)[0]).rstrip("/"))[-1][:200]


def catalog_entry(iri: str) -> str:
    return f'<uri name="{iri.replace("&", "&amp;")}" uri="FILE"/>'


def _entries(catalog: Path) -> _Entries:
    text, entries = read_text(catalog, str(catalog)), _Entries()
    bases = [text.base]

    def start(name: str, attributes: dict[str, str]) -> None:
        def target(key: str) -> str:
            return resolved(attributes.get(key, "").replace("\\", "/"), bases[-1])

        bases.append(target(f"{XML_NAMESPACE} base"))
        match name.rpartition(" ")[2]:
            case "uri":
                entries.exact.setdefault(unquote(attributes.get("name", "")), []).append(target("uri"))
            case "rewriteURI":
                entries.rewritings.append((unquote(attributes.get("uriStartString", "")), target("rewritePrefix")))
            case "nextCatalog":
                entries.further.append(target("catalog"))

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: bases.pop()
    try:
        parse_xml(parser, text, without_declaration(text.content))
    except FileError as error:
        cure = "Correct the catalog, or delete it: Protégé writes a new one."
        raise FileError(replace(error.faults[0], cure=cure)) from None
    return entries
