"""The answers of one share, and of all shares together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ontoprob.arrays import Ints, concatenate, distinct, group
from ontoprob.errors import Fault, ModelError
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.names import Names
from ontoprob.graph.parts import Part, dataset_of
from ontoprob.grounding.answers import Answers
from ontoprob.knowledge_base import KnowledgeBase
from ontoprob.results.posteriors import Posteriors
from ontoprob.results.run import Run
from ontoprob.scale.question import Question

_OF_ABSENCE = ("empty-population", "empty-context", "nothing-to-infer")
"""These warnings hold only if they do in every share."""


@dataclass(frozen=True)
class Solved:
    answers: list[Answers]
    """Their terms are positions in `texts`."""
    texts: pl.Series
    run: Run
    warnings: tuple[Fault, ...]
    synonyms: list[tuple[str, str, bool]]
    """Another name of a term, the term, and whether that name is the inverse."""


def solve(parts: Sequence[Part], question: Question, memory: int | None) -> Solved | ModelError:
    """A share in which nothing is uncertain gives the error that says so, since it may be the only such."""
    try:
        result = question.put_to(KnowledgeBase(dataset_of(parts)), memory)
    except ModelError as error:
        if error.code == "no-model":
            return error
        raise
    used = distinct(concatenate([column for each in result.answers for column in _terms_of(each)]))
    answers = [_renumbered(each, used.searchsorted) for each in result.answers]
    synonyms = [
        (result.terms.text(name), result.terms.text(each.term), is_inverse)
        for each in result.answers
        for name, is_inverse in result.synonyms(each.term)
    ]
    return Solved(answers, result.terms.texts(used), result.run, result.warnings, synonyms)


def merged(shares: Iterable[Solved | ModelError], dataset: Dataset, own: Sequence[Fault] = ()) -> Posteriors:
    """Each share has all that bears on each of its variables, so where two have the same one, either will do."""
    terms, synonyms = dataset.graph.terms, defaultdict[int, set[tuple[int, bool]]](set)
    pieces: dict[tuple[int, int, bool], list[Answers]] = {}
    runs, warnings, errors = list[Run](), list[tuple[Fault, ...]](), list[ModelError]()
    for share in shares:
        if isinstance(share, ModelError):
            errors.append(share)
            continue
        numbers = terms.intern(share.texts)
        for each in (_renumbered(each, numbers.__getitem__) for each in share.answers):
            pieces.setdefault((each.term, each.predicate, each.is_measurement), []).append(each)
        for name, term, is_inverse in share.synonyms:
            synonyms[terms[name]].add((terms[term], is_inverse))
        runs.append(share.run)
        warnings.append(share.warnings)
    if not runs:
        raise errors[0]
    sampled = [run.diagnostics for run in runs if run.diagnostics]
    diagnostics = f"in {len(sampled)} of {len(runs)} shares; in the first, {sampled[0]}" if sampled and runs[1:] else ""
    constraints = tuple(sorted({axiom for run in runs for axiom in run.constraints}))
    fetched = tuple(digest for run in runs for digest in run.fetched)
    answers = [_joined(pieces.pop(key)) for key in [*pieces]]
    return Posteriors(
        answers,
        dataset,
        Names(dataset),
        run=Run(diagnostics or runs[0].diagnostics, constraints, fetched=fetched),
        warnings=(*dataset.warnings, *_of_all(warnings), *own),
        canonical=lambda numbers: numbers,  # Each row is there under every name.
        synonyms=synonyms.__getitem__,
    )


def _terms_of(answers: Answers) -> list[Ints]:
    return [np.array([answers.term, answers.predicate]), *answers.arguments, answers.objects]


def _renumbered(answers: Answers, new: Callable[[Ints], Ints]) -> Answers:
    (term, predicate), *arguments, objects = map(new, _terms_of(answers))
    return replace(answers, term=int(term), predicate=int(predicate), arguments=tuple(arguments), objects=objects)


def _joined(pieces: Sequence[Answers]) -> Answers:
    arguments = tuple(map(concatenate, zip(*(each.arguments for each in pieces), strict=True)))
    whole = replace(
        pieces[0],
        arguments=arguments,
        objects=concatenate([each.objects for each in pieces]),
        probabilities=np.concatenate([each.probabilities for each in pieces]),
        errors=np.concatenate([each.errors for each in pieces]),
    )
    is_first = np.zeros(len(whole.objects), np.bool_)
    is_first[group([*arguments, whole.objects], len(is_first))[1]] = True
    return whole if is_first.all() else whole.take(is_first)


def _of_all(warnings: Sequence[Sequence[Fault]]) -> Iterator[Fault]:
    alike: dict[tuple[str, str | None], list[Sequence[Fault]]] = {}
    for own in warnings:
        for key in dict.fromkeys((fault.code, fault.term) for fault in own):
            alike.setdefault(key, []).append([fault for fault in own if (fault.code, fault.term) == key])
    for (code, _), found in alike.items():
        is_everywhere = len(found) == len(warnings)
        is_same = found.count(found[0]) == len(found) and not (code == "overruled" and found[1:])
        if is_everywhere and (is_same or code in _OF_ABSENCE):
            yield from found[0]
        elif code not in _OF_ABSENCE:
            where = f" This is from one share of the individuals; {len(found)} of {len(warnings)} have such a warning."
            yield from (replace(fault, message=fault.message + where) for fault in found[0])
