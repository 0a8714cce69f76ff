"""A theory and a network that draw themselves in a notebook. The drawing code is loaded only then."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

from ontoprob.arrays import Ints
from ontoprob.errors import OntoprobError
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.ssbn import SSBN
from ontoprob.theory.model import Theory

if TYPE_CHECKING:
    from ontoprob.grounding.answers import Answers
    from ontoprob.grounding.solution import Solution
    from ontoprob.inference.strategy import Method
    from ontoprob.results.pictures.picture import Picture


@dataclass(frozen=True, repr=False)
class DrawnTheory(Theory):
    _draw: Callable[[], Picture] = field(compare=False, kw_only=True)

    @staticmethod
    def of(theory: Theory, draw: Callable[[], Picture]) -> DrawnTheory:
        return DrawnTheory(**{each.name: getattr(theory, each.name) for each in fields(theory)}, _draw=draw)

    def _repr_svg_(self) -> str | None:
        return self._draw().svg if self.mfrags else None


class DrawnSSBN(SSBN):
    """It keeps its findings as nodes, for `to_pgmpy`."""

    def __init__(self, situation: Situation, targets: Sequence[int], about: Ints | None) -> None:
        super().__init__(situation, targets, about, keep_findings=True)
        self._question = situation, targets, about

    def answers(self, memory: int | None, method: Method, seed: int) -> tuple[list[Answers], Solution]:
        """In this network the findings are nodes that nothing fixes, so solving it would give priors."""
        return SSBN(*self._question, memory=memory).answers(memory, method, seed)

    def _repr_svg_(self) -> str | None:
        """None, so that a notebook shows the text instead, where `draw` has only an error to give."""
        from ontoprob.results.pictures.network import draw_ssbn

        try:
            return draw_ssbn(*self._question).svg
        except OntoprobError:
            return None
