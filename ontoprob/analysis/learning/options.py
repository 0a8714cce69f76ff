"""What a user may choose about learning."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real

from ontoprob.arrays import Floats
from ontoprob.errors import Fault, QueryError
from ontoprob.inference.counts import Counter


@dataclass(frozen=True)
class Options:
    smoothing: float = 1.0
    """Imaginary examples for each state of a row that has no `strength`."""
    back_off: bool = True
    """Whether they are spread as in the row with one given fewer, and not evenly."""
    starts: int | None = None
    """How often EM is run. By default once, or several times if the names of a hidden term's states are open."""
    iterations: int = 500
    """The most passes over the evidence from one start."""
    tolerance: float = 1e-5
    """EM stops when a round of its steps raises the objective by no more than this."""
    seed: int = 0
    memory: int | None = None
    suggest: bool = False
    """Whether the summary also says what a structure search would give each learned term."""
    counter: Callable[..., Callable[[Floats], tuple[Floats, float]]] = Counter
    """What plans the E step for a network."""

    def __post_init__(self) -> None:
        starts = 1 if self.starts is None else self.starts
        for name, value, sort, least in (
            ("smoothing", self.smoothing, Real, 0),
            ("tolerance", self.tolerance, Real, 0),
            ("number of starts", starts, Integral, 1),
            ("number of iterations", self.iterations, Integral, 1),
            ("seed", self.seed, Integral, 0),
        ):
            if not (issubclass(type(value), sort) and least <= value < math.inf):
                cure = f"Give a {'whole ' * (sort is Integral)}number from {least} up."
                raise QueryError(Fault("bad-option", f"The {name} is {value!r}.", cure))
