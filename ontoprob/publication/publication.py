"""A knowledge base as the three graphs of an endpoint."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass

from ontoprob.errors import EvidenceError, Fault, ModelError
from ontoprob.graph.changing import Spelled
from ontoprob.graph.table import Table
from ontoprob.grounding.answers import Answers
from ontoprob.grounding.contradictions import names_a_contradiction
from ontoprob.grounding.evidence import count_overruled
from ontoprob.grounding.impact import affected
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.ssbn import SSBN
from ontoprob.inference.strategy import Method
from ontoprob.knowledge_base import KnowledgeBase
from ontoprob.publication import facts
from ontoprob.publication.ledger import Ledger
from ontoprob.results.run import Run
from ontoprob.theory.revising import Revision


@dataclass(frozen=True)
class Change:
    """N-Quads. All that are removed were published, and none of those that are added."""

    removed: bytes
    added: bytes


class Publication:
    """It never changes. Input without a model has no posteriors. The options are those of `KnowledgeBase.infer`.

    Raises what `infer` does.
    """

    def __init__(self, kb: KnowledgeBase, method: Method = "auto", seed: int = 0, memory: int | None = None) -> None:
        self.kb, self._solving = kb, (memory, method, seed)
        self._warnings: Sequence[Fault] = ()
        situation = _situation(kb)
        self._ledger = (
            Ledger.of(situation, *self._infer_all(situation)) if situation else Ledger(kb.dataset.graph.terms)
        )

    @property
    def warnings(self) -> tuple[Fault, ...]:
        """Those of the input, and those of the inference that made this version."""
        return *self.kb._warnings, *self._warnings

    def quads(self) -> Iterator[bytes]:
        """N-Quads of the asserted, the entailed and the posterior graph, in chunks of whole lines."""
        yield from facts.quads(self.kb)
        yield from self._ledger.quads()

    def changed(
        self,
        added: Sequence[Spelled] = (),
        removed: Sequence[Spelled] = (),
        prefixes: Mapping[str, str] | None = None,
        imported: Sequence[Spelled] = (),
    ) -> tuple[Publication, Change]:
        """That of `kb.changed(...)`, and how it differs from this one.

        Raises `OntoprobError` if the model breaks or the evidence is impossible. Nothing is then left behind.
        """
        stages, revision = self.kb._stages.changed(added, removed, prefixes, imported)
        new = copy(self)
        new.kb, new._warnings = KnowledgeBase(stages, fetch=self.kb._fetch), ()
        if not (situation := _situation(new.kb)):
            new._ledger, *posteriors = self._ledger.emptied(new.kb.dataset.graph.terms)
        elif revision and (some := new._infer_affected(_situation(self.kb), situation, revision)):
            new._ledger, *posteriors = self._ledger.patched(situation, *some)
        else:
            new._ledger, *posteriors = self._ledger.replaced(situation, *new._infer_all(situation))
        if revision:
            gone, come = facts.differences(self.kb, new.kb, revision.asserted, revision.closed)
        else:
            gone, come = facts.all_differences(self.kb, new.kb)
        return new, Change(gone + posteriors[0], come + posteriors[1])

    def _infer_affected(
        self, old: Situation | None, new: Situation, revision: Revision
    ) -> tuple[dict[int, Table], list[Answers], Run] | None:
        """The variables that a change affects, and their posteriors. None if all must be inferred."""
        if not old or old.theory is not new.theory:
            return None
        if new.conflicts:
            raise EvidenceError(*new.conflict_faults())
        # Whether a contradiction is an error or a warning hangs on all variables, and on which terms have any.
        violations = new.closure.violations
        if violations and (violations is not old.closure.violations or self._has_empty_population):
            return None
        if (variables := affected(old, new, revision)) is None:
            return None
        if not variables:
            return variables, [], Run()
        network = SSBN(new, (), None, selection={**variables}, memory=self._solving[0])
        if names_a_contradiction(network.grounder):
            return None
        for term, table in variables.items():
            count_overruled(network.grounder.worlds.populations[term], table)
        return variables, *self._solve(network)

    def _infer_all(self, situation: Situation) -> tuple[list[Answers], Run]:
        network = SSBN(situation, (), None, memory=self._solving[0])
        self._has_empty_population = not all(network.grounder.worlds.populations.values())
        return self._solve(network)

    def _solve(self, network: SSBN) -> tuple[list[Answers], Run]:
        answers, solution = network.answers(*self._solving)
        self._warnings = *network.warnings, *solution.warnings
        return answers, Run(solution.diagnostics, network.constraints)


def _situation(kb: KnowledgeBase) -> Situation | None:
    try:
        return kb._situation
    except ModelError as error:
        if [fault.code for fault in error.faults] == ["no-model"]:
            return None
        raise
