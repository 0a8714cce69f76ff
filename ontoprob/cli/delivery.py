"""A result goes to the file of `-o`, or else to standard output."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from ontoprob.cli.options import asked_format, format_option
from ontoprob.cli.terminal import default_listing, destination, has_colour, progress, show, tell, tell_faults
from ontoprob.results.formats import LISTINGS, POSTERIOR_FORMATS

if TYPE_CHECKING:
    from ontoprob.results.explanation import Explanation
    from ontoprob.results.pictures.picture import Picture
    from ontoprob.results.tabulated import Tabulated

_DEFAULT = "table on a terminal, else csv"
ListingFormat = Annotated[str | None, format_option(LISTINGS, _DEFAULT)]
AnyFormat = Annotated[str | None, format_option(POSTERIOR_FORMATS, _DEFAULT)]


def listing_format(output: Path | None, format: str | None, offered: Sequence[str] = POSTERIOR_FORMATS) -> str:
    return asked_format(output, format, offered) or default_listing()


def deliver(
    result: Tabulated | Explanation, output: Path | None, format: str, what: str, notes: Iterable[str] = ()
) -> None:
    """`what` tells what a file holds. The `notes` are those under the table, which are told where it is not shown."""
    if output:
        with progress("Writing"):
            result.save(output, format)
        tell(f"Wrote {what} to {output}.")
    elif format == "table":
        show(result.table(colour=has_colour(sys.stdout)))
    else:
        with destination(None) as out:
            result.write(out, format)
    for line in notes if output or format != "table" else ():
        tell(line)
    tell_faults(result.warnings, "warning")


def deliver_picture(picture: Picture, output: Path) -> None:
    picture.save(output)
    tell(f"Wrote {output}: {picture.summary}.")
    tell_faults(picture.warnings, "warning")
