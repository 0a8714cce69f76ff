"""What triples cost in memory, and so how many to work on at once. docs/sizing.md has the measurements."""

from __future__ import annotations

from dataclasses import dataclass

from ontoprob.errors import Fault, LimitError
from ontoprob.inference.memory import default_budget

HELD = 250
"""Bytes for each triple of the input: it, its terms and its posteriors, at the peak of reading or writing."""
WORKED = 500
"""Bytes for each triple that is being worked on: its closure, and its part of the network."""
NEGLIGIBLE = 256 << 20
"""Data is not counted below this, which is about what Python and the libraries take."""
_FEWEST, _MOST = 50_000, 500_000
"""Triples in a share. With fewer, the model costs more than the facts; with more, nothing is gained."""


@dataclass(frozen=True)
class Budget:
    memory: int | None
    """None for half of what is available, which guides but never refuses."""

    def is_roomy(self, triples: int) -> bool:
        """Whether so many can be worked on at once, and leave half for inference."""
        return triples * WORKED <= NEGLIGIBLE or triples * WORKED <= (self.memory or default_budget()) // 2

    def shares(self, triples: int) -> int:
        each = min(max((self.memory or default_budget()) // 8 // WORKED, _FEWEST), _MOST)
        return -(-triples // each)

    def for_inference(self, worked: int, held: int = 0, why: str = "") -> int | None:
        """What is left for tables. Raises `LimitError` if that is next to nothing; `why` tells why there is no less."""
        cost = worked * WORKED + held * HELD
        if self.memory is None or cost <= NEGLIGIBLE:
            return self.memory
        if cost > self.memory:
            needed = f"about {cost / (1 << 30):.2f}G"
            if why:
                message = f"{worked:,} triples must be solved together, which takes {needed}. {why}"
                cure = "Allow more --memory, or give findings for the variables that tie individuals together."
                raise LimitError(Fault("cannot-split", message, cure))
            cure = "Allow more --memory, or keep the facts in a store and use --endpoint with --about."
            raise LimitError(Fault("too-large", f"To hold {held:,} triples and their posteriors takes {needed}.", cure))
        return max(self.memory - cost, self.memory // 16)
