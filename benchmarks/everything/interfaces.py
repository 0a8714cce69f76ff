"""The CPU time of one feature on one input, through each interface. A case that fails raises `CaseError`."""

import gc
import json
import os
import signal
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import chdir, contextmanager, suppress
from functools import partial
from math import ceil
from multiprocessing import get_context
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote

import polars as pl
import psutil
import pyoxigraph

from benchmarks.everything.features import FEATURES, START, Feature, Request
from benchmarks.timing import best
from ontoprob import OntoprobError
from ontoprob.inference import compiling

ONTOPROB = [sys.executable, "-m", "ontoprob"]
ENOUGH = 0.1
"""Seconds. Shorter work is repeated."""
COMPILING = 60
"""Seconds that a first call may take besides."""
TOKEN = "benchmark"


class CaseError(Exception):
    """It was refused, or took too long."""


def reading(folder: Path, files: tuple[str, ...]) -> float:
    """Of parsing the files, and keeping nothing: RDF by pyoxigraph, CSV by polars and JSON by Python."""
    parsers = {
        ".ttl": lambda path: sum(1 for _ in pyoxigraph.parse(path=path)),
        ".csv": pl.read_csv,
        ".json": lambda path: json.loads(path.read_bytes()),
    }
    return best(lambda: [parsers[Path(name).suffix](folder / name) for name in files], 3)


class Python:
    """Calls run in one process, which is replaced when one passes the cap. Its kernels are always compiled."""

    def __init__(self, cap: float) -> None:
        self._cap = cap
        self._start()

    def __call__(self, shape: str, name: str, folder: Path, *, is_warm_up: bool = False) -> float:
        # Not by RLIMIT_CPU, under which Linux counts a process's time in whole ticks.
        cap = self._cap + COMPILING * is_warm_up
        end = sum(self._worker.cpu_times()[:2]) + cap
        call = self._pool.submit(_call, shape, name, folder, 1 if is_warm_up else 3)
        while not wait([call], 0.2).done:
            with suppress(psutil.NoSuchProcess):
                if sum(self._worker.cpu_times()[:2]) > end:
                    self._worker.kill()
        try:
            return call.result()
        except BrokenProcessPool:
            self._start()
            raise CaseError(f"over {cap:g} s, or out of memory") from None

    def close(self) -> None:
        self._pool.shutdown()

    def _start(self) -> None:
        self._pool = ProcessPoolExecutor(1, get_context("spawn"))
        self._worker = psutil.Process(self._pool.submit(os.getpid).result())


def _call(shape: str, name: str, folder: Path, runs: int) -> float:
    """The best of a few runs, each on a fresh knowledge base."""
    compiling.PATIENCE, feature, times = -1, FEATURES[shape][name], []
    start = time.process_time()
    os.chdir(folder)
    try:
        while len(times) < runs and time.process_time() - start < ENOUGH:
            prepared = feature.prepare(*feature.files)
            times.append(best(partial(feature.python, prepared), 1))
    except OntoprobError as error:
        raise CaseError(error.code) from None
    except Exception as error:
        raise CaseError(f"crash: {error!r:.80}") from None
    finally:
        prepared = None
        gc.collect()
        gc.freeze()  # or each collection would walk all of Numba
    return min(times)


def command(feature: Feature, folder: Path, cap: float) -> float:
    """Of the whole process."""
    with chdir(folder), Path("errors.txt").open("w+") as errors:
        process = psutil.Popen([*ONTOPROB, *feature.words()], stdout=subprocess.DEVNULL, stderr=errors)
        process.rlimit(psutil.RLIMIT_CORE, (0, 0))
        process.rlimit(psutil.RLIMIT_CPU, (ceil(cap), ceil(cap) + 1))
        _, status, usage = os.wait4(process.pid, 0)
        process.wait()
        if status:
            errors.seek(0)
            is_slow = os.waitstatus_to_exitcode(status) == -signal.SIGXCPU
            raise CaseError(f"over {cap:g} s" if is_slow else " ".join(errors.read().split())[:80])
    return usage.ru_utime + usage.ru_stime


class Server:
    """Times are those of all of its processes."""

    def __init__(self, process: psutil.Popen, url: str, folder: Path) -> None:
        self._process, self._url, self._folder = process, url, folder
        self._seconds: dict[int, float] = {}
        self._start_up = self._spent()

    def __call__(self, request: Request) -> float:
        """The best of a few, after a first request that may have to start a process or build an index."""
        if request.target == START:
            return self._start_up
        times, end = [self._once(request)], time.perf_counter() + ENOUGH
        while len(times) < 3 or time.perf_counter() < end:
            times.append(self._once(request))
        return min(times[1:]) / (len(request.updates) or 1)

    def _once(self, request: Request) -> float:
        before = self._spent()
        with ThreadPoolExecutor(1) as pool:
            sending = pool.submit(self._send, request)
            while not wait([sending], 0.02).done:
                self._spent()  # A process that has had a long query ends with its answer.
        sending.result()
        return self._spent() - before

    def _send(self, request: Request) -> None:
        words = quote((self._folder / "words.txt").read_text()) if "{words}" in request.target else ""
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/sparql-update"}
        for body in [*map(str.encode, request.updates)] or [None]:
            sent = urllib.request.Request(
                self._url + request.target.replace("{words}", words), body, headers if body else {}
            )
            try:
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sent).read()
            except HTTPError as error:
                raise CaseError(f"{error.code} {' '.join(error.read().decode().split())[:60]}") from None

    def _spent(self) -> float:
        for process in (self._process, *self._process.children(recursive=True)):
            with suppress(OSError):
                # Linux's clock of a process, as clock_getcpuclockid gives it. What psutil reads moves in ticks.
                self._seconds[process.pid] = time.clock_gettime(~process.pid << 3 | 2)
        return sum(self._seconds.values())


@contextmanager
def serving(folder: Path, cap: float) -> Iterator[Server]:
    files = [folder / name for name in ("model.ttl", "data.ttl") if (folder / name).exists()]
    limits = ["--time-limit", str(cap), "--write-time-limit", str(cap)]
    with (log := folder / "server.txt").open("w") as out:
        line = [*ONTOPROB, "serve", *files, "--port", "0", "--write", "--quiet", *limits]
        process = psutil.Popen(line, stdout=out, stderr=out, env=os.environ | {"ONTOPROB_TOKEN": TOKEN})
    try:
        deadline = time.monotonic() + cap
        while not (urls := [word for word in log.read_text().split() if word.endswith("/sparql")]):
            if process.poll() is not None or time.monotonic() > deadline:
                raise CaseError(" ".join(log.read_text().split())[:80] or f"over {cap:g} s")
            time.sleep(0.05)
        yield Server(process, urls[0].removesuffix("/sparql"), folder)
    finally:
        process.terminate()
        process.wait()
