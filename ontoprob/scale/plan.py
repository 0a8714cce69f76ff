"""All the needs of one question: of the model, of the rules over uncertain triples, and of equality."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ontoprob.arrays import Ints, concatenate, ints
from ontoprob.graph.join import Atom
from ontoprob.graph.patterns.algebra import names_in
from ontoprob.graph.vocabulary import OP, RDF
from ontoprob.rules.axioms import NEGATIVE_ASSERTION
from ontoprob.rules.compiler import Compiler
from ontoprob.rules.facts import is_factual_class
from ontoprob.rules.rule import Rule
from ontoprob.rules.shacl_rules.flattening import Computation
from ontoprob.rules.shacl_rules.queries import words
from ontoprob.scale.axioms import is_axiom
from ontoprob.scale.claims import OF_CLAIMS
from ontoprob.scale.equalities import Equalities, equates
from ontoprob.scale.needs import BeyondFactsError, Need, Needs, Sign, Way
from ontoprob.scale.outline import Outline
from ontoprob.scale.sources import Source
from ontoprob.scale.tracing import Tracer


class Plan:
    """Needs and signs are given under every name of their terms. Raises `BeyondFactsError`."""

    def __init__(self, outline: Outline, sources: Sequence[Source]) -> None:
        self.outline, self.sources, self.terms = outline, sources, outline.terms
        self._schema, self._reach = outline.stages.certainty.schema, outline.stages.translation.reach
        self._closure, self._short = self._schema.closure, outline.stages.names.short
        self._with_literals: dict[int, bool] = {}
        self._refuse_derived_axioms()
        asked = [*self._asked()]
        open_rules = [*self._reach.rules(asked), *self._reach.constraints]
        rules = [rule for rule in (*self._closure.rules, *open_rules) if not equates(rule, self.terms)]
        self._needs = needs = Needs(self._closure.graph, [*dict.fromkeys(rules)], self._reach.uncertain)
        self._equalities = Equalities(outline, sources, needs)
        residents = outline.stages.translation.theory.residents
        doubted = {*self._schema.canonical(sort.predicate for sort in outline.sorts if not sort.is_denial)}
        doubted |= {*residents} if outline.question.may_unsay else set()
        tracer = Tracer(needs, residents, self._schema, self._reach.uncertain, doubted)
        for resident in residents.values():
            tracer.trace(resident)
        for atom in asked:
            needs.of_atom(atom, {"subject"}, "The question", set())
        for rule in open_rules:
            self._need_neighbours(rule)
        for late in self._closure.late:
            tracer.obstacles.append(f"{late.name} runs on the whole graph.")
            for _, predicate, object_ in self._schema.canonical_atoms(late.reads):
                needs.of_atom(("subject", predicate, object_), set(), late.name, set())
        for need in needs.settle():
            tracer.possible(need)
        self._need_what_signs_overstate()
        if why := self._supposed_axiom() or self._equalities.renaming() or self._computed_name():
            tracer.obstacles.append(why)
            self._need_everything(why)
        if any(need.predicate == self.terms[OP.confidence] for need in needs.reasons):
            tracer.obstacles.append("A pattern or rule reads op:confidence.")

        self.reasons = {each: reason for need, reason in needs.reasons.items() for each in self._renamed(need)}
        self.signs = [
            Sign((name, backwards), class_, is_for_all)
            for (predicate, backwards), class_, is_for_all in needs.signs
            for name in self._equalities.names(predicate)
            if not self._covers(predicate, backwards, is_for_all)
        ]
        self.constants = ints(sorted(needs.constants | {*outline.stages.translation.named}))
        self.obstacles = [*tracer.obstacles, *self._joins_by_value()]
        """Why there is no telling which individuals bear on which."""

    def predicates(self, *ways: Way) -> set[int]:
        """Those of facts that are needed in some ways, or in any; but `rdf:type`."""
        found = {need.predicate for need in self.reasons if need.way in (ways or Way)} - {self.terms[RDF.type]}
        return {predicate for predicate in found if not is_axiom(self.terms.text(predicate))}

    def classes(self, *ways: Way) -> set[int] | None:
        """Those whose members are needed in some ways, or in any. None for all."""
        type_ = self.terms[RDF.type]
        found = {need.class_ for need in self.reasons if need.predicate == type_ and need.way in (ways or Way)}
        return None if None in found else {class_ for class_ in found if class_ is not None}

    @property
    def all_predicates(self) -> set[int]:
        """Those that are needed in any way, or as signs."""
        return self.predicates() | {sign.step[0] for sign in self.signs}

    def members(self, *ways: Way) -> dict[str, Ints]:
        """Where a search for the `rdf:type` triples of `classes` starts."""
        classes = self.classes(*ways)
        return {} if classes is None else {"o": ints(sorted(classes))}

    def _asked(self) -> Iterable[Atom]:
        """The targets, and the uncertain facts, which are reported too."""
        type_ = self.terms[RDF.type]
        for term in self._schema.canonical(self.outline.targets.tolist()):
            if self._schema.is_property(term):
                yield "subject", term, "object"
            elif self._schema.is_class(term):
                yield "subject", type_, term
        atoms = [("subject", each, "object" if class_ is None else class_) for each, class_, _ in self.outline.sorts]
        yield from self._schema.canonical_atoms(atoms)

    def _need_neighbours(self, rule: Rule) -> None:
        """An instance ties together its uncertain triples, so each must lead to the others."""
        reason = f"The axiom {' '.join(map(self._short, rule.axioms[0]))}" if rule.axioms else f"A rule ({rule.name})"
        for atom in rule.body[:1] if rule.name == NEGATIVE_ASSERTION else rule.body:
            if atom in self._reach.uncertain:
                self._needs.of_rule(rule, atom[0], reason)

    def _supposed_axiom(self) -> str:
        text = self.terms.text
        for _, predicate, object_ in self.outline.supposed:
            if is_axiom(text(predicate)) or (text(predicate) == RDF.type and not is_factual_class(text(object_))):
                return "A what-if statement is an axiom."
        return ""

    def _computed_name(self) -> str:
        """What a rule computes is reached by no triple, and yet may have facts."""
        for rule in self._closure.rules:
            groups = [test.function.group for test in rule.tests if isinstance(test.function, Computation)]
            if any("DATATYPE" in words(group) for group in groups) and _is_inventive(rule.body, rule.head):
                return f"A rule ({rule.name}) concludes something about a datatype."
        for late in self._closure.late if self.outline.has_open_states else ():
            if _is_inventive(late.reads, late.writes):
                return f"{late.name} may compute a state."
        return ""

    def _need_what_signs_overstate(self) -> None:
        for (predicate, _), _, is_for_all in self._needs.unless_literal:
            if any(self._has_literals(name) for name in self._equalities.names(predicate)):
                self._needs.add(Need(predicate, None, Way.ALL if is_for_all else Way.FORWARD), "A domain or range")

    def _has_literals(self, predicate: int) -> bool:
        if predicate not in self._with_literals:
            holders = (source for source in self.sources if predicate in source.predicates)
            self._with_literals[predicate] = any(source.has_literals(predicate) for source in holders)
        return self._with_literals[predicate]

    def _need_everything(self, reason: str) -> None:
        """For where the outline cannot tell what follows. Confidences and denials come in any case."""
        of_claims = {self.terms[name] for name in OF_CLAIMS} - {self.terms[RDF.type]}
        for predicate in {each for source in self.sources for each in source.predicates} - of_claims:
            self._needs.add(Need(predicate, None, Way.ALL), reason)

    def _refuse_derived_axioms(self) -> None:
        compiler = Compiler(self.terms)
        for rule in filter(compiler.derives_axioms, self._closure.rules):
            if not all(is_axiom(self.terms.text(int(atom[1]))) for atom in rule.body):
                raise BeyondFactsError(f"A rule ({rule.name}) may turn facts into axioms.")
        for late in self._closure.late:
            head = (*self._schema.canonical_atoms(late.writes),)
            if any(isinstance(atom[1], str) for atom in head) or compiler.derives_axioms(Rule((), head)):
                raise BeyondFactsError(f"{late.name} may turn facts into axioms.")

    def _joins_by_value(self) -> Iterable[str]:
        for need, reason in self.reasons.items():
            if need.way is Way.BY_VALUE:
                claimed = concatenate([source.claims.find("o", [need.predicate]) for source in self.sources])
                if self.terms.is_literal(claimed).any() or self._has_literals(need.predicate):
                    yield f"{reason} joins individuals that have the same value of {self._short(need.predicate)}."

    def _covers(self, predicate: int, backwards: bool, is_for_all: bool) -> bool:
        """Whether the triples that a sign stands for are needed anyway."""
        ways = [Way.ALL] if is_for_all else [Way.ALL, Way.BACKWARD, Way.BY_VALUE] if backwards else [Way.FORWARD]
        return any(Need(predicate, None, way) in self._needs.reasons for way in ways)

    def _renamed(self, need: Need) -> Iterable[Need]:
        classes = [None] if need.class_ is None else self._equalities.names(need.class_)
        names = self._equalities.names(need.predicate)
        return (need._replace(predicate=name, class_=each) for name in names for each in classes)


def _is_inventive(body: Sequence[Atom], head: Sequence[Atom]) -> bool:
    """Whether the head has a variable that no triple binds."""
    return not {name for atom in head for name in names_in(atom)} <= {name for atom in body for name in names_in(atom)}
