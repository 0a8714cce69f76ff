"""`ontoprob evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from ontoprob.cli.delivery import ListingFormat, listing_format
from ontoprob.cli.options import (
    Fetch,
    Files,
    Memory,
    MethodOption,
    Output,
    check_picture,
    load_input,
)
from ontoprob.cli.terminal import destination, progress, tell, tell_faults
from ontoprob.results.formats import LISTINGS


def evaluate(
    files: Files,
    target: Annotated[str, typer.Option(metavar="TERM", help="The uncertain class or property to predict.")],
    folds: Annotated[int | None, typer.Option(metavar="N", min=2, help="How many folds. Default: 5.")] = None,
    folds_by: Annotated[
        str | None,
        typer.Option(metavar="PROPERTY", help="Cases with one value stay together. Up to 10 values are a fold each."),
    ] = None,
    test: Annotated[
        str | None,
        typer.Option(metavar="PATTERN", help="In place of folds: test each ?this that matches, and learn on the rest."),
    ] = None,
    train: Annotated[
        str | None, typer.Option(metavar="PATTERN", help="With --test: learn only on each other ?this that matches.")
    ] = None,
    calibrate: Annotated[bool, typer.Option(help="Fit how much each term's evidence counts, as `learn` does.")] = True,
    smoothing: Annotated[float, typer.Option(metavar="COUNT", min=0, help="As in `learn`.")] = 1.0,
    plot: Annotated[Path | None, typer.Option(metavar="OUT.svg", help="Write the reliability plot here.")] = None,
    format: ListingFormat = None,
    output: Output = None,
    method: MethodOption = "auto",
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Of the folds, the learner and the sampler.")] = 0,
    memory: Memory = None,
    fetch: Fetch = False,
) -> None:
    """Cross-validate how well the model predicts a term.

    The files are any mix of model and data. Each known value of the target is hidden in turn, and predicted by a model
    that was learned and calibrated without its case.
    """
    format = listing_format(output, format, LISTINGS)
    check_picture(plot, "--plot")
    if folds and test is not None:
        raise typer.BadParameter("It takes the place of folds. Leave out --folds.", param_hint="--test")
    if train is not None and test is None:
        raise typer.BadParameter("It needs --test too.", param_hint="--train")
    with progress("Reading") as stage:
        kb = load_input(files, fetch, output, plot)
        result = kb.evaluate(
            target,
            folds=folds,
            folds_by=folds_by,
            test=test,
            train=train,
            calibrate=calibrate,
            smoothing=smoothing,
            method=method,
            seed=seed,
            memory=memory,
            progress=stage,
        )

    with destination(output) as out:
        result.write(out, format)
    if output:
        tell(f"Wrote the scores to {output}.")
    if plot:
        result.save(plot, "svg")
        tell(f"Wrote the plot to {plot}.")
    if result.notice and (output or format != "table"):
        tell(result.notice)
    tell_faults(result.warnings, "warning")
