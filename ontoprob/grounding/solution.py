"""Runs inference on a grounded network, and turns the numbers in its failures into names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, get_args

import numpy as np

from ontoprob.arrays import Floats, Ints, distinct, ints, offsets, ranges, unroll
from ontoprob.errors import EvidenceError, Fault, LimitError, QueryError
from ontoprob.grounding.circuit import CERTAIN, Circuit, Reading
from ontoprob.grounding.flaws import refuse_flaws
from ontoprob.grounding.grounder import Grounder
from ontoprob.inference.failures import ImpossibleError, TooWideError
from ontoprob.inference.network import Kind
from ontoprob.inference.strategy import Method, marginals

if TYPE_CHECKING:
    from ontoprob.inference.sampling import NotConvergedError

_NAMED = 10
NARROWER = "Ask about fewer with --target and --about, allow more --memory, or break the loops between them."


@dataclass(frozen=True)
class Posterior:
    """Of each value of a reading: the probabilities of its node's states, or a single 1 if it is certain."""

    circuit: Circuit
    reading: Reading
    starts: Ints
    probabilities: Floats
    errors: Floats

    def cells(self) -> tuple[Ints, Floats]:
        """For each probability, its row of the reading and the value that this then has."""
        rows, states = unroll(np.diff(self.starts))
        return rows, self.circuit.lookup(self.reading.take(rows), states)

    def expectations(self) -> Floats:
        rows, values = self.cells()
        return np.bincount(rows, values * self.probabilities, len(self.reading)).astype(np.float64)

    def expectation_errors(self) -> Floats:
        rows, values = self.cells()
        return np.bincount(rows, np.abs(values) * self.errors, len(self.reading)).astype(np.float64)


@dataclass(frozen=True)
class Solution:
    posteriors: list[Posterior]
    diagnostics: str
    """Of the sampler; empty if all is exact."""
    warnings: list[Fault]


def solve(
    grounder: Grounder, readings: Sequence[Reading], memory: int | None, method: Method = "auto", seed: int = 0
) -> Solution:
    """Raises `ModelError` if a flaw is possible, `EvidenceError` if the evidence is not, and `LimitError`."""
    if method not in get_args(Method) or not isinstance(seed, int | np.integer) or seed < 0:
        cure = "Choose auto, exact or approximate, and a seed that is a whole number from 0."
        raise QueryError(Fault("bad-method", f"There is no method {method!r} with the seed {seed!r}.", cure))
    circuit, everything = grounder.circuit, Reading.stack(readings)
    sizes, is_node = circuit.sizes(everything), everything.nodes != CERTAIN
    with explained(grounder, f"Leave out --method exact for an approximate answer. Or: {NARROWER}"):
        warnings = refuse_flaws(grounder, memory, None if method == "exact" else seed) if grounder.suspicions else []
        found = marginals(circuit.network(), everything.nodes[is_node], memory=memory, method=method, seed=seed)
    probabilities, errors, starts = np.ones(sizes.sum()), np.zeros(sizes.sum()), offsets(sizes)
    is_found = np.repeat(is_node, sizes)
    probabilities[is_found], errors[is_found] = found.probabilities, found.errors
    bounds, posteriors = offsets(ints([len(part) for part in readings])), []
    for part, first, last in zip(readings, bounds, bounds[1:], strict=False):
        own, own_starts = slice(starts[first], starts[last]), starts[first : last + 1] - starts[first]
        posteriors.append(Posterior(circuit, part, own_starts, probabilities[own], errors[own]))
    return Solution(posteriors, found.diagnostics, warnings)


@contextmanager
def explained(grounder: Grounder, cure_if_too_wide: str) -> Iterator[None]:
    try:
        yield
    except ImpossibleError as error:
        cure = "Correct one of these findings, give it an op:confidence, or let the model allow it."
        cure += " `ontoprob explain` lists those that conflict."
        conflicts = (_listed(grounder, grounder.circuit.owners[conflict]) for conflict in error.conflicts)
        faults = (
            Fault("impossible-evidence", f"The evidence on {each} has probability zero.", cure) for each in conflicts
        )
        raise EvidenceError(*faults) from None
    except TooWideError as error:
        culprits = _listed(grounder, _variables(grounder, error.variables))
        message = f"Exact inference needs {error.needed:,} bytes or more, for a table over {culprits}."
        raise LimitError(Fault("too-wide", message, cure_if_too_wide)) from None
    except _not_converged() as error:
        culprits = _listed(grounder, _variables(grounder, error.variables), is_ranked=True)
        message = f"Sampling did not converge: {error.reason}. In doubt: {culprits}."
        cure = (
            "Allow more --memory, with --method auto, so that more is solved exactly. Or ask about fewer with --target"
            " and --about, give a finding for one of these, or move probabilities of 0 and 1 a little inwards."
        )
        raise LimitError(Fault("not-converged", message, cure)) from None


def _not_converged() -> type[NotConvergedError]:
    """An `except` calls this only once something has failed, so an exact run does not load the sampler."""
    from ontoprob.inference.sampling import NotConvergedError

    return NotConvergedError


def _variables(grounder: Grounder, nodes: Ints) -> Ints:
    """Those of the nodes, or where all are helpers, of their nearest ancestors that are not."""
    of_node, network = grounder.variables.of_node, grounder.circuit.network()
    defining = np.flatnonzero(network.kinds <= Kind.FUNCTION)
    factors = np.empty(len(network.cardinalities), np.int64)
    factors[network.scopes[network.scope_starts[defining + 1] - 1]] = defining
    while len(nodes) and (nodes >= len(of_node)).all():
        own = factors[nodes]
        nodes = distinct(network.scopes[ranges(network.scope_starts[own], network.scope_starts[own + 1] - 1)[1]])
    return of_node[nodes[nodes < len(of_node)]]


def _listed(grounder: Grounder, owners: Ints, *, is_ranked: bool = False) -> str:
    """Names the first few if they are ranked, and else the last."""
    owners = owners if is_ranked else distinct(owners[owners != CERTAIN])
    more = f" and {len(owners) - _NAMED:,} more" if len(owners) > _NAMED else ""
    named = owners[:_NAMED] if is_ranked else owners[-_NAMED:]
    return ", ".join(map(grounder.owner_name, named)) + more or "the helpers of aggregates and rules"
