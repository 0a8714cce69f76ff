"""Where the data cannot say what the user hopes to learn from it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ontoprob.analysis.learning.em import Climb
from ontoprob.analysis.learning.families import Normal
from ontoprob.analysis.learning.unknowns import Rows, Unknowns
from ontoprob.arrays import Ints
from ontoprob.errors import Fault
from ontoprob.grounding.grounder import Grounder
from ontoprob.grounding.neighbourhood import callers
from ontoprob.theory.expressions import Entries, Learn, Outcome
from ontoprob.theory.model import Resident


def unnamed_terms(grounder: Grounder, inferred: Ints) -> list[Resident]:
    """Those whose states nothing tells apart: no evidence on them, and no numbers in a term that reads them."""
    situation, found = grounder.worlds.situation, []
    calls, with_inference = callers(situation.residents.values()), grounder.variables.by_term(inferred)
    for term, block in grounder.variables.blocks.items():
        resident = block.population.resident
        if situation.has_evidence(resident) or resident.is_continuous:
            continue
        readers = [each for each, _ in calls[term] if each.term != term]
        has_numbers = any(_states_numbers(branch.outcome) for each in readers for branch in each.branches)
        if term in with_inference and readers and not has_numbers:
            found.append(resident)
    return found


def _states_numbers(outcome: Outcome) -> bool:
    if isinstance(outcome, Learn):
        return outcome.has_prior or outcome.form == "noisy_or"
    return not isinstance(outcome, Entries) or any(entry.state for entry in outcome.entries)


def doubts(
    grounder: Grounder,
    unknowns: Sequence[Unknowns],
    rows: Mapping[Resident, Sequence[Rows]],
    unnamed: Sequence[Resident],
    best: Climb,
) -> Iterator[Fault]:
    situation = grounder.worlds.situation
    for resident, own in rows.items():
        findings = grounder.variables.blocks[resident.term].population.findings
        is_true = findings == grounder.workspace.true
        if not (examples := sum(each.examples.sum() for each in own)):
            message = "No evidence bears on it, so its numbers come from no example."
            yield resident.source.fault("no-examples", message, "Give data on it, or on a term that depends on it.")
        elif (
            is_true.any() and (findings < 0).any() and (is_true | (findings < 0)).all() and examples < is_true.sum() + 1
        ):
            message = f"All its {is_true.sum():,} findings are true, and the other variables are unknown, not false."
            cure = "State where it does not hold too, with a disjoint class or a negative assertion."
            yield resident.source.fault("only-true", message, cure)
    for each in unknowns:
        is_flat = isinstance(each.family, Normal) and len(each.cells) and not each.family.has_spread
        if is_flat and each.outcome.parameters[1].value is None:
            message = "Its findings are all equal, so they tell no standard deviation."
            yield each.resident.source.fault("no-spread", message, "Give it a number, or a prior.", each.outcome.offset)
    for resident in unnamed if situation.is_self_contained else ():
        message = "It is never observed and nothing says what its states mean, so they may have changed places."
        cure = "Give a few findings on it, or numbers or a `prior` to a term that depends on it."
        yield resident.source.fault("states-interchangeable", message, cure)
    if not best.has_converged:
        message = f"EM was still improving after {best.trace[-1].iteration:,} iterations."
        yield Fault("em-unfinished", message, "Allow more --iterations, or give the hidden terms a `prior`.")
