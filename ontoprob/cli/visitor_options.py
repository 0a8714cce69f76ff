"""What the commands of `ontoprob visitors` share."""

from typing import TYPE_CHECKING, Annotated

import typer

from ontoprob.cli.options import Dates, Decimal, Encoding

if TYPE_CHECKING:
    from ontoprob.toolkits.visitors.museum import Museum

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=HEADER",
        help="The column of item, visitor, trip, step, time, dwell or rating. May be repeated.",
    ),
]
Baskets = Annotated[bool, typer.Option("--baskets", help="Each line of the log is a basket.")]


def column_roles(column: Columns) -> dict[str, str]:
    pairs = [each.partition("=") for each in column or ()]
    if not all(role and header for role, _, header in pairs):
        raise typer.BadParameter("Give a role and a header, as in item=stop.", param_hint="--column")
    return {role.strip().lower(): header for role, _, header in pairs}


def read_museum(
    files: list[str],
    column: Columns,
    baskets: bool,
    dates: Dates,
    encoding: Encoding,
    fetch: bool,
    decimal: Decimal,
) -> "Museum":
    columns = column_roles(column)
    from ontoprob.toolkits.visitors.museum import visitors

    return visitors(
        *files, columns=columns, baskets=baskets, dates=dates, decimal=decimal, encoding=encoding, fetch=fetch
    )
