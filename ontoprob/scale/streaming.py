"""Reads files that are large for the memory allowed a block at a time, so that their text is never held whole."""

from __future__ import annotations

import gzip
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from io import BufferedIOBase
from os import PathLike, fspath
from pathlib import Path

import polars as pl

from ontoprob.errors import Fault, FileError, LimitError
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.imports import Source
from ontoprob.graph.parsed import Parsed
from ontoprob.graph.parsing import parse_text
from ontoprob.graph.reading import Readable, read
from ontoprob.graph.spelling import lexical
from ontoprob.graph.syntaxes import Text, decoded
from ontoprob.scale.budget import NEGLIGIBLE, size

BLOCK = 32 << 20
"""Bytes."""
_WHOLE, _PACKED = 5, 10
"""Reading a file whole takes up to so many times its size, and gzip makes it about so many times smaller."""
_MOST_JOINED = 3
_STREAMED = re.compile(r"(?i)\.(ttl|nt|nq)(\.gz)?$")
_BASE = "<urn:ontoprob:base>"


def read_within(sources: Sequence[Readable], memory: int | None, *, fetch: bool) -> Dataset:
    """As `read`. Raises `LimitError` for a file that does not fit and whose syntax cannot be cut."""
    ready: dict[object, Readable] = {}
    for source in sources:
        path = Path(source).expanduser().resolve() if memory and isinstance(source, str | PathLike) else None
        if path is None or not path.is_file():
            ready[len(ready)] = source
        elif path not in ready:
            ready[path] = _prepared(path, fspath(source), memory or 0)  # type: ignore[arg-type]
    return read(*ready.values(), fetch=fetch)


def _prepared(path: Path, name: str, memory: int) -> Readable:
    cost = path.stat().st_size * _WHOLE * (_PACKED if name.lower().endswith(".gz") else 1)
    if cost > max(memory // 2, NEGLIGIBLE) and _STREAMED.search(name):
        with suppress(OSError, EOFError):  # `read` has the words for these.
            return Source(name, path, streamed(path, name))
    elif cost > max(memory, NEGLIGIBLE):
        message = f"To read it whole takes {size(cost)}."
        cure = "Allow more --memory, or give it as Turtle or N-Triples, which are read a block at a time."
        raise LimitError(Fault("too-large", message, cure, file=name))
    return name


def streamed(path: Path, name: str, block_size: int = BLOCK) -> Parsed:
    """A block that ends inside a statement or a long string does not parse, and is joined to the next."""
    parts, waiting, head, lines = list[Parsed](), list[bytes](), "", 0
    with gzip.open(path) if name.lower().endswith(".gz") else path.open("rb") as file:
        for block, is_last in _blocks(file, block_size):
            waiting.append(block)
            try:
                content = decoded(b"".join(waiting), name)
                parsed, head = _parsed(Text(name, path, head + content), head)
            except FileError as error:
                if len(waiting) < _MOST_JOINED and not is_last:
                    continue
                raise FileError(*(_moved(fault, lines) for fault in error.faults)) from None
            warnings = [_moved(each, lines) for each in parsed.warnings if each.code != "empty-file"]
            # A new column lets go of the text that the old one's strings lie in.
            spellings = pl.select(pl.concat_str(parsed.spellings, pl.lit(""))).to_series()
            parts.append(replace(parsed, spellings=spellings, warnings=(*warnings,)))
            waiting, lines = [], lines + content.count("\n")
    warnings = [each for part in parts for each in part.warnings][:1]
    return replace(Parsed.joined(parts), prefixes=parts[-1].prefixes, warnings=(*warnings,))


def _parsed(text: Text, head: str) -> tuple[Parsed, str]:
    """The triples, and the directives that are in force after them, on one line."""
    base = next(iter(re.findall("^@base <[^>]*> . ", head)), "")
    if not pl.Series([text.content[len(head) :]]).str.contains(r"(?i)base\s*<").item():
        parsed = parse_text(text)
    else:
        parsed = parse_text(replace(text, content=f"{text.content}\n{_BASE} {_BASE} <> ."))
        is_probe = parsed.having(_BASE)
        base, parsed = f"@base <{lexical(parsed.objects(is_probe)[0])}> . ", parsed.only(~is_probe)
    return parsed, base + "".join(f"@prefix {prefix}: <{iri}> . " for prefix, iri in parsed.prefixes.items())


def _blocks(file: BufferedIOBase, block_size: int) -> Iterator[tuple[bytes, bool]]:
    """Each ends with a line that ends in a dot. With it comes whether it is the last."""
    block = file.read(block_size)
    while True:
        lines = [block, file.readline()]
        while lines[-1] and not lines[-1].rstrip().endswith(b"."):
            lines.append(file.readline())
        block = file.read(block_size)
        yield b"".join(lines), not block
        if not block:
            return


def _moved(fault: Fault, lines: int) -> Fault:
    return replace(fault, line=fault.line and fault.line + lines)
