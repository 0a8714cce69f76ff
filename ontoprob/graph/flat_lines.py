"""Reading a large N-Triples or N-Quads file by whole columns, on every core.

A line of plain terms with one space between them is cut at its spaces. Any other line goes to the full parser.
"""

from __future__ import annotations

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl
from pyoxigraph import RdfFormat

from ontoprob.graph import spelling
from ontoprob.graph.lexical import closed_length, nests_too_deep
from ontoprob.graph.parsed import Parsed, factorize
from ontoprob.graph.quads import parse_quads
from ontoprob.graph.vocabulary import XSD

BLOCK = 1 << 22
"""About how many characters are cut into terms at once."""

_NODE = rf"{spelling.PLAIN_IRI}|{spelling.PLAIN_BLANK}"
_LITERAL = rf"{spelling.PLAIN_STRING}(?:@[a-z]+(?:-[a-z0-9]+)*|\^\^{spelling.PLAIN_IRI})?"
_RELATIVE = r"(?:^|\^\^| )<(?:[^A-Za-z<]|[A-Za-z][A-Za-z0-9+.-]*[^A-Za-z0-9+.:-])"
"""A relative IRI."""
_FIRST_LINES = re.compile(r"(?:#.*\n|\n|(?!))*+(?:[<_]\S* <\S* .*\.\n){3}")


def parse_lines(content: str, syntax: RdfFormat, base: str, block: int = BLOCK) -> Parsed | None:
    """The triples, or `None` if the file has a fault or is not a statement a line."""
    if not _FIRST_LINES.match(content):
        return None
    cuts = [0]
    while cut := content.find("\n", cuts[-1] + block) + 1:
        cuts.append(cut)
    has_graphs = syntax == RdfFormat.N_QUADS
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        blocks = list(pool.map(lambda at: _block(content[slice(*at)], has_graphs), pairwise([*cuts, len(content)])))
    others = "\n".join(rest for _, rest in blocks)
    if closed_length(others) < len(others) or nests_too_deep(others):
        return None
    try:
        # N-Triples has no strings or statements of several lines, so a Turtle file that starts like it is declined.
        rest = parse_quads(others, syntax if has_graphs else RdfFormat.N_TRIPLES, base)
    except SyntaxError:
        return None
    # The lenient parser lets an IRI be relative, and a statement share its line or run over several.
    statements = pl.Series([others]).str.count_matches(r"(?m)^[ \t]*[^#\s]").item()
    if statements != rest.triples.shape[1] or rest.spellings.str.contains(_RELATIVE).any():
        return None
    return replace(Parsed.joined([rest, *(flat for flat, _ in blocks)]), mended=rest.mended)


def _block(text: str, has_graphs: bool) -> tuple[Parsed, str]:
    """The plain lines as triples, and the text of the others."""
    lines = pl.Series([text]).str.split("\n").explode()
    subjects, predicates, ends = lines.str.splitn(" ", 3).struct.unnest().fill_null("")
    columns = [factorize(column) for column in (subjects, predicates, ends)]
    (subjects, _), (predicates, _), (ends, _) = columns
    objects = ends.str.strip_suffix(" .")
    if has_graphs:
        objects = objects.str.replace(f" (?:{_NODE})$", "")
    are_plain = (
        subjects.str.contains(f"^(?:{_NODE})$"),
        predicates.str.contains(f"^{spelling.PLAIN_IRI}$"),
        objects.str.contains(f"^(?:{_NODE}|{_LITERAL})$") & ends.str.ends_with(" ."),
    )
    is_plain = np.logical_and.reduce([fits.to_numpy()[at] for fits, (_, at) in zip(are_plain, columns, strict=True)])
    starts = 0, len(subjects), len(subjects) + len(predicates)
    triples = np.stack([at[is_plain] + start for (_, at), start in zip(columns, starts, strict=True)])
    spellings = pl.concat([subjects, predicates, objects.str.strip_suffix(f"^^{XSD.string}")])
    return Parsed(spellings, triples), lines.filter(~is_plain).str.join("\n").item()
