"""`ontoprob learn`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from ontoprob.cli.options import Fetch, Files, Memory, asked_format, format_option
from ontoprob.cli.scale_options import EndpointOption, Graphs, Scheduler, open_archive
from ontoprob.cli.terminal import destination, progress, tell, tell_faults
from ontoprob.results.formats import RDF_FORMATS


def learn(
    files: Files,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="MODEL", help="Write the model here. Default: print it."),
    ] = None,
    format: Annotated[str | None, format_option(RDF_FORMATS, "by the extension of MODEL, or turtle")] = None,
    target: Annotated[
        str | None, typer.Option(metavar="TERM", help="Also fit how much each term's evidence counts for this one.")
    ] = None,
    smoothing: Annotated[
        float, typer.Option(metavar="COUNT", help="Imaginary examples for each state, so the unseen stays possible.")
    ] = 1.0,
    back_off: Annotated[bool, typer.Option(help="Smooth a row towards the row with one given fewer.")] = True,
    starts: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="How often to run EM. Default: 1, or 5 for unnamed states.")
    ] = None,
    iterations: Annotated[int, typer.Option(metavar="N", min=1, help="The most that EM takes from one start.")] = 500,
    tolerance: Annotated[
        float, typer.Option(metavar="GAIN", min=0, help="EM stops when the log likelihood gains no more than this.")
    ] = 1e-5,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Of the starts, and the folds of calibration.")] = 0,
    trace: Annotated[bool, typer.Option("--trace", help="Show the likelihood at each iteration.")] = False,
    suggest: Annotated[
        bool, typer.Option("--suggest", help="Also say which values pgmpy's structure search would give each term.")
    ] = False,
    memory: Memory = None,
    fetch: Fetch = False,
    endpoint: EndpointOption = None,
    graphs: Graphs = None,
    scheduler: Scheduler = None,
) -> None:
    """Fill in each `learn` of a model from the data.

    The files are any mix of model and data. The model is written without the data.
    """
    format = asked_format(output, format, RDF_FORMATS) or "turtle"
    if not 0 <= smoothing < math.inf:
        raise typer.BadParameter("It must be a number from 0 up.", param_hint="--smoothing")
    with progress("Reading") as stage:
        archive = open_archive(files, fetch, output, endpoint, graphs, scheduler=scheduler, memory=memory)
        stage("Learning")
        model = archive.learn(
            smoothing,
            target=target,
            back_off=back_off,
            starts=starts,
            iterations=iterations,
            tolerance=tolerance,
            seed=seed,
            suggest=suggest,
        )

    with destination(output) as out:
        model.write(out, format)
    for start, iteration, likelihood, objective in model.trace if trace else ():
        tell(f"Start {start}, iteration {iteration}: log likelihood {likelihood:.6f}, objective {objective:.6f}")
    for line in model.summary:
        tell(line)
    if output:
        tell(f"Wrote the model to {output}.")
    tell_faults(model.warnings, "warning")
