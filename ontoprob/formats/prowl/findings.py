"""Findings, checked against the residents that they are about and written as triples."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from ontoprob.errors import did_you_mean
from ontoprob.formats.prowl.mebn import local
from ontoprob.formats.prowl.report import UntranslatableError
from ontoprob.formats.prowl.signatures import Form, Signature, situation_of
from ontoprob.formats.statements import Triple


class Findings:
    def __init__(self) -> None:
        self.triples: list[Triple] = []
        self._values: dict[tuple[str, ...], str] = {}

    def __len__(self) -> int:
        return len(self._values)

    def add(self, signature: Signature, arguments: Sequence[str], value: str) -> None:
        _check_state(signature, value)
        arguments = arguments or [situation_of(signature.types[0])]
        if (old := self._values.setdefault((signature.term, *arguments), value)) != value:
            message = f"{called(signature, arguments)} has two findings, {local(old)} and {local(value)}."
            raise UntranslatableError(message, "Remove one.")
        self.triples += signature.finding(arguments, value, _node(signature, arguments, value))

    def deny(self, signature: Signature, arguments: Sequence[str], value: str) -> None:
        """Rules out one state."""
        _check_state(signature, value)
        if signature.form is not Form.FUNCTION:
            message = f"It rules out one state of {called(signature, arguments)}, which has several arguments."
            raise UntranslatableError(message, "State the value, or remove this.")
        arguments = arguments or [situation_of(signature.types[0])]
        self.triples += signature.denial(arguments[0], value, _node(signature, arguments, value))


def called(signature: Signature, arguments: Sequence[str]) -> str:
    return f"{local(signature.term)}({', '.join(map(local, arguments))})"


def _check_state(signature: Signature, value: str) -> None:
    if not signature.range and value not in signature.state_set:
        names = [local(state) for state in signature.states]
        message = f"{local(value)} is not a state that {local(signature.term)} can have: {', '.join(names[:12])}."
        raise UntranslatableError(message + did_you_mean(local(value), names), "Correct the value.")


def _node(signature: Signature, arguments: Sequence[str], value: str) -> str:
    """The same finding gets the same blank node, so that stating it twice writes it once."""
    return f"_:f{hashlib.blake2b(' '.join([signature.term, *arguments, value]).encode(), digest_size=10).hexdigest()}"
