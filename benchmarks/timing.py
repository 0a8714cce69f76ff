"""CPU time, which a busy machine disturbs less than it does the clock."""

import resource
import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def cpu_seconds() -> float:
    """Of all threads of this process, and of its children that have ended."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(job: Callable[[], Result], runs: int = 1) -> tuple[Result, float]:
    """The last result, and the least time."""
    times = []
    for _ in range(runs):
        start, result = cpu_seconds(), job()
        times.append(cpu_seconds() - start)
    return result, min(times)


def best(job: Callable[[], object], runs: int) -> float:
    return timed(job, runs)[1]
