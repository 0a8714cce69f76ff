"""`ontoprob export`."""

from pathlib import Path
from typing import Annotated

import typer

from ontoprob.cli.options import (
    About,
    Fetch,
    Files,
    Given,
    Targets,
    check_folder,
    format_option,
    wrong_call,
)
from ontoprob.cli.scale_options import EndpointOption, Graphs, open_archive
from ontoprob.cli.terminal import progress, tell, tell_faults
from ontoprob.results.formats import EXPORT_FORMATS, choose_export_format


def export(
    files: Files,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="Write to this file. Its extension picks the format.")
    ],
    format: Annotated[str | None, format_option(list(EXPORT_FORMATS), "by the extension of OUT")] = None,
    targets: Targets = None,
    about: About = None,
    given: Given = None,
    fetch: Fetch = False,
    endpoint: EndpointOption = None,
    graphs: Graphs = None,
) -> None:
    """Write a network, a model or videos for another tool.

    The files are any mix of model and data. OUT.bif, .xmlbif, .net, .xdsl and .uai get the network that bears on
    --target and --about, or the whole of it; OUT.json beside it gives the evidence and the IRIs behind the names.
    OUT.ubf or .owl gets the model and its findings in PR-OWL 2, for UnBBayes. OUT.mp7.xml gets the videos in MPEG-7.
    """
    with wrong_call("--format" if format else "-o"):
        chosen = choose_export_format(output, format)
    if endpoint is not None and chosen in ("prowl", "mpeg7"):
        raise typer.BadParameter("Only a network is exported from a store. Give files.", param_hint="--endpoint")
    check_folder(output)
    with progress("Reading") as stage:
        archive = open_archive(files, fetch, output, endpoint, graphs)
        kb = archive.load(*targets or (), about=about or (), given=list(given or ()))
        stage("Writing")
        exported = kb.export(output, *targets or (), about=about or (), format=format)
    for line in exported.summary:
        tell(line)
    tell_faults(exported.warnings, "warning")
