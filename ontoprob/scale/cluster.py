"""Runs work on the workers of a Dask scheduler. A task keeps its input, so one whose worker dies is run again."""

from __future__ import annotations

import asyncio
import logging
import operator
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from importlib import metadata
from typing import TYPE_CHECKING, Any, TypeVar

from ontoprob.errors import Fault, FileError, LimitError
from ontoprob.inference.memory import default_budget
from ontoprob.version import __version__

if TYPE_CHECKING:
    from distributed import Client, Future

Value = TypeVar("Value")

PATIENCE = 60.0
"""How many seconds a run waits while the scheduler has no worker."""
_CONNECTING = {"timeout": 10, "set_as_default": False}
_POLL = 1.0


@contextmanager
def cluster_at(scheduler: str | Client) -> Iterator[Cluster]:
    """Raises `FileError` or `LimitError`."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        cure = "Install it with: pip install 'ontoprob[dask]'"
        raise FileError(Fault("missing-extra", "A scheduler needs Dask, which is not installed.", cure)) from None
    try:
        with nullcontext(scheduler) if isinstance(scheduler, Client) else _connected(scheduler) as client:
            yield Cluster(client)
    except KilledWorker:
        message = "Several workers died on the same share."
        raise LimitError(Fault("workers-died", message, "Give them more memory, or a lower --memory.")) from None
    except (OSError, CancelledError) as error:
        raise _unreachable(error) from None


@contextmanager
def _connected(address: str) -> Iterator[Client]:
    from distributed import Client
    from distributed.utils import silence_logging_cmgr

    # Dask would log a traceback for each failure that is raised here too.
    with silence_logging_cmgr(logging.CRITICAL):
        try:
            with ThreadPoolExecutor() as thread:  # A notebook's own thread has a loop already.
                thread.submit(asyncio.run, _greet(address)).result()
            client = Client(address, **_CONNECTING)
        except (MemoryError, TimeoutError):  # Dask takes the start of any answer for its length.
            raise _unreachable(OSError("something else answers there, such as its dashboard")) from None
        except (OSError, ValueError) as error:
            raise _unreachable(error) from None
        with client:
            yield client


async def _greet(address: str) -> None:
    """A client that fails to start, other than by a timeout, hangs as it closes. A bare connection does not."""
    from distributed import Security
    from distributed.comm import connect

    greeting = connect(address, _CONNECTING["timeout"], **Security().get_connection_args("client"))
    # Dask's own timeout ends once the port is open, and a web server then stays silent.
    (await asyncio.wait_for(greeting, _CONNECTING["timeout"] + _POLL)).abort()


class Cluster:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._await_workers()
        self.threads: int = sum(client.nthreads().values())
        # The workers may lack ontoprob, so this must not be a function of it.
        found = client.run(metadata.version, "ontoprob", on_error="return")
        if others := [worker for worker, version in found.items() if version != __version__]:
            raise _failure(f"The worker {others[0]} lacks ontoprob {__version__}.", "Install it on every machine.")

    def submit(self, function: Callable[..., Any], *arguments: Any, worker: int | None = None) -> Future:
        """`worker` counts round the workers, and is only a wish."""
        place = {}
        if worker is not None and (workers := sorted(self._client.nthreads())):
            place = {"workers": workers[worker % len(workers)], "allow_other_workers": True}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *arguments, pure=False, **place)

    def result(self, future: Future) -> Any:
        """A worker may also die with a finished result, so the wait for workers goes on until that has arrived."""
        gathering = self._client.gather(future, asynchronous=True)
        arrival = asyncio.run_coroutine_threadsafe(gathering, self._client.loop.asyncio_loop)
        while not wait([arrival], _POLL).done and not arrival.cancelled():
            self._await_workers()
        return arrival.result()

    def run(self, jobs: Iterable[Callable[[], Value]]) -> Iterator[Value]:
        """In order. Jobs are made only a little ahead of the workers, so that few are in memory."""
        running: deque[Future] = deque()
        for job in jobs:
            running.append(self.submit(operator.call, job))
            if len(running) > 2 * self.threads:
                yield self.result(running.popleft())
        while running:
            yield self.result(running.popleft())

    def _await_workers(self) -> None:
        deadline = time.monotonic() + PATIENCE
        while not self._client.nthreads():
            if time.monotonic() > deadline:
                cure = "Start some with `dask worker ADDRESS`, and run again."
                raise _failure(f"The scheduler has had no worker for {PATIENCE:g} seconds.", cure)
            time.sleep(_POLL / 10)


def worker_budget(memory: int | None) -> int:
    """For one task on a worker: its part of the memory that is allowed, or of half of the worker's."""
    from distributed import get_worker

    worker = get_worker()
    own = memory or min(default_budget(), (worker.memory_manager.memory_limit or 1 << 62) // 2)
    return int(own // worker.state.nthreads)


def _unreachable(error: BaseException) -> FileError:
    why = "the connection was lost, or it cancelled the work" if isinstance(error, CancelledError) else str(error)
    message = f"The scheduler cannot be reached: {why.rstrip('.')}."
    return _failure(message, "Check its address, such as tcp://localhost:8786, and that it is running.")


def _failure(message: str, cure: str) -> FileError:
    return FileError(Fault("scheduler-failed", message, cure))
