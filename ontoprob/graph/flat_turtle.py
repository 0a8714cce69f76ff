"""Reading the bulk of a large Turtle or N-Triples file by whole columns, on every core.

Most data is flat: statements of plain names and literals with `;` and `,`. Blocks of text are cut into tokens by one
regular expression, and the place of each token in its triple follows from its distance to the punctuation before it.
Any other statement goes to the full parser, and so does the whole file if it has a fault.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from pyoxigraph import RdfFormat

from ontoprob.arrays import Bools, Ints, ints
from ontoprob.graph import spelling
from ontoprob.graph.abbreviation import BARE_LITERALS, LOCAL_NAME, PREFIX
from ontoprob.graph.lexical import IRI, STRING
from ontoprob.graph.parsed import Parsed, factorize
from ontoprob.graph.quads import parse_quads
from ontoprob.graph.vocabulary import RDF, XSD

BLOCK = 1 << 21
"""About how many characters are cut into tokens at once."""

_CHARACTERS = r"""(?:[^ \t\n<>"'#;,.()\[\]{}|~^\\]|\\.)+"""
_WORD = rf"{_CHARACTERS}(?:\.+{_CHARACTERS})*"
_SUFFIX = rf"(?:@[A-Za-z0-9-]+|\^\^(?:{IRI}|{_WORD}))?"
_TOKEN = (
    rf"{_WORD}|\.[0-9](?:\.*{_WORD})?|(?:{STRING}){_SUFFIX}|\"\"\"|'''|(?:\"\"|''){_SUFFIX}|{IRI}|#[^\n]*"
    r"|<<\(?|\)?>>|\{\||\|\}|\^\^|[^ \t\n]"
)
_HEADER = re.compile(
    rf"(?:\s+|#[^\n]*|@prefix\s+[^\s:]*:\s*{IRI}\s*\.|@base\s*{IRI}\s*\.|(?i:prefix\s+[^\s:]*:|base)\s*{IRI}|(?!))*+"
)
_END_OF_STATEMENT = re.compile(r"\.[ \t]*\n")
# Later directives, named graphs and stray quotes change how the text after them is read.
_NOT_FLAT = r"""^(?:[^#].*)?@(?:prefix|base|version)[^">]*$|^(?:[^#].*\.)?(?i:prefix|base|version)$|^[{<"']$"""
_PLAIN_LITERAL = rf"^({spelling.PLAIN_STRING})(?:(@[A-Za-z]+(?:-[A-Za-z0-9]+)*)|\^\^(.+))?$"
_MOST_JOINED = 4

_NAME, _BLANK, _LITERAL, _A, _OTHER, _DOT, _SEMICOLON, _COMMA, _COMMENT = range(9)
_SUBJECT, _PREDICATE, _OBJECT, _END, _PAST = range(5)
_FITS = np.zeros((_PAST + 1, _COMMENT), np.bool_)
_FITS[_SUBJECT, [_NAME, _BLANK]] = _FITS[_PREDICATE, [_NAME, _A]] = True
_FITS[_OBJECT, [_NAME, _BLANK, _LITERAL]] = _FITS[_END, [_DOT, _SEMICOLON, _COMMA]] = True


@dataclass(frozen=True)
class _Block:
    flat: Parsed
    rest: str
    """The statements that are not flat."""


class _NotFlatError(Exception):
    """The file is for the full parser."""


def parse_flat(content: str, base: str, block: int = BLOCK) -> Parsed | None:
    """The triples, or `None` if the file has a fault or cannot be read in blocks."""
    header = content[: found.end()] if (found := _HEADER.match(content)) else ""
    try:
        prefixes = parse_quads(header, RdfFormat.TURTLE, base).prefixes
        blocks = list(_blocks(content, _cuts(content, len(header), block), prefixes))
        rest = parse_quads("\n".join([header, *(each.rest for each in blocks)]), RdfFormat.TURTLE, base)
    except (SyntaxError, _NotFlatError):
        return None
    return replace(Parsed.joined([rest, *(each.flat for each in blocks)]), prefixes=prefixes, mended=rest.mended)


def _cuts(content: str, start: int, block: int) -> list[int]:
    """Places that look like the end of a statement."""
    cuts = [start]
    while found := _END_OF_STATEMENT.search(content, cuts[-1] + block):
        cuts.append(found.end())
    return [*cuts, len(content)]


def _blocks(content: str, cuts: list[int], prefixes: Mapping[str, str]) -> Iterator[_Block]:
    """A cut inside a long string or a statement shows in the block before it, which is then joined to the next."""
    pool = ThreadPoolExecutor(pl.thread_pool_size())
    try:
        start = 0
        guesses = pool.map(lambda at: _block(content[cuts[at] : cuts[at + 1]], prefixes), range(len(cuts) - 1))
        for stop, guess in enumerate(guesses, 1):
            block = guess if stop == start + 1 else _block(content[cuts[start] : cuts[stop]], prefixes)
            if block:
                yield block
                start = stop
            elif stop - start == _MOST_JOINED or stop == len(cuts) - 1:
                raise _NotFlatError
    finally:
        pool.shutdown(cancel_futures=True)


def _block(text: str, prefixes: Mapping[str, str]) -> _Block | None:
    """`None` unless the text is whole statements."""
    words, tokens = factorize(pl.Series([text]).str.extract_all(_TOKEN).explode().drop_nulls())
    if words.is_in(['"""', "'''"]).any() or words.str.contains(_NOT_FLAT).any():
        return None
    spellings, word_kinds = _read_words(words, prefixes)
    tokens = tokens[word_kinds[tokens] != _COMMENT]
    kinds = word_kinds[tokens]
    if len(kinds) and kinds[-1] != _DOT:
        return None
    roles = _roles(kinds)
    misfits = np.flatnonzero(~_FITS[roles, kinds])
    # A semicolon may be followed by another, or by the dot.
    misfits = misfits[(kinds[misfits - 1] != _SEMICOLON) | ~np.isin(kinds[misfits], [_DOT, _SEMICOLON])]
    rest = ""
    if len(misfits):
        statements = np.cumsum(kinds == _DOT) - (kinds == _DOT)
        is_flat = ~np.isin(statements, statements[misfits])
        rest = words.gather(tokens[~is_flat]).str.join(" ").item()
        tokens, roles = tokens[is_flat], roles[is_flat]
    objects = np.flatnonzero(roles == _OBJECT)
    subjects, predicates = (_latest(roles == role)[objects] for role in (_SUBJECT, _PREDICATE))
    return _Block(Parsed(spellings, tokens[np.stack([subjects, predicates, objects])]), rest)


def _latest(marks: Bools) -> Ints:
    """For each position, the last marked one up to it, or -1."""
    return np.maximum.accumulate(np.where(marks, np.arange(len(marks)), -1))


def _roles(kinds: Ints) -> Ints:
    """A dot is followed by a subject, a semicolon by a predicate and a comma by an object. The rest is counting."""
    before = np.roll(kinds, 1)
    starts = _latest(before >= _DOT)
    return np.minimum(before[starts] - _DOT + np.arange(len(kinds)) - starts, _PAST)


def _read_words(words: pl.Series, prefixes: Mapping[str, str]) -> tuple[pl.Series, Ints]:
    """The spelling and the kind of each distinct token."""
    spellings = _names(words, prefixes)
    kinds = np.full(len(words), _NAME)
    rows = spellings.is_null().arg_true()
    others, word = words.gather(rows), pl.col("word")
    quoted, tag, datatype = others.str.extract_groups(_PLAIN_LITERAL).struct.unnest()
    suffix = ("^^" + _names(datatype, prefixes)).replace(f"^^{XSD.string}", "")
    suffix = suffix.zip_with(datatype.is_not_null(), tag.str.to_lowercase().fill_null(""))
    bare = [
        pl.when(word.str.contains(f"^(?:{form})$")).then('"' + word + f'"^^{to}') for to, form in BARE_LITERALS.items()
    ]
    found = pl.DataFrame({"word": others, "string": quoted + suffix}).with_columns(literal=pl.coalesce("string", *bare))
    is_blank = word.str.contains(f"^{spelling.PLAIN_BLANK}$")
    marks = word.replace_strict({"a": _A, ".": _DOT, ";": _SEMICOLON, ",": _COMMA}, default=_OTHER)
    kind = pl.when(is_blank).then(_BLANK).when(pl.col("literal").is_not_null()).then(_LITERAL)
    found = found.select(
        kind=kind.when(word.str.starts_with("#")).then(_COMMENT).otherwise(marks),
        spelling=pl.coalesce("literal", word.replace("a", RDF.type)),
    )
    kinds[rows.to_numpy()] = ints(found["kind"])
    return spellings.scatter(rows, found["spelling"]), kinds


def _names(words: pl.Series, prefixes: Mapping[str, str]) -> pl.Series:
    """The spelling of each absolute IRI and prefixed name that needs no unescaping or mending; else null."""
    word = pl.first()
    starts = {prefix: f"<{iri}" for prefix, iri in prefixes.items() if spelling.iri(iri)[1:-1] == iri}
    parts = word.str.splitn(":", 2).struct
    start = parts.field("field_0").replace_strict(starts, default=None, return_dtype=pl.String)
    is_iri = word.str.contains(f"^{spelling.PLAIN_IRI}$")
    is_name = word.str.contains(f"^{PREFIX}:{LOCAL_NAME}$")
    name = pl.when(is_iri).then(word).when(is_name).then(start + parts.field("field_1") + ">")
    return words.to_frame().select(name).to_series()
