"""`ontoprob demo` and `ontoprob new`: the first steps."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from ontoprob.cli.terminal import has_colour, progress, show, tell_faults
from ontoprob.results.wording import printable

_DEMO_START = """\
Which dance is each of these three performances? The first is known from field notes, the second
from noisy detectors, the third from a doubtful label. The data and the model's numbers are synthetic.

"""
_DEMO_END = """
To try next:
  ontoprob new mine                              a small model of your own, to edit or open in Protégé
  ontoprob infer mine/model.ttl mine/data.ttl    its posteriors
  ontoprob --help                                all commands

This example is in {folder}: {files}.
"""
_NEW_END = """
Edit the model and the data as text or in Protégé. Then:
  ontoprob check {files}
  ontoprob infer {files}
"""


def demo() -> None:
    """Run the dance example, and say what to try next."""
    with progress("Inferring"):
        from ontoprob import starter

        posteriors = starter.demo()
    end = _DEMO_END.format(
        folder=starter.DEMO_FILES[0].parent, files=" and ".join(path.name for path in starter.DEMO_FILES)
    )
    show(_DEMO_START + posteriors.table(colour=has_colour(sys.stdout)) + end)
    tell_faults(posteriors.warnings, "warning")


def new(directory: Annotated[Path, typer.Argument(metavar="DIR", hidden=True)]) -> None:
    """Write a small model and its data, to start from.

    A catalog lets Protégé open them offline. The folder is made if it is missing. No file is overwritten.
    """
    from ontoprob import starter

    paths = starter.new(directory)
    written = "".join(f"Wrote {path}\n" for path in paths)
    show(printable(written + _NEW_END.format(files=shlex.join(map(str, paths[:2])))))
