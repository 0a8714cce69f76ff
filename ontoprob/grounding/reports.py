"""What a query reports of each term, and how posteriors become triples with probabilities."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ontoprob.arrays import Bools, Floats, Ints, group, ints, rows_by
from ontoprob.errors import Fault, QueryError
from ontoprob.graph.graph import Graph
from ontoprob.graph.join import Atom, join
from ontoprob.graph.table import Table
from ontoprob.graph.vocabulary import OP, RDF
from ontoprob.grounding.answers import Answers
from ontoprob.grounding.circuit import Reading
from ontoprob.grounding.grounder import Grounder
from ontoprob.grounding.measurements import Mixture, unknown
from ontoprob.grounding.rows import OWNER, Matches, Question, Triples
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.solution import Posterior
from ontoprob.grounding.variables import Block
from ontoprob.grounding.worlds import Worlds
from ontoprob.theory.model import Kind


@dataclass(frozen=True)
class VariableReport:
    """Some unobserved variables of one term."""

    grounder: Grounder
    block: Block
    variables: Ints
    about: Ints | None

    @property
    def reading(self) -> Reading:
        mixture = self.grounder.mixtures.get(self.block.population.resident.term)
        return (mixture.components if mixture else self.block.values).take(self.variables)

    def answers(self, posterior: Posterior) -> Answers:
        population, resident = self.block.population, self.block.population.resident
        situation, term = population.situation, resident.source.triple[0]
        if mixture := self.grounder.mixtures.get(resident.term):
            moments = np.array(mixture.moments(*posterior.cells(), posterior.probabilities, len(self.variables)))
            errors = _moment_errors(mixture, posterior, moments)
            kinds, rows = np.nonzero(~np.isnan(moments))
            columns = [
                population.columns[0][self.variables[rows]],
                ints([situation.terms[OP.mean], situation.terms[OP.standardDeviation]])[kinds],
            ]
            measures = moments[kinds, rows], errors[kinds, rows]
            return named_answers(situation, term, term, columns, *measures, is_measurement=True)
        variables, states, subjects, objects = population.triples(self.variables)
        cells = posterior.starts[np.searchsorted(self.variables, variables)] + states
        is_function = resident.kind is Kind.RANDOM_VARIABLE
        columns = [*(each[variables] for each in population.columns), objects] if is_function else [subjects, objects]
        if self.about is not None and resident.is_symmetric:
            kept = np.isin(subjects, self.about)
            columns, cells = [column[kept] for column in columns], cells[kept]
        # A value is known by one of its spellings inside, and reported as the model spells it.
        declared = ints(situation.schema.asserted.objects(term, OP.state))
        for spelled in declared[situation.terms.is_literal(declared)]:
            columns[-1] = np.where(columns[-1] == situation.closure.canonical(ints([spelled]))[0], spelled, columns[-1])
        predicate = term if resident.predicate == resident.term else resident.predicate
        measures = posterior.probabilities[cells], posterior.errors[cells]
        return named_answers(situation, term, predicate, columns, *measures, is_random_variable=is_function)


def _moment_errors(mixture: Mixture, posterior: Posterior, moments: Floats) -> Floats:
    """What the errors of the components' weights make of each mean and standard deviation, to first order."""
    (rows, components), (means, deviations) = posterior.cells(), moments
    is_value = ~np.isnan(components)
    rows, chosen, errors = rows[is_value], ints(components[is_value]), posterior.errors[is_value]
    shifts = mixture.means[chosen] - means[rows]
    spreads = (mixture.deviations[chosen] ** 2 + shifts**2 - deviations[rows] ** 2) / (2 * deviations[rows])
    totals = np.bincount(rows, posterior.probabilities[is_value], len(means))
    sums = [np.bincount(rows, errors * np.abs(slopes), len(means)) for slopes in (shifts, spreads)]
    return np.array(sums) / np.where(totals > 0, totals, 1)


@dataclass(frozen=True)
class TripleReport:
    """Triples of terms with no distribution: the facts that have a confidence, and those of derived targets."""

    situation: Situation
    triples: Triples
    is_fact: Bools

    @staticmethod
    def of(worlds: Worlds, atoms: Sequence[Atom] | None, about: Ints | None) -> TripleReport:
        """The triples that match the atoms; with None, the facts."""
        situation, graph = worlds.situation, worlds.matcher.graph
        found = facts = situation.facts.graph(graph)
        if atoms is not None:
            found, seed = Graph(graph.terms, {}), Table() if about is None else Table.of({"subject": about})
            for atom in atoms:
                found |= Graph.of(graph.terms, *Matches.of(join(graph, [atom], seed), [atom]).guards[0])
        subjects, predicates, objects = found.columns()
        kept = (objects != unknown(graph.terms)) & (about is None or np.isin(subjects, about))
        triples = subjects[kept], predicates[kept], objects[kept]
        return TripleReport(situation, triples, facts.holds(*triples))

    def graph(self) -> Graph:
        return Graph.of(self.situation.terms, *self.triples)

    def question(self, is_marginal: bool) -> Question:
        count = len(self.is_fact)
        return Question(Matches(Table.of({OWNER: np.arange(count)}), (self.triples,)), count, is_marginal)

    def answers(self, posterior: Posterior, is_told: Bools | bool = False) -> Iterator[Answers]:
        """Without the triples that are told elsewhere."""
        probabilities, errors = np.minimum(posterior.expectations(), 1), posterior.expectation_errors()
        subjects, predicates, objects = self.triples
        terms = np.where(predicates == self.situation.terms[RDF.type], objects, predicates)
        # An estimate of 0 does not show that a triple is impossible.
        is_listed = (self.is_fact | (probabilities + errors > 0)) & np.logical_not(is_told)
        for own in rows_by(group([terms, predicates], len(terms))[0]).values():
            first, rows = own[0], own[is_listed[own]]
            columns, measures = [subjects[rows], objects[rows]], (probabilities[rows], errors[rows])
            yield named_answers(self.situation, int(terms[first]), int(predicates[first]), columns, *measures)


def target_atom(situation: Situation, term: int) -> Atom:
    """The triples of a term that has no distribution."""
    if situation.schema.is_property(term):
        return "subject", term, "object"
    if situation.schema.is_class(term):
        return "subject", situation.terms[RDF.type], term
    cure = "Give a class or a property as the target, and an individual with --about."
    raise QueryError(Fault("not-uncertain", "It is not a class or a property.", cure, situation.names.short(term)))


def named_answers(
    situation: Situation,
    term: int,
    predicate: int,
    columns: list[Ints],
    probabilities: Floats,
    errors: Floats,
    **flags: bool,
) -> Answers:
    """Repeats each row under every name of its individuals. The last column has the objects."""
    for place in range(len(columns)):
        rows, names = situation.closure.aliases(columns[place])
        if len(rows) > len(probabilities):
            columns, probabilities, errors = [column[rows] for column in columns], probabilities[rows], errors[rows]
            columns[place] = names
    return Answers(term, tuple(columns[:-1]), predicate, columns[-1], probabilities, errors, **flags)
