"""The E step: the expected counts of the evidence that bears on what is learned."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ontoprob.analysis.learning.options import Options
from ontoprob.arrays import NO_INTS, Bools, Floats, Ints, concatenate, distinct
from ontoprob.grounding.grounder import Grounder
from ontoprob.inference.components import decompose
from ontoprob.inference.exact import uniform
from ontoprob.inference.failures import ImpossibleError, TooWideError
from ontoprob.inference.network import Kind, Network
from ontoprob.inference.parts import Part, factors_of, part
from ontoprob.theory.model import Resident


class Expectation:
    """A finding whose parents all have findings is a factor with no scope, and is counted without inference."""

    def __init__(self, grounder: Grounder, learners: Sequence[Resident], options: Options) -> None:
        network, owners = uniform(grounder.circuit.network()), grounder.circuit.owners
        is_learned = np.zeros(len(owners), np.bool_)
        by_term = grounder.variables.by_term(owners)
        is_learned[concatenate([by_term.get(each.term, NO_INTS) for each in learners])] = True
        is_constant = np.diff(network.scope_starts) == 0
        self._constants = np.flatnonzero(is_constant & is_learned)
        self._constant_cells = network.table_starts[self._constants]
        self.complete: Floats = np.bincount(self._constant_cells, minlength=len(network.tables)).astype(np.float64)
        """The counts of those findings alone."""
        logarithmic = distinct(self._constant_cells[network.kinds[self._constants] == Kind.LOG_LIKELIHOOD])
        self._plain, self._logarithmic = np.setdiff1d(np.flatnonzero(self.complete), logarithmic), logarithmic
        self._hidden = _hidden_part(network, is_constant, is_learned)
        self._counter = self._hidden and options.counter(self._hidden.network, memory=options.memory)
        self.inferred: Ints = owners[self._hidden.factors] if self._hidden else NO_INTS
        """The variables that take part in inference."""

    def __call__(self, tables: Floats) -> tuple[Floats, float]:
        """The counts, and the log likelihood. Raises `ImpossibleError` or `TooWideError`."""
        logs = np.zeros(len(tables))
        with np.errstate(divide="ignore"):
            logs[self._plain], logs[self._logarithmic] = np.log(tables[self._plain]), tables[self._logarithmic]
        if (likelihood := float((self.complete * logs).sum())) == -np.inf:
            raise ImpossibleError(self._constants[logs[self._constant_cells] == -np.inf])
        if self._hidden is None or self._counter is None:
            return self.complete, likelihood
        try:
            with self._hidden.renumbering():
                counts, log_evidence = self._counter(tables)
        except TooWideError as error:
            raise TooWideError(self._hidden.variables[error.variables], error.needed) from None
        return self.complete + counts, likelihood + log_evidence


def _hidden_part(network: Network, is_constant: Bools, is_learned: Bools) -> Part | None:
    """The components with evidence and something to learn, less what has no evidence below it."""
    if not (~is_constant & (network.kinds >= Kind.LIKELIHOOD)).any():
        return None
    varying = part(network, np.flatnonzero(~is_constant))
    components = decompose(uniform(varying.network), np.full(len(varying.variables), -1))[0]
    labels, factors = factors_of(components, np.arange(len(components.shapes)))
    factors = varying.factors[factors]
    factors = factors[(np.bincount(labels, is_learned[factors]) > 0)[labels]]
    return part(network, np.sort(factors)) if len(factors) else None
