"""All the needs of one question: of the model, of the rules over uncertain triples, and of equality."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ontoprob.arrays import ints
from ontoprob.graph.join import Atom
from ontoprob.graph.vocabulary import OWL, RDF
from ontoprob.rules.axioms import NEGATIVE_ASSERTION
from ontoprob.rules.compiler import Compiler
from ontoprob.rules.rule import Rule
from ontoprob.scale.axioms import is_axiom
from ontoprob.scale.needs import BeyondFactsError, Need, Needs, Sign, Way
from ontoprob.scale.outline import Outline
from ontoprob.scale.sources import Source, Step
from ontoprob.scale.tracing import Tracer


class Plan:
    """Needs and signs are given under every name of their terms. Raises `BeyondFactsError`."""

    def __init__(self, outline: Outline, sources: Sequence[Source]) -> None:
        self.outline, self.sources, self.terms = outline, sources, outline.terms
        self._schema, self._reach = outline.stages.certainty.schema, outline.stages.translation.reach
        self._closure, self._same_as = self._schema.closure, self.terms[OWL.sameAs]
        self._short = outline.stages.names.short
        self._refuse_derived_axioms()
        asked = [*self._asked()]
        open_rules = [*self._reach.rules(asked), *self._reach.constraints]
        rules = [rule for rule in (*self._closure.rules, *open_rules) if not self._equates(rule)]
        self._needs = needs = Needs(self._closure.graph, [*dict.fromkeys(rules)], self._reach.uncertain)
        self._need_equalities()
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

        self.reasons = {each: reason for need, reason in needs.reasons.items() for each in self._renamed(need)}
        self.signs = [
            Sign((name, backwards), class_, is_for_all)
            for (predicate, backwards), class_, is_for_all in needs.signs
            for name in self._names(predicate)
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

    def _need_equalities(self) -> None:
        """Keys and functional properties would tie all who share a value, so it pays to see that none merges anyone."""
        rules = [rule for rule in self._closure.rules if self._equates(rule)]
        is_supposed = any(self._same_as in each for each in self.outline.supposed)
        if may_merge := is_supposed or any(map(self._may_fire, rules)):
            self._needs.allow(rules)
        if may_merge or any(self._same_as in source.predicates for source in self.sources):
            for way in (Way.FORWARD, Way.BACKWARD):
                self._needs.add(Need(self._same_as, None, way), "owl:sameAs")

    def _may_fire(self, rule: Rule) -> bool:
        links = [atom for atom in rule.one_side if atom[1] != self.terms[RDF.type] and "y" in atom]
        if rule.rivals != ("y", "z") or not links:
            return True
        steps, derived = self._needs.sources_of((int(links[0][1]), links[0][0] == "y"))
        predicates = {name for predicate, _ in steps for name in self._names(predicate)}
        if derived or len(predicates) > len(dict(steps)) or any(s.predicate in predicates for s in self.outline.sorts):
            return True
        if not (holders := [source for source in self.sources if not predicates.isdisjoint(source.predicates)]):
            return False
        source, *others = {*holders, *(each for each in self.sources if self._same_as in each.predicates)}
        own = [step for step in sorted(steps) if step[0] in source.predicates]
        return bool(others) or source.has_rivals(own) or self._may_meet(source, own)

    def _may_meet(self, source: Source, steps: Sequence[Step]) -> bool:
        """Whether two names of one individual may each have a value. Links out to catalogues do not bring that."""
        if self._same_as not in source.predicates:
            return False
        links: list[Atom] = [("y", each, "x") if backwards else ("x", each, "y") for each, backwards in steps]
        # Where no name is the object of two links, only one name of each individual is the object of none.
        return source.has_rivals([(self._same_as, True)]) or any(
            source.solve([("first", self._same_as, "x"), link], "x").size for link in links
        )

    def _equates(self, rule: Rule) -> bool:
        return any(atom[1] == self._same_as for atom in rule.head)

    def _refuse_derived_axioms(self) -> None:
        compiler = Compiler(self.terms)
        for rule in filter(compiler.derives_axioms, self._closure.rules):
            if not all(is_axiom(self.terms.text(int(atom[1]))) for atom in rule.body):
                raise BeyondFactsError(f"A rule ({rule.name}) may turn facts into axioms.")

    def _joins_by_value(self) -> Iterable[str]:
        for need, reason in self.reasons.items():
            for source in self.sources if need.way is Way.BY_VALUE else ():
                claimed = source.claims.find("o", [need.predicate])
                is_present = need.predicate in source.predicates
                if self.terms.is_literal(claimed).any() or (is_present and source.has_literals(need.predicate)):
                    yield f"{reason} joins individuals that have the same value of {self._short(need.predicate)}."

    def _covers(self, predicate: int, backwards: bool, is_for_all: bool) -> bool:
        """Whether the triples that a sign stands for are needed anyway."""
        ways = [Way.ALL] if is_for_all else [Way.ALL, Way.BACKWARD, Way.BY_VALUE] if backwards else [Way.FORWARD]
        return any(Need(predicate, None, way) in self._needs.reasons for way in ways)

    def _renamed(self, need: Need) -> Iterable[Need]:
        classes = [None] if need.class_ is None else self._names(need.class_)
        return (need._replace(predicate=name, class_=each) for name in self._names(need.predicate) for each in classes)

    def _names(self, term: int) -> list[int]:
        names: list[int] = self._closure.aliases(ints([term]))[1].tolist()
        return names
