"""The object that users hold when the facts are in a store, or too many for one process."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ontoprob.errors import Fault, QueryError
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.reading import Readable
from ontoprob.inference.strategy import Method
from ontoprob.knowledge_base import Given, KnowledgeBase, Name
from ontoprob.results.posteriors import Posteriors
from ontoprob.scale.budget import Budget
from ontoprob.scale.question import Question
from ontoprob.scale.streaming import read_within

if TYPE_CHECKING:
    from distributed import Client

    from ontoprob.analysis.model_file import LearnedModel
    from ontoprob.remote.endpoint import Endpoint
    from ontoprob.scale.cluster import Cluster


def archive(
    *sources: Readable,
    endpoint: str | Endpoint | None = None,
    scheduler: str | Client | None = None,
    memory: int | None = None,
    fetch: bool = False,
) -> Archive:
    """Reads a model, and any data, as `load` does. Nothing else happens until the first question.

    `endpoint` is a SPARQL store with more facts, and `scheduler` a Dask scheduler or a client of one. `memory` is the
    most bytes that this process, and each worker, may use: by default, half of what is available.

    Raises `FileError` or `LimitError`.
    """
    if isinstance(endpoint, str):
        from ontoprob.remote.endpoint import Endpoint

        endpoint = Endpoint(endpoint)
    return Archive(read_within(sources, memory, fetch=fetch), endpoint, scheduler, Budget(memory))


class Archive:
    """It works on one share of the individuals at a time, or has workers do so. Each question reads the store anew."""

    def __init__(self, dataset: Dataset, endpoint: Endpoint | None, scheduler: str | Client | None, budget: Budget):
        self.dataset, self.endpoint, self._scheduler, self._budget = dataset, endpoint, scheduler, budget

    def __repr__(self) -> str:
        return f"<Archive of {len(self.dataset.graph):,} triples{' and a store' * bool(self.endpoint)}>"

    def infer(
        self,
        *targets: Name,
        about: Name | Iterable[Name] = (),
        given: Given = (),
        method: Method = "auto",
        seed: int = 0,
        progress: Callable[[str], object] = lambda _: None,
    ) -> Posteriors:
        """As `KnowledgeBase.infer`, and with the same answers. `progress` is told of each share that is done."""
        question, size = Question.of(targets, about, given, method, seed), len(self.dataset.graph)
        if self.endpoint is None and self._scheduler is None and self._budget.is_roomy(size):
            return question.put_to(KnowledgeBase(self.dataset), self._budget.for_inference(size))
        from ontoprob.scale.running import Runner

        with self._cluster() as cluster:
            return Runner(question, self._budget, cluster, progress).posteriors(self.dataset, self.endpoint)

    def load(self, *targets: Name, about: Name | Iterable[Name] = (), given: Given = ()) -> KnowledgeBase:
        """A knowledge base in this process, with the files and what the store has that bears on such a question.

        Use it to explain, draw or advise on that question. On any other, it may lack facts.
        """
        dataset, question = self.dataset, replace(Question.of(targets, about, given), may_unsay=True)
        if self.endpoint:
            from ontoprob.scale.fetching import fetched

            dataset = fetched(dataset, self.endpoint, question, self._budget)
        return KnowledgeBase(dataset).given(*question.given)

    def learn(self, smoothing: float = 1.0, **options: Any) -> LearnedModel:
        """As `KnowledgeBase.learn`. With a scheduler, each worker takes its share of every pass of EM."""
        kb = self.load()
        with self._cluster() as cluster:
            if cluster:
                from ontoprob.scale.counting import SharedCounter

                options["counter"] = partial(SharedCounter, cluster)
            return kb.learn(smoothing, memory=self._budget.memory, **options)

    def publish(self, posteriors: Posteriors, graph: str, *, assignments: bool = False) -> None:
        """Puts results in a named graph of the store, in place of earlier ones, whole or not at all."""
        from ontoprob.remote.publishing import publish

        if not self.endpoint:
            raise QueryError(Fault("no-endpoint", "There is no store to write to.", "Give an endpoint."))
        publish(self.endpoint, graph, posteriors.triples_in_pieces(assignments=assignments))

    def _cluster(self) -> AbstractContextManager[Cluster | None]:
        from ontoprob.scale.cluster import cluster_at

        return nullcontext() if self._scheduler is None else cluster_at(self._scheduler)
