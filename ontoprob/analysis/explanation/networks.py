"""The networks of one explanation, which differ in the findings that have nodes."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

from ontoprob.analysis.explanation.reopened import Reopened, read_as_triples
from ontoprob.analysis.explanation.statements import Statements
from ontoprob.arrays import Ints
from ontoprob.errors import OntoprobError
from ontoprob.grounding.reports import target_atom
from ontoprob.grounding.situation import Situation


class Networks:
    """For some targets and individuals, as an `SSBN` takes them. A finding that nothing calls needs no node."""

    def __init__(self, statements: Statements, targets: list[int], about: Ints | None, memory: int | None) -> None:
        self._statements, self._situation, self._about = statements, statements.situation, about
        residents, self._memory = self._situation.residents, memory
        self._terms = [term for term in targets or residents if term in residents]
        self._asked = [target_atom(self._situation, term) for term in targets if term not in residents]
        called = {call.term for each in residents.values() for call, _ in each.calls if call.term in residents}
        measured = {term for term, each in residents.items() if each.is_continuous}
        decisions = {term for term, each in residents.items() if each.default is not None}
        read = read_as_triples(self._situation, self._asked)
        self.fixed = measured & (read | called)
        """Measurements that something reads. The model has no answer without them."""
        self.read = read - measured - decisions
        """Terms whose findings go only by an edit of the graph."""
        self.called = (called | set(self._terms)) - measured - read - decisions

    @cached_property
    def closed(self) -> Reopened:
        """As inference has it."""
        return self._reopen(self._situation, set())

    @cached_property
    def actual(self) -> Reopened:
        """Findings have nodes wherever that needs no edit."""
        try:
            return self._reopen(self._situation, self.called)
        except OntoprobError:  # such as a table that is small only while its parents are known
            return self.closed

    @cached_property
    def bare(self) -> Reopened:
        """All findings have nodes, if the model allows that. Otherwise it is the actual network."""
        blocks = self.actual.variables.blocks
        read = {term: blocks[term].population.columns for term in self.read if term in blocks}
        with suppress(OntoprobError):
            if (fewer := self._statements.without_findings(read)) is not self._situation:
                return self._reopen(fewer, self.called)
        return self.actual

    def absorbed(self, reopened: Reopened) -> set[int]:
        """The terms with findings that are written into the tables of other variables, or into the graph."""
        blocks, findings = reopened.variables.blocks, reopened.worlds.situation.findings
        read = {
            term for term in self.read & blocks.keys() if (blocks[term].observed >= 0).any() or findings[term].denied
        }
        return read | {term for term in self.called if term not in reopened.opened and len(findings[term].values)}

    def _reopen(self, situation: Situation, opened: set[int]) -> Reopened:
        return Reopened(situation, self._situation, self._terms, self._about, self._asked, opened, self._memory)
