"""What the writer's process does. The front imports this module only to name its functions."""

from __future__ import annotations

import pickle
import signal
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from ontoprob.errors import Fault, LimitError
from ontoprob.server.settings import Settings

if TYPE_CHECKING:
    from ontoprob.server.writing.edits import Accepted


class _Overtime(BaseException):
    """No Exception, so that nothing on its way handles it."""


def _ring(*_: object) -> None:
    raise _Overtime


def begin_writing(state: SimpleNamespace, settings: Settings) -> tuple[Mapping[str, str], Sequence[Fault]]:
    """Reads, reasons and infers. Returns the prefixes and the warnings."""
    from ontoprob.server.writing.writer import Writer

    signal.signal(signal.SIGALRM, _ring)
    sources = settings.files if settings.dataset is None else pickle.loads(settings.dataset)
    state.writer = Writer.open(
        sources, settings.store, settings.fetch, method=settings.method, seed=settings.seed, memory=settings.memory
    )
    if settings.write:
        state.writer.ledger  # noqa: B018 (the first write should not wait for it)
    state.chunks = iter(state.writer.quads())
    return state.writer.prefixes, tuple(state.writer.publication.warnings)


def next_quads(state: SimpleNamespace) -> bytes | None:
    return next(state.chunks, None)


def snapshot(state: SimpleNamespace) -> bytes:
    return pickle.dumps(state.writer.publication.kb.dataset, pickle.HIGHEST_PROTOCOL)


def ask_writer(state: SimpleNamespace, seconds: float, function: Callable[..., Any], *arguments: object) -> Any:
    return _within(seconds, function, state.writer, *arguments)


def write(state: SimpleNamespace, edit: object, seconds: float) -> tuple[Accepted, Mapping[str, str]]:
    """Also returns the prefixes that are now in force."""
    return state.writer.commit(_within(seconds, state.writer.prepare, edit)), state.writer.prefixes


def _within(seconds: float, function: Callable[..., Any], *arguments: object) -> Any:
    """The writer has the only full state, so it is interrupted at the time limit, and not killed."""
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            return function(*arguments)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _Overtime:
        message = f"The work was stopped at the limit of {seconds:g} s. Nothing has changed."
        raise LimitError(Fault("time-limit", message, "Do less at once, or raise --write-time-limit.")) from None
