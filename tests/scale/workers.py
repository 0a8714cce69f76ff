"""A Dask scheduler on loopback, with worker processes that can be killed."""

import subprocess
import sys
from contextlib import contextmanager

from distributed import Client, LocalCluster


@contextmanager
def scheduler():
    """A client of a scheduler with no workers."""
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://", "silence_logs": 50}
    with (
        LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def workers(client, count, prefix=lambda _: []):
    """Processes with one thread each, and nothing that would start them again. `prefix` starts each one's command."""
    options = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1", "--memory-limit=0"]
    command = [sys.executable, "-m", "distributed.cli.dask_worker", client.scheduler.address, *options]
    before = len(client.nthreads())
    processes = [subprocess.Popen([*prefix(n), *command], stderr=subprocess.DEVNULL) for n in range(count)]
    try:
        client.wait_for_workers(before + count, timeout=120)
        yield processes
    finally:
        for process in processes:
            process.kill()
            process.wait()
