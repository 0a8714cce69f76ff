"""What an ontology offers a table: classes, properties and individuals, by the names that people call them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ontoprob.arrays import Ints, concatenate, distinct, ints
from ontoprob.errors import Fault, QueryError
from ontoprob.formats.closure import reachable
from ontoprob.formats.tables.keys import key, keys, singulars, words
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.names import Names
from ontoprob.graph.vocabulary import OP, OWL, RDF, RDFS, SKOS, XSD

_LABELS = RDFS.label, SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel, SKOS.notation
_KINDS = OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty
_BUILT_IN = tuple(f"<{namespace.iri}" for namespace in (RDF, RDFS, OWL, XSD, OP))
_TEXT = RDFS.Literal, RDF.langString, RDF.PlainLiteral, XSD.string
_CODE = re.compile(r"([A-Z]{1,3}\d+(?:\.\d)?[a-z]?)[_ ](.+)")
"""As in CIDOC CRM and its extensions: P14_carried_out_by."""

Classes = tuple[frozenset[int], ...]
"""An intersection of unions."""


@dataclass(frozen=True)
class Property:
    term: int
    iri: str
    name: str
    kind: str | None
    """How OWL declares it, if that is known."""
    domain: Classes
    range: Classes
    datatype: str | None
    """Of its values, or None if they are individuals."""
    is_functional: bool
    is_uncertain: bool


class Ontology:
    def __init__(self, dataset: Dataset) -> None:
        self.graph, self.terms, self.names = dataset.graph, dataset.graph.terms, Names(dataset)
        self._above: dict[tuple[int, str], frozenset[int]] = {}
        graph = self.graph
        kinds = *_KINDS, RDF.Property, OWL.FunctionalProperty, OWL.TransitiveProperty, OWL.SymmetricProperty
        declared = [graph.subjects(RDF.type, kind) for kind in kinds]
        described = [graph[each].subjects for each in (RDFS.domain, RDFS.range, RDFS.subPropertyOf, OWL.inverseOf)]
        self.properties = {term: self.property(term) for term in self._own([*declared, *described])}
        declared = [graph.subjects(RDF.type, kind) for kind in (OWL.Class, RDFS.Class)]
        used = [graph[each].objects for each in (RDF.type, RDFS.domain, RDFS.range, RDFS.subClassOf)]
        self.classes = self._own([*declared, *used, graph[RDFS.subClassOf].subjects])
        self._properties_by_name, self._classes_by_name = self._index(self.properties), self._index(self.classes)

    def properties_named(self, name: str, *, loosely: bool = False) -> list[Property]:
        """Between two of one domain whose names differ only in case or punctuation, the very spelling decides."""
        found = [self.properties[term] for term in self._properties_by_name.get((key(name), loosely), ())]
        spelled = [each for each in found if name in self._names(each.term)[0]] if found[1:] else []
        return [each for each in found if each in spelled or all(each.domain != one.domain for one in spelled)]

    def is_value(self, header: str, cell: str) -> bool:
        """Whether a cell names a state of its column's property, or a known member of its range."""
        for each in self.properties_named(header):
            if any(cell in self._names(state)[0] for state in self.graph.objects(each.term, OP.state)):
                return True
            classes = [class_ for union in each.range for class_ in union]
            if classes and len(self.individuals.filter(pl.col("text") == cell, pl.col("class").is_in(classes))):
                return True
        return False

    def classes_named(self, name: str) -> list[int]:
        found = (self._classes_by_name.get((one, loosely)) for one in singulars(name) for loosely in (False, True))
        named = next(filter(None, found), [])
        # An ontology's own Place stands for the wider class of that name which it extends.
        own = self.narrowest(tuple(frozenset([each]) for each in named))
        return named if own is None else [own]

    def resolve(self, name: str, among: Iterable[int]) -> int:
        """The term that an option names: the only one `among` those of that name, or else the one of that IRI."""
        found = list(among)
        if len(found) > 1 and ":" not in name:
            raise QueryError(Fault("bad-option", f"It could be {self.listed(found)}.", "Give one of those.", name))
        return found[0] if len(found) == 1 else self.names.resolve(name)

    def listed(self, terms: Iterable[int]) -> str:
        return " or ".join(sorted(map(self.names.short, terms)))

    def local_name(self, term: int) -> str:
        return re.split("[/#:]", self.terms.lexical(term).rstrip("/#"))[-1]

    def above(self, term: int, by: str = RDFS.subClassOf) -> frozenset[int]:
        """The term, with all that it is under or equivalent to."""
        if (term, by) not in self._above:
            same = OWL.equivalentClass if by == RDFS.subClassOf else OWL.equivalentProperty

            def higher(lower: int) -> list[int]:
                stated = [*self.graph.objects(lower, by), *self.graph.objects(lower, same)]
                return [*stated, *self.graph.subjects(same, lower).tolist(), *self._members(lower, OWL.intersectionOf)]

            self._above[term, by] = frozenset(reachable([term], higher))
        return self._above[term, by]

    def is_within(self, class_: int, classes: Classes) -> bool:
        return all(self.above(class_) & union for union in classes)

    def may_be(self, class_: int | None, classes: Classes) -> bool:
        """Whether the class lies under or above each of the others."""
        return class_ is None or all(
            any(each in self.above(class_) or class_ in self.above(each) for each in union) for union in classes
        )

    def narrowest(self, classes: Classes) -> int | None:
        """The one of the classes that lies within all."""
        single = sorted(each for union in classes if len(union) == 1 for each in union)
        return next((each for each in single if self.is_within(each, classes)), None)

    def wordings(self, property_: Property) -> list[str]:
        """Its name and those of its super-properties, each as words in lower case."""
        return [" ".join(words(self.local_name(each))) for each in self.above(property_.term, RDFS.subPropertyOf)]

    def property(self, term: int) -> Property:
        graph, text = self.graph, self.terms.text
        types = set(map(text, graph.objects(term, RDF.type)))
        ranges = self._ends(term, RDFS.range, RDFS.domain)
        datatypes = [found for each in ranges if (found := self._datatype(each))]
        kind = next((each for each in _KINDS if each in types), None)
        has_individuals = kind == OWL.ObjectProperty or (kind != OWL.DatatypeProperty and ranges and not datatypes)
        has_individuals = has_individuals or text(term) in (RDF.type, OWL.sameAs, RDFS.seeAlso)
        datatype = None if has_individuals else next((each for each in datatypes if each not in _TEXT), XSD.string)
        return Property(
            term,
            text(term),
            self.names.short(term),
            kind,
            self._classes(self._ends(term, RDFS.domain, RDFS.range)),
            self._classes(ranges) if has_individuals else (),
            datatype,
            OWL.FunctionalProperty in types,
            bool(graph.objects(term, OP.distribution)),
        )

    def class_names(self) -> pl.DataFrame:
        """As `individuals`, for the cells of a column of classes."""
        names = {name for each in self.classes for spellings in self._names(each) for name in spellings}
        rows = [(name, self.terms.text(each)) for name in sorted(names) for each in self.classes_named(name)]
        named = pl.DataFrame(rows, {"text": pl.String, "iri": pl.String}, orient="row")
        return named.with_columns(is_label=False, key=keys(named["text"]))

    @cached_property
    def individuals(self) -> pl.DataFrame:
        """Each `text` by which an `iri` is known, whether that `is_label`, and each `class` of it, or null."""
        graph, terms = self.graph, self.terms
        pairs = [(graph[RDF.type].subjects, graph[RDF.type].objects)]
        for class_ in distinct(graph[OWL.oneOf].subjects).tolist():
            members = ints(self._members(class_, OWL.oneOf))
            pairs += [(members, np.full(len(members), each)) for each in self.above(class_)]
        for property_ in self.properties.values():
            relation, states = graph[property_.term], ints(graph.objects(property_.term, OP.state))
            ends = (relation.subjects, property_.domain), (concatenate([relation.objects, states]), property_.range)
            pairs += [(members, np.full(len(members), self.narrowest(classes) or -1)) for members, classes in ends]
        members, classes = (concatenate(list(side)) for side in zip(*pairs, strict=True))
        schema = ints([*self.classes, *self.properties, *graph.subjects(RDF.type, OWL.Ontology)])
        wanted = ~(terms.is_literal(members) | terms.is_blank(members) | np.isin(members, schema))
        wanted |= np.isin(members, schema) & np.isin(members, graph[OP.state].objects) & ~np.isin(members, self.classes)
        is_class = np.isin(classes, ints(self.classes)) | terms.is_blank(classes)
        typed = pl.DataFrame({"term": members, "class": classes}).filter(wanted & is_class).unique()
        everyone = distinct(members[wanted])
        named = pl.DataFrame({"term": everyone, "iri": terms.texts(everyone)})
        local = pl.col("iri").str.extract(r"([^/#:<]+)[/#]?>$")
        spellings = [named.with_columns(text=local, is_label=False)]
        for predicate in _LABELS:
            rows, labels = graph[predicate].follow(everyone)
            spellings.append(named[rows].with_columns(text=terms.lexicals(labels).str.normalize("NFC"), is_label=True))
        return pl.concat(spellings).drop_nulls().join(typed, "term", how="left").drop("term")

    def _own(self, parts: list[Ints]) -> list[int]:
        terms = distinct(concatenate(parts)).tolist()
        return [each for each in terms if (text := self.terms.text(each))[0] == "<" and not text.startswith(_BUILT_IN)]

    def _names(self, term: int) -> tuple[list[str], list[str]]:
        """Its names; and those without a code, or without a verb such as "has"."""
        labels = [self.terms.lexical(label) for each in _LABELS for label in self.graph.objects(term, each)]
        exact = [self.local_name(term), *labels, self.terms.lexical(term)]
        exact += [short] if (short := self.names.short(term))[0] != "<" else []
        if coded := _CODE.fullmatch(exact[0]):
            exact += [coded[1], *(f"{coded[1]} {label}" for label in labels)]
        bare = [words(coded[2] if coded else exact[0]), *map(words, labels)]
        verbless = [each[1:] for each in bare if len(each) > 1 and each[0] in ("has", "had", "is", "was")]
        return exact, list(map(" ".join, [*bare, *verbless]))

    def _index(self, terms: Iterable[int]) -> dict[tuple[str, bool], list[int]]:
        index = defaultdict(list)
        for term in terms:
            for loosely, names in zip((False, True), self._names(term), strict=True):
                for each in set(filter(None, map(key, names))):
                    index[each, loosely].append(term)
        return index

    def _members(self, term: int, predicate: str) -> list[int]:
        return [member for head in self.graph.objects(term, predicate) for member in self.graph.items(head)]

    def _ends(self, term: int, end: str, opposite: str) -> list[int]:
        """The domains or ranges of a property, its own first, then through its inverses and super-properties."""
        graph, found = self.graph, []
        for each in [term, *sorted(self.above(term, RDFS.subPropertyOf) - {term})]:
            inverses = [*graph.objects(each, OWL.inverseOf), *graph.subjects(OWL.inverseOf, each).tolist()]
            found += [*graph.objects(each, end), *(one for other in inverses for one in graph.objects(other, opposite))]
            if found:
                break
        return found

    def _classes(self, terms: list[int]) -> Classes:
        parts = [part for term in terms for part in self._members(term, OWL.intersectionOf) or [term]]
        narrow = [each for each in parts if self.terms.text(each) not in (OWL.Thing, RDFS.Resource)]
        return tuple(frozenset(self._members(each, OWL.unionOf) or [each]) for each in narrow)

    def _datatype(self, term: int) -> str | None:
        """The built-in datatype that a range is, restricts or lists values of."""
        for each in sorted(self.above(term)):
            for candidate in [each, *self.graph.objects(each, OWL.onDatatype), *self._members(each, OWL.oneOf)[:1]]:
                text = self.terms.text(candidate)
                if text[0] == '"':
                    return text.rpartition('"^^')[2] if text[-1] == ">" else XSD.string
                if text in _TEXT or text.startswith(f"<{XSD.iri}"):
                    return text
        return self.terms.text(term) if (term, RDF.type, RDFS.Datatype) in self.graph else None
