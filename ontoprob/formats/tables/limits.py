"""How large a table may be."""

from __future__ import annotations

from pathlib import Path

from ontoprob.errors import Fault, LimitError

MAX_BYTES = 1 << 30
MAX_COLUMNS = 2000
MAX_CELLS = 100_000_000
"""Empty ones take memory too."""


def check_extent(path: Path, height: int, width: int) -> None:
    if width > MAX_COLUMNS:
        message, cure = f"It has more than {MAX_COLUMNS:,} columns.", "Give each individual a row"
    elif height * width > MAX_CELLS:
        message = f"Its {height:,} rows and {width:,} columns make more than {MAX_CELLS:,} cells."
        cure = "Split it"
    else:
        return
    raise LimitError(
        Fault("file-too-large", message, f"{cure}, or delete stray cells far from the rest.", file=str(path))
    )
