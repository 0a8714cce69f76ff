"""What a page asks of a view, and the way to the view in another process."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from ontoprob.server.parameters import read_parameters
from ontoprob.server.replies import malformed
from ontoprob.server.serializing import serialized
from ontoprob.server.settings import Solving

if TYPE_CHECKING:
    from ontoprob.knowledge_base import KnowledgeBase


@dataclass(frozen=True)
class Asked:
    parameters: Sequence[tuple[str, str]]
    solving: Solving

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.parameters if key == name]

    def get(self, name: str) -> str | None:
        return next(iter(self.all(name)), None)

    @staticmethod
    def of(query_string: bytes, solving: Solving, names: Sequence[str], repeatable: Sequence[str]) -> Asked:
        """From a URL that may have only some parameters."""
        parameters = read_parameters(query_string, "", None)
        for name, values in parameters.items():
            if name not in names:
                raise malformed(f"There is no parameter {name[:40]!r}.", f"Use {', '.join(names)}.")
            if len(values) > 1 and name not in repeatable:
                raise malformed(f"The parameter {name!r} is given twice.", "Give it once.")
        return Asked([(name, value) for name, values in parameters.items() for value in values], solving)

    def top(self, most: int) -> int:
        top = self.get("top") or "10"
        if not (top.isdecimal() and len(top) < 10 and 1 <= int(top) <= most):
            raise malformed("The parameter 'top' is out of range.", f"Give a whole number from 1 to {most}.")
        return int(top)

    def flag(self, name: str) -> bool:
        if (value := (self.get(name) or "false").lower()) not in ("true", "false"):
            raise malformed(f"The parameter {name!r} is neither true nor false.", "Give one of those.")
        return value == "true"

    def __getitem__(self, name: str) -> str:
        if not (value := self.get(name)):
            raise malformed(f"The parameter {name!r} is missing.", "Add it to the URL.")
        return value


def show(kb: KnowledgeBase, view: str, limit: int, *arguments: object) -> bytes:
    """The `view` is given by its name, so that the front need not import what it does."""
    shown = resolve_name(f"ontoprob.server.workbench.views.{view}")(kb, *arguments)
    return serialized(lambda out: out.write(json.dumps(shown, allow_nan=False).encode()), limit)
