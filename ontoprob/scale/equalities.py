"""Whether the facts may make two names one, and what is needed if so."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from ontoprob.arrays import ints
from ontoprob.graph.join import Atom
from ontoprob.graph.terms import Terms
from ontoprob.graph.vocabulary import OWL, RDF
from ontoprob.rules.rule import Rule, constants
from ontoprob.scale.axioms import is_axiom
from ontoprob.scale.needs import Need, Needs, Way
from ontoprob.scale.outline import Outline
from ontoprob.scale.sources import Source, Step


def equates(rule: Rule, terms: Terms) -> bool:
    return any(atom[1] == terms[OWL.sameAs] for atom in rule.head)


class Equalities:
    """Keys and functional properties would tie all who share a value, so it pays to see that none merges anyone.

    Making one adds the needs of equality.
    """

    def __init__(self, outline: Outline, sources: Sequence[Source], needs: Needs) -> None:
        self.outline, self.sources, self.terms, self._needs = outline, sources, outline.terms, needs
        self._schema, self._same_as = outline.stages.certainty.schema, outline.terms[OWL.sameAs]
        self._closure = self._schema.closure
        rules = [rule for rule in self._closure.rules if equates(rule, self.terms)]
        # Either may bring rivals that the facts do not show.
        is_open = bool(self._closure.late) or any(self._same_as in each for each in outline.supposed)
        self._merging = rules if is_open or any(map(self._may_fire, rules)) else []
        needs.allow(self._merging)
        if is_open or self._merging or any(self._same_as in source.predicates for source in sources):
            for way in (Way.FORWARD, Way.BACKWARD):
                needs.add(Need(self._same_as, None, way), "owl:sameAs")

    def names(self, term: int) -> list[int]:
        """Those that the outline knows."""
        names: list[int] = self._closure.aliases(ints([term]))[1].tolist()
        return names

    def renaming(self) -> str:
        """Why a class or property may have a name that the outline lacks, if one may. Ask once needs are settled."""
        steps, short = self._steps_to_merged(), self.outline.stages.names.short
        for (subject, predicate, object_), backwards in product(self.outline.supposed, (False, True)):
            end = subject if backwards else object_
            if (predicate == self._same_as or (predicate, backwards) in steps) and self._is_word(end):
                return f"A what-if statement may give {short(end)} another name."
        if not steps:
            return ""
        used = [each for source in self.sources for each in (*source.predicates, *source.classes.tolist())]
        used += [*constants(self._closure.rules).tolist(), *self.outline.named.tolist()]
        words = ints([*filter(self._is_word, sorted({*used}))])
        for source, (end, backwards) in product(self.sources, (("o", False), ("s", True))):
            predicates = source.present(predicate for predicate, way in steps if way == backwards)
            if len(found := source.solve([("s", "p", "o")], end, predicates, **{end: words})[end]):
                return f"The facts may give {short(int(found[0]))} another name."
        return ""

    def _steps_to_merged(self) -> set[Step]:
        """Those that lead to what rules may give another name."""
        steps = set[Step]()
        is_indirect = any(atom[1] == self._same_as for late in self._closure.late for atom in late.writes)
        for rule in self._merging:
            merged = {slot for atom in rule.head if atom[1] == self._same_as for slot in atom[::2]}
            for atom, backwards in product(rule.body, (False, True)):
                if atom[0 if backwards else 2] in merged and atom[1] != self.terms[RDF.type]:
                    sources, derived = self._needs.sources_of((int(atom[1]), backwards))
                    steps, is_indirect = steps | sources, is_indirect or bool(derived)
        if is_indirect:
            steps.update(product({need.predicate for need in self._needs.reasons}, (False, True)))
        known = self.terms[RDF.type], self._same_as
        steps = {step for step in steps if step[0] not in known and not is_axiom(self.terms.text(step[0]))}
        return {(name, backwards) for predicate, backwards in steps for name in self.names(predicate)}

    def _is_word(self, term: int) -> bool:
        [term] = self._schema.canonical([term])
        return self._schema.is_property(term) or self._schema.is_class(term)

    def _may_fire(self, rule: Rule) -> bool:
        links = [atom for atom in rule.one_side if atom[1] != self.terms[RDF.type] and "y" in atom]
        if rule.rivals != ("y", "z") or not links:
            return True
        steps, derived = self._needs.sources_of((int(links[0][1]), links[0][0] == "y"))
        predicates = {name for predicate, _ in steps for name in self.names(predicate)}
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
