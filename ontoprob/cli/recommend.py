"""`ontoprob visitors recommend`, `counts`, `types` and `trips`."""

import os
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from ontoprob.cli.delivery import AnyFormat, ListingFormat, deliver, listing_format
from ontoprob.cli.options import Dates, Decimal, Encoding, Fetch, Files, Output, asked_format, format_option
from ontoprob.cli.terminal import progress
from ontoprob.cli.visitor_options import Baskets, Columns, read_museum
from ontoprob.results.formats import LISTINGS, RDF_FORMATS
from ontoprob.results.wording import counted


class SeenCommand(TyperCommand):
    """Lets one `--seen` take all the words up to the next option or file."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for word in args:
            is_item = not (word.startswith("-") or os.path.isfile(word))  # noqa: PTH113, as it never raises
            is_further = spread[-2:-1] == ["--seen"] and is_item
            spread += ["--seen", word] if is_further else [word]
        return super().parse_args(ctx, spread)


def recommend(
    files: Files,
    seen: Annotated[
        list[str] | None,
        typer.Option(metavar="ITEM...", help="What was seen, the latest last."),
    ] = None,
    visitor: Annotated[str | None, typer.Option(metavar="NAME", help="Start from what this visitor saw.")] = None,
    likes: Annotated[
        list[str] | None, typer.Option(metavar="CONCEPT", help="Only items with this class or value. May be repeated.")
    ] = None,
    new: Annotated[bool, typer.Option("--new", help="Only items that nobody has visited.")] = False,
    top: Annotated[int, typer.Option("--top", metavar="K", min=1, help="How many items.")] = 10,
    column: Columns = None,
    baskets: Baskets = False,
    dates: Dates = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    format: AnyFormat = None,
    output: Output = None,
    fetch: Fetch = False,
) -> None:
    """Rank what to show a visitor next, and say why.

    The files are any mix of visit logs, counts and descriptions of the collection.
    """
    format = listing_format(output, format)
    with progress("Reading") as stage:
        museum = read_museum(files, column, baskets, dates, encoding, fetch, decimal)
        stage("Fitting")
        found = museum.recommend(seen or (), visitor=visitor, likes=likes or (), new=new, top=top)
    deliver(found, output, format, counted(len(found), "recommendation"))


def counts(
    files: Files,
    at_least: Annotated[int, typer.Option(metavar="N", min=1, help="Leave out the counts below this.")] = 1,
    column: Columns = None,
    baskets: Baskets = False,
    dates: Dates = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    format: Annotated[str | None, format_option(RDF_FORMATS, "turtle")] = None,
    output: Output = None,
    fetch: Fetch = False,
) -> None:
    """Write a log's counts, or merge those of several sites.

    They name no visitor, and serve recommend in place of the log.
    """
    format = asked_format(output, format, RDF_FORMATS) or "turtle"
    with progress("Counting"):
        found = read_museum(files, column, baskets, dates, encoding, fetch, decimal).counts(at_least=at_least)
    deliver(found, output, format, f"the {found}")


def types(
    files: Files,
    each: Annotated[bool, typer.Option("--each", help="List each trip, with the name of its visitor.")] = False,
    column: Columns = None,
    dates: Dates = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    format: ListingFormat = None,
    output: Output = None,
    fetch: Fetch = False,
) -> None:
    """Find the share of each type of visitor and of each context.

    It goes by dwell times and paths.
    """
    format = listing_format(output, format, LISTINGS)
    with progress("Learning"):
        found = read_museum(files, column, False, dates, encoding, fetch, decimal).types(each=each)
    deliver(found, output, format, counted(len(found), "row"))


def trips(
    files: Files,
    column: Columns = None,
    dates: Dates = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    format: AnyFormat = None,
    output: Output = None,
    fetch: Fetch = False,
) -> None:
    """Describe each trip, without its visitor. As RDF, it is evidence for learn and infer."""
    format = listing_format(output, format)
    with progress("Reading"):
        found = read_museum(files, column, False, dates, encoding, fetch, decimal).trips()
    deliver(found, output, format, counted(len(found), "trip"))
