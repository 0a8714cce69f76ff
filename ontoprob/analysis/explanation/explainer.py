"""Puts an explanation together. What the two passes cannot tell is recomputed, the nearest first, up to a limit."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from ontoprob.analysis.explanation.conflicts import find_conflict, with_evidence
from ontoprob.analysis.explanation.networks import Networks
from ontoprob.analysis.explanation.numbers import Number, computed, nudged, tabled
from ontoprob.analysis.explanation.question import Question, change, choose, log_odds, pose, refuse_impossible
from ontoprob.analysis.explanation.reopened import Piece, Reopened, Sort
from ontoprob.analysis.explanation.slopes import Slopes, differentiate
from ontoprob.analysis.explanation.statements import Statements, fact_variables
from ontoprob.analysis.explanation.way import Way
from ontoprob.arrays import NO_INTS, Floats, ints, locate
from ontoprob.errors import EvidenceError, Fault, OntoprobError, QueryError
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.ssbn import SSBN
from ontoprob.inference.failures import ImpossibleError, TooWideError
from ontoprob.results.explanation import Evidence, Explanation, Outcome, Sensitivity
from ontoprob.results.wording import counted
from ontoprob.rules.rule import Triple

MOST_RUNS = 200
"""Of inference from scratch: for the evidence, and again for the numbers."""
MOST_WORK = 5_000_000
"""Triples and factors, over those runs."""
FEWEST_RUNS = 10
_FEWEST_OUTCOMES = 12
_NOISE = 1e-11
"""A change in log odds below this is rounding."""
_QUOTIENT_NOISE = 1e-7


class _Weighed(NamedTuple):
    piece: Piece
    weight: float
    without: float
    """The log odds."""


def explain(
    situation: Situation,
    term: int | None,
    about: Sequence[int],
    value: int | None = None,
    *,
    top: int | None = 10,
    memory: int | None = None,
    warnings: Sequence[Fault] = (),
) -> Explanation:
    """Why a term has a value for an individual, or for several in the order of its arguments. All are canonical.

    The value is by default the likeliest. `top` is how much evidence and how many numbers are listed; None for all.
    With no term, it only looks for a conflict, in all the evidence.
    """
    cure = "Give a class or a property with --target, and an individual with --about."
    if (term is None) != (not about):
        raise QueryError(Fault("nothing-to-explain", "An explanation is of one term for one individual.", cure))
    if top is not None and top < 1:
        raise QueryError(Fault("nothing-to-explain", f"The top {top} are none.", "Give 1 or more, or None for all."))
    targets = [] if term is None else [term]
    if term is not None and term in situation.theory.synonyms and not situation.theory.synonyms[term][1]:
        targets = [situation.theory.synonyms[term][0]]  # whereas the triples of an inverse are taken as derived ones
    statements, subject = Statements(situation), ints(about[:1]) if about else None
    networks = Networks(statements, targets, subject, memory)
    try:
        ssbn = SSBN(situation, targets, subject, memory=memory)
        if term is None:
            refuse_impossible(ssbn, memory)
            raise QueryError(Fault("nothing-to-explain", "The evidence has no conflict, and nothing is asked.", cure))
        question = pose(situation, ssbn, targets[0], about)
        chances = question.solved(ssbn, memory)
    except EvidenceError as error:
        conflict, notes = find_conflict(error, statements, networks, memory)
        if not conflict:
            raise
        return Explanation(situation.dataset, conflict=tuple(conflict), notes=tuple(notes), warnings=tuple(warnings))
    shown = choose(question, chances, value, situation)[: None if top is None else max(top, _FEWEST_OUTCOMES)]
    runs = max(FEWEST_RUNS, min(MOST_RUNS, MOST_WORK // (len(situation.dataset.graph) + len(ssbn.network.kinds))))
    explainer = _Explainer(statements, networks, question.take(shown), chances[shown], top, runs, memory)
    return explainer.explanation((*warnings, *ssbn.warnings))


class _Explainer:
    """Of the first of a question's outcomes."""

    def __init__(
        self,
        statements: Statements,
        networks: Networks,
        question: Question,
        chances: Floats,
        top: int | None,
        runs: int,
        memory: int | None,
    ) -> None:
        self._statements, self._situation, self._networks = statements, statements.situation, networks
        self._question, self._posteriors, self._chances = question, chances[:, 0].tolist(), chances[0]
        self._top, self._runs, self._memory, self._notes = top, runs, memory, list[str]()
        self._way = Way(networks.bare, question)
        self._reopened, self._slopes = self._differentiated()

    def explanation(self, warnings: tuple[Fault, ...]) -> Explanation:
        words = (self._question.words(row, self._situation) for row in range(len(self._posteriors)))
        return Explanation(
            self._situation.dataset,
            tuple(map(Outcome, words, self._priors(), self._posteriors)),
            self._slopes.log_odds if self._slopes else float(log_odds(self._chances)),
            *self._evidence(),
            tuple(self._way.links(self._statements)),
            self._sensitivities(),
            notes=tuple(self._notes),
            warnings=warnings,
        )

    def _differentiated(self) -> tuple[Reopened, Slopes | None]:
        networks = self._networks
        if not self._situation.residents:
            return networks.actual, None
        with suppress(TooWideError, ImpossibleError):
            if slopes := differentiate(networks.actual, self._question, self._chances, self._memory):
                return networks.actual, slopes
        with suppress(TooWideError):
            return networks.closed, differentiate(networks.closed, self._question, self._chances, self._memory)
        return networks.closed, None

    def _priors(self) -> Sequence[float | None]:
        bare = self._networks.bare
        if not self._networks.absorbed(bare):
            with suppress(TooWideError):
                network = with_evidence(bare.network, NO_INTS)
                return [*self._question.chances(bare, bare.triples, network, self._memory)[:, 0].tolist()]
        self._notes.append("There is no prior: without the findings, the model has no exact answer.")
        return [None] * len(self._posteriors)

    def _evidence(self) -> tuple[tuple[Evidence, ...], int]:
        """The heaviest, and how many pieces have any weight."""
        networks, reopened, slopes, found, count = self._networks, self._reopened, self._slopes, [], 0
        slow = networks.read | networks.fixed | networks.absorbed(reopened)
        if slopes:
            pieces, places = reopened.pieces, locate(slopes.factors, reopened.pieces.factors)
            rows = np.flatnonzero((places >= 0) & ((pieces.sorts == Sort.OBSERVATION) | ~reopened.is_of(slow)))
            without = slopes.without()[places[rows]]
            weights = change(slopes.log_odds, without)
            count = int((np.abs(weights) > _NOISE).sum())
            order = np.lexsort((np.abs(weights) <= _NOISE, -np.abs(weights).round(9)))[:count][: self._top]
            found = [_Weighed(reopened.piece(rows[at]), weights[at], without[at]) for at in order]
        recomputed = self._recomputed(self._slow_pieces(slow if slopes else None))
        listed = (
            self._statements.describe(piece)._replace(
                weight=float(weight), without=float(np.exp(-np.logaddexp(0, -odds)))
            )
            for piece, weight, odds in sorted([*found, *recomputed], key=lambda each: -round(abs(each.weight), 9))[
                : self._top
            ]
        )
        return tuple(listed), count + len(recomputed)

    def _slow_pieces(self, terms: set[int] | None) -> list[Piece]:
        """The facts, and the findings of some terms or else all evidence, as far as they can be recomputed."""
        networks, bare, way = self._networks, self._networks.bare, self._way
        distances, is_fixed = way.distances[bare.pieces.variables], bare.is_of(networks.fixed)
        # What a finding in the graph entails is certain, so the way does not show it.
        is_hidden = bare.is_of(networks.fixed | (networks.read & networks.absorbed(bare)))
        distances = np.where(is_hidden, np.minimum(distances, len(way.distances)), distances)
        if unseen := sorted(self._situation.residents[term].name for term in networks.absorbed(bare) - networks.read):
            self._notes.append(
                f"Findings of {', '.join(unseen)} may be missing: the tables are too large without them."
            )
        if is_fixed.any():
            names = ", ".join(sorted(self._situation.residents[term].name for term in networks.fixed))
            self._notes.append(f"Measurements of {names} have no weights: the model needs their values.")
        is_slow = terms is None or bare.is_of(terms) & (bare.pieces.sorts != Sort.OBSERVATION)
        rows, facts = np.flatnonzero(~is_fixed & is_slow), bare.worlds.situation.facts
        # Leaving findings out may have freed other facts, so the numbers of the variables differ.
        of_facts = np.full(len(self._situation.facts.cardinalities) + 1, np.inf)
        of_facts[fact_variables(self._situation, facts.triples)] = way.distances[bare.variables.count + facts.variables]
        every, found = np.concatenate([distances[rows], of_facts[:-1]]), []
        order = np.argsort(every, kind="stable")[: int(np.isfinite(every).sum())]
        for at in order[: self._runs].tolist():
            found += [bare.piece(rows[at])] if at < len(rows) else self._statements.facts(at - len(rows))
        if left := len(order[self._runs :]) + len(found[self._runs :]):
            self._notes.append(
                f"Not all evidence was weighed: {self._runs} pieces were recomputed, the nearest to the question, "
                f"and {left:,} or more were not."
            )
        return found[: self._runs]

    def _recomputed(self, pieces: Sequence[Piece]) -> list[_Weighed]:
        found, failures = [], []
        for piece in pieces:
            try:
                if (fewer := self._statements.without(piece, partial(self._is_other_finding, piece))) is None:
                    continue
                without = float(log_odds(self._question.from_scratch(fewer, self._memory)))
            except OntoprobError as error:
                failures.append((piece, error.code))
                continue
            if abs(weight := float(change(float(log_odds(self._chances)), without))) > _NOISE:
                found.append(_Weighed(piece, weight, without))
        for piece, code in failures[:1]:
            more = f", nor have {len(failures) - 1:,} more" * (len(failures) > 1)
            words = self._statements.describe(piece).statement
            self._notes.append(f"`{words}` has no weight{more}: without it the model has no exact answer [{code}].")
        return found

    def _is_other_finding(self, piece: Piece, triple: Triple) -> bool:
        variables = self._networks.actual.variables
        subject, predicate, object_ = self._situation.closure.canonical(ints(triple))[:, None]
        own = variables.find(piece.resident.term, [ints([each]) for each in piece.arguments]) if piece.resident else -1
        return variables.owners((subject, predicate, object_))[0][0] not in (-1, own)

    def _sensitivities(self) -> tuple[Sensitivity, ...]:
        found = [*self._in_tables(), *self._in_formulas()]
        found.sort(key=lambda each: (-float(f"{abs(each[1]):.9g}"), -abs(each[2])))
        return tuple(
            number.sensitivity(derivative, slope, self._situation) for number, derivative, slope in found[: self._top]
        )

    def _in_tables(self) -> list[tuple[Number, float, float]]:
        """Numbers, with the derivatives of the probability and of its log odds."""
        slopes, found = self._slopes, []
        if slopes is None:
            note = "The probabilities in tables are not listed: their derivatives could not be made exact."
            self._notes += [note] * bool(self._situation.residents)
            return []
        scale, is_certain = slopes.spread, np.isinf(slopes.log_odds)
        for numbers, rates in tabled(self._reopened, slopes):
            rows = np.flatnonzero(np.abs(rates * scale if is_certain else rates) > _NOISE)
            for at in rows[np.argsort(-np.abs(rates[rows]), kind="stable")][: self._top]:
                slope = np.copysign(np.inf, rates[at]) if is_certain else rates[at]
                found.append((numbers[at], float(rates[at] * scale), float(slope)))
        return found

    def _in_formulas(self) -> list[tuple[Number, float, float]]:
        residents, most, found = self._situation.residents, self._runs // 2, []
        pending = [number for term in self._way.terms for number in computed(residents[term])]
        infer, skipped = partial(self._question.from_scratch, memory=self._memory), len(pending[most:])
        for number in pending[:most]:
            if (rates := nudged(number, self._situation, self._chances, infer)) is None:
                skipped += 1
            elif abs(rates[1]) > _QUOTIENT_NOISE:
                found.append((number, *rates))
        if skipped:
            self._notes.append(
                f"Not tried: {counted(skipped, 'number')} in formulas, too many or unable to change alone."
            )
        return found
