"""How a resident node is written in RDF: as a term, and as findings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from ontoprob.formats.prowl.mebn import local
from ontoprob.formats.statements import Triple
from ontoprob.graph.vocabulary import FALSE, OWL, RDF, TRUE

SITUATION = "WholeSituation"
"""The class of the one individual that a resident with no arguments is about."""


class Form(Enum):
    FUNCTION = "a functional property"
    RELATION = "an object property"
    TUPLE = "an op:RandomVariable, with a blank node for each finding"


@dataclass(frozen=True)
class Signature:
    term: str
    form: Form
    arguments: tuple[str, ...]
    """Their names."""
    types: tuple[str, ...]
    states: tuple[str, ...]
    range: str | None

    @cached_property
    def states_by_name(self) -> dict[str, list[str]]:
        """By their names without letter case."""
        found: dict[str, list[str]] = {}
        for state in self.states:
            found.setdefault(local(state).casefold(), []).append(state)
        return found

    @cached_property
    def state_set(self) -> frozenset[str]:
        return frozenset(self.states)

    def link(self, name: str) -> str:
        """The property from a finding of a tuple to the argument of this name, or to its "value"."""
        return f"{self.term[:-1]}_{name}>"

    def finding(self, arguments: Sequence[str], value: str, node: str) -> list[Triple]:
        """The triples that state a value. Any term may be a ?variable, but for the value of a relation."""
        if self.form is Form.FUNCTION:
            return [(arguments[0], self.term, value)]
        if self.form is Form.TUPLE:
            pairs = zip((*self.arguments, "value"), (*arguments, value), strict=True)
            return [(node, self.link(name), term) for name, term in pairs]
        if value == TRUE:
            return [(arguments[0], self.term, arguments[1])]
        assert value == FALSE
        return self.denial(arguments[0], arguments[1], node)

    def denial(self, subject: str, value: str, node: str) -> list[Triple]:
        target = OWL.targetValue if value[0] == '"' else OWL.targetIndividual
        said = (RDF.type, OWL.NegativePropertyAssertion), (OWL.sourceIndividual, subject)
        return [(node, *each) for each in (*said, (OWL.assertionProperty, self.term), (target, value))]


def situation_of(class_: str) -> str:
    return f"{class_[: -len(SITUATION) - 1]}theSituation>"
