"""The OWL file and the .ubf, laid out as UnBBayes' PR-OWL 2 plug-in saves its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from io import BytesIO

import polars as pl

from ontoprob.formats.prowl.mebn import ABSURD, Call, Constant, Formula, Operation, Resident, Variable, local
from ontoprob.formats.prowl.writing.catalogue import Catalogue
from ontoprob.formats.prowl.writing.scripts import parts_of
from ontoprob.formats.statements import Triple
from ontoprob.graph.spelling import literal
from ontoprob.graph.vocabulary import OWL, RDF, RDFS, TRUE, XSD, Namespace
from ontoprob.graph.writing import write_triples

PROWL = Namespace("http://www.pr-owl.org/pr-owl2.owl#")
_COLOURS = {"DomainResidentNode": -66914, "GenerativeInputNode": -2302756, "ContextNode": -5178237}
_WIDTH, _HEIGHT, _GAP = 260, 60, 40


class Files:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._theory, self._iri = catalogue, catalogue.theory, catalogue.iri
        self._numbers = Counter[str]()
        self._nodes: dict[str, dict[str, list[str]]] = {}
        """The names of each resident's input and context nodes."""
        self._name = f"{catalogue.name}_MTheory"
        self._triples = [*self._ontology(), *(x for each in self._theory.residents.values() for x in self._mfrag(each))]

    def owl(self) -> str:
        """RDF/XML. It declares the terms of PR-OWL that it uses, so that it reads the same without the import."""
        declared = {
            (p, RDF.type, OWL.DatatypeProperty if o[0] == '"' else OWL.ObjectProperty)
            if p != RDF.type
            else (o, p, OWL.Class)
            for _, p, o in self._triples
            if PROWL.iri in (o if p == RDF.type else p)
        }
        rows = sorted({*self._triples, *declared}, key=lambda triple: (triple[0], triple[1] != RDF.type, triple))
        prefixes = {"": self._theory.namespace, "pr-owl2": PROWL.iri, "owl": OWL.iri, "rdfs": RDFS.iri}
        write_triples(pl.DataFrame(rows, orient="row"), out := BytesIO(), "rdfxml", prefixes)
        return out.getvalue().decode()

    def ubf(self, owl: str) -> Iterator[str]:
        residents = self._theory.residents.values()
        yield f'% UBF file header\nVersion=2.0\nPrOwl="{owl}"\n\n% UBF MTheory declaration\nMTheory={self._name}\n'
        yield f"NextMFrag={len(residents) + 1}\nNextResident={len(residents) + 1}\n"
        yield f"NextInput={self._numbers['IX'] + 1}\nNextContext={self._numbers['CX'] + 1}\nNextEntity=1\n"
        yield "\n% UBF MFrags and Nodes declaration\n"
        for resident in residents:
            fragment, nodes = resident.fragment, self._nodes[resident.name]
            yield f"\n% MFrag\nMFrag={fragment.name}\nNextOrdinaryVar={len(fragment.types) + 1}\n"
            levels = {
                "DomainResidentNode": (3, [resident.name]),
                "GenerativeInputNode": (2, nodes["IX"]),
                "ContextNode": (1, nodes["CX"]),
                "OrdinalVar": (0, list(fragment.types)),
            }
            for kind, (level, names) in levels.items():
                for place, name in enumerate(names):
                    left, top = _GAP + place * (_WIDTH + _GAP), _GAP + level * (_HEIGHT + _GAP)
                    yield f"\nNode={name}\nType={kind}\nPosition={left}.0,{top}.0\nSize={_WIDTH},{_HEIGHT}\n"
                    yield f"Color={_COLOURS.get(kind, _COLOURS['ContextNode'])}\n"
                    if level == 3 and resident.states:
                        yield f"PossibleValuesOrder={','.join(map(local, resident.states))}\n"
        yield "\n% Object Entity Instances\n"

    def _ontology(self) -> Iterator[Triple]:
        theory, ontology = self._theory, f"<{self._theory.namespace.rstrip('#')}>"
        yield from ((ontology, RDF.type, OWL.Ontology), (ontology, OWL.imports, f"<{PROWL.iri.rstrip('#')}>"))
        yield self._iri(self._name), RDF.type, PROWL.MTheory
        for class_, above in theory.classes.items():
            yield class_, RDF.type, OWL.Class
            yield from ((class_, RDFS.subClassOf, each) for each in above or [OWL.Thing])
        for entity, classes in theory.entities.items():
            yield from ((entity, RDF.type, each) for each in (OWL.NamedIndividual, *classes))
            yield entity, PROWL.hasUID, literal(f"!{local(entity)}")
        for name, origin in self._catalogue.origins.items():
            if origin != self._iri(name) and origin[0] != "_":
                yield self._iri(name), RDFS.isDefinedBy if origin[0] == "<" else RDFS.label, origin
        contexts = (each for resident in theory.residents.values() for each in resident.fragment.contexts.values())
        if len(theory.entities) > 1 and any(getattr(each, "operator", "") == "equalto" for each in parts_of(*contexts)):
            cells = [*(f"_:cell{place}" for place in range(len(theory.entities))), RDF.nil]
            yield from (("_:all", RDF.type, OWL.AllDifferent), ("_:all", OWL.distinctMembers, cells[0]))
            for cell, entity, rest in zip(cells, theory.entities, cells[1:], strict=False):
                yield from ((cell, RDF.first, entity), (cell, RDF.rest, rest))

    def _mfrag(self, resident: Resident) -> Iterator[Triple]:
        fragment, name, iri = resident.fragment, resident.name, self._iri
        mfrag, node, table = (
            iri(f"Domain_MFrag.{fragment.name}"),
            iri(f"Domain_Res.{name}"),
            iri(self._part("{}_Table", name)),
        )
        yield mfrag, RDF.type, PROWL.DomainMFrag
        yield from _both(iri(self._name), "hasMFrag", "isMFragOf", mfrag)
        for variable, class_ in fragment.types.items():
            yield (own := iri(f"{fragment.name}.{variable}")), RDF.type, PROWL.OrdinaryVariable
            yield from ((mfrag, PROWL.hasOrdinaryVariable, own), (own, PROWL.isSubstitutedBy, _address(class_)))
        yield from ((node, RDF.type, PROWL.DomainResidentNode), (node, RDFS.comment, literal(resident.comment)))
        yield from _both(mfrag, "hasResidentNode", "isResidentNodeIn", node)
        yield from self._node(node, name, Call(name, tuple(map(Variable, resident.arguments))), resident)
        if resident.script:
            yield from (
                (node, PROWL.hasProbabilityDistribution, table),
                (table, RDF.type, PROWL.DeclarativeDistribution),
            )
            yield table, PROWL.hasDeclaration, literal(resident.script)
        self._nodes[name] = {"IX": [], "CX": []}
        kinds = (
            ("IX", "Input", "GenerativeInputNode", resident.parents),
            ("CX", "Context", "ContextNode", fragment.contexts.values()),
        )
        for prefix, role, class_, formulas in kinds:
            for formula in formulas:
                self._numbers[prefix] += 1
                own = self._catalogue.fresh(f"{prefix}{self._numbers[prefix]}")
                self._nodes[name][prefix].append(own)
                yield iri(own), RDF.type, PROWL[class_]
                yield from _both(mfrag, f"has{role}Node", f"is{role}NodeIn", iri(own))
                yield from self._node(iri(own), own, formula, resident)
                yield from [(node, PROWL.hasParent, iri(own))] * (prefix == "IX")
        yield from self._random_variable(resident)

    def _part(self, pattern: str, name: str) -> str:
        """The customary name for a part of a node, unless a term has it."""
        return self._catalogue.word(pattern.format(name), "part")

    def _node(self, node: str, name: str, formula: Formula, home: Resident) -> Iterator[Triple]:
        yield from _both(
            node, "hasMExpression", "isMExpressionOf", self._iri(own := self._part("MEXPRESSION_{}", name))
        )
        yield from self._expression(own, formula, home)

    def _expression(self, name: str, formula: Formula, home: Resident) -> Iterator[Triple]:
        assert isinstance(formula, Call | Operation)
        own = self._iri(name)
        if isinstance(formula, Call):
            applied, is_boolean = (
                self._iri(self._part("RV_{}", formula.name)),
                self._theory.residents[formula.name].is_boolean,
            )
        else:
            applied, is_boolean = PROWL[formula.operator.replace("equalto", "equalTo")], True
        yield from ((own, RDF.type, each) for each in [PROWL.MExpression, *[PROWL.BooleanMExpression] * is_boolean])
        yield from _both(own, "typeOfMExpression", "isTypeOfMExpression", applied)
        for number, part in enumerate(formula.arguments, 1):
            if isinstance(part, Variable):
                kind, term = PROWL.OrdinaryVariableArgument, self._iri(f"{home.fragment.name}.{part.name}")
            elif isinstance(part, Constant):
                kind, term = PROWL.ConstantArgument, part.term
            else:
                kind, term = PROWL.MExpressionArgument, self._iri(inner := f"{name}.{number}.inner")
                yield from self._expression(inner, part, home)
            yield from _argument(own, argument := self._iri(f"{name}.{number}"), number, kind)
            yield argument, PROWL.typeOfArgument, term

    def _random_variable(self, resident: Resident) -> Iterator[Triple]:
        """With the property that holds its findings, and those."""
        name, findings, count = resident.name, self._catalogue.findings[resident.name], len(resident.arguments)
        own, property_ = self._iri(self._part("RV_{}", name)), self._iri(name)
        # UnBBayes does not load negative assertions, so a relation that is found false is stated as a tuple.
        is_pair = count == 2 and resident.is_boolean and all(value == TRUE for _, value in findings)
        if property_ in self._theory.classes:
            property_ = self._iri(f"{name}.value")
        yield from (
            (own, RDF.type, x) for x in [PROWL.RandomVariable, *[PROWL.BooleanRandomVariable] * resident.is_boolean]
        )
        yield own, PROWL.definesUncertaintyOf, _address(property_)
        yield property_, RDF.type, OWL.DatatypeProperty if resident.is_boolean and not is_pair else OWL.ObjectProperty
        states = [] if resident.is_boolean else [each for each in resident.states if each != ABSURD]
        yield from (
            (own, PROWL.hasPossibleValues, _address(x)) for x in ([resident.range] if resident.range else states)
        )
        yield from ((state, RDF.type, OWL.NamedIndividual) for state in states)
        links = (
            [property_] * count if count == 1 or is_pair else [self._iri(f"{name}.has{n + 1}") for n in range(count)]
        )
        for number, link in enumerate(links, 1):
            yield from _argument(own, argument := self._iri(f"RV.{name}.{number}"), number, PROWL.MappingArgument)
            yield argument, PROWL.isSubjectIn if (number, link) == (1, property_) else PROWL.isObjectIn, _address(link)
            yield from [(link, RDF.type, OWL.ObjectProperty)] * (link != property_)
        for number, (arguments, value) in enumerate(findings, 1):
            if value == ABSURD:
                value = literal(ABSURD) if resident.is_boolean else self._iri(ABSURD)
            if links[0] == property_:
                yield arguments[0], property_, arguments[1] if is_pair else value
            else:
                finding = self._iri(f"FINDING.{name}.{number}")
                yield from ((finding, RDF.type, OWL.NamedIndividual), (finding, property_, value))
                yield from ((finding, link, each) for link, each in zip(links, arguments, strict=True))


def _both(subject: str, link: str, inverse: str, object_: str) -> list[Triple]:
    return [(subject, PROWL[link], object_), (object_, PROWL[inverse], subject)]


def _argument(owner: str, argument: str, number: int, kind: str) -> list[Triple]:
    said = [(argument, RDF.type, kind), (argument, PROWL.hasArgumentNumber, literal(str(number), XSD.integer))]
    return [*said, *_both(owner, "hasArgument", "isArgumentOf", argument)]


def _address(term: str) -> str:
    return literal(term[1:-1], XSD.anyURI)
