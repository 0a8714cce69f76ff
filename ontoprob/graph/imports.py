"""Following `owl:imports`: through local files, and through the network only where the user allows it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, reduce
from operator import or_
from pathlib import Path
from typing import TYPE_CHECKING

from ontoprob.bundled import ONTOLOGIES
from ontoprob.errors import Fault, FileError, did_you_mean
from ontoprob.graph import crm, spelling
from ontoprob.graph.catalog import CATALOG, Catalogs, catalog_entry, file_name, local_path
from ontoprob.graph.folders import ontology_iris, own_iris, rdf_files, unpacked
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.parsing import parse_text
from ontoprob.graph.syntaxes import ADDRESS, OR_FETCH, is_file, read_text
from ontoprob.graph.vocabulary import OWL, RDF

if TYPE_CHECKING:
    from ontoprob.graph.web import Web

_BUILT_IN = re.compile(
    r"https?://(www\.w3\.org/(1999/02/22-rdf-syntax-ns|2000/01/rdf-schema|2002/07/owl|2001/XMLSchema|2003/11/swrlb?)#?$"
    r"|www\.daml\.org/rules/proposal/swrlb?\.owl|(swrl|sqwrl)\.stanford\.edu/|protege\.stanford\.edu/plugins/owl/)"
)
"""The languages themselves, and what Protégé's rule editor adds. There is nothing to read."""
_REFERRED_TO = re.compile(
    r"https?://(www\.w3\.org/(ns/prov|2004/02/skos/core|2008/05/skos-xl)|purl\.org/dc/|xmlns\.com/foaf/)"
)
"""Vocabularies for labels and provenance, which are imported for their names more than for their axioms."""
_CRM_FAMILY = re.compile(
    r"https?://(?:www\.)?(cidoc-crm\.org/(?:cidoc-crm|extensions/[a-z]+)|erlangen-crm\.org/\w+)(?:/[0-9.]+)?[/#]?$"
)
"""Every version of one of these has the same namespace."""
_ALIGNMENTS = (OWL.equivalentClass, OWL.equivalentProperty, OWL.sameAs)
_DECLARATIONS = (OWL.Class, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.NamedIndividual)


@dataclass(frozen=True)
class Source:
    name: str
    path: Path | None
    parsed: Parsed
    importer: Source | None = None
    blank_scope: int | None = None
    """Sources with the same number share their blank nodes. With `None`, it has its own."""

    @staticmethod
    def of_file(path: Path, name: str, importer: Source | None = None, web: Web | None = None) -> Source:
        return Source(name, path, parse_text(read_text(path, name), web), importer)

    @staticmethod
    def of_address(address: str, importer: Source | None, web: Web) -> Source:
        return Source(address, None, parse_text(web.text(address), web), importer)

    @cached_property
    def imports(self) -> list[str]:
        named = self.parsed.objects(self.parsed.having(OWL.imports))
        return sorted({spelling.lexical(text) for text in named})

    @cached_property
    def iris(self) -> set[str]:
        """The IRIs and version IRIs of the ontologies in it."""
        return {*ontology_iris(self.parsed), *([self.name] if self.is_fetched else [])}

    @property
    def is_fetched(self) -> bool:
        return not self.path and bool(ADDRESS.match(self.name))


def with_imports(
    given: list[Source], web: Web | None, known: re.Pattern[str] | None = None
) -> tuple[list[Source], list[Fault]]:
    """The sources, then all that they import; and warnings of the imports that they can do without.

    Imports whose spelling matches `known` are not read.
    """
    search = _Search(given, web, known)
    return search.sources, search.run()


