"""From a situation whose distributions say `learn` to their new texts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ontoprob.analysis.learning.doubts import doubts, unnamed_terms
from ontoprob.analysis.learning.em import EM, Climb
from ontoprob.analysis.learning.expectation import Expectation
from ontoprob.analysis.learning.options import Options
from ontoprob.analysis.learning.recipes import is_learner
from ontoprob.analysis.learning.unknowns import Rows, find_unknowns
from ontoprob.analysis.learning.writing import Writer
from ontoprob.analysis.model_file import Step
from ontoprob.arrays import NO_INTS, concatenate
from ontoprob.errors import EvidenceError, Fault, ModelError
from ontoprob.grounding.evidence import count_overruled
from ontoprob.grounding.flaws import refuse_flaws
from ontoprob.grounding.grounder import Grounder
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.solution import explained
from ontoprob.grounding.worlds import all_worlds
from ontoprob.theory.model import Resident

_WILD_STARTS = 5
_TIE = 0.01
"""Starts that end this close are as good as each other, and the earliest is taken: it names the states best."""
_TOO_WIDE_CURE = "EM needs exact inference. Allow more --memory, give findings for some of these, or break their loops."


@dataclass(frozen=True)
class Fit:
    texts: Mapping[Resident, str]
    named: set[int]
    """The given values that the texts name."""
    trace: tuple[Step, ...]
    summary: tuple[str, ...]
    warnings: tuple[Fault, ...]


def distributions(situation: Situation, options: Options) -> Mapping[Resident, str]:
    """The new distribution of each resident that says `learn`. All weights must be 1, as after `as_asked`."""
    return Learner(situation, options).fit().texts if any(map(is_learner, situation.residents.values())) else {}


class Learner:
    """Making one grounds the network and plans its inference."""

    def __init__(self, situation: Situation, options: Options) -> None:
        self._situation, self._options = situation, options
        self._learners = list(filter(is_learner, situation.residents.values()))
        for resident in self._learners:
            if not (resident.is_continuous or len(situation.states.get(resident.term, NO_INTS))):
                message = "`learn` needs states that are the same for every individual, and it has none."
                raise ModelError(resident.source.fault("no-states", message, "List them with op:state."))
        if situation.conflicts:
            raise EvidenceError(*situation.conflict_faults())
        self.grounder = grounder = Grounder(all_worlds(situation))
        for population in grounder.worlds.populations.values():
            count_overruled(population)
        grounder.ground()
        self._unknowns = [each for own in self._learners for each in find_unknowns(grounder, own, options.smoothing)]
        self._expectation = Expectation(grounder, self._learners, options)
        self.em = EM(self._unknowns, self._expectation, grounder.circuit.tables.array, options)

    def fit(self) -> Fit:
        unnamed = unnamed_terms(self.grounder, self._expectation.inferred)
        with explained(self.grounder, _TOO_WIDE_CURE):
            climbs, warnings = self._climbs({each.term for each in unnamed})
        highest = max(climb.top.objective for climb in climbs)
        best = next(climb for climb in climbs if climb.top.objective >= highest - _TIE)
        levels: dict[Resident, dict[int, list[Rows]]] = {resident: {} for resident in self._learners}
        for each, numbers in zip(self._unknowns, best.top.better, strict=True):
            levels[each.resident][each.position] = each.levels(best.top.counts, numbers, self._options.back_off)
        finest = {resident: [rows[0] for rows in own.values()] for resident, own in levels.items()}
        given = concatenate([column for own in finest.values() for rows in own for column in rows.given])
        warnings += doubts(self.grounder, self._unknowns, finest, unnamed, best)
        return Fit(
            {resident: Writer(self._situation, resident).text(own) for resident, own in levels.items()},
            set(np.unique(given).tolist()),
            tuple(step for climb in climbs for step in climb.trace),
            tuple(self._summary(finest, climbs, best)),
            tuple(warnings),
        )

    def _climbs(self, unnamed: set[int]) -> tuple[list[Climb], list[Fault]]:
        options, warnings = self._options, []
        count = (options.starts or (_WILD_STARTS if unnamed else 1)) if len(self._expectation.inferred) else 1
        starts = [self.em.start(number, unnamed) for number in range(count)]
        if any(len(each.variables) for each in self.grounder.suspicions):
            self.em.write(starts[0])
            warnings = refuse_flaws(self.grounder, options.memory, None)
        return [self.em.climb(number, start) for number, start in enumerate(starts)], warnings

    def _summary(self, finest: Mapping[Resident, list[Rows]], climbs: Sequence[Climb], best: Climb) -> Iterator[str]:
        for resident, own in finest.items():
            rows, used = sum(len(each.examples) for each in own), round(sum(each.examples.sum() for each in own))
            variables = len(self.grounder.variables.blocks[resident.term].population)
            yield f"{resident.name}: {rows:,} row{'s' * (rows != 1)} from {used:,} of {variables:,} variables."
        if len(self._expectation.inferred):
            last = best.trace[-1]
            among = f", from start {last.start} of {len(climbs)}" if climbs[1:] else ""
            yield f"EM reached a log likelihood of {last.log_likelihood:,.2f} in {last.iteration:,} iterations{among}."
