"""An SSBN as a network with plain names, and what each of those stands for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from ontoprob.formats.identifiers import Identifiers, plain_name
from ontoprob.formats.networks.network import Network, Node
from ontoprob.graph.spelling import lexical
from ontoprob.grounding.export import Family, Variable

# Some reader takes each of these for a keyword, wherever it stands.
_KEYWORDS = (
    *("network", "variable", "probability", "property", "type", "discrete", "default", "table"),
    *("net", "node", "potential", "data", "states", "class", "continuous", "decision", "utility", "function"),
)


def plain_network(
    name: str, families: Sequence[Family], text: Callable[[int], str]
) -> tuple[Network, dict[str, object]]:
    """`text` spells a term. Where all variables have the same arguments, a node is named by its term alone."""
    identifiers, variables = Identifiers(_KEYWORDS), [family.child for family in families]
    is_one_case = len({tuple(each.arguments) for each in variables if each.term is not None}) == 1

    name_of, iri_of = cache(lambda term: plain_name(text(term))), cache(lambda term: lexical(text(term)))

    @cache
    def named_states(labels: tuple[str, ...], values: tuple[int | None, ...]) -> dict[str, str | None]:
        """What each stands for, by its name."""
        own, pairs = Identifiers(_KEYWORDS, "s"), zip(labels, values or [None] * len(labels), strict=True)
        return {
            own.new(x if term is None else name_of(term)): None if term is None else iri_of(term) for x, term in pairs
        }

    def words(variable: Variable) -> list[str]:
        if variable.term is None:
            return variable.name.split()[:2]
        terms = [variable.term, *(() if is_one_case else variable.arguments)]
        return ["evidence"] * (variable.kind == "evidence") + list(map(name_of, terms))

    # What was asked about gets the first choice of a name.
    names = {each.name: identifiers.new(*words(each)) for each in sorted(variables, key=lambda x: x.kind != "derived")}
    evidence, meanings = dict[str, str](), dict[str, object]()
    network = Network(name, Identifiers(_KEYWORDS).new(name), evidence=evidence)
    for child, parents, rows, observed in families:
        meant = named_states(tuple(child.states), tuple(child.values or ()))
        states = list(meant)
        node = Node(names[child.name], states, [names[each.name] for each in parents], rows.ravel())
        node.comment = child.name
        network.add(node)
        if observed is not None:
            evidence[node.name] = states[observed]
        meanings[node.name] = {
            "number": len(meanings),
            "kind": child.kind,
            "name": child.name,
            "term": None if child.term is None else iri_of(child.term),
            "arguments": list(map(iri_of, child.arguments)),
            "states": dict(meant),
        }
    return network, meanings
