"""`ontoprob explain`."""

from typing import Annotated

import typer

from ontoprob.cli.delivery import ListingFormat, deliver, listing_format
from ontoprob.cli.options import Fetch, Files, Given, Memory, Output
from ontoprob.cli.scale_options import EndpointOption, Graphs, open_archive
from ontoprob.cli.terminal import progress
from ontoprob.results.formats import LISTINGS

_Target = Annotated[
    str | None, typer.Option("--target", metavar="TERM", help="The class or property, full or prefixed.")
]
_About = Annotated[
    list[str] | None,
    typer.Option("--about", metavar="IRI", help="The individual. Repeat it for each argument of a term with several."),
]
_Value = Annotated[
    str | None, typer.Option("--value", metavar="VALUE", help="The state or object to explain. Default: the likeliest.")
]
_Top = Annotated[
    int, typer.Option("--top", metavar="K", min=0, help="How many findings and numbers to list; 0 for all.")
]


def explain(
    files: Files,
    target: _Target = None,
    about: _About = None,
    value: _Value = None,
    top: _Top = 10,
    given: Given = None,
    format: ListingFormat = None,
    output: Output = None,
    memory: Memory = None,
    fetch: Fetch = False,
    endpoint: EndpointOption = None,
    graphs: Graphs = None,
) -> None:
    """Show what moved a posterior, or which findings conflict.

    It lists the evidence by weight, the MFrags and rules on the way, and the numbers of the model that matter most.
    With no --target, it looks for a conflict in all the evidence.
    """
    if (target is None) != (not about):
        raise typer.BadParameter("Give both, or neither to look for a conflict.", param_hint="--target and --about")
    format = listing_format(output, format, LISTINGS)
    with progress("Reading") as stage:
        archive = open_archive(files, fetch, output, endpoint, graphs, memory=memory)
        kb = archive.load(*filter(None, [target]), about=about or (), given=list(given or ()))
        stage("Explaining")
        result = kb.explain(target, about=about or (), value=value, top=top or None, memory=memory)
    impossible = "The evidence is impossible under this model. The rows of kind `conflict` cannot all hold."
    deliver(result, output, format, "the explanation", [impossible] if result.conflict else [])
