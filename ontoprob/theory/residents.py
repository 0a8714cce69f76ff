"""From one annotated term to a resident node: its kind, arguments, population and states."""

from __future__ import annotations

from ontoprob.errors import LimitError
from ontoprob.graph.join import Atom
from ontoprob.graph.vocabulary import OP, OWL, RDF, XSD
from ontoprob.theory.annotations import Annotations
from ontoprob.theory.expressions import Branch, is_normal
from ontoprob.theory.model import Alternatives, Constraint, Kind, Resident, offers_candidates
from ontoprob.theory.schema import conjoin
from ontoprob.theory.source import Source


class _UnusableError(Exception):
    """The term has a fault, now on record, that leaves nothing more to check."""


def read_resident(
    annotations: Annotations, source: Source, uncertain: frozenset[int], branches: tuple[Branch, ...]
) -> Resident | None:
    """`uncertain` has the terms with a distribution, and the subclasses that are their states."""
    try:
        return _Reader(annotations, source, uncertain).resident(branches)
    except _UnusableError:
        return None
    except LimitError as error:
        annotations.faults += (source.fault(fault.code, fault.message, fault.cure) for fault in error.faults)
        return None


class _Reader:
    def __init__(self, annotations: Annotations, source: Source, uncertain: frozenset[int]) -> None:
        self.annotations, self.schema, self.source, self.uncertain = annotations, annotations.schema, source, uncertain
        self.annotated = source.triple[0]
        self.term = self.schema.canonical([self.annotated])[0]
        self.stated = self.schema.canonical(annotations.dataset.graph.objects(self.annotated, OP.state))
        self.truths = self.schema.false, self.schema.true

    def resident(self, branches: tuple[Branch, ...]) -> Resident:
        holders = [self.annotated, *self.annotations.dataset.graph.objects(self.annotated, OP.mfrag)]
        wanted = [(self.annotated, "population"), (self.annotated, "finding"), *((h, "context") for h in holders[::-1])]
        population, finding, *contexts = constraints = [self.annotations.constraint(*each) for each in wanted]
        kind = self._kind()
        if any(not found and self.annotations.sources(*each) for found, each in zip(constraints, wanted, strict=True)):
            raise _UnusableError
        arguments, candidate = self._arguments(kind)
        self._require(population, arguments)
        self._require(finding, (*arguments, "value"))
        if finding and kind is not Kind.RANDOM_VARIABLE:
            message = f"Only an op:RandomVariable takes op:finding: the findings of a {kind.value} are its triples."
            raise self._fail("bad-annotation", message, "Remove it, or derive the triples by a rule.", finding.source)
        has_candidates = offers_candidates(kind, population, candidate) and candidate not in arguments
        is_continuous = any(is_normal(branch.outcome) for branch in branches)
        states, range_ = self._states(kind, candidate, optional=has_candidates or is_continuous or not branches)
        if kind is Kind.RANDOM_VARIABLE and has_candidates and not (self.stated or is_continuous):
            states = None
        return Resident(
            term=self.term,
            name=self.source.term,
            kind=kind,
            arguments=arguments,
            candidate=candidate,
            is_boolean=kind is not Kind.FUNCTION and states == tuple(sorted(self.truths)),
            is_symmetric=kind is Kind.RELATION and self.schema.is_symmetric(self.term),
            population=population,
            membership=conjoin(
                [self._default_population(kind, arguments, population), self._conditions(kind, arguments)]
            ),
            states=states,
            range=conjoin(
                [((),) if has_candidates else range_, self._candidate_conditions(kind, arguments, candidate)]
            ),
            contexts=tuple(context for context in contexts if context),
            finding=finding,
            branches=branches,
            source=self.source,
            weight=self.annotations.weight(self.annotated),
        )

    def _kind(self) -> Kind:
        schema, term = self.schema, self.term
        tests = {
            "a class": schema.is_class(term),
            "a property": schema.is_property(term),
            "an op:RandomVariable": schema.is_a(term, OP.RandomVariable)
            or self.source.triple[1] == schema.terms[OP.utility],
        }
        sorts = [sort for sort, holds in tests.items() if holds]
        if len(sorts) != 1 or not schema.is_named(term):
            message = f"It is used as {' and as '.join(sorts)}." if sorts[1:] else "It has no IRI or no declared kind."
            cure = "Annotate a term that is exactly one of a class, a property and an op:RandomVariable."
            raise self._fail("unclear-kind", message, cure)
        if tests["an op:RandomVariable"]:
            return Kind.RANDOM_VARIABLE
        if tests["a class"]:
            return Kind.PARTITION if self.stated else Kind.CLASS
        if schema.is_functional(term):
            return Kind.FUNCTION
        ranges = schema.ends(term, objects=True)
        if self.stated or schema.is_a(term, OWL.DatatypeProperty) or any(map(schema.is_datatype, ranges)):
            message = "A property whose values are states or literals has one value, but this one is not functional."
            raise self._fail("not-functional", message, "Declare it an owl:FunctionalProperty.")
        return Kind.RELATION

    def _arguments(self, kind: Kind) -> tuple[tuple[str, ...], str]:
        named = self.annotations.arguments(self.annotated)
        if named is None and self.annotations.sources(self.annotated, "arguments"):
            raise _UnusableError
        default = ("this", "that") if kind is Kind.RELATION else ("this",)
        if named and kind is Kind.FUNCTION and len(named) == 2:
            return named[:1], named[1]
        if named and kind is not Kind.RANDOM_VARIABLE and len(named) != len(default):
            message = f"A {kind.value} has {len(default)} argument(s), and op:arguments names {len(named)}."
            cure = "Correct op:arguments, or make the term an op:RandomVariable."
            raise self._fail("bad-annotation", message, cure, self.annotations.string(self.annotated, "arguments"))
        return named or default, "that"

    def _require(self, constraint: Constraint | None, variables: tuple[str, ...]) -> None:
        if constraint and (missing := [name for name in variables if name not in constraint.pattern.variables]):
            listed = " and ".join(f"?{name}" for name in missing)
            cure = f"Bind {listed} in it. The arguments are ?this (and ?that), unless op:arguments names others."
            fault = constraint.source.fault("unbound-argument", f"The pattern does not bind {listed}.", cure, 0)
            self.annotations.faults.append(fault)
            raise _UnusableError

    def _default_population(self, kind: Kind, arguments: tuple[str, ...], given: Constraint | None) -> Alternatives:
        if given:
            return ((),)
        schema, term = self.schema, self.term
        if kind is Kind.RANDOM_VARIABLE:
            raise self._fail("no-population", "It has no population.", "Give it an op:population.")
        if kind in (Kind.CLASS, Kind.PARTITION):
            ends = {"named superclass": [term] if kind is Kind.PARTITION else schema.named_superclasses(term)}
        else:
            ends = {"rdfs:domain": schema.ends(term, objects=False), "rdfs:range": schema.ends(term, objects=True)}
            if schema.is_symmetric(term):
                ends = {end: classes or next(filter(None, ends.values()), []) for end, classes in ends.items()}
        parts = []
        for argument, (end, classes) in zip(arguments, ends.items(), strict=False):
            if not classes:
                message = f"It has no {end} (owl:Thing aside), so it is unknown which individuals it is about."
                raise self._fail("no-population", message, f"Give it a {end}, or an op:population.")
            parts += [schema.membership(argument, class_) for class_ in classes]
        return conjoin(parts)

    def _conditions(self, kind: Kind, arguments: tuple[str, ...]) -> Alternatives:
        """A distribution is conditional on uncertain superclasses and super-properties."""
        if kind is Kind.RELATION:
            return (self._super_property_atoms(*arguments),)
        if kind not in (Kind.CLASS, Kind.PARTITION):
            return ((),)
        type_, same = self.schema.terms[RDF.type], {name for name, _ in self.schema.synonyms(self.term)}
        above = (self.schema.above(self.term) & self.uncertain) - same
        for class_ in sorted(above):  # The nearest imply the others, which would make a line of classes one clique.
            if class_ in above:
                above -= self.schema.above(class_) - {name for name, _ in self.schema.synonyms(class_)}
        return (tuple((arguments[0], type_, class_) for class_ in sorted(above)),)

    def _candidate_conditions(self, kind: Kind, arguments: tuple[str, ...], candidate: str) -> Alternatives:
        return (self._super_property_atoms(arguments[0], candidate) if kind is Kind.FUNCTION else (),)

    def _super_property_atoms(self, subject: str, object_: str) -> tuple[Atom, ...]:
        return tuple(
            (object_, above, subject) if inverse else (subject, above, object_)
            for above, inverse in sorted(self.schema.properties_above(self.term))
            if above in self.uncertain and above != self.term
        )

    def _states(self, kind: Kind, candidate: str, optional: bool) -> tuple[tuple[int, ...] | None, Alternatives]:
        schema = self.schema
        if kind is Kind.PARTITION:
            self._check_subclasses()
        if self.stated or kind is not Kind.FUNCTION:
            return tuple(sorted(self.stated or self.truths)), ((),)
        ranges = schema.ends(self.term, objects=True)
        if schema.terms[XSD.boolean] in ranges:
            return tuple(sorted(self.truths)), ((),)
        closed = {range_: members for range_ in ranges if (members := schema.enumeration(range_))}
        classes = [range_ for range_ in ranges if range_ not in closed and not schema.is_datatype(range_)]
        if not (closed or classes or optional):
            message = "Its states are unknown: it has no op:state, and no range whose members can be listed."
            cure = "List them with op:state, or give it a class as its range. For a measurement, use normal(mean, sd)."
            raise self._fail("no-states", message, cure)
        states = tuple(sorted(set.intersection(*closed.values()))) if closed else None
        return states, conjoin(schema.membership(candidate, class_) for class_ in classes)

    def _check_subclasses(self) -> None:
        for source in self.annotations.sources(self.annotated, "state"):
            state = self.schema.canonical([source.triple[2]])[0]
            name = self.annotations.names.short(state)
            cure = f"Make {name} a subclass of {source.term}."
            if not self.schema.is_named(state):
                raise self._fail("bad-annotation", f"Its state {name} is not a named class.", cure, source)
            if self.annotations.sources(source.triple[2], "distribution") and not self.annotations.sources(
                state, "state"
            ):
                message = f"Its state {name} has a distribution of its own."
                raise self._fail("two-distributions", message, f"Remove the distribution of {name}.", source)
            if self.term not in self.schema.above(state):
                message = f"Its state {name} is not its subclass, so a {name} is not known to be a {source.term}."
                self.annotations.warnings.append(source.fault("state-not-subclass", message, cure))

    def _fail(self, code: str, message: str, cure: str, source: Source | None = None) -> _UnusableError:
        self.annotations.faults.append((source or self.source).fault(code, message, cure))
        return _UnusableError()
