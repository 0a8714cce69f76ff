"""A base as RDF, in the vocabulary of ontologies/bkb.ttl."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from ontoprob.formats.bkb.base import Base, joined
from ontoprob.formats.bkb.text import read_base
from ontoprob.formats.reading import Reading, Request
from ontoprob.formats.statements import Triple, escaped, frame_of
from ontoprob.graph.spelling import literal
from ontoprob.graph.vocabulary import RDF, RDFS, XSD, Namespace
from ontoprob.results.wording import counted

BKB = Namespace("https://w3id.org/ontoprob/bkb#")
PREFIXES = {"bkb": BKB.iri, "rdfs": RDFS.iri, "xsd": XSD.iri}


def read_bases(paths: Sequence[Path], request: Request) -> Reading:
    bases, warnings = zip(*map(read_base, paths), strict=True)
    summary = [f"{path}: {size_text(base)}." for path, base in zip(paths, bases, strict=True)]
    triples, prefixes = frame_of(triples_of(joined(bases), request.base)), {"": request.base, **PREFIXES}
    return Reading((), [triples], summary, [fault for own in warnings for fault in own], prefixes)


def size_text(base: Base) -> str:
    return f"{counted(len(base.variables), 'variable')} and {counted(len(base.heads), 'rule')}"


def double(number: float) -> str:
    return f'"{float(number)!r}"^^{XSD.double}'


def terms_of(base: Base, namespace: str) -> tuple[list[str], list[str]]:
    """The spelling of each variable, and of each I-node's state. What has only a name gets it after `namespace`."""
    variables, states = (
        [term or f"<{namespace}{_local(name)}>" for name, term in zip(names, terms, strict=True)]
        for names, terms in ((base.variables, base.variable_terms), (base.states, base.state_terms))
    )
    return variables, states


def triples_of(base: Base, namespace: str) -> Iterator[Triple]:
    """Rules are blank nodes, so that those of two files stay apart even under one namespace."""
    variables, states = terms_of(base, namespace)
    for variable, name in zip(variables, base.variables, strict=True):
        yield variable, RDF.type, BKB.Variable
        yield variable, RDFS.label, literal(name)
    for fused, source in base.sources.items():
        yield variables[source], BKB.sourceOf, variables[fused]
    nodes = []
    for owner, state, name in zip(base.owners.tolist(), states, base.states, strict=True):
        nodes.append(f"<{namespace}{_local(base.variables[owner])}={_local(name)}>")
        yield nodes[-1], RDF.type, BKB.INode
        yield nodes[-1], BKB.variable, variables[owner]
        yield nodes[-1], BKB.state, state
        if state[0] != '"':
            yield state, RDFS.label, literal(name)
    width = len(str(len(base.heads)))
    for rule, head in enumerate(base.heads.tolist()):
        node = f"_:rule{rule:0{width}}"
        yield node, RDF.type, BKB.SNode
        yield from ((node, BKB["if"], nodes[condition]) for condition in base.tail(rule))
        yield node, BKB.then, nodes[head]
        yield node, BKB.probability, double(base.probabilities[rule])


def _local(name: str) -> str:
    return escaped(name, also="=")
