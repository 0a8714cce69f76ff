"""`ontoprob advise`."""

from typing import Annotated

import typer

from ontoprob.cli.delivery import ListingFormat
from ontoprob.cli.options import About, Fetch, Files, Given, Memory, Output, asked_format
from ontoprob.cli.scale_options import EndpointOption, Graphs, open_archive
from ontoprob.cli.terminal import default_listing, destination, progress, show, tell, tell_faults
from ontoprob.results.formats import LISTINGS
from ontoprob.results.wording import counted

_SCREENFUL = 20
"""How many choices and observations a terminal is shown, unless the table is asked for by name."""

_Targets = Annotated[
    list[str] | None,
    typer.Option(
        "--target",
        metavar="TERM",
        help="What you want to know, or a decision to make. May be repeated. Default: every decision.",
    ),
]


def advise(
    files: Files,
    targets: _Targets = None,
    about: About = None,
    given: Given = None,
    format: ListingFormat = None,
    output: Output = None,
    memory: Memory = None,
    fetch: Fetch = False,
    endpoint: EndpointOption = None,
    graphs: Graphs = None,
) -> None:
    """Say what to observe next, and which decision is best.

    The files are any mix of model and data.
    """
    asked = asked_format(output, format, LISTINGS)
    format = asked or default_listing()
    with progress("Reading") as stage:
        archive = open_archive(files, fetch, output, endpoint, graphs, memory=memory)
        kb = archive.load(*targets or (), about=about or (), given=list(given or ()))
        stage("Weighing")
        advice = kb.advise(*targets or (), about=about or (), memory=memory)

    if output:
        advice.save(output, format)
        tell(f"Wrote {counted(len(advice), 'row')} of advice to {output}.")
    elif format == "table":
        show(advice.table(None if asked else _SCREENFUL))
        if not asked and max(advice.options["is_best"].sum(), len(advice.observations)) > _SCREENFUL:
            tell("Get all with --format table or -o advice.csv.")
    else:
        with destination(None) as out:
            advice.write(out, format)
    if advice.notice and format != "table":
        tell(advice.notice)
    tell_faults(advice.warnings, "warning")
