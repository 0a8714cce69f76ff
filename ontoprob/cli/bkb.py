"""`ontoprob bkb`."""

from pathlib import Path
from typing import Annotated

import typer

from ontoprob.cli.check import deliver_report
from ontoprob.cli.delivery import AnyFormat, deliver, deliver_picture, listing_format
from ontoprob.cli.options import Fetch, Files, Memory, Output, asked_format, check_picture, format_option
from ontoprob.cli.terminal import destination, progress, tell, tell_faults
from ontoprob.errors import OntoprobError
from ontoprob.results.formats import POSTERIOR_FORMATS, RDF_FORMATS
from ontoprob.results.wording import counted

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="""Reason with if-then rules that may be incomplete, cyclic or from sources that disagree.

    The files are Bayesian knowledge bases: .bkb, .bkf or RDF.""",
)

_BASE_FORMATS = ("bkb", *RDF_FORMATS)
_Given = Annotated[
    list[str] | None, typer.Option("--given", metavar="VAR=STATE", help="What is known. May be repeated.")
]
_Targets = Annotated[
    list[str] | None, typer.Option("--target", metavar="VAR", help="Only this variable. May be repeated.")
]


@app.command()
def update(
    files: Files,
    given: _Given = None,
    targets: _Targets = None,
    format: AnyFormat = None,
    output: Output = None,
    memory: Memory = None,
    fetch: Fetch = False,
) -> None:
    """Give each state's probability and its bounds."""
    format = listing_format(output, format)
    with progress("Reading") as stage:
        from ontoprob.toolkits import bkb

        base = bkb.load(*files, fetch=fetch, memory=memory)
        stage("Updating")
        beliefs = base.update(given or (), targets=targets or ())
        notes = beliefs.notes()
    deliver(beliefs, output, format, counted(len(beliefs), "posterior"), notes)


@app.command()
def revise(
    files: Files,
    given: _Given = None,
    format: AnyFormat = None,
    output: Output = None,
    memory: Memory = None,
    fetch: Fetch = False,
) -> None:
    """Give the likeliest complete inference, with its rules."""
    format = listing_format(output, format)
    with progress("Reading") as stage:
        from ontoprob.toolkits import bkb

        base = bkb.load(*files, fetch=fetch, memory=memory)
        stage("Revising")
        inference = base.revise(given or ())
        notes = inference.notes()
    deliver(inference, output, format, counted(len(inference), "state"), notes)


@app.command()
def fuse(
    files: Files,
    reliabilities: Annotated[
        list[str] | None,
        typer.Option(
            "--reliability",
            metavar="[NAME=]NUMBER",
            help="Of the named source, or of each in turn. May be repeated. Default: its bkb:reliability, or 1.",
        ),
    ] = None,
    format: Annotated[str | None, format_option(_BASE_FORMATS, "by the extension of OUT, or turtle")] = None,
    output: Output = None,
    fetch: Fetch = False,
) -> None:
    """Join several sources into one base, by their reliability.

    Each file is a source, under its name without the extension, unless its rules have a bkb:statedBy.
    """
    is_text = output and output.name.lower().removesuffix(".gz").endswith((".bkb", ".bkf"))
    format = asked_format(output, format or ("bkb" if is_text else None), _BASE_FORMATS) or "turtle"
    asked = _reliabilities(reliabilities or [])
    with progress("Fusing"):
        from ontoprob.formats.bkb.triples import size_text
        from ontoprob.toolkits import bkb

        base = bkb.fuse(*files, reliabilities=asked, fetch=fetch)
    if output:
        base.save(output, format)
    else:
        with destination(None) as out:
            base.write(out, format)
    tell(f"Fused {', '.join(f'{name} ({reliability:g})' for name, reliability in base.reliabilities.items())}.")
    if output:
        tell(f"Wrote {size_text(base.base)} to {output}.")
    tell_faults(base.warnings, "warning")


@app.command()
def check(
    files: Files,
    format: Annotated[str | None, format_option(POSTERIOR_FORMATS, "table")] = None,
    output: Output = None,
    memory: Memory = None,
    fetch: Fetch = False,
) -> None:
    """Name the rules that conflict, and those that are missing.

    The status is 1 if rules break mutual exclusion or normalisation. Missing rules are warnings.
    """
    format = asked_format(output, format, POSTERIOR_FORMATS) or "table"
    with progress("Checking"):
        from ontoprob.graph.writing import refuse_overwrite
        from ontoprob.results.report import Report
        from ontoprob.toolkits import bkb

        try:
            base = bkb.load(*files, fetch=fetch, memory=memory)
        except OntoprobError as error:
            if output:  # with the input unread, there is no telling whether it is part of that
                raise
            report = Report(error.faults)
        else:
            if output:
                refuse_overwrite(output, base.inputs)
            report = base.check()
    deliver_report(report, output, format)


@app.command()
def draw(
    files: Files,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.svg", help="Write the picture here.")],
    given: _Given = None,
    targets: _Targets = None,
    memory: Memory = None,
    fetch: Fetch = False,
) -> None:
    """Draw the I-nodes and S-nodes, with the posteriors."""
    check_picture(output, "-o")
    with progress("Drawing"):
        from ontoprob.toolkits import bkb

        picture = bkb.load(*files, fetch=fetch, memory=memory).draw(given or (), targets=targets or ())
    deliver_picture(picture, output)


def _reliabilities(given: list[str]) -> dict[str, float] | list[float]:
    parts = [each.rpartition("=") for each in given]
    try:
        numbers = [float(number) for _, _, number in parts]
    except ValueError:
        raise typer.BadParameter("Give a number, as in Eleni=0.8.", param_hint="--reliability") from None
    if len({bool(name) for name, _, _ in parts}) > 1:
        raise typer.BadParameter("Name the source in all of them, or in none.", param_hint="--reliability")
    if not (parts and parts[0][0]):
        return numbers
    named = {name.strip(): number for (name, _, _), number in zip(parts, numbers, strict=True)}
    if len(named) < len(parts):
        raise typer.BadParameter("Name each source once.", param_hint="--reliability")
    return named
