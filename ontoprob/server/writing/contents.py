"""All that a server was told: what the store on disk keeps, and what a dump holds."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ontoprob.arrays import distinct
from ontoprob.bundled import ONTOLOGIES
from ontoprob.errors import Fault, FileError
from ontoprob.graph.abbreviation import Abbreviator
from ontoprob.graph.changing import MODEL_STRINGS
from ontoprob.graph.dataset import Dataset, Document
from ontoprob.graph.graph import Graph
from ontoprob.graph.names import Names
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.parts import number_together
from ontoprob.graph.vocabulary import OP
from ontoprob.server.writing.quads import Triple, graph_of, is_iri, triple_of

if TYPE_CHECKING:
    import pyoxigraph as ox

FORMAT = 1
"""The version of the store and of a dump."""
_READ_BY_PREFIXES = frozenset({*MODEL_STRINGS, OP.prefix})


@dataclass(frozen=True)
class Scope:
    """A document's prefixes, and the strings of the model that are read by them."""

    name: str
    prefixes: Mapping[str, str]
    imported: bool
    strings: Sequence[Triple]


@dataclass(frozen=True)
class Notes:
    scopes: Sequence[Scope] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    """The name of each file that the store was filled from, by the digest of its content."""

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def of_json(text: str) -> Notes:
        """Raises `ValueError`, `KeyError` or `TypeError`."""
        found = json.loads(text)
        scopes = [
            Scope(each["name"], dict(each["prefixes"]), each["imported"], [(s, p, o) for s, p, o in each["strings"]])
            for each in found["scopes"]
        ]
        return Notes(scopes, dict(found["files"]))


@dataclass(frozen=True)
class Contents:
    graphs: Mapping[str, Iterable[Triple]]
    notes: Notes

    def dataset(self) -> Dataset:
        """Each scope is a document again, and one more holds all the rest."""
        everything = [triple for triples in self.graphs.values() for triple in triples]
        scopes = self.notes.scopes
        terms, numbered = number_together([parsed_of(each) for each in (everything, *(s.strings for s in scopes))])
        rest = graph = Graph.of(terms, *numbered[0])
        documents = []
        for scope, triples in zip(scopes, numbered[1:], strict=True):
            strings = Graph.of(terms, *triples)
            strings -= strings - graph  # A dump may have been edited.
            documents.append(Document(scope.name, None, scope.prefixes, strings, scope.imported))
            rest -= strings
        return Dataset((*documents, Document("the store", None, {}, rest)), graph)


def other_format(name: str, version: str) -> FileError:
    message = f"It has format {version[:20]}, and this version of ontoprob reads format {FORMAT}."
    return FileError(Fault("store-format", message, "Use the version of ontoprob that wrote it.", file=name))


def by_graph(quads: Iterable[ox.Quad]) -> dict[str, list[Triple]]:
    graphs: dict[str, list[Triple]] = {}
    once = dict[str, str]().setdefault  # A copy of a term for each triple would treble the memory.
    for quad in quads:
        s, p, o = triple_of(quad)
        graphs.setdefault(graph_of(quad), []).append((once(s, s), once(p, p), once(o, o)))
    return graphs


def parsed_of(triples: Sequence[Triple]) -> Parsed:
    return Parsed.of(frame_of(triples)) if triples else Parsed.joined([])


def frame_of(triples: Sequence[Triple]) -> pl.DataFrame:
    columns = {name: [triple[place] for triple in triples] for place, name in enumerate("spo")}
    return pl.DataFrame(columns, dict.fromkeys("spo", pl.String))


def listed(parsed: Parsed) -> list[Triple]:
    return list(zip(*np.array(parsed.spellings.to_list(), object)[parsed.triples].tolist(), strict=True))


def triples_of(graph: Graph) -> list[Triple]:
    columns = np.array(graph.columns())
    used = distinct(columns.ravel())
    return listed(Parsed(graph.terms.texts(used), np.searchsorted(used, columns)))


def is_model_string(triple: Triple) -> bool:
    return triple[1] in _READ_BY_PREFIXES


def scopes_of(dataset: Dataset) -> list[Scope]:
    terms, scopes = dataset.graph.terms, []
    for document in dataset.documents:
        strings = sorted(triples_of(Graph(terms, {terms[each]: document.graph[each] for each in _READ_BY_PREFIXES})))
        if strings or document.prefixes:
            scopes.append(Scope(document.name, dict(document.prefixes), document.imported, strings))
    return scopes


def usable_prefixes(names: Names) -> dict[str, str]:
    """For requests and dumps. One with a flawed namespace would make Oxigraph refuse every request."""
    writable = Abbreviator(names.prefixes).prefixes
    return {prefix: namespace for prefix, namespace in writable.items() if is_iri(namespace)}


def digests(dataset: Dataset) -> dict[str, str]:
    """For `Notes.files`. The bundled ontologies are left out, since they change with each release."""
    found = {}
    for document in dataset.documents:
        if document.path and document.path.is_file():
            if not (document.imported and document.path.is_relative_to(ONTOLOGIES)):
                found[digest(document.path)] = document.name
        elif not document.imported:
            lines = "\n".join(sorted(map(" ".join, triples_of(document.graph))))
            found[hashlib.sha256(lines.encode()).hexdigest()] = document.name
    return found


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
