"""What a reasoner does. The front imports this module only to name its functions."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import groupby
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from ontoprob.server.settings import Solving

if TYPE_CHECKING:
    from ontoprob.graph.queries.probability import Spelled
    from ontoprob.knowledge_base import KnowledgeBase
    from ontoprob.server.writing.edits import Accepted


def begin_reasoning(state: SimpleNamespace, dataset: bytes) -> None:
    from ontoprob.knowledge_base import KnowledgeBase

    state.kb = KnowledgeBase(pickle.loads(dataset))
    # So that the first query does not spend its time limit on them.
    for name in ("rdflib", "scipy.sparse.csgraph", "ontoprob.tasks.querying", "ontoprob.tasks.weighing"):
        import_module(name)


def reason(state: SimpleNamespace, function: Callable[..., Any], *arguments: object) -> Any:
    return function(state.kb, *arguments)


def catch_up(state: SimpleNamespace, commits: Sequence[Accepted]) -> None:
    for commit in _merged(commits):
        state.kb = commit.catch_up(state.kb)


def _merged(commits: Sequence[Accepted]) -> Iterator[Accepted]:
    """Each catching up has a fixed cost, so a run of writes with the same prefixes is taken as one."""
    for _, (first, *others) in groupby(commits, key=lambda commit: commit.prefixes):
        added, removed = dict.fromkeys(first.added), dict.fromkeys(first.removed)
        for commit in others:
            for triple in commit.removed:
                added.pop(triple, None)
            added.update(dict.fromkeys(commit.added))
            removed.update(dict.fromkeys(commit.removed))
        yield replace(first, added=[*added], removed=[*removed])


def weigh_triples(kb: KnowledgeBase, triples: Sequence[Spelled], solving: Solving) -> tuple[dict[Spelled, float], str]:
    method, seed, memory = solving
    weighed = kb.weigh(triples, method=method, seed=seed, memory=memory)
    return dict(weighed.probabilities), weighed.notice
