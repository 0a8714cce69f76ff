"""The findings of PR-OWL 2: what its ontology entails about the properties that `definesUncertaintyOf` names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from ontoprob.formats.closure import reachable
from ontoprob.formats.prowl.findings import Findings
from ontoprob.formats.prowl.mebn import ABSURD, Resident, Theory, local
from ontoprob.formats.prowl.report import Report
from ontoprob.formats.prowl.signatures import Form
from ontoprob.formats.prowl.vocabulary import Vocabulary
from ontoprob.formats.statements import Triple
from ontoprob.graph.graph import Graph
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.parts import number_together
from ontoprob.graph.vocabulary import FALSE, OWL, RDF, RDFS, TRUE
from ontoprob.rules.closure import close

_TRUTHS = {"true": TRUE, "1": TRUE, "false": FALSE, "0": FALSE}
_DECLARATIONS = OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty


class Assertions:
    """Adds to the theory's entities the classes that its axioms give them."""

    def __init__(self, theory: Theory) -> None:
        self._theory = theory
        terms, [triples] = number_together([Parsed.of(pl.DataFrame(theory.ontology, orient="row"))])
        self._linked = {each.linked for each in theory.residents.values() if each.linked}
        linked = frozenset(terms[each] for each in self._linked)
        self._graph = close(Graph.of(terms, *triples), uncertain=linked).graph
        self._members: dict[str, list[str]] = defaultdict(list)
        known: dict[str, set[str]] = {}
        for entity, class_ in self._pairs(RDF.type):
            self._members[class_].append(entity)
            if entity[0] == "<" and class_ in theory.classes and class_ not in known.get(entity, ()):
                if class_ not in self._classes(entity):
                    theory.entities.setdefault(entity, []).append(class_)
                known[entity] = self._classes(entity)
        self._denials: dict[str, list[tuple[str, str]]] = defaultdict(list)
        sources = dict(self._pairs(OWL.sourceIndividual))
        targets = dict(self._pairs(OWL.targetIndividual) + self._pairs(OWL.targetValue))
        for node, property_ in self._pairs(OWL.assertionProperty):
            if node in sources and node in targets:
                self._denials[property_].append((sources[node], targets[node]))

    def read(self, vocabulary: Vocabulary, findings: Findings, report: Report) -> None:
        for name, resident in self._theory.residents.items():
            signature = vocabulary.signatures[name]
            for arguments, value, is_denied in self._stated(resident, report) if resident.linked else ():
                with report.at(name):
                    terms = [vocabulary.moved(each) for each in arguments]
                    if resident.is_boolean:
                        value = _TRUTHS.get(local(value).lower(), value)
                    for term, class_ in zip((*arguments, value), (*resident.types, resident.range), strict=False):
                        self._require(term, class_, report)
                    value = vocabulary.state(resident, ABSURD if local(value) == ABSURD else value)
                    if not is_denied:
                        findings.add(signature, terms, value)
                    elif signature.form is Form.FUNCTION:
                        findings.deny(signature, terms, value)
                    else:
                        message = (
                            f"That its value for {', '.join(map(local, terms))} is not {local(value)} is left out."
                        )
                        report.doubt(message, "With several arguments only a value can be stated, as in UnBBayes.")

    def kept(self, vocabulary: Vocabulary) -> list[Triple]:
        """Labels, comments, and what properties that no resident is linked to say of the entities."""
        theory, taken = self._theory, {*self._linked, *(each.term for each in vocabulary.signatures.values())}
        taken |= {link for resident in theory.residents.values() for link, _ in resident.mappings.values()}
        taken |= {f"<{theory.namespace}{name}>" for name in theory.residents}
        plain = {s for s, p, o in theory.ontology if p == RDF.type and o in _DECLARATIONS and s not in taken}
        plain = {each for each in plain if not each.startswith("<http://www.w3.org/")}
        said = [(s, p, o) for s, p, o in theory.ontology if s in theory.entities and p in plain and o[0] != "_"]
        used = {predicate for _, predicate, _ in said}
        said += ((s, p, o) for s, p, o in theory.ontology if s in used and p == RDF.type and o in _DECLARATIONS)
        said += ((s, p, o) for s, p, o in theory.ontology if s[0] == "<" and p in (RDFS.label, RDFS.comment))
        moved = vocabulary.moved
        return [(vocabulary.class_(s) if s in theory.classes else moved(s), moved(p), moved(o)) for s, p, o in said]

    def _require(self, term: str, class_: str | None, report: Report) -> None:
        theory = self._theory
        if class_ and term[0] == "<" and class_ not in self._classes(term):
            if class_ != OWL.Thing:
                report.doubt(f"A finding names {local(term)}, which is now taken for a {local(class_)}.", "Declare it.")
            theory.entities.setdefault(term, []).append(class_)

    def _classes(self, entity: str) -> set[str]:
        return set(reachable(self._theory.entities.get(entity, ()), lambda each: self._theory.classes.get(each, ())))

    def _stated(self, resident: Resident, report: Report) -> Iterator[tuple[tuple[str, ...], str, bool]]:
        """Arguments, a value, and whether that is denied."""
        linked, count = resident.linked or "", len(resident.arguments)
        if linked in self._theory.classes:
            yield from (((each,), TRUE, False) for each in self._members[linked])
            return
        said = [(*pair, False) for pair in self._pairs(linked)] + [(*pair, True) for pair in self._denials[linked]]
        if is_direct(resident):
            for subject, object_, is_denied in said:
                pair = (object_, subject) if is_inverse(resident) else (subject, object_)
                yield (pair, FALSE if is_denied else TRUE, False) if count == 2 else (pair[:1], pair[1], is_denied)
            return
        ends = [self._ends(*resident.mappings[place]) if place in resident.mappings else {} for place in range(count)]
        for node, value, is_denied in said:
            if any(len(each.get(node, ())) != 1 for each in ends):
                with report.at(resident.name):
                    message = f"{local(node)} has not one value for each argument, so it is not read as a finding."
                    report.doubt(message, "State its arguments, and map each by isObjectIn or isSubjectIn.")
                continue
            yield tuple(each[node][0] for each in ends), value, is_denied

    def _ends(self, link: str, is_subject: bool) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for subject, object_ in self._pairs(link):
            found.setdefault(object_ if is_subject else subject, []).append(subject if is_subject else object_)
        return found

    def _pairs(self, predicate: str) -> list[tuple[str, str]]:
        relation, texts = self._graph[predicate], self._graph.terms.texts
        return list(zip(texts(relation.subjects), texts(relation.objects), strict=True))


def is_direct(resident: Resident) -> bool:
    """Whether one triple of its property is a finding, with no individual in between."""
    count = len(resident.arguments)
    fits = count == 1 or (count == 2 and resident.is_boolean)
    return fits and all(link == resident.linked for link, _ in resident.mappings.values())


def is_inverse(resident: Resident) -> bool:
    return any(is_subject != (place == 0) for place, (_, is_subject) in resident.mappings.items())
