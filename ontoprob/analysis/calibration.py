"""Fits how much each term's evidence counts, so that the posteriors of a target are as sure as they are right."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ontoprob.analysis.holdout.folds import FOLDS, deal
from ontoprob.analysis.holdout.study import Fit, Study
from ontoprob.analysis.holdout.trials import Loss, Trial
from ontoprob.arrays import Bools, Floats, Ints
from ontoprob.errors import Fault
from ontoprob.grounding.situation import Situation
from ontoprob.theory.annotations import MAX_WEIGHT

SHRINKAGE = 1.0
"""The precision of a normal prior around 1 on each weight. A few dozen cases outweigh it."""


@dataclass(frozen=True)
class Calibration:
    weights: dict[int, float]
    """By term, for those whose evidence bears on the target."""
    summary: tuple[str, ...]
    warnings: tuple[Fault, ...] = ()


def calibrate(situation: Situation, target: int, fit: Fit, *, seed: int = 0, memory: int | None = None) -> Calibration:
    """The weights that predict the known values of the target best, each from a model that was learned without it."""
    study = Study(situation, target, fit)
    return calibrate_on(study, np.ones(len(study), np.bool_), np.arange(len(study)), seed, memory)


def calibrate_on(study: Study, training: Bools, groups: Ints, seed: int, memory: int | None) -> Calibration:
    """On some cases alone. Those of one group are held out together."""
    folds, residents = np.full(len(study), -1), study.situation.residents
    folds[training] = deal(study.truth[training], groups[training], FOLDS, seed)
    tests = [folds == fold for fold in range(folds.max() + 1)] if folds.max() > 0 else []
    terms = list(residents)
    losses = [Loss(Trial(study, study.held_out(~training | test, {}), test, memory), terms, memory) for test in tests]
    bears, count = np.any([loss.bears for loss in losses], axis=0), sum(loss.count for loss in losses)
    if not bears.any():
        message = "No held-out case has evidence that bears on it, so every weight stays at 1."
        cure = "Give more cases, with findings of the terms that depend on it."
        return Calibration({}, (), (Fault("not-calibrated", message, cure, study.resident.name),))
    fitted = _minimise(losses, len(terms))
    weights = {term: float(f"{fitted[at]:.4g}") for at, term in enumerate(terms) if bears[at]}
    before, after = (sum(loss(each)[0] for loss in losses) / count for each in (np.ones(len(terms)), fitted))
    listed = ", ".join(f"{residents[term].name} {weight:.2g}" for term, weight in weights.items())
    summary = f"Calibrated for {study.resident.name} on {count:,} held-out cases: log loss {before:.3f} to {after:.3f}."
    return Calibration(weights, (summary, f"Weights: {listed}."))


def _minimise(losses: list[Loss], size: int) -> Floats:
    from scipy.optimize import minimize

    def penalised(weights: Floats) -> tuple[float, Floats]:
        values, gradients = zip(*(loss(weights) for loss in losses), strict=True)
        return sum(values) + SHRINKAGE / 2 * ((weights - 1) ** 2).sum(), sum(gradients) + SHRINKAGE * (weights - 1)

    # From low weights, since at full weight a posterior may be too small for a double, and then has no slope.
    found = minimize(penalised, np.full(size, 0.1), jac=True, method="L-BFGS-B", bounds=[(0, MAX_WEIGHT)] * size)
    return np.asarray(found.x, np.float64)
