"""What a findings file needs to know of a converted model, read back from its triples."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ontoprob.formats.closure import reachable
from ontoprob.formats.prowl.mebn import local
from ontoprob.formats.prowl.signatures import SITUATION, Form, Signature
from ontoprob.formats.statements import Triple
from ontoprob.graph import spelling
from ontoprob.graph.vocabulary import FALSE, OP, OWL, RDF, RDFS, TRUE, XSD

PREDICATES = RDF.type, RDFS.domain, RDFS.range, RDFS.subClassOf, OP.distribution, OP.state, OP.arguments
"""Those that it reads, besides the links of ordered classes."""


class Converted:
    """Names are in lower case, since a findings file has lost theirs."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self._said: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for subject, predicate, object_ in triples:
            self._said[predicate][subject].append(object_)
        typed = self._said[RDF.type]
        found = filter(None, map(self._signature, list(self._said[OP.distribution])))
        self.signatures: dict[str, list[Signature]] = defaultdict(list)
        for signature in found:
            self.signatures[local(signature.term).casefold()].append(signature)
        self.classes = {local(each).casefold(): each for each in typed if OWL.Class in typed[each] and each[0] == "<"}
        self._links: dict[str, str] = {}
        for link, domain in self._said[RDFS.domain].items():
            if len(domain) == 1 and is_order(link) and link not in self._said[OP.distribution]:
                self._links.setdefault(domain[0], link)
        self.entities: dict[str, list[str]] = defaultdict(list)
        known = {*self.classes.values(), OWL.NamedIndividual}
        for each, classes in typed.items():
            if each[0] == "<" and not known.isdisjoint(classes) and not {OP.MFrag, OP.RandomVariable} & {*classes}:
                self.entities[local(each).casefold()].append(each)

    def classes_of(self, entity: str) -> list[str]:
        return reachable(self._said[RDF.type].get(entity, ()), lambda each: self._said[RDFS.subClassOf].get(each, ()))

    def declare(self, entity: str, class_: str) -> None:
        self._said[RDF.type][entity].append(class_)

    def order(self, class_: str) -> tuple[str, list[str]] | None:
        """Of an ordered class: the property that leads to the entity before, and its entities from first to last."""
        if not (link := self._links.get(class_)):
            return None
        before = self._said[link]
        after = {earlier[0]: later for later, earlier in before.items()}
        order = [each for each, classes in self._said[RDF.type].items() if class_ in classes and each not in before][:1]
        for each in order:
            order += [after.pop(each)] if each in after else []
        return link, order

    def _signature(self, term: str) -> Signature | None:
        said, kinds = self._said, self._said[RDF.type].get(term, [])
        names = tuple(name[1:] for each in said[OP.arguments].get(term, ()) for name in spelling.lexical(each).split())
        states, ranges = tuple(said[OP.state].get(term, ())), said[RDFS.range]
        types, values = tuple(said[RDFS.domain].get(term, ())[:1]), ranges.get(term, [])[:1]
        if OP.RandomVariable in kinds:
            link = Signature(term, Form.TUPLE, names, (), (), None).link
            form, values = Form.TUPLE, ranges.get(link("value"), [])
            types = tuple(class_ for name in names for class_ in ranges.get(link(name), [])[:1])
        elif OWL.FunctionalProperty in kinds:
            form, names = Form.FUNCTION, names[:1] or ("this",)
        else:
            form, names, types, values = Form.RELATION, names or ("this", "that"), (*types, *values), [XSD.boolean]
        if not types or len(types) != len(names) or not (states or values):
            return None
        states = states or ((TRUE, FALSE) if values[0] == XSD.boolean else ())
        return Signature(term, form, names, types, states, None if states else values[0])


def is_order(property_: str) -> bool:
    return local(property_).startswith("previous_")


def arity(signature: Signature) -> int:
    return 0 if local(signature.types[0]) == SITUATION else len(signature.types)
