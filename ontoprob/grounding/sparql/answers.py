"""The distinct answers of a query, each with the probability of the worlds that give it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ontoprob.arrays import Ints, concatenate, distinct, ints
from ontoprob.errors import Fault, QueryError
from ontoprob.graph.patterns.algebra import Subquery, all_atoms
from ontoprob.graph.patterns.expressions import Calculator
from ontoprob.graph.table import Table
from ontoprob.graph.vocabulary import RDF
from ontoprob.grounding.contradictions import judge
from ontoprob.grounding.grounder import Grounder
from ontoprob.grounding.neighbourhood import select
from ontoprob.grounding.rows import OWNER, Matches, Question, Triples
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.solution import Solution, solve
from ontoprob.grounding.sparql.conditions import Conditions
from ontoprob.grounding.sparql.matching import Matching
from ontoprob.grounding.sparql.view import View
from ontoprob.grounding.ssbn import Grounded, refuse_unlearned
from ontoprob.grounding.worlds import Worlds, all_worlds, chosen_worlds, open_triples
from ontoprob.inference.strategy import Method
from ontoprob.theory.model import Kind
from ontoprob.theory.reach import Keys, own_keys


class Weighing:
    """`matching` finds the rows of a query in all worlds at once. `weigh` then takes their conditions."""

    def __init__(self, situation: Situation, query: Subquery) -> None:
        refuse_unlearned(situation)
        atoms = [atom for group in query.groups() for atom in all_atoms(group)]
        self._situation, self._atoms = situation, list(situation.schema.canonical_atoms(atoms))
        self._refuse_random_variables()
        keys = {term: Keys(situation.terms[RDF.type], own_keys(each)) for term, each in situation.residents.items()}
        self._terms = [term for term, own in keys.items() if any(atom in own for atom in self._atoms)]
        view = View(all_worlds(situation, self._atoms), atoms)
        calculator = Calculator(view.graph, view.by_value)
        self.matching = Matching(view.graph, calculator, view=view, conditions=Conditions())

    def weigh(self, wanted: Ints, memory: int | None, method: Method, seed: int) -> tuple[Grounded, Solution]:
        """The solution has one posterior, with a row for each condition. Raises what `infer` does."""
        conditions, named = self.matching.conditions, self._named()
        proofs = conditions.as_proofs(wanted)
        worlds, is_whole = self._worlds(named)
        grounded = Grounded(worlds, proofs or _each(conditions.triples(wanted)), is_whole=is_whole, memory=memory)
        grounder = grounded.grounder
        [found] = grounder.lineage.answers
        reading = found if proofs else conditions.read(grounder.circuit, wanted, found)
        grounded.warnings += judge(grounder, self._asked(grounder, named), _each((named, named, named)), self._atoms)
        return grounded, solve(grounder, [reading], memory, method, seed)

    def _named(self) -> Ints:
        """The individuals that the query is about. A contradiction bears on it even where it made a match certain."""
        constants = ints([subject for subject, _, _ in self._atoms if not isinstance(subject, str)])
        return self._situation.closure.canonical(distinct(concatenate([constants, *self.matching.subjects])))

    def _worlds(self, named: Ints) -> tuple[Worlds, bool]:
        """With the variables that bear on the matches, and whether those are all."""
        situation, worlds = self._situation, self.matching.view.worlds
        if worlds.rules or not situation.is_self_contained:
            return worlds, True
        worlds = chosen_worlds(situation, select(situation, self._terms, named))
        uncertain = worlds.uncertain | open_triples(situation, worlds.populations.values())
        matcher = situation.matcher.widened(uncertain)
        return replace(worlds, uncertain=uncertain, matcher=matcher), False

    def _asked(self, grounder: Grounder, named: Ints) -> Ints:
        blocks = [*filter(None, map(grounder.variables.blocks.get, self._terms))]
        return concatenate([each.first + np.flatnonzero(np.isin(each.population.columns[0], named)) for each in blocks])

    def _refuse_random_variables(self) -> None:
        for resident in self._situation.residents.values():
            if resident.kind is Kind.RANDOM_VARIABLE and any(atom[1] == resident.term for atom in self._atoms):
                message = f"{resident.name} is an op:RandomVariable, which is in no triple for a query to match."
                cure = "Ask `infer` for it, or query its posteriors without --probability."
                raise QueryError(Fault("query-refused", message, cure, file="query"))


def _each(triples: Triples) -> Question:
    count = len(triples[0])
    return Question(Matches(Table.of({OWNER: np.arange(count)}), (triples,)), count)
