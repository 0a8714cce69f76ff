"""How well a model predicts the known values of a target, each without having seen its case."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ontoprob.analysis.calibration import Calibration, calibrate_on
from ontoprob.analysis.holdout.folds import FOLDS, deal
from ontoprob.analysis.holdout.study import Study
from ontoprob.analysis.holdout.trials import Trial
from ontoprob.analysis.learning import Options, as_asked, distributions
from ontoprob.arrays import Bools, Floats, Ints, distinct, group
from ontoprob.errors import Fault, QueryError
from ontoprob.graph.patterns import PatternError, parse_pattern
from ontoprob.grounding.situation import Situation
from ontoprob.inference.strategy import Method
from ontoprob.results.evaluation import Evaluation, Predictions
from ontoprob.theory.expressions import Learn

MOST_STATED_FOLDS = 10
"""A property with more values than this names groups, which are dealt into folds."""


@dataclass(frozen=True)
class Split:
    """Which cases are tested together."""

    folds: int | None = None
    folds_by: int | None = None
    """A property. Cases with one value of it are never on both sides."""
    test: str | None = None
    """A pattern on `?this`, for one test in place of folds."""
    train: str | None = None
    """A pattern on `?this`. Only the cases that match it are learned from."""


@dataclass(frozen=True)
class _Round:
    training: Bools
    tested: Bools


def evaluate(
    situation: Situation,
    target: int,
    split: Split,
    options: Options,
    *,
    calibrate: bool = True,
    method: Method = "auto",
    seed: int = 0,
    memory: int | None = None,
    warnings: tuple[Fault, ...] = (),
    progress: Callable[[str], object] = lambda _: None,
) -> Evaluation:
    """Each round learns and calibrates on its training cases alone. A model with no `learn` stays as it is."""
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise _bad_option(f"The seed is {seed!r}.", "Give a whole number from 0.")
    asked = as_asked(situation)
    learns = any(isinstance(branch.outcome, Learn) for each in asked.residents.values() for branch in each.branches)
    study = Study(
        asked if learns else situation, target, (lambda part: distributions(part, options)) if learns else None
    )
    rounds, groups = _rounds(study, split, seed)
    folds, probabilities = np.full(len(study), -1), np.zeros((len(study), len(study.values)))
    baseline, calibrations, diagnostics, notes = probabilities.copy(), list[Calibration](), "", list(warnings)
    for number, each in enumerate(rounds):
        progress(f"Testing fold {number + 1} of {len(rounds)}" if rounds[1:] else "Testing")
        if learns and calibrate:
            calibrations.append(calibrate_on(study, each.training, groups, seed, memory))
            notes += calibrations[-1].warnings
        held_out = study.held_out(~each.training, calibrations[-1].weights if calibrations else None)
        trial = Trial(study, held_out, each.tested, memory)
        probabilities[trial.cases], solution = trial.predictions(memory, method, seed)
        folds[trial.cases], baseline[trial.cases] = number, _frequencies(study, each.training)
        diagnostics = diagnostics or solution.diagnostics
        notes += solution.warnings
    scored = np.flatnonzero(folds >= 0)
    notes += _unscored(study, np.any([each.tested for each in rounds], axis=0), folds >= 0)
    predictions = Predictions(
        [column[scored] for column in study.arguments],
        study.values,
        study.truth[scored],
        folds[scored],
        probabilities[scored],
        baseline[scored],
    )
    names = {term: each.name for term, each in situation.residents.items()}
    weights = [{names[term]: weight for term, weight in each.weights.items()} for each in calibrations]
    how = "learned and calibrated" if calibrations else "learned" if learns else ""
    way = f"in {len(rounds)} folds" if rounds[1:] else "in one test"
    if how:
        way += f", {how} on " + ("the other folds" if rounds[1:] else f"{rounds[0].training.sum():,} others")
    else:
        way += ", by the model as it stands"
    return Evaluation(
        study.resident.name,
        predictions,
        weights,
        way,
        diagnostics,
        situation.dataset,
        situation.names,
        tuple(dict.fromkeys(notes)),
    )


def _frequencies(study: Study, training: Bools) -> Floats:
    counts = np.bincount(study.truth[training], minlength=len(study.values)) + 1.0
    return np.asarray(counts / counts.sum())


def _rounds(study: Study, split: Split, seed: int) -> tuple[list[_Round], Ints]:
    """And for each case a group, which calibration holds out together."""
    if split.folds is not None and (split.test is not None or not isinstance(split.folds, int) or split.folds < 2):
        raise _bad_option(f"It cannot test in {split.folds} folds.", "Give 2 folds or more, or else a test pattern.")
    groups = np.arange(len(study)) if split.folds_by is None else _groups(study, split.folds_by)
    is_usable = np.ones(len(study), np.bool_) if split.train is None else _matching(study, split.train)
    if split.test is None and split.train is not None:
        raise _bad_option("A pattern for training needs one for the test.", "Give both, or neither.")
    if split.test is not None:
        tested = _matching(study, split.test)
        training = is_usable & ~np.isin(groups, groups[tested])
        if not (tested.any() and training.any()):
            message = (
                f"The test has {tested.sum():,} of {len(study):,} cases, and leaves {training.sum():,} to learn from."
            )
            raise QueryError(Fault("bad-split", message, "Give a pattern that some cases match, and some do not."))
        return [_Round(training, tested)], groups
    is_stated = split.folds_by is not None and groups.max() < MOST_STATED_FOLDS
    folds = deal(study.truth, groups, split.folds or (MOST_STATED_FOLDS if is_stated else FOLDS), seed)
    count = int(folds.max()) + 1
    if count < (split.folds or 2):
        message = f"The cases make {count} group{'s' * (count > 1)}, too few for {split.folds or 2} folds."
        raise QueryError(
            Fault("bad-split", message, "Ask for fewer folds, or make them by a property with more values.")
        )
    # Calibration then holds out whole folds, and two rounds share each model that it learns.
    return [_Round(folds != fold, folds == fold) for fold in range(count)], folds if count >= FOLDS else groups


def _groups(study: Study, property_: int) -> Ints:
    situation, subjects = study.situation, study.arguments[0]
    rows, values = situation.graph[situation.schema.canonical([property_])[0]].follow(subjects)
    counts = np.bincount(rows, minlength=len(study))
    if len(wrong := np.flatnonzero(counts != 1)):
        short = situation.names.short
        first = f"{short(subjects[wrong[0]])} has {counts[wrong[0]]}"
        message = f"{len(wrong):,} of {len(study):,} cases do not have exactly one value of it: {first}."
        raise QueryError(Fault("bad-split", message, "Give each case one.", short(property_)))
    return group([values], len(values))[0]


def _matching(study: Study, text: str) -> Bools:
    situation = study.situation
    try:
        pattern = parse_pattern(text, situation.names.prefixes, situation.terms.__getitem__)
    except PatternError as error:
        raise QueryError(Fault(error.code, error.message, error.cure, text)) from None
    for iri, _ in pattern.iris:
        situation.names.resolve(iri)
    if "this" not in pattern.variables:
        raise QueryError(Fault("bad-split", "The pattern does not bind ?this.", "Write ?this for the case.", text))
    return np.isin(study.arguments[0], distinct(situation.matcher.solve([pattern])["this"]))


def _unscored(study: Study, tested: Bools, scored: Bools) -> list[Fault]:
    if not len(lost := np.flatnonzero(tested & ~scored)):
        return []
    first = study.situation.names.short(study.arguments[0][lost[0]])
    message = (
        f"{len(lost):,} of {tested.sum():,} cases are not scored, such as {first}. With the value hidden, rules give it"
        " again from other facts, or the case is outside the population."
    )
    cure = "`ontoprob reason --why` shows what entails a value. Leave out the facts that give it away."
    fault = Fault("not-hidden", message, cure, study.resident.name)
    if not scored.any():
        raise QueryError(fault)
    return [fault]


def _bad_option(message: str, cure: str) -> QueryError:
    return QueryError(Fault("bad-option", message, cure))
