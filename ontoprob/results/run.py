"""What is true of a whole run, and how that is put in words."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ontoprob.arrays import Floats
from ontoprob.results.wording import printable

_NAMED = 10


@dataclass(frozen=True)
class Run:
    diagnostics: str = ""
    """Of the sampler; empty if all is exact."""
    constraints: tuple[str, ...] = ()
    """The axioms that ruled out some worlds."""
    log_probability: float | None = None
    """Only where the rows are the likeliest joint assignment: the natural logarithm of its probability."""
    fetched: tuple[str, ...] = ()
    """A hash of each share of the evidence that only a worker has seen."""

    @property
    def method(self) -> str:
        return "approximate" if self.diagnostics else "exact"

    def notice(self, errors: Floats) -> str:
        """That answers with these errors are approximate; empty if none is."""
        if not self.diagnostics:
            return ""
        return (
            f"Approximate: {np.count_nonzero(errors):,} of {len(errors):,} answers, each within its stated error"
            f" 19 times in 20 ({self.diagnostics})."
        )

    def notes(self, errors: Floats) -> list[str]:
        """The lines under a table."""
        more = f" and {len(self.constraints) - _NAMED:,} more" if self.constraints[_NAMED:] else ""
        axioms = "; ".join(self.constraints[:_NAMED]) + more
        lines = [self.notice(errors), axioms and f"Ruled out, as by evidence: the worlds that break {axioms}"]
        return [printable(line) for line in lines if line]

    def summary(self) -> dict[str, object] | None:
        """For JSON; None if there is nothing to add to the rows."""
        if not (self.diagnostics or self.constraints):
            return None
        return {"method": self.method, "diagnostics": self.diagnostics or None, "constraints": list(self.constraints)}


def from_logarithm(logarithm: float) -> str:
    """A positive number in four digits, even one that no double holds."""
    if abs(logarithm) < 700:
        return f"{math.exp(logarithm):.4g}" if not -5e-5 < logarithm < -1e-12 else "over 0.9999"
    exponent, fraction = divmod(logarithm / math.log(10), 1)
    digits, carry = f"{10**fraction:.3e}".split("e")
    return f"{digits}e{int(exponent) + int(carry):+d}"
