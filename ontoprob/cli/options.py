"""The arguments and options that commands share."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ontoprob.errors import Fault, FileError
from ontoprob.results.formats import choose_format
from ontoprob.results.pictures.picture import refuse_other_formats

if TYPE_CHECKING:
    from ontoprob.knowledge_base import KnowledgeBase

_UNITS = "KMGT"


def size_in_bytes(size: str) -> int:
    match = re.fullmatch(rf"(\d*\.?\d+) *([{_UNITS}])(?:I?B)?", size.strip().upper())
    if not match or not float(match[1]):
        raise typer.BadParameter(f"{size!r} is not a size. Give a positive number and a unit, such as 500M or 4G.")
    return int(float(match[1]) * (1 << 10 * (_UNITS.index(match[2]) + 1)))


def format_option(offered: Sequence[str], default: str) -> Any:
    return typer.Option("--format", metavar="FORMAT", help=f"One of {', '.join(offered)}. Default: {default}.")


# Not paths, which would spoil a URL. The reader also has better words than Typer for a file that cannot be read.
Files = Annotated[list[str], typer.Argument(metavar="FILE", hidden=True)]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="OUT", help="Write to this file. Its extension picks the format."),
]
Fetch = Annotated[
    bool, typer.Option("--fetch", help="Get imports and JSON-LD contexts that are in no local file from the network.")
]
Targets = Annotated[
    list[str] | None,
    typer.Option("--target", metavar="TERM", help="Only this class or property, full or prefixed. May be repeated."),
]
About = Annotated[
    list[str] | None,
    typer.Option("--about", metavar="IRI", help="Only this individual, full or prefixed. May be repeated."),
]
Memory = Annotated[
    int | None,
    typer.Option(
        "--memory",
        metavar="SIZE",
        parser=size_in_bytes,
        help="The most memory to use, such as 500M or 4G. Default: half of what is available.",
    ),
]
MethodOption = Annotated[
    Literal["auto", "exact", "approximate"],
    typer.Option("--method", case_sensitive=False, help="auto is exact wherever memory allows, and samples the rest."),
]
Given = Annotated[
    list[str] | None,
    typer.Option(
        "--given",
        metavar="'S P O'",
        help="What-if evidence: a triple, perhaps with 'not' before it or a confidence after it. May be repeated.",
    ),
]
Seed = Annotated[int, typer.Option("--seed", metavar="N", min=0, help="Of the sampler. One seed gives one answer.")]
Dates = Annotated[
    Literal["dmy", "mdy"] | None, typer.Option("--dates", case_sensitive=False, help="How to read 01/02/2024.")
]
Decimal = Annotated[
    Literal["point", "comma"] | None, typer.Option("--decimal", case_sensitive=False, help="How to read 1.234.")
]
Encoding = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="Of text that is not UTF-8, UTF-16 or Windows-1252.")
]


@contextmanager
def wrong_call(option: str) -> Iterator[None]:
    """Tells a fault in the block as a wrong value of the option, with status 2."""
    try:
        yield
    except FileError as error:
        raise typer.BadParameter(f"{error.faults[0].message} {error.cure}", param_hint=option) from None


def check_folder(output: Path | None) -> None:
    """Refuses a file in a missing folder before the work, and not after it."""
    if output and not os.path.isdir(folder := output.expanduser().parent):  # noqa: PTH112, as it never raises
        cure = "Make it, or choose a file in another."
        raise FileError(Fault("file-unwritable", f"There is no folder {folder}.", cure, file=str(output)))


def check_picture(path: Path | None, option: str) -> None:
    if path:
        with wrong_call(option):
            refuse_other_formats(path)
        check_folder(path)


def asked_format(output: Path | None, format: str | None, offered: Sequence[str]) -> str | None:
    """The format that `--format` or `-o` asks for, if either does. Call it first: a slip should not cost a run."""
    if output is None and format is None:
        return None
    with wrong_call("--format" if format else "-o"):
        chosen = choose_format(output, format, offered)
    check_folder(output)
    return chosen


def load_input(files: Sequence[str], fetch: bool, *outputs: Path | None) -> "KnowledgeBase":
    """Reads the files, and refuses an output that is one of them or of their imports."""
    from ontoprob import load
    from ontoprob.graph.writing import refuse_overwrite

    kb = load(*files, fetch=fetch)
    for output in filter(None, outputs):
        refuse_overwrite(output, kb.dataset)
    return kb
