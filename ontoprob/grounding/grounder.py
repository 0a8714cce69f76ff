"""Builds the factors of the variables, one term at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ontoprob.arrays import Floats, Ints, group, offsets, ranges
from ontoprob.errors import Fault, LimitError, ModelError, OntoprobError
from ontoprob.graph.table import Table
from ontoprob.grounding import evidence, gates
from ontoprob.grounding.candidates import read_distribution
from ontoprob.grounding.cases import MAX_CELLS, TooManyCasesError
from ontoprob.grounding.circuit import CERTAIN, Circuit, Reading
from ontoprob.grounding.contexts import solve_contexts
from ontoprob.grounding.decisions import refuse_unfree
from ontoprob.grounding.dependencies import dependencies
from ontoprob.grounding.evaluation import Register, Workspace
from ontoprob.grounding.events import ALWAYS, NEVER, Indicators, pack
from ontoprob.grounding.lineage import Lineage
from ontoprob.grounding.measurements import Mixture, log_density
from ontoprob.grounding.order import Order
from ontoprob.grounding.outcomes import Placement, Tables, absent_state
from ontoprob.grounding.refusals import refuse_misreadings
from ontoprob.grounding.rows import OWNER, Matches, Question, Rows
from ontoprob.grounding.slots import Filter, SlotReader
from ontoprob.grounding.symmetry import refuse_asymmetry
from ontoprob.grounding.variables import Block, Variables
from ontoprob.grounding.worlds import Worlds
from ontoprob.inference.network import Kind


@dataclass(frozen=True)
class Suspicion:
    """Flaws that some variables have in some worlds."""

    variables: Ints
    flaws: Reading


class Grounder:
    def __init__(
        self,
        worlds: Worlds,
        questions: Sequence[Question] = (),
        keep_findings: bool = False,
        *,
        memory: int | None = None,
    ) -> None:
        """`memory` is the most bytes that decision diagrams may take."""
        situation = worlds.situation
        self.worlds, self.circuit = worlds, Circuit()
        schema = situation.schema
        self.workspace = Workspace(
            self.circuit, Register(), situation.terms, situation.names, schema.true, schema.false
        )
        self.variables = Variables(worlds, self.circuit, keep_findings)
        self.suspicions: list[Suspicion] = []
        self.mixtures: dict[int, Mixture] = {}
        self.unlearned: dict[int, Tables] = {}
        """By term, those in which some case takes a `learn`."""
        self.is_void = {term: np.zeros(len(each), np.bool_) for term, each in worlds.populations.items()}
        """By term, the variables whose population only they or their descendants could prove."""
        refuse_misreadings(worlds)
        self.contexts = solve_contexts(self.variables)
        self.parents, reads = dependencies(self.variables, self.contexts)
        self._order = Order(self.variables, self.parents)
        self.lineage = Lineage(self.variables, reads, self.parents, questions, memory)

    def ground(self) -> None:
        """Raises the faults of all terms together."""
        errors = []
        for block in self.variables.blocks.values():
            try:
                with self.limited(block):
                    self._ground(block)
            except OntoprobError as error:
                errors.append(error)
        if errors:
            raise type(errors[0])(*(fault for error in errors for fault in error.faults))
        self.lineage.finish()

    def reader(self, block: Block, seen: Filter | None = None) -> SlotReader:
        return SlotReader(self.workspace, self.variables, self.lineage, block.population.resident, self._order, seen)

    def rows(self, block: Block, matches: Matches | None = None) -> Rows:
        """Those of the context, unless others are given."""
        population, readers = block.population, block.first + np.arange(len(block.population))
        return self.lineage.rows(population.arguments, readers, matches or self.contexts[population.resident.term])

    def existence(self, block: Block) -> Reading:
        """Where the population holds for each variable."""
        population = block.population
        if not (self.worlds.uncertain and population.members.guards):
            return Reading.full(len(population), 1)
        items = self.rows(block, population.members).items(())
        return Reading.full(len(population), 0).put(items.owners, items.present)

    def owner_name(self, owner: int) -> str:
        """Of a factor's variable or constraint."""
        return self.variables.name(owner) if owner >= 0 else self.lineage.labels[-1 - owner]

    def flaw_fault(self, variable: int, number: float) -> Fault:
        code, message, cure, where = self.workspace.flaws[int(number)]
        source = self.variables.block_of(variable).population.resident.source
        return source.fault(code, f"For {self.variables.name(variable)}: {message}", cure, where.offset)

    @contextmanager
    def limited(self, block: Block) -> Iterator[None]:
        try:
            yield
        except TooManyCasesError as error:
            message = f"Its tables would have {error.cells:.3g} cells or more, and the limit is {MAX_CELLS:,}."
            cure = "Call fewer terms at once, or gather them with an aggregate. Round the numbers of an uncertain sum."
            raise LimitError(block.population.resident.source.fault("table-too-large", message, cure)) from None

    def _ground(self, block: Block) -> None:
        population = block.population
        if not len(population):
            return
        everyone, exists, offered = np.arange(len(population)), self.existence(block), self._offered(block)
        decided, term = self.lineage.decided(block), population.resident.term
        if population.resident.default is not None:
            refuse_unfree(block, exists, offered, decided)
        reader, rows = self.reader(block), self.rows(block)
        distribution = read_distribution(self.workspace, reader, population, everyone, rows, exists, offered)
        tables = Tables(self.workspace, distribution, block, everyone, decided)
        self.is_void[term] = exists.equals(0) & (decided is None or np.isnan(decided.values))
        if (flaws := tables.evaluator.flaw()) is not None:
            self._suspect(block.first + everyone, flaws)
        if distribution.unchecked is not None:
            self._suspect_absent_states(block, distribution.unchecked, decided)
        if population.resident.is_symmetric:
            rows_per_pair = self.contexts[population.resident.term].table.size / len(population)
            refuse_asymmetry(block, self.circuit, rows_per_pair, self._chances(block))
        if tables.openings:
            self.unlearned[term] = tables
        self._add_distributions(block, tables)
        if population.resident.is_continuous:
            self._add_measurements(block, tables)
        elif population.resident.default is None:  # a choice that was made is no evidence
            self._add_findings(block, tables)
        has_value = exists.equals(1) & (population.states.sizes > 0)
        if offered is not None and len(population.situation.observations[population.resident.term].values):
            owners = population.states.cells(everyone)[0]
            has_value &= gates.any_of(self.circuit, offered, owners, len(population)).equals(1)
        evidence.add_observations(
            self.circuit, block, np.where(has_value, population.states.sizes, block.cardinalities)
        )
        evidence.add_denials(self.circuit, block)

    def _suspect(self, variables: Ints, flaws: Reading) -> None:
        for row in np.flatnonzero((flaws.nodes == CERTAIN) & (flaws.values > 0))[:1]:
            raise ModelError(self.flaw_fault(variables[row], flaws.values[row]))
        self.suspicions.append(Suspicion(variables[flaws.nodes != CERTAIN], flaws.take(flaws.nodes != CERTAIN)))

    def _suspect_absent_states(self, block: Block, offered: Reading, decided: Reading | None) -> None:
        population, names = block.population, self.workspace.names
        owners, states, terms = population.states.cells(np.arange(len(population)))
        known = np.where(block.observed[owners] == states, ALWAYS, NEVER)
        taken = Indicators(self.circuit).read(
            np.where(block.nodes[owners] < 0, known, pack(block.nodes[owners], states))
        )
        where = population.resident.branches[0].outcome
        numbers = self.workspace.flaws.add(len(terms), lambda cell: absent_state(names.short(terms[cell]), where))
        by_rule = Reading.full(len(owners), np.nan) if decided is None else decided.take(owners)
        operands = taken, offered, by_rule, Reading.certain(numbers)
        flaws = gates.apply(self.circuit, lambda on, there, rule, flaw: (on > there) * np.isnan(rule) * flaw, *operands)
        self._suspect(block.first + owners, flaws)

    def _offered(self, block: Block) -> Reading | None:
        """For each state of each variable, where it is a candidate."""
        population = block.population
        if population.candidates is None or not (self.worlds.uncertain and population.candidates.guards):
            return None
        name, lists = population.resident.candidate, population.states.members
        items = self.rows(block, population.candidates).items([name])
        return Reading.full(len(lists), 0).put(lists.find(items.table[OWNER], items.table[name]), items.present)

    def _add_distributions(self, block: Block, tables: Tables) -> None:
        cases, rows = tables.cases, np.flatnonzero(block.nodes != CERTAIN)
        if len(rows):
            tables.placements.append(Placement(len(self.circuit.tables), np.arange(len(tables.probabilities))))
            starts = self.circuit.tables.add(tables.probabilities) + tables.starts[cases.starts[cases.shapes[rows]]]
            cases.add_factors(Kind.CONDITIONAL, rows, starts, block.nodes[rows], block.first + rows)

    def _add_findings(self, block: Block, tables: Tables) -> None:
        """A variable with no node leaves only the column of its finding, as a likelihood of its parents."""
        cases, rows = tables.cases, self._observed(block)
        slices, firsts = group([cases.shapes[rows], block.observed[rows]], len(rows))
        shapes = cases.shapes[rows[firsts]]
        owners, chosen = ranges(cases.starts[shapes], cases.starts[shapes + 1])
        cells, kind = tables.probabilities, Kind.LIKELIHOOD
        weight = block.population.resident.weight
        if tables.small or weight > 1:  # a high power could underflow
            with np.errstate(divide="ignore"):
                cells, kind = np.log(cells), Kind.LOG_LIKELIHOOD
            for small, logs in tables.small:
                cells[small] = logs
        sliced = tables.starts[chosen] + block.observed[rows[firsts]][owners]
        start = self.circuit.tables.add(evidence.tempered(cells[sliced], weight, kind))
        tables.placements.append(Placement(start, sliced, kind == Kind.LOG_LIKELIHOOD))
        cases.add_factors(kind, rows, start + offsets(cases.counts[shapes])[slices], owners=block.first + rows)

    def _add_measurements(self, block: Block, tables: Tables) -> None:
        cases, rows, (means, deviations) = tables.cases, self._observed(block), tables.normals
        shapes = cases.shapes[rows]
        owners, chosen = ranges(cases.starts[shapes], cases.starts[shapes + 1])
        values = self.workspace.terms.numbers(block.population.findings[rows])[owners]
        logs = np.where(np.isnan(means[chosen]), -np.inf, log_density(values, means[chosen], deviations[chosen]))
        logs = evidence.tempered(logs, block.population.resident.weight, Kind.LOG_LIKELIHOOD)
        tables.placements.append(Placement(len(self.circuit.tables), tables.starts[chosen], True, values))
        starts = self.circuit.tables.add(logs) + offsets(cases.counts[shapes])[:-1]
        cases.add_factors(Kind.LOG_LIKELIHOOD, rows, starts, owners=block.first + rows)
        if (block.observed < 0).any():
            kinds, firsts = group([means, deviations], len(cases))
            components = cases.determined(np.where(np.isnan(means), np.nan, kinds))
            self.mixtures[block.population.resident.term] = Mixture(components, means[firsts], deviations[firsts])

    def _observed(self, block: Block) -> Ints:
        return np.flatnonzero((block.nodes == CERTAIN) & ~self.is_void[block.population.resident.term])

    def _chances(self, block: Block) -> Callable[[Ints, Table, Filter], Floats]:
        def chances(variables: Ints, arguments: Table, seen: Filter) -> Floats:
            rows = self.lineage.rows(
                arguments, block.first + variables, block.population.context(self.worlds.matcher, arguments)
            )
            rows = rows.in_one_world(seen(rows.present, rows.table[OWNER]))
            exists = Reading.full(len(variables), 1)
            distribution = read_distribution(
                self.workspace, self.reader(block, seen), block.population, variables, rows, exists, None
            )
            tables = Tables(self.workspace, distribution, block, variables, None)
            true = block.population.states.find(
                variables, np.full(len(variables), self.workspace.true), self.workspace.terms
            )
            cases = tables.cases.starts[tables.cases.shapes]
            return np.where(
                tables.evaluator.flaws[cases] > 0, np.nan, tables.probabilities[tables.starts[cases] + true]
            )

        return chances
