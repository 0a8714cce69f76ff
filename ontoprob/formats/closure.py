"""Following links as far as they go."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def reachable(starts: Iterable[T], links: Callable[[T], Iterable[T]]) -> list[T]:
    """The starts and all that they lead to, each once, nearest first."""
    seen = set(found := list(dict.fromkeys(starts)))
    for each in found:
        for other in links(each):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found
