"""The words of functional and Manchester syntax, which spell their terms alike."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ontoprob.graph.owl.structure import MalformedError, Speller
from ontoprob.graph.syntaxes import MAX_DEPTH, Text, too_deep
from ontoprob.graph.vocabulary import RDF

_TOKEN = re.compile(
    r"""(?:\s+|\#[^\n]*)*+
    ( <[^<>\n"=\s][^<>\n]*> | <> | "(?:[^"\\]++|\\.)*+" | [<>]= | \^\^ | ->
    | (?:[^\s()\[\]{}<>,"=^\\-]++|\\.|-(?!>)|(?!))++ | . | \Z )""",
    re.VERBOSE | re.DOTALL,
)


class Tokens:
    """A cursor. `next` is the word in front of it, which is empty at the end of the text."""

    def __init__(self, text: Text) -> None:
        self.speller = Speller(text.base)
        self.next, self.offset = "", 0
        self._text = text
        self._found = _TOKEN.finditer(text.content)
        self._terms: dict[str, str] = {}
        self._depth = 0
        self.take()

    def __iter__(self) -> Iterator[str]:
        while self.next:
            yield self.take()

    def take(self) -> str:
        word = self.next
        if found := next(self._found, None):
            self.next, self.offset = found[1], found.start(1)
        return word

    def accept(self, word: str) -> bool:
        if found := self.next == word:
            self.take()
        return found

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise self.expected(word)

    def expected(self, what: str) -> MalformedError:
        if self.next == '"':
            return MalformedError("This string does not end.", self.offset, "Close it.")
        if self.next[:1] == "'":
            return MalformedError("A quoted label is not read as a name.", self.offset, "Write the term's IRI.")
        found = f"not {self.next[:40]}" if self.next else "but the file ends"
        return MalformedError(f"Expected {what}, {found}.", self.offset)

    def descend(self, levels: int) -> None:
        self._depth += levels
        if self._depth > MAX_DEPTH:
            raise too_deep(self._text)

    def declare_prefix(self, separator: str = "") -> None:
        if not self.next.endswith(":"):
            raise self.expected("a prefix such as ex:")
        prefix = self.take()[:-1]
        if separator:
            self.expect(separator)
        if not self.at_full_iri:
            raise self.expected("a namespace between < and >")
        self.speller.prefixes[prefix] = self.speller.absolute(self.take()[1:-1])
        self._terms.clear()

    @property
    def at_full_iri(self) -> bool:
        return self.next[:1] == "<" and self.next[-1] == ">"

    @property
    def at_string(self) -> bool:
        return self.next[:1] == '"' and len(self.next) > 1

    def name(self) -> str:
        """An IRI, a prefixed name or a blank node."""
        word = self.next
        if word not in self._terms:
            if self.at_full_iri:
                self._terms[word] = self.speller.iri(word[1:-1])
            elif re.match(r"[\w:]", word):
                self._terms[word] = self.speller.name(word, self.offset)
            else:
                raise self.expected("a name")
        return self._terms[self.take()]

    def string(self) -> str:
        """A quoted literal. Only a quote and a backslash are escaped in these syntaxes."""
        lexical = re.sub(r'\\(["\\])', r"\1", self.take()[1:-1])
        if self.next[:1] == "@":
            return self.speller.literal(lexical, language=self.take()[1:])
        datatype = self.name() if self.accept("^^") else None
        if datatype == RDF.PlainLiteral and "@" in lexical:
            lexical, _, language = lexical.rpartition("@")
            return self.speller.literal(lexical, language=language)
        return self.speller.literal(lexical, datatype)
