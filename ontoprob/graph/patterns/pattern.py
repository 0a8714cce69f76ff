"""A parsed pattern, and what can be said of it without a graph."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from ontoprob.graph.join import Atom
from ontoprob.graph.patterns.algebra import HIDDEN, Group, Optional, Union, all_atoms, names_in, required_atoms
from ontoprob.graph.patterns.shortcut import recognize
from ontoprob.graph.patterns.sizes import check_size
from ontoprob.graph.patterns.tokens import tokenize


@dataclass(frozen=True, eq=False)
class Pattern:
    """The inside of a SPARQL `WHERE { }`. Variables are named without `?`."""

    text: str
    group: Group
    iris: tuple[tuple[str, int], ...]
    """Each IRI that is no function or datatype, spelled, with its offset in the text."""

    @cached_property
    def variables(self) -> frozenset[str]:
        """The variables that are in scope after the pattern."""
        return frozenset(name for name in self.group.variables if not name.startswith(HIDDEN))

    @cached_property
    def top(self) -> tuple[Atom, ...]:
        """The triple patterns that hold in every solution. Their blank nodes are variables named `_:...`."""
        return tuple(required_atoms(self.group, settled=False))

    @cached_property
    def inner(self) -> tuple[Atom, ...]:
        """All other triple patterns, and one with free ends for each step of a path."""
        return tuple(Counter(all_atoms(self.group, settled=False)) - Counter(self.top))

    @cached_property
    def settled(self) -> tuple[Atom, ...]:
        """Those inside `GRAPH op:Certain`, which are in neither `top` nor `inner`."""
        return tuple(Counter(all_atoms(self.group)) - Counter(all_atoms(self.group, settled=False)))

    def supports(self, variable: str) -> list[tuple[Atom, ...]] | None:
        """Conjunctions that mention the variable, one of which holds in each solution that binds it.

        None if there may be a solution in which no triple pattern binds it, but a path, BIND, VALUES or a subquery.
        """
        return _supports(self.group, variable)


def _supports(group: Group, variable: str) -> list[tuple[Atom, ...]] | None:
    required = tuple(required_atoms(group))
    if any(variable in names_in(atom) for atom in required):
        return [required]
    found = []
    for element in group.elements:
        if variable not in element.variables:
            continue
        if not isinstance(element, Group | Optional | Union):
            return None
        for branch in [element] if isinstance(element, Group) else element.groups():
            if (inside := _supports(branch, variable)) is None:
                return None
            found += [tuple(dict.fromkeys(required + atoms)) for atoms in inside]
    return found


def parse_pattern(text: str, prefixes: Mapping[str, str], number: Callable[[str], int]) -> Pattern:
    """Parses the inside of a SPARQL 1.1 `WHERE { }`; `number` numbers a spelled constant. Raises `PatternError`."""
    tokens = tokenize(text, prefixes)
    check_size(tokens)
    functions: set[int] = set()
    if (group := recognize(tokens, number)) is None:
        from ontoprob.graph.patterns.translate import translate

        group, functions = translate(text, tokens, number)
    iris = (token for position, token in enumerate(tokens) if token.kind == "iri" and position not in functions)
    return Pattern(text, group, tuple((token.text, token.offset) for token in iris))
