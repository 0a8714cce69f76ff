"""The variables and states that a user names."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from ontoprob.errors import EvidenceError, Fault, QueryError, did_you_mean
from ontoprob.formats.bkb.base import Base
from ontoprob.formats.identifiers import plain_name
from ontoprob.graph.abbreviation import Abbreviator
from ontoprob.graph.spelling import lexical

Given = Mapping[str, object] | Iterable[str] | str
"""States by variable, or texts such as "tempo=Slow"."""


class Lookup:
    """A name is a label or, from RDF, a full, prefixed or local name. Case counts only where it must."""

    def __init__(self, base: Base, prefixes: Mapping[str, str]) -> None:
        self._base, self._abbreviator = base, Abbreviator(prefixes)
        self._numbers = dict(zip(base.variables, count()))

    def variable(self, name: str) -> int:
        if (found := self._variable(name)) is None:
            message = f"The base has no variable {name.strip()}.{did_you_mean(name, self._base.variables)}"
            raise QueryError(Fault("unknown-name", message, "Use a name that `ontoprob bkb update` lists."))
        return found

    def findings(self, given: Given) -> dict[int, int]:
        texts = [given] if isinstance(given, str) else given
        pairs = given.items() if isinstance(given, Mapping) else map(self._split, texts)
        found: dict[int, int] = {}
        for name, value in pairs:
            variable = self.variable(str(name))
            if (state := self._state(variable, str(value))) is None:
                states = [self._base.states[node] for node in self._base.nodes(variable)]
                message = f"{self._base.variables[variable]} has no state {value}.{did_you_mean(str(value), states)}"
                cure = f"Use one of {', '.join(states[:30])}."
                cure += " Give each finding its own --given." * ("=" in str(value))
                raise QueryError(Fault("unknown-name", message, cure))
            if found.setdefault(variable, state) != state:
                message = f"{self._base.variables[variable]} is given in two states."
                raise EvidenceError(Fault("impossible-evidence", message, "Keep one."))
        return found

    def _split(self, text: str) -> tuple[str, str]:
        """Names may have `=` in them."""
        name, _, value = text.partition("=")
        if not (name.strip() and value.strip()) and text.count("=") < 2:
            raise QueryError(Fault("bad-option", f"{text!r} is not a variable with a state.", "Write VARIABLE=STATE."))
        if "=" not in value:
            return name, value
        splits = [(text[: sign.start()], text[sign.end() :]) for sign in re.finditer("=", text)]
        known = [(name, value, found) for name, value in splits if (found := self._variable(name)) is not None]
        whole = [each for each in known if self._state(each[2], each[1]) is not None]
        return (whole or known)[0][:2] if known else splits[0]

    def _variable(self, name: str) -> int | None:
        if name in self._numbers:
            return self._numbers[name]
        return self._find(name, self._base.variables, self._base.variable_terms)

    def _state(self, variable: int, name: str) -> int | None:
        own = slice(*self._base.starts[variable : variable + 2].tolist())
        return self._find(name, self._base.states[own], self._base.state_terms[own])

    def _find(self, name: str, labels: Sequence[str], terms: Sequence[str | None]) -> int | None:
        if (name := " ".join(name.split())) in labels:
            return labels.index(name)
        aliases = [
            (label, term, lexical(term), self._abbreviator.one(term), plain_name(term)) if term else (label,)
            for label, term in zip(labels, terms, strict=True)
        ]
        for form in (str, _folded):
            if len(found := [number for number, own in enumerate(aliases) if form(name) in map(form, own)]) == 1:
                return found[0]
        return None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
