"""What pgmpy's structure search would give each learned term. It only advises: the model is not changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from ontoprob.analysis.learning.recipes import is_learner
from ontoprob.arrays import Ints
from ontoprob.errors import ModelError
from ontoprob.grounding.circuit import CERTAIN, as_terms
from ontoprob.grounding.grounder import Grounder
from ontoprob.grounding.neighbourhood import callers
from ontoprob.grounding.variables import Block
from ontoprob.rules.strata import reachable
from ontoprob.theory.expressions import Call, Variable

_UNKNOWN = -2
"""In a column of terms, where -1 is "no value"."""
_MOST_PARENTS = 3


def suggestions(grounder: Grounder) -> Iterator[str]:
    """Each term is searched alone, among the terms that do not depend on it for the same individual."""
    for block in grounder.variables.blocks.values():
        resident = block.population.resident
        if not is_learner(resident) or resident.is_continuous:
            continue
        columns = dict(_candidates(grounder, block))
        is_complete = np.all([block.observed >= 0, *(column != _UNKNOWN for column in columns.values())], axis=0)
        if not (columns and is_complete.any()):
            yield f"Suggested for {resident.name}: nothing, as no term that it could be given has findings beside it."
            continue
        given = _search(block.observed[is_complete], [column[is_complete] for column in columns.values()])
        names = ", ".join([*columns][place] for place in given)
        recipe = f"learn given {names}" if given else "learn"
        yield f"Suggested for {resident.name}, from {is_complete.sum():,} examples: {recipe}"


def _candidates(grounder: Grounder, block: Block) -> Iterator[tuple[str, Ints]]:
    """Each call on one of its ?variables that is settled for at least half of its findings."""
    resident, residents = block.population.resident, grounder.worlds.situation.residents
    is_example, rows = block.observed >= 0, grounder.rows(block)
    children = {term: [each.term for each, _ in own] for term, own in callers(residents.values()).items()}
    below = reachable([resident.term], children)
    names = sorted({*resident.arguments, *(name for each in resident.contexts for name in each.pattern.variables)})
    for name, other in ((name, other) for name in names for other in residents.values()):
        if len(other.arguments) > 1 or other.is_continuous or not is_example.any():
            continue
        call = Call(0, other.term, (Variable(0, name),))
        is_called = any(call == own for own, _ in resident.calls)
        if other.term in below and not is_called and (other is not resident or name in resident.arguments):
            continue
        with suppress(ModelError):  # a ?variable with several values can only be read through an aggregate
            reading = grounder.reader(block).slots([call], rows)[call].value
            column = np.where(reading.nodes == CERTAIN, as_terms(reading.values), _UNKNOWN)
            if (column[is_example] != _UNKNOWN).mean() >= 0.5 and (column[is_example] >= 0).any():
                yield f"{other.name}(?{name})", column


def _search(states: Ints, columns: Sequence[Ints]) -> list[int]:
    """The places of the columns that hill climbing on BIC makes parents of the states."""
    import pandas as pd
    from pgmpy.causal_discovery import ExpertKnowledge, HillClimbSearch

    names = [str(place) for place in range(len(columns))]
    table = pd.DataFrame({**dict(zip(names, columns, strict=True)), "term": states}).astype("category")
    barred = [(parent, child) for parent in table for child in names if parent != child]
    knowledge = ExpertKnowledge(forbidden_edges=barred)
    search = HillClimbSearch(
        scoring_method="bic-d",
        max_indegree=_MOST_PARENTS,
        expert_knowledge=knowledge,
        return_type="dag",
        show_progress=False,
    )
    return sorted(map(int, search.fit(table).causal_graph_.predecessors("term")))
