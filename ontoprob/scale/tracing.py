"""The needs of the model: of what each variable reads, and of the variables that read it in turn."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from ontoprob.graph.join import Atom, Slot
from ontoprob.graph.patterns import algebra
from ontoprob.graph.patterns.algebra import Element, Group, names_in
from ontoprob.graph.vocabulary import RDF
from ontoprob.scale.axioms import is_axiom
from ontoprob.scale.needs import BeyondFactsError, Need, Needs, Way
from ontoprob.theory.expressions import Call, Constant
from ontoprob.theory.model import Kind, Resident
from ontoprob.theory.reach import Keys, graph_atom, own_keys
from ontoprob.theory.schema import Schema, conjoin


class Tracer:
    """`doubted` are the properties with a confidence on some triple, which is then no finding."""

    def __init__(
        self, needs: Needs, residents: Mapping[int, Resident], schema: Schema, uncertain: Keys, doubted: Set[int]
    ) -> None:
        self._needs, self._residents, self._schema, self._uncertain = needs, residents, schema, uncertain
        self._doubted, self._type = doubted, schema.terms[RDF.type]
        self._owners = {key: resident for resident in residents.values() for key in own_keys(resident)}
        self.obstacles: list[str] = []
        """Why there is no telling which individuals bear on which."""

    def trace(self, resident: Resident) -> None:
        for predicate, class_ in own_keys(resident):
            self._needs.add(Need(int(predicate or 0), class_, Way.FORWARD), resident.name)
        self._population(resident, resident.arguments[0])
        if resident.finding:
            group = resident.finding.pattern.group
            self._group(group, {resident.arguments[0]} & group.seedable, resident)
        bound = set(resident.arguments)
        for context in resident.contexts:
            bound = self._group(context.pattern.group, bound, resident)
        computed = {name for each in resident.constraints for name in _computed(each.pattern.group)}
        for call, _ in resident.calls:
            self._call(resident, call, computed)
        if computed & set(resident.arguments) or (resident.has_candidates and resident.candidate in computed):
            self.obstacles.append(f"{resident.name} is about a value that its pattern computes.")
        patterns = [each.pattern.top for each in (resident.population, *resident.contexts) if each]
        for atom in (atom for atoms in (*patterns, *resident.membership, *resident.range) for atom in atoms):
            if atom in self._uncertain:
                self._callers(resident, [atom[0]], is_individual=True)

    def possible(self, need: Need) -> None:
        """A variable's triples are not in the graph, so to find them from their object is to find the population."""
        if need.way is not Way.FORWARD:
            for (predicate, class_), resident in self._owners.items():
                if predicate == need.predicate and need.class_ in (None, class_):
                    object_ = resident.arguments[1] if resident.kind is Kind.RELATION else resident.candidate
                    self._population(resident, None if need.way is Way.ALL else object_)

    def _population(self, resident: Resident, anchor: str | None) -> None:
        bound = {anchor} if anchor else set[str]()
        if resident.population:
            group = resident.population.pattern.group
            bound = self._group(group, bound & group.seedable, resident)
        for atoms in conjoin([resident.membership, resident.range]):
            self._needs.of_atoms(atoms, bound, resident.name, _individuals(resident))

    def _call(self, caller: Resident, call: Call, computed: Set[str]) -> None:
        slots: list[Slot] = [each.term if isinstance(each, Constant) else each.name for each in call.arguments]
        if not computed.isdisjoint(slots):
            self.obstacles.append(f"{caller.name} asks about a value that its pattern computes.")
        if (atom := graph_atom(call, self._residents, self._schema)) is not None:
            self._needs.of_atom(atom, {"subject"}, caller.name, set())
            if atom in self._uncertain:
                self._callers(caller, slots[:1], is_individual=True)
            return
        called = self._residents[call.term]
        is_sure = called.kind is Kind.FUNCTION and not self._doubted & {n for n, _ in self._schema.synonyms(call.term)}
        is_individual = called.kind is not Kind.RANDOM_VARIABLE
        self._callers(caller, slots, is_individual=is_individual, unless=call.term if is_sure else None)

    def _callers(
        self, caller: Resident, slots: Sequence[Slot], *, is_individual: bool, unless: int | None = None
    ) -> None:
        """Evidence bears on what it depends on, so the way back from one of the slots to the caller is needed too."""
        goal = caller.arguments[0]
        if goal in slots:
            return
        for slot in slots:
            if (paths := self._paths(caller, slot)) is not None:
                for path in paths:
                    bound, individuals = {str(slot)}, {*(atom[0] for atom in path), *[slot] * is_individual}
                    for place, atom in enumerate(path):
                        self._needs.of_atom(atom, bound, caller.name, individuals, None if place else unless)
                        bound |= names_in(atom)
                return
        self._population(caller, None)

    def _paths(self, caller: Resident, start: Slot) -> list[list[Atom]] | None:
        """Chains of atoms from a variable to the first argument, one of which holds wherever that is bound."""
        if not isinstance(start, str):
            return None
        patterns = [each.pattern for each in (caller.population, *caller.contexts) if each]
        shared = [atom for each in caller.contexts for atom in algebra.required_atoms(each.pattern.group)]
        conjunctions: list[Sequence[Atom]] = []
        if start in (*caller.arguments, caller.candidate) and caller.population:
            conjunctions.append([*algebra.required_atoms(patterns[0].group)])
        if start not in caller.arguments:
            for pattern in (each for each in patterns if start in each.variables):
                if (supports := pattern.supports(start)) is None:
                    return None
                conjunctions += [[*atoms, *shared] for atoms in supports]
        paths = [self._shortest(atoms, start, caller.arguments[0]) for atoms in conjunctions]
        return [path for path in paths if path] if paths and all(paths) else None

    def _shortest(self, atoms: Sequence[Atom], start: str, goal: str) -> list[Atom]:
        text = self._schema.terms.text
        links = [a for a in atoms if isinstance(a[1], int) and a[1] != self._type and not is_axiom(text(a[1]))]
        paths, pending = {start: list[Atom]()}, deque([start])
        while pending:
            name = pending.popleft()
            for atom in (each for each in links if name in names_in(each)):
                for other in names_in(atom) - paths.keys():
                    paths[other] = [*paths[name], atom]
                    pending.append(other)
        return paths.get(goal, [])

    def _group(self, group: Group, bound: Set[str], resident: Resident) -> set[str]:
        """Adds what it takes to solve a group from some reached variables. Returns those that are then sure to be."""
        bound = set(bound)
        individuals = {*_individuals(resident), *(atom[0] for atom in algebra.required_atoms(group))}
        for stage in group.stages:
            pending = [*_pieces(stage if isinstance(stage, list) else [stage])]
            while pending:
                pending.remove(piece := min(pending, key=lambda each: self._cost(each, bound)))
                if isinstance(piece, Element):
                    bound |= self._element(piece, bound, resident)
                else:
                    self._needs.of_atom(piece, bound, resident.name, individuals)
                    bound |= names_in(piece)
        for probe in Group((), group.filters).groups():
            self._group(probe, bound, resident)
        return bound

    def _cost(self, piece: Atom | Element, bound: set[str]) -> float:
        if not isinstance(piece, Element):
            return self._needs.cost(piece, bound)
        # Values are constants, and a constant object is a hub: it is better to come upon them than to start there.
        return 1.5 if bound & piece.seedable else 2.5 + isinstance(piece, algebra.Walk)

    def _element(self, element: Element, bound: set[str], resident: Resident) -> Set[str]:
        match element:
            case algebra.Walk(start, path, end):
                self._needs.constants.update(slot for slot in (start, end) if not isinstance(slot, str))
                is_forward = start in bound or not isinstance(start, str)
                if not (is_forward or end in bound) and isinstance(end, str) and _may_stay(path):
                    raise BeyondFactsError(f"A path of {resident.name} may have no steps, and so matches every term.")
                for predicate, backwards in _links(path, False):
                    known = {"from" if is_forward != backwards else "to"} if is_forward or end in bound else set[str]()
                    self._needs.of_atom(("from", predicate, "to"), known, resident.name, set())
            case algebra.Values(_, rows):
                self._needs.constants.update(term for row in rows for term in row if term >= 0)
            case algebra.Bind(value, name):
                for probe in element.groups():
                    self._group(probe, bound, resident)
                self._needs.constants.update([value] if isinstance(value, int) else [])
                return {name} if isinstance(value, int) or value in bound else set()
            case algebra.Subquery():
                inside = self._group(element.where, bound & element.seedable & element.where.seedable, resident)
                for probe in element.probes:
                    self._group(probe, inside if element.ungrouped else set(), resident)
            case _:
                for group in [element] if isinstance(element, Group) else element.groups():
                    self._group(group, bound & group.seedable, resident)
        return element.certain


def _individuals(resident: Resident) -> tuple[str, ...]:
    return () if resident.kind is Kind.RANDOM_VARIABLE else resident.arguments


def _pieces(elements: Iterable[Element]) -> Iterator[Atom | Element]:
    for element in elements:
        yield from element.atoms if isinstance(element, algebra.Triples) else [element]


def _links(path: algebra.Path, backwards: bool) -> Iterator[tuple[Slot, bool]]:
    if isinstance(path, algebra.Route):
        for part in path.parts:
            yield from _links(part, backwards != (path.operator == "^"))
    else:
        yield path.predicate if isinstance(path, algebra.Link) else "any", backwards != path.backwards


def _may_stay(path: algebra.Path) -> bool:
    return isinstance(path, algebra.Route) and (path.operator in "?*" or any(map(_may_stay, path.parts)))


def _computed(group: Group) -> Iterator[str]:
    """The variables whose values may come from no triple."""
    for element in group.elements:
        if isinstance(element, algebra.Bind) and isinstance(element.value, algebra.Expression):
            yield element.name
        elif isinstance(element, algebra.Subquery):
            yield from element.selected - element.where.variables
    for inner in group.groups():
        yield from _computed(inner)
