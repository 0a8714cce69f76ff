"""The processes behind the endpoint, as the routes see them.

The front, where this runs, does no work itself. The *writer* reasons and infers, and accepts or refuses each write.
The *holder* keeps what is published in Oxigraph, and forks the *readers*, which answer plain queries. The *reasoners*
answer what needs inference. Each reader and reasoner applies the writes that it has missed before it takes a job.
"""

from __future__ import annotations

import asyncio
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING, TypeVar, cast

from ontoprob.errors import Fault, LimitError
from ontoprob.graph.queries.probability import Spelled
from ontoprob.graph.queries.published import UndecidedError
from ontoprob.server import express, holder, reasoner
from ontoprob.server.channel import Child, answer_calls
from ontoprob.server.guard import Rules
from ontoprob.server.lending import Borrower, Lender
from ontoprob.server.pool import Policy, Pool, overtime
from ontoprob.server.settings import MEGABYTE, Settings
from ontoprob.server.writing import duties

if TYPE_CHECKING:
    from ontoprob.server.writing.edits import Accepted

Result = TypeVar("Result")

# Oxigraph counts references as it reads, so a long query leaves its reader with a copy of much of the store.
_READERS = Policy(
    least=min(8, os.cpu_count() or 1), most=64, patience=0.05, growth=32 * MEGABYTE, lag=MEGABYTE, longest=1
)
_REASONERS = Policy(least=1, most=4, patience=2, growth=256 * MEGABYTE, lag=4 * MEGABYTE)
# A shell that waits for the front to go, in whatever way, and then ends its process group. No child can do that for
# itself while it is inside a long call of native code.
_WARDEN = "read line; kill -9 0"


