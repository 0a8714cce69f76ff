"""`ontoprob scenes`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from ontoprob.cli.delivery import AnyFormat, ListingFormat, deliver, deliver_picture, listing_format
from ontoprob.cli.options import Encoding, Files, Output, check_picture
from ontoprob.cli.terminal import progress, tell
from ontoprob.results.formats import LISTINGS, POSTERIOR_FORMATS
from ontoprob.results.wording import counted

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Scene graphs: what goes with what in images, and how possibly."
)

_ENTITY = typer.Option("--entity", metavar="NAME", help="A name such as vase, or a synset such as vase.n.01.")
_Query = Annotated[
    list[str] | None,
    typer.Option("--query", "-q", metavar="TEXT", help="Such as 'vase on table, not window'. May be repeated."),
]
_Given = Annotated[
    list[str] | None, typer.Option("--given", metavar="TEXT", help="Evidence, written like a query. May be repeated.")
]
_Train = Annotated[
    list[str] | None,
    typer.Option("--train", metavar="FILE", help="Scene graphs to learn relations from. May be repeated."),
]
_Show = Annotated[
    Literal["answers", "degrees", "base"],
    typer.Option("--show", case_sensitive=False, help="What to list. RDF holds all three."),
]


@app.command()
def detect(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE", hidden=True)],
    train: _Train = None,
    model: Annotated[
        str, typer.Option(metavar="NAME", help="A detector on Hugging Face, or its folder.")
    ] = "facebook/detr-resnet-50",
    download: Annotated[bool, typer.Option("--download", help="Fetch the detector from Hugging Face.")] = False,
    threshold: Annotated[float, typer.Option(metavar="P", min=0, max=1, help="The least confidence to keep.")] = 0.7,
    encoding: Encoding = None,
    format: AnyFormat = None,
    output: Output = None,
) -> None:
    """Find the objects in images and, with --train, their relations."""
    format = listing_format(output, format)
    with progress("Reading") as stage:
        from ontoprob.toolkits import scenes

        found = scenes.detect(
            *images,
            train=train or (),
            model=model,
            download=download,
            threshold=threshold,
            encoding=encoding,
            progress=stage,
        )
    deliver(found, output, format, found.title)
    if not train:
        tell("For relations, add --train with some scene graphs.")


@app.command()
def build(files: Files, encoding: Encoding = None, format: AnyFormat = None, output: Output = None) -> None:
    """Merge scene graphs into one graph of counts. Write it with -o world.ttl.

    The files are any mix of Visual Genome, GQA, tables of triples, detections, and graphs that were built before.
    """
    format = listing_format(output, format)
    with progress("Merging"):
        from ontoprob.toolkits import scenes

        world = scenes.build(*files, encoding=encoding)
    deliver(world, output, format, f"{world.title},")


@app.command()
def related(
    files: Files,
    entity: Annotated[str, _ENTITY],
    top: Annotated[int, typer.Option("--top", metavar="K", min=1, help="How many relations.")] = 20,
    encoding: Encoding = None,
    format: ListingFormat = None,
    output: Output = None,
) -> None:
    """List an entity's strongest relations.

    -o OUT.svg draws them.
    """
    format = _format(output, format, LISTINGS)
    with progress("Reading"):
        from ontoprob.toolkits import scenes

        found = scenes.related(*files, entity=entity, top=top, encoding=encoding)
    if output and format == "svg":
        deliver_picture(found.draw(), output)
    else:
        deliver(found, output, format, counted(len(found), "relation"))


@app.command()
def possible(
    files: Files,
    entity: Annotated[str | None, _ENTITY] = None,
    query: _Query = None,
    given: _Given = None,
    show: _Show = "answers",
    depth: Annotated[int, typer.Option(metavar="N", min=1, help="How many steps from the entity.")] = 2,
    top: Annotated[int, typer.Option(metavar="K", min=1, help="How many relations out of each entity.")] = 4,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Decides where cycles are broken.")] = 0,
    scene: Annotated[str | None, typer.Option(metavar="FILE", help="Flag this scene's implausible relations.")] = None,
    threshold: Annotated[
        float, typer.Option(metavar="D", min=0, max=1, help="With --scene: the least plausible degree.")
    ] = 0.3,
    encoding: Encoding = None,
    format: AnyFormat = None,
    output: Output = None,
) -> None:
    """Say how possible things are, or judge a new scene.

    With --entity: the possibility and necessity of what is around it. -o OUT.svg draws the possibilistic graph.

    With --scene: which of its relations are implausible.
    """
    if (entity is None) == (scene is None) or (scene and (query or given or show != "answers")):
        raise typer.BadParameter("Give either --entity, with any --query, --given and --show, or --scene.")
    format = listing_format(output, format) if entity is None else _format(output, format, POSTERIOR_FORMATS)
    with progress("Reading"):
        from ontoprob.toolkits import scenes

        found = (
            scenes.judge(*files, scene=scene or "", threshold=threshold, encoding=encoding)
            if entity is None
            else scenes.possible(
                *files,
                entity=entity,
                query=query or (),
                given=given or (),
                depth=depth,
                top=top,
                seed=seed,
                encoding=encoding,
            )
        )
    if not isinstance(found, scenes.Possibilities):
        deliver(found, output, format, counted(len(found), "verdict"))
    elif output and format == "svg":
        deliver_picture(found.draw(), output)
    elif show == "answers" or format not in LISTINGS:
        deliver(found, output, format, counted(len(found), "answer"))
    elif show == "degrees":
        deliver(degrees := found.degrees(), output, format, counted(len(degrees), "conditional"))
    else:
        deliver(base := found.base(), output, format, counted(len(base), "clause"))


def _format(output: Path | None, format: str | None, offered: Sequence[str]) -> str:
    """For a result that can be drawn too."""
    if output and output.suffix.lower() in (".svg", ".png", ".pdf", ".jpg") and format is None:
        check_picture(output, "-o")
        return "svg"
    return listing_format(output, format, offered)
