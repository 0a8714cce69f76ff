"""The network of some held-out cases, and how well it predicts them under any weights."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ontoprob.analysis.holdout.study import Study
from ontoprob.arrays import Bools, Floats, Ints, distinct, offsets, ranges, unroll
from ontoprob.graph.graph import Relation
from ontoprob.grounding import digraphs
from ontoprob.grounding.circuit import CERTAIN, as_terms
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.solution import Solution, explained, solve
from ontoprob.grounding.ssbn import SSBN
from ontoprob.inference.exact import marginals
from ontoprob.inference.network import Kind, Network
from ontoprob.inference.parts import part
from ontoprob.inference.strategy import Method

_STEP = 1e-6
_TINY = 1e-300
_TOO_WIDE = "Calibration needs exact inference. Leave it out, or break the loops between them."


class Trial:
    """`cases` are those of the tested ones that are variables without a finding."""

    def __init__(self, study: Study, situation: Situation, tested: Bools, memory: int | None = None) -> None:
        self._study, term = study, study.resident.term
        self.ssbn = SSBN(situation, [term], distinct(study.arguments[0][tested]), memory=memory)
        block = self.ssbn.grounder.variables.blocks[term]
        cases = np.flatnonzero(tested & ~study.still_known(situation))
        variables = block.population.find([column[cases] for column in study.arguments])
        self.cases, self.reading = cases[variables >= 0], block.values.take(variables[variables >= 0])

    def predictions(self, memory: int | None, method: Method, seed: int) -> tuple[Floats, Solution]:
        """[case, value] The posteriors, as `infer` gives them."""
        solution = solve(self.ssbn.grounder, [self.reading], memory, method, seed)
        (rows, values), known = solution.posteriors[0].cells(), self._study.values
        is_value, found = np.isin(values, known), np.zeros((len(self.cases), len(known)))
        found[rows[is_value], np.searchsorted(known, values[is_value])] = solution.posteriors[0].probabilities[is_value]
        return found, solution

    def true_states(self) -> Ints:
        """Of each case's node, or -1 if the true value is no longer a candidate."""
        circuit, study = self.ssbn.grounder.circuit, self._study
        rows, states = unroll(circuit.sizes(self.reading))
        is_true = (
            as_terms(circuit.lookup(self.reading.take(rows), states)) == study.values[study.truth[self.cases]][rows]
        )
        found = np.full(len(self.cases), -1)
        found[rows[is_true]] = states[is_true]
        return found


class Loss:
    """The summed log loss of a trial that was grounded at full weight, as a function of the weights of `terms`.

    Where a case is the only unknown, its log-posterior is linear in the weights. The others are inferred anew.
    A case whose truth is impossible is left out, as no weight could change that.
    """

    def __init__(self, trial: Trial, terms: Sequence[int], memory: int | None) -> None:
        self._grounder, self._memory, network = trial.ssbn.grounder, memory, trial.ssbn.network
        states = trial.true_states()
        is_open = (states >= 0) & (trial.reading.nodes != CERTAIN)
        nodes, states = trial.reading.nodes[is_open], states[is_open]
        # Column 0 holds what no weight scales.
        owners, columns = self._grounder.circuit.owners, np.zeros(len(network.kinds), np.int64)
        widths = np.diff(network.scope_starts)
        for column, term in enumerate(terms, 1):
            if block := self._grounder.variables.blocks.get(term):
                is_own = (owners >= block.first) & (owners < block.first + len(block.population))
                columns[is_own & (network.kinds >= Kind.LIKELIHOOD)] = column
        is_tied = np.isin(nodes, network.scopes[np.repeat(widths > 1, widths)])
        self._logs, self._truth = _linear(network, columns, len(terms) + 1, nodes[~is_tied], states[~is_tied])
        self.bears: Bools = _varies(self._logs)[1:]
        """[term] Whether its weight can matter."""
        self._tied = _Tied(network, columns, nodes[is_tied], states[is_tied]) if is_tied.any() else None
        self.count = len(self._truth)
        if self._tied:
            with explained(self._grounder, _TOO_WIDE), self._tied.part.renumbering():
                self.count += self._tied.drop_impossible(len(terms), memory)
            self.bears |= np.isin(np.arange(len(terms)) + 1, self._tied.columns)
            self._tied_terms = distinct(self._tied.columns) - 1

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        """And its gradient."""
        evidence, cases = self._logs[:, :, 1:], np.arange(len(self._truth))
        scores = self._logs[:, :, 0] + evidence @ weights
        scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
        errors = np.exp(scores)
        errors[cases, self._truth] -= 1
        loss, gradient = -float(scores[cases, self._truth].sum()), np.einsum("cs,cst->t", errors, evidence)
        if self._tied:
            here = self._tied.loss(weights, self._memory)
            for term in self._tied_terms.tolist():
                nearby = weights + _STEP * (np.arange(len(weights)) == term)
                gradient[term] += (self._tied.loss(nearby, self._memory) - here) / _STEP
            loss += here
        return loss, gradient


