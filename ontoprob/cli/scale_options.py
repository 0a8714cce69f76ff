"""The options for facts in a store, and for work on a cluster."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ontoprob.cli.options import wrong_call

if TYPE_CHECKING:
    from ontoprob.scale.archive import Archive

_PANEL = "Large archives"

EndpointOption = Annotated[
    str | None,
    typer.Option("--endpoint", metavar="URL", help="Also read facts from this SPARQL store.", rich_help_panel=_PANEL),
]
Graphs = Annotated[
    list[str] | None,
    typer.Option(
        "--from-graph",
        metavar="IRI",
        help="A graph of the store to read. May be repeated. Default: its default graph.",
        rich_help_panel=_PANEL,
    ),
]
ToGraph = Annotated[
    str | None,
    typer.Option(
        "--to-graph",
        metavar="IRI",
        help="Write the results to this graph of the store, in place of earlier ones.",
        rich_help_panel=_PANEL,
    ),
]
UpdateEndpoint = Annotated[
    str | None,
    typer.Option(
        "--update-endpoint",
        metavar="URL",
        help="Where the store takes updates. Default: the endpoint, with /update for /query.",
        rich_help_panel=_PANEL,
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Work on the workers of this Dask scheduler.", rich_help_panel=_PANEL
    ),
]


def open_archive(
    files: Sequence[str],
    fetch: bool,
    output: Path | None,
    url: str | None,
    graphs: Sequence[str] | None,
    *,
    to_graph: str | None = None,
    update_url: str | None = None,
    scheduler: str | None = None,
    memory: int | None = None,
) -> Archive:
    """Reads the files, and refuses before the work a place that the results could not be written to."""
    for option, value in (("--from-graph", graphs), ("--to-graph", to_graph), ("--update-endpoint", update_url)):
        if value is not None and url is None:
            raise typer.BadParameter("It is about a store. Give that with --endpoint.", param_hint=option)
    from ontoprob.graph.writing import refuse_overwrite
    from ontoprob.scale.archive import archive

    endpoint = None
    if url is not None:
        from ontoprob.remote.endpoint import Endpoint

        with wrong_call("--endpoint"):
            endpoint = Endpoint(url, graphs or (), update_url)
    opened = archive(*files, endpoint=endpoint, scheduler=scheduler, memory=memory, fetch=fetch)
    if output:
        refuse_overwrite(output, opened.dataset)
    if endpoint and to_graph is not None:
        from ontoprob.remote.publishing import check_target

        check_target(endpoint, to_graph)
    return opened
