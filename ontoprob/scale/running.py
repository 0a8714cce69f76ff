"""Answers a question share by share, in this process or on workers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from ontoprob.arrays import Ints
from ontoprob.errors import Fault, ModelError
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.parts import Part, dataset_of, parts_of
from ontoprob.knowledge_base import KnowledgeBase
from ontoprob.results.identifiers import graph_hash
from ontoprob.results.posteriors import Posteriors
from ontoprob.scale.budget import Budget
from ontoprob.scale.cluster import Cluster, worker_budget
from ontoprob.scale.needs import BeyondFactsError
from ontoprob.scale.question import Question
from ontoprob.scale.shares import Solved, merged, solve
from ontoprob.scale.sources import UntraceableError
from ontoprob.scale.splitting import Splitter

if TYPE_CHECKING:
    from ontoprob.remote.endpoint import Endpoint

_SHARES_PER_THREAD = 4
"""So that no worker waits long for the last, and little is lost with one that dies."""
_TRIPLES_EACH = 4
"""A guess at an individual's triples, before they are fetched."""
_OVERLAP = "The facts of one share lead to most of the others."

Job = Callable[[], Solved | ModelError]


@dataclass(frozen=True)
class Runner:
    question: Question
    budget: Budget
    cluster: Cluster | None
    progress: Callable[[str], object]

    def posteriors(self, dataset: Dataset, endpoint: Endpoint | None) -> Posteriors:
        if endpoint:
            from ontoprob.scale.fetching import fetched

            if self.cluster and not self.question.about:
                with suppress(UntraceableError):
                    return self._fetched_by_workers(dataset, endpoint)
            self.progress("Fetching")
            dataset = fetched(dataset, endpoint, self.question, self.budget)
        why = ""
        if self.cluster or not self.budget.is_roomy(len(dataset.graph)):
            try:
                return self._in_shares(dataset)
            except UntraceableError as error:
                why = str(error)
            except BeyondFactsError as error:
                why = error.faults[0].message
        return self._whole(dataset, why)

    def _whole(self, dataset: Dataset, why: str) -> Posteriors:
        self.progress("Inferring")
        if not self.cluster:
            return self.question.put_to(KnowledgeBase(dataset), self.budget.for_inference(len(dataset.graph), why=why))
        cure = "Give findings for the variables that tie individuals together, or leave out the scheduler."
        warning = Fault("not-split", f"One worker did all the work, since it cannot be split. {why}", cure)
        job = partial(_on_worker, parts_of(dataset), self.question, self.budget.memory, why)
        return self._gathered([job], 1, dataset, warning)

    def _in_shares(self, dataset: Dataset) -> Posteriors:
        size = len(dataset.graph)
        self.budget.hold(size)
        self.progress("Splitting")
        splitter = Splitter(dataset, self.question)
        hands = splitter.dealt(lambda _: self._count(size))

        def job(individuals: Ints) -> Job:
            parts = splitter.share(individuals)
            if self.cluster:
                return partial(_on_worker, parts, self.question, self.budget.memory, _OVERLAP)
            return partial(solve, parts, self.question, self.budget.for_inference(_size(parts), size, _OVERLAP))

        return self._gathered(map(job, hands), len(hands), dataset)

    def _fetched_by_workers(self, files: Dataset, endpoint: Endpoint) -> Posteriors:
        """This process reads only who there is, and who is tied to whom."""
        from ontoprob.scale.fetching import Fetcher

        self.progress("Listing the individuals")
        fetcher = Fetcher(parts := parts_of(files), endpoint, self.question, self.budget)
        hands = fetcher.hands(lambda individuals: self._count(individuals * _TRIPLES_EACH))
        jobs = (partial(_fetching_on_worker, parts, endpoint, self.question, self.budget.memory, h) for h in hands)
        result = self._gathered(jobs, len(hands), fetcher.listing(hands, files.warnings))
        fetcher.reader.confirm()
        return result

    def _count(self, triples: int) -> int:
        return max(self.budget.shares(triples), _SHARES_PER_THREAD * self.cluster.threads if self.cluster else 2)

    def _gathered(self, jobs: Iterable[Job], count: int, dataset: Dataset, *own: Fault) -> Posteriors:
        def solved() -> Iterator[Solved | ModelError]:
            for done, share in enumerate(self.cluster.run(jobs) if self.cluster else (job() for job in jobs), 1):
                self.progress(f"Inferring: {done} of {count} shares")
                yield share

        return merged(solved(), dataset, own)


def _size(parts: Sequence[Part]) -> int:
    return sum(part.parsed.triples.shape[1] for part in parts)


def _on_worker(parts: Sequence[Part], question: Question, memory: int | None, why: str) -> Solved | ModelError:
    own = worker_budget(memory)
    return solve(parts, question, own if memory is None else Budget(own).for_inference(_size(parts), why=why))


def _fetching_on_worker(
    files: Sequence[Part], endpoint: Endpoint, question: Question, memory: int | None, individuals: pl.Series
) -> Solved | ModelError:
    from ontoprob.scale.fetching import Fetcher

    fetcher = Fetcher(files, endpoint, question, Budget(memory))
    own = fetcher.dataset.graph.terms.as_spelled(individuals.to_list(), is_adding=True)
    solved = _on_worker(parts := fetcher.around(own), question, memory, _OVERLAP)
    if isinstance(solved, ModelError):
        return solved
    return replace(solved, run=replace(solved.run, fetched=(graph_hash(dataset_of(parts).graph),)))
