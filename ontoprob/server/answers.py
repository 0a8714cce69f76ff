"""A query's answer as bytes, whole or not at all. These functions run in the readers and the reasoners."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from time import thread_time
from typing import TYPE_CHECKING, NamedTuple

from pyoxigraph import QueryResultsFormat, Store, parse_query_results

from ontoprob.graph.queries.published import run
from ontoprob.server.serializing import written

if TYPE_CHECKING:
    from ontoprob.graph.queries.probability import Spelled
    from ontoprob.knowledge_base import KnowledgeBase
    from ontoprob.server.settings import Solving


class Question(NamedTuple):
    sparql: str
    prefixes: Mapping[str, str]
    accept: str | None
    limit: int | None
    """None only where a short time limit bounds the result."""
    default_graphs: Sequence[str] = ()
    named_graphs: Sequence[str] = ()
    base_iri: str | None = None


class Answer(NamedTuple):
    media_type: str
    body: bytes
    notice: str = ""
    """That it is approximate."""


def answer(store: Store, question: Question, weighed: Mapping[Spelled, float] | None = None) -> Answer:
    graphs = question.default_graphs, question.named_graphs
    base, notices = question.base_iri, list[str]()
    with run(store, question.sparql, question.prefixes, *graphs, base=base, weighed=weighed, notices=notices) as result:
        found = Answer(*written(result, question.accept, question.limit))
    return found._replace(notice=notices[0]) if notices else found


def timed_answer(store: Store, question: Question, weighed: Mapping[Spelled, float]) -> tuple[Answer, float]:
    """With the processor time that it took."""
    began = thread_time()
    return answer(store, question, weighed), thread_time() - began


def weigh(kb: KnowledgeBase, question: Question, solving: Solving) -> Answer:
    """With the probability of each answer."""
    method, seed, memory = solving
    chances = kb.query(question.sparql, probability=True, method=method, seed=seed, memory=memory)
    lines = ["\t".join(f"?{name}" for name in chances.variables)]
    lines += ("\t".join((cell or "").replace("\t", "\\t") for cell in row) for row in chances.spelled.iter_rows())
    rows = parse_query_results("\n".join([*lines, ""]), QueryResultsFormat.TSV)
    return Answer(*written(rows, question.accept, question.limit), chances.notice)
