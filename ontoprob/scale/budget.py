"""What triples cost in memory, and so how many to work on at once. docs/sizing.md has the measurements."""

from __future__ import annotations

import math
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

    def hold(self, triples: int) -> None:
        """Raises `LimitError` if so many cannot even be held."""
        if self.memory and (cost := triples * HELD) > max(self.memory, NEGLIGIBLE):
            cure = "Allow more --memory, or ask about a part: see docs/sizing.md."
            raise LimitError(Fault("too-large", f"{triples:,} triples and their posteriors take {size(cost)}.", cure))

    def for_inference(self, worked: int, held: int = 0, why: str = "") -> int | None:
        """What is left for tables. Raises `LimitError` if nothing is; `why` tells why no fewer triples will do."""
        cost = worked * WORKED + held * HELD
        if self.memory is None or cost <= NEGLIGIBLE:
            return self.memory
        if cost > self.memory:
            message = f"{worked:,} triples must be solved together, which takes {size(cost)} in all. {why}"
            cure = "Allow more --memory, or give findings for the variables that tie individuals together."
            raise LimitError(Fault("cannot-split", message.rstrip(), cure))
        return max(self.memory - cost, self.memory // 16)


def size(count: int) -> str:
    """Of bytes, as `--memory` takes it."""
    return f"about {-(-count >> 20)}M" if count < 1 << 30 else f"about {math.ceil(10 * count / (1 << 30)) / 10}G"