def _logarithms(cells: Floats, kinds: Ints) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(cells, out=cells.copy(), where=kinds != Kind.LOG_LIKELIHOOD)


def _linear(network: Network, columns: Ints, width: int, nodes: Ints, states: Ints) -> tuple[Floats, Ints]:
    """[case, state, column] The summed logarithms of the factors of lone nodes; and the true states."""
    sizes, cases = network.cardinalities[nodes], np.full(len(network.cardinalities), -1)
    cases[nodes] = np.arange(len(nodes))
    factors = np.flatnonzero(np.diff(network.scope_starts) == 1)
    owners = cases[network.scopes[network.scope_starts[factors]]]
    factors, owners = factors[owners >= 0], owners[owners >= 0]
    (rows, positions), most = unroll(sizes[owners]), int(sizes.max(initial=1))
    logs = _logarithms(network.tables[network.table_starts[factors][rows] + positions], network.kinds[factors][rows])
    # What is impossible stays so at any weight.
    places = (owners[rows] * most + positions) * width + np.where(np.isinf(logs), 0, columns[factors][rows])
    sums = np.bincount(places, logs, len(nodes) * most * width).astype(np.float64).reshape(-1, most, width)
    sums[np.arange(most) >= sizes[:, None], 0] = -np.inf
    is_possible = np.isfinite(sums[np.arange(len(nodes)), states, 0])
    return sums[is_possible], states[is_possible]


def _varies(logs: Floats) -> Bools:
    """[column] Whether it tells two possible states of some case apart."""
    is_possible = np.isfinite(logs[:, :, :1])
    highest, lowest = logs.max(1, where=is_possible, initial=-np.inf), logs.min(1, where=is_possible, initial=np.inf)
    return np.asarray((highest > lowest + 1e-12).any(axis=0))


class _Tied:
    """The components of the cases that share a factor with another unknown."""

    def __init__(self, network: Network, columns: Ints, nodes: Ints, states: Ints) -> None:
        widths, size = np.diff(network.scope_starts), len(network.cardinalities)
        factors = np.flatnonzero(widths)
        firsts = network.scopes[network.scope_starts[factors]]
        labels = digraphs.components(Relation.of(firsts.repeat(widths[factors]), network.scopes), size, strong=False)
        self.part = part(network, factors[np.isin(labels[firsts], labels[nodes])])
        own, numbers = self.part.network, np.empty(size, np.int64)
        numbers[self.part.variables] = np.arange(len(self.part.variables))
        self._nodes = numbers[nodes]
        self._places = offsets(own.cardinalities[self._nodes])[:-1] + states
        weighed = np.flatnonzero(columns[self.part.factors])
        starts, shown = np.unique(own.table_starts[weighed], return_index=True)
        cells = np.multiply.reduceat(own.cardinalities[own.scopes], own.scope_starts[:-1])[weighed[shown]]
        rows, self._cells = ranges(starts, starts + cells)
        self.columns = columns[self.part.factors[weighed[shown]]][rows]
        self._logs = _logarithms(own.tables[self._cells], own.kinds[weighed[shown]][rows])
        kinds = own.kinds.copy()
        kinds[weighed] = Kind.LOG_LIKELIHOOD
        self._network = replace(own, kinds=kinds, tables=own.tables.copy())

    def drop_impossible(self, terms: int, memory: int | None) -> int:
        """Returns how many cases are left. At weight 0 nothing possible is too small for a double."""
        self._places = self._places[self._chances(np.zeros(terms), memory) > 0]
        return len(self._places)

    def loss(self, weights: Floats, memory: int | None) -> float:
        return -float(np.log(np.maximum(self._chances(weights, memory), _TINY)).sum())

    def _chances(self, weights: Floats, memory: int | None) -> Floats:
        logs = np.multiply(self._logs, weights[self.columns - 1], out=self._logs.copy(), where=np.isfinite(self._logs))
        self._network.tables[self._cells] = logs
        return np.asarray(marginals(self._network, self._nodes, memory=memory).probabilities[self._places])
