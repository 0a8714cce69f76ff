"""The situation-specific Bayesian network of a query, and its answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ontoprob.arrays import Ints, concatenate
from ontoprob.errors import EvidenceError, Fault, ModelError
from ontoprob.grounding.answers import Answers
from ontoprob.grounding.contradictions import judge
from ontoprob.grounding.evidence import count_overruled
from ontoprob.grounding.export import Export
from ontoprob.grounding.flaws import refuse_flaws
from ontoprob.grounding.grounder import Grounder
from ontoprob.grounding.neighbourhood import Selection, bearing_terms, is_searchable, select
from ontoprob.grounding.reports import TripleReport, VariableReport, target_atom
from ontoprob.grounding.rows import Question
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.solution import Posterior, Solution, explained, solve
from ontoprob.grounding.variables import Block
from ontoprob.grounding.worlds import Worlds, all_worlds, chosen_worlds
from ontoprob.inference.strategy import Method
from ontoprob.theory.expressions import Learn
from ontoprob.theory.model import Resident

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

_NAMED = 10


class Grounded:
    """The network of some worlds and a question. Unless `is_whole`, they have only some of the variables."""

    def __init__(
        self,
        worlds: Worlds,
        question: Question,
        *,
        is_whole: bool,
        keep_findings: bool = False,
        memory: int | None = None,
    ) -> None:
        self.warnings = list(population_warnings(worlds)) if is_whole else []
        self.grounder = Grounder(worlds, [question], keep_findings, memory=memory)
        self._variables = self.grounder.variables
        self.grounder.ground()
        self.warnings += self._context_warnings() if is_whole else ()
        self.constraints = constraints_of(self.grounder)

    def variables_about(self, block: Block, about: Ints | None) -> Ints:
        """Those of a block that may exist, and have one of these subjects; with None, any."""
        population = block.population
        is_asked = ~self.grounder.is_void[population.resident.term]
        if about is not None:
            subjects = population.columns[: 1 + population.resident.is_symmetric]
            is_asked &= np.any([np.isin(column, about) for column in subjects], axis=0)
        return np.flatnonzero(is_asked)

    def _context_warnings(self) -> Iterator[Fault]:
        """One for each context, which the residents of an MFrag may share."""
        unmatched: dict[tuple[int, int, int], list[Resident]] = {}
        for term, block in self._variables.blocks.items():
            resident = block.population.resident
            if resident.contexts and len(block.population) and not self.grounder.contexts[term].table.size:
                unmatched.setdefault(resident.contexts[-1].source.triple, []).append(resident)
        for residents in unmatched.values():
            message = f"The context matches for no variable of {', '.join(each.name for each in residents)}."
            cure = "Check its properties against the data: their direction, and their namespace."
            yield residents[0].contexts[-1].source.fault("empty-context", message, cure)


class SSBN(Grounded):
    """What is asked about, and all that bears on it.

    That is the variables or derived triples of the target terms, or with no targets all variables and uncertain facts;
    with `about`, only those of some subjects. Without `is_joint`, a derived triple may lose its ties to the others.
    A `selection` of a self-contained model's variables takes the place of the search for those that bear on it.
    `memory` is the most bytes that decision diagrams may take.
    """

    def __init__(
        self,
        situation: Situation,
        targets: Sequence[int],
        about: Ints | None,
        keep_findings: bool = False,
        *,
        is_joint: bool = False,
        selection: Selection | None = None,
        memory: int | None = None,
    ) -> None:
        refuse_unlearned(situation)
        residents = situation.residents
        self._terms, self._about = [term for term in targets or residents if term in residents], about
        atoms = [target_atom(situation, term) for term in targets if term not in residents]
        if about is None and len(self._terms) == len(residents) and situation.conflicts:
            raise EvidenceError(*situation.conflict_faults())
        if not atoms and is_searchable(situation):
            selection = select(situation, self._terms, about) if selection is None else selection
            worlds, is_whole = chosen_worlds(situation, selection), all(seed is None for seed in selection.values())
        else:
            terms = None if atoms else bearing_terms(situation, self._terms)
            worlds, is_whole = all_worlds(situation, atoms, about, terms), True
        self.triples = TripleReport.of(worlds, atoms if targets else None, about)
        question = self.triples.question(is_marginal=not (keep_findings or is_joint))
        super().__init__(worlds, question, is_whole=is_whole, keep_findings=keep_findings, memory=memory)
        self.network = self.grounder.circuit.network()
        asked = concatenate([block.first + variables for block, variables in self.asked()])
        self.warnings += judge(self.grounder, asked, question, atoms)

    def __repr__(self) -> str:
        return f"<SSBN of {self._variables.total:,} random variables and {len(self.network.kinds):,} factors>"

    def to_pgmpy(self) -> DiscreteBayesianNetwork:
        """The network for pgmpy. Query it with `evidence`.

        Nodes are named like `:danceType(:d1)`. Soft evidence is an observed child of its variable, and an aggregate is
        a tree of small helper nodes.
        """
        return self.tabulated.model()

    @property
    def evidence(self) -> dict[str, str]:
        """The observed state of each observed node of `to_pgmpy()`."""
        return self.tabulated.evidence

    def answers(self, memory: int | None, method: Method, seed: int) -> tuple[list[Answers], Solution]:
        """The posteriors of all that was asked about and has no finding."""
        reports = self.reports()
        readings = [*(each.reading for each in reports), *self.grounder.lineage.answers]
        solution = solve(self.grounder, readings, memory, method, seed)
        return self.worded(reports, solution.posteriors), solution

    def check(self) -> None:
        """Raises the faults that `answers` would find, without computing or sampling anything."""
        with explained(self.grounder, "Nothing, if `infer` runs. `check` could not tell if the evidence is possible."):
            refuse_flaws(self.grounder, None, None)

    def reports(self) -> list[VariableReport]:
        return [
            VariableReport(self.grounder, block, variables[block.observed[variables] < 0], self._about)
            for block, variables in self.asked()
        ]

    def worded(self, reports: Sequence[VariableReport], posteriors: Sequence[Posterior]) -> list[Answers]:
        """From a posterior for each report, and a last one for the triples."""
        answers = [report.answers(posterior) for report, posterior in zip(reports, posteriors[:-1], strict=True)]
        # A subclass that is a state of one target may be a target too.
        told = concatenate([report.block.first + report.variables for report in reports])
        is_told = np.isin(self._variables.owners(self.triples.triples)[0], told)
        return [*answers, *self.triples.answers(posteriors[-1], is_told)]

    @cached_property
    def tabulated(self) -> Export:
        """With named nodes and full tables."""
        nodes = concatenate([block.nodes[own] for block, own in self.asked()])
        return Export(self.grounder, nodes, self.triples.triples)

    def asked(self) -> Iterator[tuple[Block, Ints]]:
        for block in (self._variables.blocks[term] for term in self._terms if term in self._variables.blocks):
            yield block, self.variables_about(block, self._about)


def constraints_of(grounder: Grounder) -> tuple[str, ...]:
    """The axioms that rule out some worlds."""
    return tuple(sorted({axiom.strip("`") for axiom in grounder.lineage.axioms}))


def population_warnings(worlds: Worlds) -> Iterator[Fault]:
    """Raises `EvidenceError` if soft evidence has no variable."""
    if empty := [each.resident for each in worlds.populations.values() if not len(each)]:
        first, others = empty[0], [each.name for each in empty[1:]]
        listed = ", ".join(others[:_NAMED]) + (f" and {len(others) - _NAMED:,} more" if others[_NAMED:] else "")
        message = "No individual is in its population" + (f", nor in that of {listed}." if others else ".")
        cure = "Add the data, or check that it uses the same classes and namespace as the model."
        yield (first.population.source if first.population else first.source).fault("empty-population", message, cure)
    counts = {each.resident.name: count_overruled(each) for each in worlds.populations.values()}
    for name, overruled in (*counts.items(), (None, worlds.situation.facts.overruled)):
        if overruled:
            message = f"Findings overruled {overruled:,} statement{'s' * (overruled > 1)} with a confidence."
            cure = "To let a confidence count, remove the plain assertion, or annotate that with it."
            yield Fault("overruled", message, cure, name)


def refuse_unlearned(situation: Situation) -> None:
    cure = "Run `ontoprob learn` on the model and some data, and use the model that it writes."
    faults = [
        resident.source.fault("unlearned", "Its numbers have not been learned yet.", cure, branch.outcome.offset)
        for resident in situation.residents.values()
        for branch in [branch for branch in resident.branches if isinstance(branch.outcome, Learn)][:1]
    ]
    if faults:
        raise ModelError(*faults)
