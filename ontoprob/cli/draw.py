"""`ontoprob draw`."""

from pathlib import Path
from typing import Annotated

import typer

from ontoprob.cli.delivery import deliver_picture
from ontoprob.cli.options import (
    About,
    Fetch,
    Files,
    Given,
    Memory,
    MethodOption,
    Seed,
    Targets,
    check_picture,
)
from ontoprob.cli.scale_options import EndpointOption, Graphs, open_archive
from ontoprob.cli.terminal import progress


def draw(
    files: Files,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.svg", help="Write the picture here.")],
    targets: Targets = None,
    about: About = None,
    given: Given = None,
    method: MethodOption = "auto",
    seed: Seed = 0,
    memory: Memory = None,
    fetch: Fetch = False,
    endpoint: EndpointOption = None,
    graphs: Graphs = None,
) -> None:
    """Draw the model, or the network that answers a question.

    The files are any mix of model and data. With --about or --target, the picture is the network.
    """
    check_picture(output, "-o")
    if given and not (targets or about):
        raise typer.BadParameter("Evidence does not show in the MTheory. Add --about.", param_hint="--given")
    with progress("Reading") as stage:
        archive = open_archive(files, fetch, output, endpoint, graphs, memory=memory)
        kb = archive.load(*targets or (), about=about or (), given=list(given or ()))
        stage("Drawing")
        picture = kb.draw(*targets or (), about=about or (), method=method, seed=seed, memory=memory)
    deliver_picture(picture, output)
