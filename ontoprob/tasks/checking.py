"""Every fault of a model and its data at once."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ontoprob.errors import Fault, OntoprobError
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.inputs import with_files
from ontoprob.graph.names import Names
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.ssbn import SSBN
from ontoprob.results.report import Report
from ontoprob.rules.shapes import BUNDLED_SHAPES, validate
from ontoprob.rules.violations import explained
from ontoprob.theory.certainty import Certainty
from ontoprob.theory.translator import Translation, for_deciding

_ONLY_WARNINGS = ("unlearned", "too-wide")


def check(
    dataset: Dataset, names: Names, certainty: Certainty, translation: Translation, shapes: Sequence[Path], fetch: bool
) -> Report:
    closure = certainty.closure
    validation = validate(closure, dataset, names, [*BUNDLED_SHAPES, *shapes], fetch=fetch)
    errors = [*translation.faults, *certainty.faults]
    warnings = [*dataset.warnings, *translation.warnings, *closure.unapplied]
    try:
        situation = Situation(translation, certainty, names)
        if not errors:
            network = SSBN(situation, (), None)
            warnings += network.warnings
            network.check()
            if translation.theory.utilities:
                network = SSBN(Situation(for_deciding(translation, certainty), certainty, names), (), None)
                warnings += network.warnings
                network.check()
    except OntoprobError as error:
        for fault in error.faults:
            if fault.code != "inconsistent":  # All of those follow, not just the ones that stop inference.
                (warnings if fault.code in _ONLY_WARNINGS else errors).append(fault)
    # A fault of ours says more than the bundled shape that it breaks.
    told = {fault.term for fault in errors}
    results = [
        each for each in validation if not (each.sort.is_bundled and each.sort.is_error and each.fault.term in told)
    ]
    errors += explained(closure.violations, closure, dataset, names)
    errors += (each.fault for each in results if each.sort.is_error)
    warnings += (each.fault for each in results if not each.sort.is_error)
    return Report(_once(errors), _once(warnings), tuple(results), names.prefixes, with_files(shapes, dataset))


def _once(faults: list[Fault]) -> tuple[Fault, ...]:
    return tuple(dict.fromkeys(faults))
