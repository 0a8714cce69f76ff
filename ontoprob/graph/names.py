"""Between terms and the names that people read and type: prefixes, labels and the nearest spelling."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ontoprob.arrays import Ints, group, ints, run_starts
from ontoprob.errors import Fault, QueryError, did_you_mean
from ontoprob.graph import spelling
from ontoprob.graph.abbreviation import PREFIX, Abbreviator
from ontoprob.graph.dataset import Dataset, Document
from ontoprob.graph.vocabulary import OP, RDFS, SKOS, WELL_KNOWN_PREFIXES

if TYPE_CHECKING:
    from rdflib.term import Node

_DECLARATION = re.compile(rf"(?:@?(?i:prefix)\s+)?({PREFIX}):\s*<([^<>\s]*)>\s*\.?|([^\W\d_][\w.-]*|\S)")
"""A prefix and its namespace, or else something stray."""
_LOCAL_NAME = r"([^/#:<]+)[/#]?>$"
_WELL_KNOWN = tuple(f"<{namespace}" for namespace in WELL_KNOWN_PREFIXES.values())
_CANDIDATES = 60
"""How many roughly similar names are compared closely for a suggestion."""
_COMPARED = 300
"""How many characters of each, since the time that this takes grows with their square."""


def declared_prefixes(dataset: Dataset, document: Document) -> dict[str, str]:
    """The prefixes for a string in this document.

    `op:prefix` wins over the prefixes of the file, which win over the well-known ones. The `op:prefix` of an import or
    of another model only fills gaps: it was written for that one's own strings.
    """
    prefixes = dict(WELL_KNOWN_PREFIXES)
    for other in reversed(dataset.documents):
        prefixes |= _op_prefixes(other)
    prefixes |= document.prefixes
    for other in reversed(dataset.documents):
        if not (other.imported or document.imported or other.graph[OP.distribution] or other.graph[OP.utility]):
            prefixes |= _op_prefixes(other)
    return prefixes | _op_prefixes(document)


def prefix_faults(dataset: Dataset) -> list[Fault]:
    """A fault for each `op:prefix` that is malformed, or binds a prefix that its file binds otherwise."""
    terms, faults = dataset.graph.terms, []
    for document in dataset.documents:
        relation, bound = document.graph[OP.prefix], _op_prefixes(document)
        for subject, value in zip(relation.subjects.tolist(), relation.objects.tolist(), strict=True):
            text = terms.lexical(value)
            parts = _DECLARATION.findall(text)
            clashes = [prefix for prefix, namespace, stray in parts if not stray and bound[prefix] != namespace]
            if clashes:
                message, cure = f"op:prefix binds {clashes[0]}: to two namespaces.", "Keep one of them."
            elif any(stray for _, _, stray in parts):
                message = f"op:prefix {terms.text(value)} is not a prefix and a namespace."
                cure = 'Write it as op:prefix "ex: <http://example.org/>".'
            else:
                continue
            file, line = dataset.position(subject, terms[OP.prefix], value)
            faults.append(Fault("bad-prefix", message, cure, file=file, line=line))
    return faults


def _op_prefixes(document: Document) -> dict[str, str]:
    texts = map(document.graph.terms.lexical, document.graph[OP.prefix].objects.tolist())
    return {prefix: namespace for text in texts for prefix, namespace, stray in _DECLARATION.findall(text) if not stray}


class Names:
    def __init__(self, dataset: Dataset) -> None:
        self._graph, self._terms = dataset.graph, dataset.graph.terms
        # Models before data, and the user's files before imports.
        documents = sorted(dataset.documents, key=lambda each: (each.imported, not each.graph[OP.distribution]))
        self._bindings = [
            *(pair for each in documents if not each.imported for pair in _op_prefixes(each).items()),
            *(pair for each in documents for pair in [*_op_prefixes(each).items(), *each.prefixes.items()]),
            *WELL_KNOWN_PREFIXES.items(),
        ]
        self.prefixes: dict[str, str] = {}
        """One namespace for each prefix, for showing terms."""
        for prefix, namespace in self._bindings:
            self.prefixes.setdefault(prefix, namespace)
        self._abbreviator = Abbreviator(self.prefixes)

    def short(self, number: int) -> str:
        """The term as Turtle writes it."""
        return self._abbreviator.one(self._terms.text(number))

    def shorts(self, numbers: Ints) -> pl.Series:
        return self._terms.mapped(numbers, self._abbreviator.one, self._abbreviator.many)

    def labels(self, numbers: Ints) -> pl.Series:
        """Each term's label (English, else untagged, else any), else its local name; for a literal, its text."""
        places, firsts = group([numbers], len(numbers))
        wanted = numbers[firsts]
        local_names = self._terms.texts(wanted).str.extract("^<(?:[^<].*)?[/#:]" + _LOCAL_NAME)
        labels = local_names.fill_null(self._terms.lexicals(wanted))
        preferred, plain = (self._graph[predicate].follow(wanted) for predicate in (SKOS.prefLabel, RDFS.label))
        rows, objects = (np.concatenate(pair) for pair in zip(preferred, plain, strict=True))
        is_literal = self._terms.is_literal(objects)
        is_plain = (np.arange(len(rows)) >= len(preferred[0]))[is_literal]
        rows, objects = rows[is_literal], objects[is_literal]
        if len(rows):
            texts = self._terms.texts(objects)
            is_english, is_tagged = (texts.str.contains(tag).to_numpy() for tag in ('"@en(-[^"]*)?$', '"@[^"]*$'))
            order = np.lexsort((texts.rank().to_numpy(), is_plain, is_tagged, ~is_english, rows))
            best = order[run_starts(rows[order])]
            labels.scatter(rows[best], self._terms.lexicals(objects[best]))
        return labels.gather(places)

    def is_known(self, number: int) -> bool:
        """Whether the term is in some triple of the input or in a well-known namespace."""
        return self._terms.was_read(number) or self._terms.text(number).startswith(_WELL_KNOWN)

    def suggestion(self, number: int) -> str:
        """A sentence, with a leading space, that offers the nearest other IRI of the input; empty if none is near."""
        return self._offer(self._terms.text(number))

    def resolve(self, name: str | Node) -> int:
        """The number of a term as a user gives it: an rdflib term, an owlready2 entity, or a full or prefixed IRI.

        Raises `QueryError` if the input does not know it.
        """
        if not isinstance(name, str) and hasattr(name, "iri"):  # An entity of owlready2.
            name = f"<{name.iri}>"
        is_typed = type(name) is str
        readings = self.readings(str(name).strip()) if is_typed else [spelling.spell(name)]  # type: ignore[arg-type]
        numbers = [self._terms[reading] for reading in readings]
        for is_known in (self._terms.was_read, self.is_known):
            for number in filter(is_known, numbers):
                return number
        if readings[0][0] == '"':
            return numbers[0]
        prefix, colon, rest = str(name).strip().partition(":")
        hint = self._offer(readings[0])
        if is_typed and colon and len(readings) == 1 and prefix[:1] != "<" and not re.search("[/:]", rest):
            message = f"The input has no prefix {prefix}:."
            message += hint or did_you_mean(f"{prefix}:", (f"{known}:" for known in self.prefixes))
            raise QueryError(Fault("unknown-name", message, "Use one of its prefixes, or the full IRI.", str(name)))
        cure = "Check the spelling, or declare the term in one of the files."
        raise QueryError(Fault("unknown-name", f"It is in no triple of the input.{hint}", cure, str(name)))

    def readings(self, name: str) -> list[str]:
        """What a typed name may stand for, the likeliest first. Files may bind one prefix differently."""
        if name.startswith("<") and name.endswith(">"):
            return [spelling.iri(name[1:-1])]
        if name.startswith("_:"):
            return [spelling.iri(name)[1:-1]]
        prefix, colon, local = name.partition(":")
        prefix, local = (prefix, re.sub(r"\\(.)", r"\1", local)) if colon else ("", name)
        expanded = [namespace + local for bound, namespace in self._bindings if bound == prefix]
        return [spelling.iri(text) for text in dict.fromkeys([*expanded, name])]

    @cached_property
    def _local_names(self) -> tuple[Ints, pl.Series]:
        """The IRIs, and their local names in lower case."""
        iris = self._terms.starting_with("<")
        names = self._terms.texts(iris).str.strip_chars_end("/#>").str.replace(r"^<<.*|^.*[/#:]", "")
        return iris, names.str.to_lowercase()

    def _offer(self, text: str) -> str:
        """Local names decide, since a long shared namespace makes any two IRIs look alike."""
        if not (found := re.search(_LOCAL_NAME, text[-_COMPARED:])):
            return ""
        (iris, names), local = self._local_names, found[1].lower()[:100]
        pieces = sorted({local[at : at + 2] for at in range(len(local))})
        shared = names.str.find_many(pieces, overlapping=True).list.len().to_numpy().clip(max=len(local))
        scores = shared / (names.str.len_chars().to_numpy() + len(local)) + (names == local).to_numpy()
        likely = (
            np.argpartition(-scores, _CANDIDATES)[:_CANDIDATES] if len(scores) > _CANDIDATES else range(len(scores))
        )

        def nearness(place: int) -> tuple[float, float, int]:
            whole = SequenceMatcher(None, text[-_COMPARED:], self._terms.text(iris[place])[-_COMPARED:]).ratio()
            return SequenceMatcher(None, local, names[place][:_COMPARED]).ratio(), whole, -place

        others = [place for place in ints(likely).tolist() if self._terms.text(iris[place]) != text]
        ratio, _, place = max(map(nearness, others), default=(0.0, 0.0, 0))
        return f" Did you mean {self.short(iris[-place])}?" if ratio >= 0.6 else ""
