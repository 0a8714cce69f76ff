"""Processes that do one job at a time. They are started on demand, and killed at the time limit."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from math import inf
from time import monotonic
from typing import TYPE_CHECKING, Any

from ontoprob.errors import Fault, LimitError, OntoprobError
from ontoprob.graph.queries.published import UndecidedError
from ontoprob.server.channel import Child
from ontoprob.server.settings import Settings

if TYPE_CHECKING:
    from ontoprob.server.writing.edits import Accepted

_MOST_WAITING = 1024
_TRIPLE_BYTES = 400
_IDLE_SECONDS = 10


@dataclass(frozen=True)
class Policy:
    least: int
    """This many are started as soon as there is work for them, and are kept."""
    most: int
    patience: float
    """How long a job waits, with none of them finishing theirs, before another is started."""
    growth: int
    """By how many bytes one may outgrow its size after its first job, before it is replaced."""
    lag: int
    """How many bytes of writes one may miss, before a new one is cheaper than catching up."""
    longest: float = inf
    """One is replaced after a job of more seconds than this."""


@dataclass(eq=False)
class Worker:
    child: Child = field(init=False)
    missed: list[Accepted] = field(default_factory=list)
    """The writes that it applies before its next job."""
    lag: int = 0
    is_retired: bool = False
    used: float = 0


class Pool:
    """`start` is given a function, which it calls at the moment whose data the new process gets.

    In the process, `catch_up` is given the writes that it has missed, and `entry` the job.
    """

    def __init__(
        self,
        start: Callable[[Callable[[], None]], Awaitable[Child]],
        catch_up: Callable[..., object],
        entry: Callable[..., object],
        policy: Policy,
        settings: Settings,
    ) -> None:
        self._start, self._entry, self._policy, self._time_limit = start, entry, policy, settings.time_limit
        self._catch_up, self._settings = catch_up, settings
        self._workers, self._idle = set[Worker](), list[Worker]()
        self._waiting = deque[tuple[float, asyncio.Future[Worker]]]()
        self._starting: asyncio.Task[None] | None = None
        self._review: asyncio.TimerHandle | None = None
        self._loop, self._moved = asyncio.get_running_loop(), 0.0

    async def run(self, function: Callable[..., Any], *arguments: object) -> Any:
        worker = self._take_idle() or await self._wait()
        missed, worker.missed, worker.lag = worker.missed, [], 0
        began, is_current, is_sound = monotonic(), False, False
        try:
            if missed:
                await self._limited(worker, self._settings.write_time_limit, self._catch_up, missed)
            is_current = True
            result = await self._limited(worker, self._time_limit, self._entry, function, *arguments)
            is_sound = True
        except (OntoprobError, UndecidedError) as error:
            is_sound = is_current and getattr(error, "code", "") != "out-of-memory"
            raise
        finally:
            is_worn = monotonic() - began > self._policy.longest or worker.child.has_grown(self._policy.growth)
            if worker.child.is_alive:
                self._moved = monotonic()
            self._release(worker, is_sound and not is_worn)
        return result

    async def _limited(self, worker: Worker, seconds: float, function: Callable[..., Any], *arguments: object) -> Any:
        timer = self._loop.call_later(seconds, lambda: worker.child.kill(overtime(seconds)))
        try:
            return await worker.child.call(function, *arguments)
        finally:
            timer.cancel()

    def announce(self, commit: Accepted) -> None:
        """No job that starts after this sees the data as it was before."""
        for worker in [*self._workers]:
            worker.missed.append(commit)
            worker.lag += _size(commit)
            if worker.lag > self._policy.lag:
                self._retire(worker)
        self._grow()

    def renew(self) -> None:
        """Replaces each process, once it has done its job."""
        for worker in [*self._workers]:
            self._retire(worker)

    def trim(self) -> None:
        """Ends the processes that a burst of work has left over."""
        for worker in self._idle[: -self._policy.least]:
            if monotonic() - worker.used > _IDLE_SECONDS:
                self._retire(worker)

    def _take_idle(self) -> Worker | None:
        while self._idle:
            if (worker := self._idle.pop()).child.is_alive:
                return worker
            self._workers.discard(worker)
        return None

    async def _wait(self) -> Worker:
        if len(self._waiting) >= _MOST_WAITING:
            raise _busy()
        future: asyncio.Future[Worker] = self._loop.create_future()
        self._waiting.append((monotonic(), future))
        if self._review is None:
            self._grow()
        try:
            return await future
        except asyncio.CancelledError:
            if not future.cancelled() and future.done() and not future.exception():
                self._release(future.result(), is_fit=True)
            raise

    def _release(self, worker: Worker, is_fit: bool) -> None:
        if not (is_fit and worker.child.is_alive and not worker.is_retired):
            self._workers.discard(worker)
            worker.child.kill()
            self._grow()
            return
        while self._waiting:
            if not (future := self._waiting.popleft()[1]).done():
                future.set_result(worker)
                return
        worker.used = monotonic()
        self._idle.append(worker)

    def _retire(self, worker: Worker) -> None:
        worker.is_retired = True
        if worker in self._idle:
            self._idle.remove(worker)
            self._release(worker, is_fit=False)

    def _grow(self) -> None:
        """Starts a process if the oldest job has waited long enough, and looks again later while any job waits."""
        if self._review:
            self._review.cancel()
            self._review = None
        while self._waiting and self._waiting[0][1].done():
            self._waiting.popleft()
        if not self._waiting or self._starting:
            return
        policy, count = self._policy, len(self._workers)
        waited = monotonic() - max(self._waiting[0][0], self._moved)
        if count < policy.least or (count < policy.most and waited >= policy.patience):
            self._starting = self._loop.create_task(self._add())
            return
        while self._waiting and count >= policy.most and monotonic() - self._waiting[0][0] > self._time_limit:
            self._refuse(_busy())
        self._review = self._loop.call_later(policy.patience / 2, self._grow)

    async def _add(self) -> None:
        worker = Worker()
        try:
            worker.child = await self._start(lambda: self._workers.add(worker))
        except Exception as error:
            self._workers.discard(worker)
            if self._waiting:
                self._refuse(error)
        else:
            worker.is_retired = False  # however far behind it is: under steady writes, the next would be no better
            if len(self._workers) <= self._policy.least:
                self._moved = monotonic()  # the wait for a start tells nothing of how slow the jobs are
            self._release(worker, is_fit=True)
        self._starting = None
        self._grow()

    def _refuse(self, error: Exception) -> None:
        if not (future := self._waiting.popleft()[1]).done():
            future.set_exception(error)


def overtime(seconds: float) -> LimitError:
    cure = "Ask a narrower question, or start the server with a higher --time-limit."
    return LimitError(Fault("time-limit", f"The work was stopped at the limit of {seconds:g} s.", cure))


def _size(commit: Accepted) -> int:
    return len(commit.unpublished) + len(commit.published) + _TRIPLE_BYTES * (len(commit.added) + len(commit.removed))


def _busy() -> LimitError:
    message = "The server has too many slow requests to take this one."
    return LimitError(Fault("server-busy", message, "Ask again later."))
