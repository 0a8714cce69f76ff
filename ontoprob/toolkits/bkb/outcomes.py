"""A base as one network, whose worlds are the *outcomes*: inferences that no further rule extends.

Rules fire with their probabilities once their tails hold, and a variable for which none fires stays unassigned. So an
outcome weighs the product of its rules, times 1 − Σ p(applicable rules) for each unassigned variable. The weights sum
to 1, and the outcomes that assign every variable are the complete inferences.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from ontoprob.arrays import NO_INTS, Bools, ints, offsets, ranges
from ontoprob.errors import Fault, LimitError
from ontoprob.formats.bkb.base import Base
from ontoprob.grounding.digraphs import reachable
from ontoprob.inference import exact
from ontoprob.inference.failures import ImpossibleError, TooWideError
from ontoprob.inference.network import Kind, Network
from ontoprob.inference.parts import extended
from ontoprob.toolkits.bkb.cycles import forbid_cycles
from ontoprob.toolkits.bkb.helpers import Helpers
from ontoprob.toolkits.bkb.structure import Structure
from ontoprob.toolkits.bkb.tables import Tables

Findings = Mapping[int, int]
"""The state of each given variable."""


class Outcomes:
    """The first variables of the network are those of the base. Raises `ModelError` if that is not valid."""

    def __init__(self, base: Base, memory: int | None) -> None:
        self.base, self.memory, count = base, memory, len(base.variables)
        self.structure = structure = Structure(base)
        self.tables = Tables(structure, np.zeros(count, np.bool_))
        short = self.tables.row_variables[self.tables.shortfalls > 0]
        if len(doubtful := np.concatenate([short, np.flatnonzero(structure.is_cyclic)])):
            self.tables = Tables(structure, reachable(structure.arcs, doubtful, count))
        self.is_closed = not len(doubtful)
        """Whether the base is a Bayesian network."""

    @cached_property
    def network(self) -> Network:
        network = self.tables.network()
        helpers = Helpers(len(network.cardinalities))
        if len(cyclic := np.flatnonzero(self.structure.is_cyclic)):
            for variable, size in zip(cyclic.tolist(), network.cardinalities[cyclic].tolist(), strict=True):
                helpers.factor(Kind.CONDITIONAL, [variable], np.full(size, 1 / size))
                helpers.factor(Kind.LIKELIHOOD, [variable], np.full(size, size))
            forbid_cycles(self.base, self.tables, helpers)
        return helpers.added_to(network)

    def holding(self, findings: Findings, *, is_complete: bool = False, or_unassigned: bool = False) -> Network:
        """The outcomes that have the findings, or that leave them open; perhaps only the complete ones."""
        is_open, starts = self.tables.is_open, offsets(self.tables.cardinalities)
        is_masked: Bools = is_open & is_complete
        if not (findings or is_masked.any()):
            return self.network
        masks = np.ones(starts[-1])
        given = ints([*findings])
        is_masked[given] = True
        masks[ranges(starts[given], starts[given + 1])[1]] = 0
        masks[starts[given] + ints([*findings.values()])] = 1
        masks[starts[1:][is_open] - 1] = or_unassigned
        masked = np.flatnonzero(is_masked)
        return extended(self.network, Kind.LIKELIHOOD, np.ones_like(masked), masked, starts[masked], masks, NO_INTS)

    @cached_property
    def log_mass(self) -> float:
        """Of all the complete inferences."""
        return 0.0 if self.is_closed else self.log_weight(self.holding({}, is_complete=True))

    def log_weight(self, network: Network) -> float:
        try:
            with self.within_memory():
                return min(0.0, exact.log_evidence(network, memory=self.memory))
        except ImpossibleError:
            return -np.inf

    @contextmanager
    def within_memory(self) -> Iterator[None]:
        try:
            yield
        except TooWideError as error:
            own = ints(error.variables[error.variables < len(self.base.variables)])
            around = f" around {', '.join(self.base.variables[variable] for variable in own[:5])}" if len(own) else ""
            message = f"The rules{around} are so interwoven that an exact answer needs {error.needed / 2**20:,.1f} MB."
            cure = "Allow more with --memory, or let fewer variables depend on each other."
            raise LimitError(Fault("too-wide", message, cure)) from None