class Backend:
    """Functions that run in another process are pickled by name, so they must stand at the top of a module."""

    def __init__(self, settings: Settings, is_public: bool) -> None:
        self.settings, self.rules, self.revision = settings, Rules(settings, is_public), 0
        self.prefixes: Mapping[str, str] = {}
        self.warnings: Sequence[Fault] = ()
        self._warden = subprocess.Popen(["/bin/sh", "-c", _WARDEN], stdin=subprocess.PIPE, process_group=0)
        self._spawned = [self._warden]
        self._readers = Pool(self._start_reader, holder.catch_up, holder.read, _READERS, settings)
        self._reasoners = Pool(self._start_reasoner, reasoner.catch_up, reasoner.reason, _REASONERS, settings)
        self.lender = Lender(self._start_borrower, _READERS.least, _READERS.growth)
        self.writing = asyncio.Lock()
        self.solving = settings.method, settings.seed, settings.memory

    async def start(self, tell_stage: Callable[[str], object]) -> None:
        """Returns when all is published. Raises the faults of the input."""
        tell_stage("Reading and inferring")
        self._writer = await self._spawn()
        begun = self._writer.call(duties.begin_writing, self.settings)
        self._handover, theirs = socket.socketpair()
        with theirs:
            self._holder = await self._spawn(theirs.fileno())
            await self._holder.call(holder.begin, theirs.fileno())
        self.prefixes, self.warnings = await begun
        tell_stage("Publishing")
        quads = await self._writer.call(duties.next_quads)
        while quads is not None:
            quads, _ = await asyncio.gather(self._writer.call(duties.next_quads), self._holder.call(holder.load, quads))

    def close(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._warden.pid, signal.SIGKILL)
        for process in self._spawned:
            process.communicate()

    def tidy(self) -> None:
        self._readers.trim()
        self._reasoners.trim()
        self.lender.trim()
        self._spawned[1:] = [process for process in self._spawned[1:] if process.poll() is None]

    def check_health(self) -> None:
        if not (self._holder.is_alive and self._writer.is_alive):
            message = "A process that the server cannot do without has ended. Most likely it ran out of memory."
            raise LimitError(Fault("server-failed", message, "Start the server again."))

    async def read(self, function: Callable[..., Result], *arguments: object) -> Result:
        """`function(store, *arguments)` in a reader."""
        result: Result = await self._readers.run(function, *arguments)
        return result

    async def reason(self, function: Callable[..., Result], *arguments: object) -> Result:
        """`function(kb, *arguments)` in a reasoner."""
        result: Result = await self._reasoners.run(function, *arguments)
        return result

    async def decided(self, function: Callable[..., Result], *arguments: object) -> tuple[Result, str]:
        """`function(store, *arguments, weighed)` in a reader, with whatever `op:probability` needs from a reasoner.

        The text tells that some of those probabilities are approximate.
        """
        weighed: dict[Spelled, float] = {}
        notice, revision, deadline = "", self.revision, None
        while True:
            try:
                result = await self.read(function, *arguments, weighed)
                if not weighed or revision == self.revision:
                    return result, notice
            except UndecidedError as error:
                found, told = await self.reason(reasoner.weigh_triples, error.triples, self.solving)
                weighed, notice = weighed | found, notice or told
            if revision != self.revision:
                weighed, notice, revision = {}, "", self.revision
            deadline = deadline or monotonic() + self.settings.time_limit
            if monotonic() > deadline:
                raise overtime(self.settings.time_limit)

    async def ask_writer(self, function: Callable[..., Result], *arguments: object) -> Result:
        """`function(writer, *arguments)` in the writer, between writes."""
        self.check_health()
        result: Result = await self._writer.call(
            duties.ask_writer, self.settings.write_time_limit, function, *arguments
        )
        return result

    async def write(self, edit: object) -> Accepted:
        """Once it returns, the edit is on disk and every new job sees it. If it raises, nothing has changed.

        Hold `writing` from the reading that an edit rests on until it is written.
        """
        self.check_health()
        # A write that the writer has taken must reach the readers, even if no one waits for it any more.
        return await asyncio.shield(self._commit(edit))

    async def _commit(self, edit: object) -> Accepted:
        written = await self._writer.call(duties.write, edit, self.settings.write_time_limit)
        commit, self.prefixes = cast("tuple[Accepted, Mapping[str, str]]", written)
        if commit.is_empty:
            return commit
        # Nothing is awaited in these lines, so all processes move to the new revision at one moment.
        applied = self._holder.call(holder.keep_up, commit)
        self._readers.announce(commit)
        self._reasoners.announce(replace(commit, unpublished=b"", published=b""))
        unsure = self.lender.announce(commit, self.prefixes)
        self.revision += 1
        try:
            is_renewed = await applied
        except Exception:
            self._holder.kill()  # it must fork no reader from a half-made state
            raise
        if is_renewed:
            self._readers.renew()
            self.lender.renew()
        await asyncio.gather(*unsure, return_exceptions=True)
        return commit

    async def _spawn(self, *descriptors: int) -> Child:
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "ontoprob.server.child", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno(), *descriptors],
                process_group=self._warden.pid,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        self._spawned.append(process)
        return await Child(process.pid).at(ours)

    async def _start_reader(self, enlist: Callable[[], None]) -> Child:
        ours, theirs = socket.socketpair()
        with ours:
            enlist()
            pid = await self._fork([theirs], answer_calls)
            return await Child(pid).at(ours.dup())

    async def _start_borrower(self, borrower: Borrower) -> None:
        ours, theirs = socket.socketpair()
        await borrower.at(ours)
        self.lender.borrowers.add(borrower)
        borrower.pid = await self._fork([theirs, borrower.theirs], express.serve, self.rules, self.prefixes)

    def _fork(self, sockets: list[socket.socket], life: Callable[..., None], *arguments: object) -> asyncio.Future[int]:
        """The new process has every write that has been announced by now, and no other."""
        try:
            if not self._holder.is_alive:
                self.check_health()
            socket.send_fds(self._handover, [b"."], [each.fileno() for each in sockets])
        finally:
            for each in sockets:
                each.close()
        return self._holder.call(holder.fork_reader, self.settings.query_memory, life, *arguments)

    async def _start_reasoner(self, enlist: Callable[[], None]) -> Child:
        self.check_health()
        dataset = await self._writer.call(duties.snapshot)
        enlist()  # the writer answers in order, so the writes in the snapshot are just those announced by now
        child = await self._spawn()
        try:
            await child.call(reasoner.begin_reasoning, dataset)
        except BaseException:
            child.kill()
            raise
        return child
