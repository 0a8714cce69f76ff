"""Statements about triples, in each of their forms: confidences and denials. They go wherever their subject goes."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ontoprob.arrays import Ints, concatenate, distinct, ints
from ontoprob.graph.join import Atom
from ontoprob.graph.vocabulary import OP, OWL, PROV, RDF

if TYPE_CHECKING:
    from ontoprob.scale.sources import Source

REIFIED = tuple(f"<urn:ontoprob:reified-{part}>" for part in ("subject", "predicate", "object"))
"""No input has these predicates. A source lets them lead from a reifier to the parts of its triple term."""
DENIALS = tuple(
    (OWL.sourceIndividual, OWL.assertionProperty, target) for target in (OWL.targetIndividual, OWL.targetValue)
)
STATEMENT = (RDF.subject, RDF.predicate, RDF.object)
_FORMS = ((OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget), STATEMENT, REIFIED, *DENIALS)
OF_CLAIMS = (
    *dict.fromkeys(predicate for form in _FORMS for predicate in form),
    *(RDF.reifies, RDF.type, OP.confidence, OP.source, PROV.wasAttributedTo),
)
"""The predicates that describe one."""


class Sort(NamedTuple):
    predicate: int
    class_: int | None
    """Under `rdf:type`."""
    is_denial: bool


class Claims:
    """Those of one source."""

    def __init__(self, source: Source) -> None:
        self._source, terms = source, source.terms
        self._forms: list[tuple[list[Atom], set[Sort]]] = []
        for form in _FORMS:
            atoms: list[Atom] = [("claim", terms[name], part) for name, part in zip(form, "spo", strict=True)]
            atoms += [] if form in DENIALS else [("claim", terms[OP.confidence], "confidence")]
            if all(atom[1] in source.predicates for atom in atoms):
                self._forms.append((atoms, set(self._sorts(atoms[1:], form in DENIALS))))
        self.sorts = {sort for _, sorts in self._forms for sort in sorts}

    def find(self, name: str, predicates: Collection[int] | None, denials: bool = True, /, **start: Ints) -> Ints:
        """Each `claim` with one of the predicates, or its subject `s` or object `o`. `start` limits one of those."""
        found = []
        for atoms, sorts in self._forms:
            own = {sort.predicate for sort in sorts if denials or not sort.is_denial}
            chosen = None if predicates is None else ints(sorted(own.intersection(predicates)))
            found.append(self._source.solve(atoms, [name], chosen, **start)[name])
        return distinct(concatenate(found))

    def _sorts(self, atoms: list[Atom], is_denial: bool) -> Iterator[Sort]:
        source, type_ = self._source, self._source.terms[RDF.type]
        for predicate in distinct(source.solve(atoms[::2], "p")["p"]).tolist():
            classes = (
                distinct(source.solve(atoms, "o", p=ints([type_]))["o"]).tolist() if predicate == type_ else [None]
            )
            yield from (Sort(predicate, class_, is_denial) for class_ in classes)
