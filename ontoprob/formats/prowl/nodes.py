"""Reads the MFrags of a PR-OWL file. The two versions differ in their words more than in their structure."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter

from ontoprob.errors import Fault, FileError, ModelError
from ontoprob.formats.prowl.mebn import (
    ABSURD,
    Call,
    Constant,
    Formula,
    Fragment,
    Operation,
    Resident,
    Theory,
    Variable,
    local,
)
from ontoprob.formats.prowl.report import Report, UntranslatableError
from ontoprob.formats.prowl.source import UPPER, Triples
from ontoprob.graph import spelling
from ontoprob.graph.vocabulary import FALSE, OWL, RDF, RDFS, TRUE, XSD

_ARITIES = {"not": 1, "implies": 2, "iff": 2, "equalto": 2, "and": None, "or": None, "forall": None, "exists": None}
_TRUTHS = {"true": TRUE, "false": FALSE, "absurd": ABSURD}
_MAX_DEPTH = 30
_MAX_TERMS = 5000


def read_theory(triples: Triples, report: Report) -> Theory:
    for version in (_Version1, _Version2):
        if fragments := triples.members(version.fragment_class):
            if any(each[0] != "<" for each in fragments):
                raise FileError(Fault("prowl-no-model", "An MFrag is a blank node.", "Name it.", file=triples.file))
            return version(triples, report, fragments).theory
    cure = "Name the .ubf or .owl file of a model that has at least one MFrag."
    raise FileError(Fault("prowl-no-model", "It holds no PR-OWL MFrag.", cure, file=triples.file))


class _Reader(ABC):
    fragment_class: str
    variable_link: tuple[str, str]
    number_link: str
    distribution_link: tuple[str, str]

    def __init__(self, triples: Triples, report: Report, fragments: list[str]) -> None:
        self.triples, self.report = triples, report
        self.nodes = {each: triples.objects(each, "hasResidentNode", "isResidentNodeIn") for each in fragments}
        self._residents = {node for nodes in self.nodes.values() for node in nodes}
        self._terms = 0
        """Of the formula that is being read. One that uses a part twice at each level doubles each time."""
        self.theory = Theory(triples.file, fragments[0][1:-1].removesuffix(local(fragments[0])))
        self.read_entities()
        for each in fragments:
            self._read_fragment(each)
        if report.errors:  # A resident is missing, and others may call it.
            raise ModelError(*report.errors)

    @abstractmethod
    def read_entities(self) -> None: ...

    @abstractmethod
    def type_of(self, variable: str) -> str | None: ...

    @abstractmethod
    def head(self, node: str) -> tuple[str, str | None]:
        """What holds the arguments of a node or inner term, and the resident or operator that it applies."""

    @abstractmethod
    def term(self, argument: str) -> str | None: ...

    @abstractmethod
    def describe(self, node: str, resident: Resident) -> None:
        """Fills in the states, and the link to OWL."""

    def name(self, term: str) -> str:
        return local(term).removeprefix("Domain_Res.").removeprefix("Domain_MFrag.")

    def _read_fragment(self, term: str) -> None:
        triples = self.triples
        declared = triples.objects(term, *self.variable_link)
        types = {_short(each): self.type_of(each) or OWL.Thing for each in declared}
        fragment = Fragment(self.name(term), types, comment=triples.comment(term))
        for node in triples.objects(term, "hasContextNode", "isContextNodeIn"):
            if not triples.objects(node, "isInnerTermOf", "hasInnerTerm"):
                try:
                    fragment.contexts[local(node)] = self._formula(node, fragment)
                except UntranslatableError as error:
                    fragment.flaw = UntranslatableError(f"In the context {local(node)}: {error.message}", error.cure)
        for node in self.nodes[term]:
            with self.report.at(self.name(node)):
                self._read_resident(node, fragment)

    def _read_resident(self, node: str, fragment: Fragment) -> None:
        triples, name = self.triples, self.name(node)
        if name in self.theory.residents:
            raise UntranslatableError("It is resident in two MFrags.", "Make one of the two an input node.")
        self._terms = 0
        arguments = self._arguments(self.head(node)[0], fragment, 0)
        names = tuple(each.name for each in arguments if isinstance(each, Variable))
        if len(set(names)) < len(arguments):
            raise UntranslatableError("Its arguments are not distinct ordinary variables.", "Give each its own.")
        resident = self.theory.residents[name] = Resident(name, fragment, names, comment=triples.comment(node))
        try:
            self.describe(node, resident)
            self._read_distribution(node, resident)
        except UntranslatableError as error:
            resident.flaw = error

    def _read_distribution(self, node: str, resident: Resident) -> None:
        triples = self.triples
        if not (resident.states or resident.range):
            raise UntranslatableError("It has no states.", "Give it its possible values.")
        for parent in triples.objects(node, "hasParent", "isParentOf"):
            if parent == node:
                self.report.doubt("It is listed as its own parent. That arc is left out.", "Remove the arc.")
            elif isinstance(call := self._formula(parent, resident.fragment), Call):
                resident.parents.append(call)
            else:
                raise UntranslatableError(f"Its parent {local(parent)} is no random variable.", "Remove the arc.")
        distributions = triples.objects(node, *self.distribution_link)
        scripts = {text for each in distributions if (text := triples.text(each, "hasDeclaration").strip())}
        if len(scripts) > 1:
            raise UntranslatableError("It has several scripts.", "Keep one.")
        if not scripts and any(triples.is_a(each, "PR-OWLTable") for each in distributions):
            raise UntranslatableError("Its distribution is a PR-OWLTable, which is not read.", "Give it a script.")
        resident.script = scripts.pop() if scripts else ""

    def _formula(self, node: str, fragment: Fragment, depth: int = 0) -> Formula:
        holder, head = self.head(node)
        if head is None:
            raise UntranslatableError(f"{local(node)} stands for no resident node.", "Choose one, or remove the node.")
        if depth > _MAX_DEPTH:
            raise UntranslatableError(f"It contains itself, or nests more than {_MAX_DEPTH} deep.", "Simplify it.")
        self._terms = self._terms + 1 if depth else 1
        if self._terms > _MAX_TERMS:
            raise UntranslatableError(f"It has more than {_MAX_TERMS:,} calls and operators.", "Simplify it.")
        arguments, operator = self._arguments(holder, fragment, depth), local(head).lower()
        if head in self._residents:
            return Call(self.name(head), arguments)
        if operator not in _ARITIES:
            raise UntranslatableError(f"{local(head)} is resident in no MFrag.", "Give it a home MFrag.")
        if len(arguments) != (_ARITIES[operator] or max(len(arguments), 1)):
            raise UntranslatableError(f"Its {operator} has {len(arguments)} operands.", "Complete the formula.")
        return Operation(operator, arguments)

    def _arguments(self, holder: str, fragment: Fragment, depth: int) -> tuple[Formula, ...]:
        triples = self.triples
        numbered = {triples.text(each, self.number_link): each for each in self._listed(holder)}
        if set(numbered) != {str(n + 1) for n in range(len(self._listed(holder)))}:
            raise UntranslatableError(f"The arguments of {local(holder)} are not numbered from 1.", "Set them again.")
        return tuple(self._argument(numbered[number], fragment, depth) for number in sorted(numbered, key=int))

    def _listed(self, holder: str) -> list[str]:
        return self.triples.objects(holder, "hasArgument", "isArgumentOf")

    def _argument(self, argument: str, fragment: Fragment, depth: int) -> Formula:
        if (term := self.term(argument)) is None:
            raise UntranslatableError(f"The argument {local(argument)} is empty.", "Fill it in.")
        if self.triples.is_a(term, "OVariable", "OrdinaryVariable", "Exemplar") or self.type_of(term):
            # A node often points at another MFrag's variable of the same name.
            fragment.types.setdefault(_short(term), self.type_of(term) or OWL.Thing)
            return Variable(_short(term))
        if self._listed(term) or self.head(term)[1]:
            return self._formula(term, fragment, depth + 1)
        return Constant(self.constant(term))

    def constant(self, term: str) -> str:
        is_truth = term[0] == '"' or (UPPER.match(term) and not self.triples.is_a(term, "CategoricalRVState"))
        return _TRUTHS.get(local(term).lower(), term) if is_truth else term


class _Version1(_Reader):
    fragment_class = "Domain_MFrag"
    variable_link = "hasOVariable", "isOVariableIn"
    number_link = "hasArgNumber"
    distribution_link = "hasProbDist", "isProbDistOf"

    def read_entities(self) -> None:
        triples, classes = self.triples, self.theory.classes
        waiting = sorted({o for _, p, o in triples.all if p == RDFS.subClassOf and local(o) == "ObjectEntity"})
        for parent in waiting:
            for child in triples.subjects(RDFS.subClassOf, parent):
                if child[0] == "<" and child not in classes:
                    waiting.append(child)
                classes.setdefault(child, []).extend([parent] if parent in classes else [])
        for each in classes:
            for entity in triples.members(each):
                self.theory.entities.setdefault(entity, []).append(each)

    def type_of(self, variable: str) -> str | None:
        label = self.triples.one(variable, "isSubsBy", "subsOVar")
        return self._labelled(label) if label and label[0] == "<" else None

    def head(self, node: str) -> tuple[str, str | None]:
        triples = self.triples
        if triples.is_a(node, "Domain_Res"):
            return node, node
        head = triples.one(node, "isInputInstanceOf", "hasInputInstance")
        return node, head or triples.one(node, "isContextInstanceOf", "hasContextInstance")

    def term(self, argument: str) -> str | None:
        return self.triples.one(argument, "hasArgTerm", "isArgTermIn")

    def describe(self, node: str, resident: Resident) -> None:
        for value in self.triples.objects(node, "hasPossibleValues", "isPossibleValueOf"):
            if value[0] == "<" and self.triples.is_a(value, "MetaEntity"):
                resident.range = self._labelled(value)
            else:
                resident.states.append(self.constant(value))

    def _labelled(self, label: str) -> str:
        term = label[:-1].removesuffix("_label") + ">"
        self.theory.classes.setdefault(term, [])
        return term


class _Version2(_Reader):
    fragment_class = "DomainMFrag"
    variable_link = "hasOrdinaryVariable", "isOrdinaryVariableIn"
    number_link = "hasArgumentNumber"
    distribution_link = "hasProbabilityDistribution", "isProbabilityDistributionOf"

    def read_entities(self) -> None:
        triples, theory = self.triples, self.theory
        self._homes = {self._applied(node)[1]: node for nodes in self.nodes.values() for node in nodes}
        links = Counter(s for s, p, _ in triples.all if UPPER.match(p) and local(p) != "hasUID")
        typed = {s for s, p, o in triples.all if p == RDF.type and UPPER.match(o)}
        own = {*links, *typed, *triples.members(OWL.Ontology)}
        theory.ontology = [
            (s, p, o)
            for s, p, o in triples.all
            if not (s in own or o in own or any(map(UPPER.match, (s, p, o))) or _is_idle(p, o))
        ]
        for each in triples.members(OWL.Class, RDFS.Class):
            self._add_class(each)
        for subject, predicate, object_ in theory.ontology:
            if predicate == RDFS.subClassOf:
                self._add_class(subject)
                self._add_class(object_)
            elif predicate == RDF.type and subject[0] == "<" and self._add_class(object_):
                theory.entities.setdefault(subject, []).append(object_)

    def type_of(self, variable: str) -> str | None:
        if not (found := self.triples.one(variable, "isSubstitutedBy")):
            return None
        self._add_class(term := self._named(found))
        return term

    def head(self, node: str) -> tuple[str, str | None]:
        expression, applied = self._applied(node)
        return expression, self._homes.get(applied, applied) if applied else None

    def term(self, argument: str) -> str | None:
        triples = self.triples
        return triples.one(argument, "typeOfArgument", "isTypeOfArgumentIn") or triples.one(
            argument, "typeOfDataArgument"
        )

    def describe(self, node: str, resident: Resident) -> None:
        triples, variable = self.triples, self._applied(node)[1] or node
        values = [self._named(each) for each in triples.objects(variable, "hasPossibleValues")]
        if triples.is_a(variable, "BooleanRandomVariable") or XSD.boolean in values:
            resident.states = [TRUE, FALSE, ABSURD]
        elif ranges := [each for each in values if each in self.theory.classes or each == OWL.Thing]:
            if len(values) > 1:
                raise UntranslatableError("Its possible values are a class and more.", "Keep the class alone.")
            resident.range = ranges[0]
        elif any(each.startswith(f"<{XSD.iri}") for each in values):
            raise UntranslatableError("Its possible values are a datatype.", "List its states.")
        elif values:
            resident.states = list(dict.fromkeys([*map(self.constant, values), ABSURD]))
        if link := triples.one(variable, "definesUncertaintyOf"):
            resident.linked = self._named(link)
        for argument in self._listed(variable):
            number = triples.text(argument, self.number_link)
            for name in ("isSubjectIn", "isObjectIn"):
                if number.isdecimal() and len(number) < 9 and (link := triples.one(argument, name)):
                    resident.mappings[int(number) - 1] = self._named(link), name == "isSubjectIn"

    def _applied(self, node: str) -> tuple[str, str | None]:
        expression = self.triples.one(node, "hasMExpression", "isMExpressionOf") or node
        return expression, self.triples.one(expression, "typeOfMExpression", "isTypeOfMExpression")

    def _named(self, term: str) -> str:
        """The IRI that an `xsd:anyURI` literal holds."""
        text = spelling.lexical(term).strip()
        return spelling.iri(text if ":" in text else self.theory.namespace + text.lstrip("#"))

    def _add_class(self, term: str) -> bool:
        if term[0] != "<" or term.startswith("<http://www.w3.org/") or UPPER.match(term):
            return False
        above = self.triples.objects(term, RDFS.subClassOf)
        self.theory.classes.setdefault(term, [each for each in above if each[0] == "<" and each != OWL.Thing])
        return True


def _short(variable: str) -> str:
    return local(variable).rpartition(".")[2]


def _is_idle(predicate: str, object_: str) -> bool:
    tops = OWL.Thing, OWL.topObjectProperty, OWL.topDataProperty
    return object_ in tops and predicate in (RDF.type, RDFS.subClassOf, RDFS.subPropertyOf)
