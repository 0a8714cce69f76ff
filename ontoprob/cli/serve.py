"""`ontoprob serve`."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from ontoprob.cli.options import Fetch, Memory, MethodOption, Seed, size_in_bytes
from ontoprob.cli.terminal import progress, tell, tell_faults
from ontoprob.results.wording import counted
from ontoprob.server import dump as dump_store
from ontoprob.server import start
from ontoprob.server.settings import Settings

_TOKEN = "ONTOPROB_TOKEN"


def _size(name: str, help: str, default: int) -> Any:
    return typer.Option(name, metavar="SIZE", parser=size_in_bytes, help=f"{help} Default: {default >> 20}M.")


def _seconds(name: str, help: str) -> Any:
    return typer.Option(name, metavar="SECONDS", help=help)


def serve(
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE", hidden=True)] = None,
    port: Annotated[int, typer.Option("--port", metavar="N", help="With 0, any free one.")] = Settings.port,
    host: Annotated[
        str, typer.Option("--host", metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets other machines read it all.")
    ] = Settings.host,
    write: Annotated[
        bool, typer.Option("--write", help=f"Accept updates that have the token: ${_TOKEN}, or else a random one.")
    ] = False,
    store: Annotated[Path | None, typer.Option("--store", metavar="DIR", help="Keep the data in this folder.")] = None,
    dump: Annotated[
        Path | None, typer.Option("--dump", metavar="OUT.trig", help="Write the store's dump, and do not serve.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option("--allow-host", metavar="NAME", help="Answer to this name too. May be repeated.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option("--allow-origin", metavar="URL", help="Let the pages of this site ask. May be repeated."),
    ] = None,
    time_limit: Annotated[float, _seconds("--time-limit", "For a query.")] = Settings.time_limit,
    write_time_limit: Annotated[float, _seconds("--write-time-limit", "For a write.")] = Settings.write_time_limit,
    body_limit: Annotated[int | None, _size("--body-limit", "The largest request.", Settings.body_limit)] = None,
    result_limit: Annotated[int | None, _size("--result-limit", "The largest result.", Settings.result_limit)] = None,
    query_memory: Annotated[
        int | None, _size("--query-memory", "What a plain query may use.", Settings.query_memory)
    ] = None,
    quiet: Annotated[bool, typer.Option("--quiet", help="Do not log the requests.")] = False,
    method: MethodOption = "auto",
    seed: Seed = 0,
    memory: Memory = None,
    fetch: Fetch = False,
) -> None:
    """Start a SPARQL endpoint and a workbench in the browser.

    The files are any mix of model and data. Facts, entailments and posteriors are all in the default graph. Unless
    told otherwise, it is read-only and answers this machine alone.
    """
    if dump:
        if files or write or not store:
            raise typer.BadParameter("It takes a --store, and no files and no --write.", param_hint="--dump")
        tell(f"Wrote {counted(dump_store(store, dump), 'quad')} to {dump}.")
        return
    if not (files or store or write):
        raise typer.BadParameter("Give the files to serve, a --store, or --write to start empty.", param_hint="FILE")
    if store and not (files or write or store.expanduser().exists()):
        raise typer.BadParameter(f"There is no store at {store}, and no file to fill one.", param_hint="--store")
    settings = Settings(
        files or (),
        store=store,
        host=host,
        port=port,
        write=write,
        token=os.environ.get(_TOKEN),
        allow_hosts=allow_host or (),
        allow_origins=allow_origin or (),
        time_limit=time_limit,
        write_time_limit=write_time_limit,
        body_limit=body_limit or Settings.body_limit,
        result_limit=result_limit or Settings.result_limit,
        query_memory=query_memory or Settings.query_memory,
        log=not quiet,
        method=method,
        seed=seed,
        memory=memory,
        fetch=fetch,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with progress("Starting") as stage:
        server = start(settings, stage)
    with server, suppress(KeyboardInterrupt):
        tell_faults(server.warnings, "warning")
        tell(f"Workbench        {server.url}/")
        tell(f"SPARQL endpoint  {server.endpoint}")
        if write:
            tell(f"Token for writes {f'in ${_TOKEN}' if settings.token else server.token}")
        if server.is_public:
            tell("Anyone who can reach this machine can read all the data, and nothing is encrypted.")
        keeping = f"Writes are kept in {store}." if store else "Writes are lost when it stops: --store keeps them."
        tell(f"{keeping if write else 'It is read-only.'} Press Ctrl+C to stop.")
        server.wait()
