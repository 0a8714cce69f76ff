"""`ontoprob visitors rules`, `groups` and `interests`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ontoprob.cli.delivery import AnyFormat, deliver, listing_format
from ontoprob.cli.options import Dates, Decimal, Encoding, Fetch, Files, Output, check_picture
from ontoprob.cli.terminal import progress, tell
from ontoprob.cli.visitor_options import Baskets, Columns, column_roles, read_museum
from ontoprob.results.wording import counted


def _items(help: str) -> Any:
    return typer.Option(metavar="ITEM", help=f"{help} May be repeated.")


def rules(
    files: Files,
    support: Annotated[float, typer.Option(metavar="SHARE", help="The least share of trips with both sides.")] = 0.01,
    confidence: Annotated[float, typer.Option(metavar="SHARE", help="The least confidence.")] = 0.25,
    alpha: Annotated[float, typer.Option(metavar="P", help="The accepted risk of any rule of chance.")] = 0.05,
    longest: Annotated[
        int | None, typer.Option(metavar="N", help="The most terms on the left. Default: 3, or any if unfiltered.")
    ] = None,
    unfiltered: Annotated[bool, typer.Option("--unfiltered", "--all", help="Keep chance and redundant rules.")] = False,
    items_only: Annotated[bool, typer.Option("--items-only", help="Do not generalise up the ontology.")] = False,
    column: Columns = None,
    baskets: Baskets = False,
    dates: Dates = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    format: AnyFormat = None,
    output: Output = None,
    fetch: Fetch = False,
) -> None:
    """Find what is seen together, as association rules.

    Those of chance and redundant ones are left out. The files are visit logs and the collection.
    As RDF, the rules are SWRL with confidences.
    """
    format = listing_format(output, format)
    with progress("Reading") as stage:
        museum = read_museum(files, column, baskets, dates, encoding, fetch, decimal)
        stage("Finding rules")
        found = museum.rules(
            support, confidence, alpha=alpha, longest=longest, unfiltered=unfiltered, generalise=not items_only
        )
    deliver(found, output, format, counted(len(found), "rule"))


def groups(
    files: Files,
    depth: Annotated[int, typer.Option(metavar="N", help="How many levels of groups to give.")] = 2,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Leave out this header or number. May be repeated.")
    ] = None,
    members: Annotated[bool, typer.Option("--members", help="Name the members of each group.")] = False,
    map: Annotated[Path | None, typer.Option(metavar="OUT.svg", help="Also draw a self-organising map.")] = None,
    table: Annotated[bool, typer.Option("--table", help="The file is a table of attributes, not a log.")] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the orders in which rows are taken in.")] = 0,
    column: Columns = None,
    baskets: Baskets = False,
    dates: Dates = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    format: AnyFormat = None,
    output: Output = None,
    fetch: Fetch = False,
) -> None:
    """Find a hierarchy of groups of visitors, by COBWEB.

    The files are visit logs and the collection, or one table of attributes. As RDF, the groups are OWL classes.
    """
    if output and output.suffix.lower() == ".svg" and not (map or format):
        map, output = output, None
    format = listing_format(output, format)
    check_picture(map, "--map")
    with progress("Grouping") as stage:
        from ontoprob.toolkits.visitors import grouping

        found = grouping.groups(
            *files,
            table=table,
            ignore=ignore or (),
            depth=depth,
            members=members,
            seed=seed,
            columns=column_roles(column),
            baskets=baskets,
            dates=dates,
            decimal=decimal,
            encoding=encoding,
            fetch=fetch,
        )
        if map:
            stage("Drawing")
            (picture := found.map()).save(map)
    deliver(found, output, format, counted(len(found), "group"))
    if map:
        tell(f"Drew {picture.summary} in {map}.")


def interests(
    files: Files,
    visitor: Annotated[str | None, typer.Option(metavar="NAME", help="A visitor of the log.")] = None,
    seen: Annotated[
        list[str] | None, typer.Option(metavar="ITEM...", help="What was seen just now, the latest last.")
    ] = None,
    like: Annotated[list[str] | None, _items("Counts double.")] = None,
    dislike: Annotated[list[str] | None, _items("Counts against its concepts and words.")] = None,
    half_life: Annotated[
        float, typer.Option(metavar="DAYS", help="The age at which a visit counts half. Without times, in visits.")
    ] = 90,
    language: Annotated[str, typer.Option(metavar="TAG", help="Of the items' labels and descriptions.")] = "en",
    column: Columns = None,
    baskets: Baskets = False,
    dates: Dates = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    format: AnyFormat = None,
    output: Output = None,
    fetch: Fetch = False,
) -> None:
    """Show one visitor's interests, from general to specific.

    The files are the collection, and for --visitor the visit logs.
    """
    format = listing_format(output, format)
    with progress("Reading"):
        found = read_museum(files, column, baskets, dates, encoding, fetch, decimal).interests(
            visitor, seen=seen or (), like=like or (), dislike=dislike or (), half_life=half_life, language=language
        )
    deliver(found, output, format, counted(len(found), "interest"))
