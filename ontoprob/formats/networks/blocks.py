"""What BIF and Hugin NET share: a run of `heading { body }`, with comments and strings in double quotes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ontoprob.errors import FileError
from ontoprob.graph.syntaxes import Text

STRING = r'"(?:[^"\\]++|\\.)*+"'
_FLAT = rf'(?:[^{{}}"]++|{STRING}|(?!))*+'
_BLOCK = re.compile(rf"\s*+({_FLAT})\{{({_FLAT}(?:\{{{_FLAT}\}}{_FLAT}|(?!))*+)\}}(?:\s*;)?", re.DOTALL)
# pyAgrum leaves a state such as [0;0.5[ without quotes. No statement starts with a number.
_STATEMENT = re.compile(rf'(?:[^;"\s]|{STRING})(?:[^;"]++|{STRING}|;(?=-?\d|inf[\[\])])|(?!))*+', re.DOTALL)


class Block(NamedTuple):
    heading: str
    body: str
    line: int

    @property
    def statements(self) -> list[str]:
        return _STATEMENT.findall(self.body)


def without_comments(content: str, comment: str) -> str:
    """The lines keep their numbers."""
    if not re.search(comment, content, re.DOTALL):
        return content
    kept = f'{STRING}|".*'  # A string that is never closed is not searched again from each quote in it.
    return re.sub(f"({kept})|{comment}", lambda found: found[1] or "\n" * found[0].count("\n"), content, flags=re.S)


def read_blocks(text: Text, content: str, format: str) -> Iterator[Block]:
    """`content` is the text without its comments."""
    position, counted, line = 0, 0, 1
    while found := _BLOCK.match(content, position):
        line += content.count("\n", counted, found.start(1))
        position, counted = found.end(), found.start(1)
        yield Block(found[1].strip(), found[2], line)
    if rest := content[position:].lstrip():
        raise not_in(format, text, line + content.count("\n", counted, len(content) - len(rest)))


def not_in(format: str, text: Text, line: int) -> FileError:
    cure = "Look for a missing brace or quote from there on, and check that the file is whole."
    return FileError(text.fault("syntax", f"This is not {format}.", cure, line))


def unquoted(word: str) -> str:
    if not (word := word.strip()).startswith('"'):
        return word
    return re.sub(r'\\(["\\nt])', lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), word[1:-1])
