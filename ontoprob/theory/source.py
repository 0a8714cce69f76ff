"""The strings of a model, with the way back to where they were written."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ontoprob.errors import Fault
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.vocabulary import RDF


@dataclass(frozen=True)
class Source:
    """An annotation of a term."""

    dataset: Dataset
    triple: tuple[int, int, int]
    term: str
    """The annotated term's short name."""

    @property
    def text(self) -> str:
        terms = self.dataset.graph.terms
        text = terms.lexical(self.triple[2])
        # That datatype keeps the language tag, which may be empty, at the end of the text.
        is_plain = terms.text(self.triple[2]).endswith(f"^^{RDF.PlainLiteral}")
        return re.sub(r"@[A-Za-z0-9-]*\Z", "", text) if is_plain else text

    def fault(self, code: str, message: str, cure: str, offset: int | None = None) -> Fault:
        """A fault in the annotation, with a caret if it lies at one `offset` of the text."""
        if offset is None:
            return Fault(code, message, cure, self.term, *self.dataset.position(*self.triple))
        text = self.text
        line = text.count("\n", 0, offset)
        written = text.split("\n")[line]
        column = offset - text.rfind("\n", 0, offset) - 1 - (len(written) - len(written.lstrip()))
        file, number = self.dataset.position(*self.triple, line)
        return Fault(code, message, cure, self.term, file, number, written.strip(), max(column, 0))