class _Search:
    """One reading's way through the imports. It looks at each folder, catalog and neighbouring file once."""

    def __init__(self, given: list[Source], web: Web | None, known: re.Pattern[str] | None) -> None:
        self.sources: list[Source] = []
        self._web, self._known, self._catalogs = web, known, Catalogs()
        self._files, self._own_iris, self._text = cache(rdf_files), cache(own_iris), cache(read_text)
        self._identities: set[str] = set()
        self._inodes: set[tuple[int, int]] = set()
        self._homes: dict[Path, None] = {}
        for source in given:
            self._add(source)

    def run(self) -> list[Fault]:
        unresolved: dict[str, Source] = {}
        done = 0
        while True:
            while done < len(self.sources):
                for iri in self._follow(self.sources[done]):
                    unresolved.setdefault(iri, self.sources[done])
                done += 1
            # The network comes last, since a local file that is read later may be the one.
            missing = [iri for iri in unresolved if not self._has(iri)]
            address = next((iri for iri in missing if ADDRESS.match(iri)), None)
            if not (self._web and address):
                break
            fetched = Source.of_address(address, unresolved[address], self._web)
            if (own := fetched.iris - {address}) and all(map(self._has, own)):
                fetched = replace(fetched, parsed=Parsed.joined([]))  # Read twice, its confidences would count twice.
            self._add(fetched)
        faults = [self._fault(iri, unresolved[iri]) for iri in sorted(missing) if not self._has_crm(iri)]
        if errors := [fault for fault in faults if fault.code == "unresolved-import"]:
            raise FileError(*errors)
        return faults

    def _add(self, source: Source) -> None:
        self.sources.append(source)
        self._identities.update(map(_identity, source.iris))
        if source.path:
            self._homes[source.path.parent] = None
            if is_file(source.path):
                self._inodes.add(_inode(source.path))

    def _follow(self, source: Source) -> Iterator[str]:
        """Adds the local files that a source imports, and gives the other imports."""
        for iri in source.imports:
            if _BUILT_IN.match(iri) or (self._known and self._known.match(f"<{iri}>")) or self._has(iri):
                continue
            if not (path := self._locate(iri, source)):
                yield iri
            elif _inode(path) not in self._inodes:
                self._add(Source.of_file(path, _shown(path), source, self._web))

    def _has(self, iri: str) -> bool:
        return _identity(iri) in self._identities

    def _has_crm(self, iri: str) -> bool:
        """The official CIDOC CRM and Erlangen's match term for term, so either will do where the other is not found."""
        either = re.compile(f"{crm.NAMESPACE}[/#]?$")
        return bool(either.match(iri)) and any(either.match(own) for source in self.sources for own in source.iris)

    def _folders(self, importer: Source) -> list[Path]:
        """The importer's folder first. The others keep a catalog in force for indirect imports."""
        return list(({importer.path.parent: None} if importer.path else {}) | self._homes)

    def _mapped(self, iri: str, importer: Source) -> Iterator[Path | None]:
        return (self._catalogs.path(folder, iri) for folder in self._folders(importer))

    def _locate(self, iri: str, importer: Source) -> Path | None:
        def candidates() -> Iterator[Path | None]:
            yield from self._mapped(iri, importer)
            yield None if importer.is_fetched else local_path(iri)  # What is on the web cannot name our files.
            yield self._catalogs.path(ONTOLOGIES, iri.rstrip("#/"))
            yield from (self._sibling(folder, iri, importer) for folder in self._folders(importer))

        return next((path for path in candidates() if path and is_file(path)), None)

    def _sibling(self, folder: Path, iri: str, importer: Source) -> Path | None:
        """The file in a folder that is this ontology, or failing that has its file name."""
        files, name, identity = self._files(folder), file_name(iri), _identity(iri)
        alike = (path for path in files if path.name.startswith(name))
        namesakes = [path for path in alike if name in (unpacked(path).name, unpacked(path).stem)]
        for group in (namesakes, files):
            found = [path for path in group if identity in map(_identity, self._own_iris(path))]
            if len(found) > 1:
                names = ", ".join(path.name for path in found)
                message = f"It imports <{iri}>, which several files claim to be: {names}."
                cure = f"Give the right one as an input too, or add {catalog_entry(iri)} to {CATALOG}."
                raise FileError(Fault("ambiguous-import", message, cure, file=importer.name))
            if found:
                return found[0]
        exact = [path for path in namesakes if unpacked(path).name == name]
        return next((path for path in exact if iri.startswith("file:") or not self._own_iris(path)), None)

    def _fault(self, iri: str, importer: Source) -> Fault:
        sources = self.sources
        cure = f"Put a copy of it beside this file, give one as an input too, or add {catalog_entry(iri)} to {CATALOG}."
        cure += f" {OR_FETCH}" if ADDRESS.match(iri) else ""
        message = f"It imports <{iri}>, which is in no local file, and was not fetched from the network."
        is_crm = _CRM_FAMILY.match(iri)
        is_only_named = is_crm and not any(_states_facts(each.parsed, _identity(iri)) for each in sources)
        if _REFERRED_TO.match(iri) or is_only_named:
            return Fault("import-not-read", f"{message} Its terms work, but not its axioms.", cure, file=importer.name)
        beside = (path for folder in self._folders(importer) for path in self._files(folder))
        known = {own for path in beside for own in self._own_iris(path)}.union(*(source.iris for source in sources))
        if is_crm:
            message += " The data is stated in its terms, so answers may depend on its hierarchy."
        elif stale := next(filter(None, self._mapped(iri, importer)), None):
            message += f" The catalog points to {stale}, which does not exist."
        elif near := did_you_mean(iri, known - importer.iris):
            message += near
        elif ADDRESS.match(iri) and _is_only_aligned(iri, sources):
            message += " Its terms are used only as other names for yours. They work, but its axioms are not applied."
            return Fault("import-not-read", message, cure, file=importer.name)
        chain = importer
        while chain.importer:
            message += f" {chain.name} is imported by {chain.importer.name}."
            chain = chain.importer
        if importer.path and is_file(importer.path):
            text = self._text(importer.path, importer.name)
            return text.fault_at("unresolved-import", message, cure, _place_of_import(iri, text.content))
        return Fault("unresolved-import", message, cure, file=importer.name)


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _inode(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _identity(iri: str) -> str:
    """IRIs are matched exactly, but any version of CIDOC CRM stands for another."""
    return found[1] if (found := _CRM_FAMILY.match(iri)) else iri


def _place_of_import(iri: str, content: str) -> int:
    """The offset of an IRI on a line that imports it, or -1."""
    places = (content.find(iri, *line.span()) for line in re.finditer("[Ii]mport.*", content))
    return next((place for place in places if place >= 0), -1)


def _is_only_aligned(iri: str, sources: list[Source]) -> bool:
    """Whether the input uses terms of this ontology, but only as further names for terms of its own.

    If it uses none, the import may well be there for its data or its rules.
    """
    is_aligned = False
    for parsed in (source.parsed for source in sources):
        rests = parsed.spellings.str.strip_prefix(f"<{iri.rstrip('#/')}")
        inside = rests.str.contains("^[#/][^>]").to_numpy()
        if not inside.any():
            continue
        mentions = inside[parsed.triples].any(axis=0)
        aligns = reduce(or_, map(parsed.having, _ALIGNMENTS)) & (inside[parsed.triples[0]] != inside[parsed.triples[2]])
        declares = reduce(or_, (parsed.having(RDF.type, kind) for kind in _DECLARATIONS))
        if (mentions & ~aligns & ~declares).any():
            return False
        is_aligned |= bool(aligns.any())
    return is_aligned


def _states_facts(parsed: Parsed, namespace: str) -> bool:
    """Whether some triple has a property of this vocabulary, or gives something one of its classes."""
    inside = parsed.spellings.str.contains(f"{namespace}/", literal=True).to_numpy()
    return bool((inside[parsed.triples[1]] | (parsed.having(RDF.type) & inside[parsed.triples[2]])).any())
