"""Ties uncertain triples to the network: those that variables read, those that decide them, and the constraints."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ontoprob.arrays import NO_INTS, Ints, concatenate, distinct, group
from ontoprob.graph.graph import Graph, Relation
from ontoprob.graph.table import Table
from ontoprob.graph.terms import UNBOUND
from ontoprob.graph.vocabulary import RDF
from ontoprob.grounding import digraphs, gates
from ontoprob.grounding.cases import Cases
from ontoprob.grounding.circuit import Reading
from ontoprob.grounding.circular import circular_clauses
from ontoprob.grounding.constraints import Constraint, find_constraints
from ontoprob.grounding.derivations import derive
from ontoprob.grounding.evaluation import Register
from ontoprob.grounding.events import ALWAYS, NEVER, Indicators, pack
from ontoprob.grounding.formulas import compile_formulas, necessary_events
from ontoprob.grounding.independence import awaits_distributions
from ontoprob.grounding.program import Program
from ontoprob.grounding.proofs import Proofs
from ontoprob.grounding.rows import OWNER, Matches, Question, Rows, Triples
from ontoprob.grounding.tuples import TupleIndex
from ontoprob.grounding.variables import Block, Variables
from ontoprob.theory.reach import own_keys

Reads = Sequence[tuple[Ints, Triples]]
"""Triples, each with the variable that reads it."""


class Lineage:
    """Raises `ModelError` if variables decide each other."""

    def __init__(
        self, variables: Variables, reads: Reads, parents: Relation, questions: Sequence[Question], memory: int | None
    ) -> None:
        self._variables, self._circuit, self._worlds = variables, variables.circuit, variables.worlds
        self._indicators, self._memory = Indicators(self._circuit), memory
        self.labels: Register[str] = Register()
        """What each constraint's factor is about. The factor's owner is -1 less its number here."""
        self.axioms: list[str] = []
        """Those that rule out some worlds."""
        self._deciders = NO_INTS, NO_INTS, Reading.full(0, 0)
        self._deciders_of: dict[int, Ints] = {}
        self._late, self._final = NO_INTS, Program.empty()
        if not self._worlds.uncertain:
            self.answers = [self._certain_answers(question) for question in questions]
            """For each question, where each of its answers holds."""
            return
        constraints = list(find_constraints(self._worlds))
        questions = [*questions, *(constraint.question for constraint in constraints)]
        guards = [*(triples for _, triples in reads), *(each for q in questions for each in q.proofs.guards)]
        self._derivations = derive(self._worlds, [*map(self._uncertain, guards), *self._derivable_states()])
        owners, states = variables.owners(self._derivations.triples)
        program, circular = self._mark_circular(self._program(owners, states), owners)
        is_settled = np.zeros(len(program), np.bool_)
        is_settled[: len(owners)] = (owners >= 0) & ~self._derivations.is_certain
        proofs = Proofs(program, is_settled, parents, variables.total)
        if len(program.heads):
            proofs.skip_circular(circular)
            proofs.skip_presupposed(self._presupposed(owners))
        answers = [self._ask(proofs, question) for question in questions]
        self._reads = Relation.of(
            concatenate([readers[self._formulas(triples) >= 0] for readers, triples in reads]),
            concatenate([found[found >= 0] for _, triples in reads for found in [self._formulas(triples)]]),
        )
        self._seen = proofs.depend(self._reads.subjects, self._reads.objects)
        own = distinct(self._derivations.heads)
        own = own[owners[own] >= 0]
        derived = proofs.derivations(own)
        is_finding = owners[circular.subjects] >= 0
        barred = Relation.of(circular.objects[is_finding], owners[circular.subjects[is_finding]])
        deciding = proofs.depend(owners[own], derived, self._reports(program, own) | barred)
        edges, size = proofs.edges(), variables.total + len(proofs.program)
        variables.refuse_cycles(edges, size)
        is_uncertain_term = np.isin(self._derivations.triples[1], list(variables.blocks))
        strange = np.flatnonzero(is_uncertain_term & (owners < 0) & ~self._derivations.is_certain)
        alone = [found for found, question in zip(answers, questions, strict=True) if question.is_marginal]
        together = [found for found, question in zip(answers, questions, strict=True) if not question.is_marginal]
        wanted = concatenate([*together, self._seen, own, derived, deciding, strange])
        self._final, self._asked, lone = proofs.program, answers, concatenate(alone)
        waits = awaits_distributions(self._circuit, self._final)[lone]
        self._late = lone[waits]
        formulas_first = Relation.of(*((ends - variables.total) % size for ends in (edges.subjects, edges.objects)))
        self._values = compile_formulas(
            self._circuit, self._indicators, self._final, wanted, lone[~waits], memory, formulas_first
        )
        self._events = necessary_events(proofs.program)
        self.answers = [self._values.take(formulas) for formulas in answers]
        decides = ~self._values.take(deciding).equals(0)
        self._deciders = owners[own][decides], states[own][decides], self._values.take(deciding[decides])
        self._deciders_of = variables.by_term(self._deciders[0])
        # Where a rule decides a variable's only derivable state, the variable cannot disagree.
        is_open = (deciding != derived) | (np.bincount(owners[own], minlength=1)[owners[own]] > 1)
        is_open &= ~self._derivations.is_certain[own]
        self._forbid_denial(own[is_open], derived[is_open], strange)
        for constraint in reversed(constraints):
            self._enforce(constraint, self.answers.pop())

    def finish(self) -> None:
        """Completes `answers`, now that the network shows which variables are independent."""
        if len(self._late):
            found = compile_formulas(self._circuit, self._indicators, self._final, NO_INTS, self._late, self._memory)
            values = self._values.put(self._late, found.take(self._late))
            self.answers = [values.take(formulas) for formulas in self._asked[: len(self.answers)]]

    def read(self, triples: Triples, readers: Ints) -> tuple[Reading, Ints]:
        """Whether each triple holds for its reader, and an event that this needs.

        One with an `UNBOUND` predicate always holds.
        """
        is_certain = self._worlds.situation.graph.holds(*triples) | (triples[1] == UNBOUND)
        reading, events = Reading.certain(is_certain), np.where(is_certain, ALWAYS, NEVER)
        if self._worlds.uncertain:
            rows = np.flatnonzero((formulas := self._formulas(triples)) >= 0)
            seen = self._seen[self._reads.find(readers[rows], formulas[rows])]
            reading, events[rows] = reading.put(rows, self._values.take(seen)), self._events[seen]
        return reading, events

    def rows(self, arguments: Table, readers: Ints, matches: Matches) -> Rows:
        """`readers` has the variable of each row of `arguments`."""
        guards = [
            self.read(triples, readers[matches.table[OWNER]]) for triples in matches.guards if self._worlds.uncertain
        ]
        return Rows.of(arguments, readers, matches.table, guards, self._indicators)

    def decided(self, block: Block) -> Reading | None:
        """For each variable, the state that rules give it, or no value. None if they decide none of them."""
        owners, states, readings = self._deciders
        if (rows := self._deciders_of.get(block.population.resident.term)) is None:
            return None
        rows = rows[np.argsort(owners[rows], kind="stable")]
        chosen = Reading.certain(states[rows])
        return gates.choose(
            self._circuit, chosen, readings.take(rows), owners[rows] - block.first, len(block.population)
        )

    def _uncertain(self, triples: Triples) -> Triples:
        rows = self._worlds.uncertain.holds(*triples)
        return triples[0][rows], triples[1][rows], triples[2][rows]

    def _formulas(self, triples: Triples) -> Ints:
        """That of each triple; -1 if it is certain or impossible."""
        found = self._derivations.find(triples)
        return np.where(np.append(self._derivations.is_certain, True)[found], -1, found)

    def _derivable_states(self) -> list[Triples]:
        """The triples, findings too, of the uncertain terms that rules may derive."""
        graph, derived, found = self._worlds.matcher.graph, self._worlds.situation.reach.derived, []
        for predicate, class_ in (key for each in self._worlds.situation.residents.values() for key in own_keys(each)):
            if predicate is not None and ("x", predicate, "y" if class_ is None else class_) in derived:
                pairs = graph[predicate]
                pairs = pairs if class_ is None else Relation(pairs.keys[pairs.objects == class_])
                found.append((pairs.subjects, np.full(len(pairs), predicate), pairs.objects))
        return found

    def _program(self, owners: Ints, states: Ints) -> Program:
        derivations, variables = self._derivations, self._variables
        events, owners = variables.events(derivations.triples, owners, states), owners.copy()
        facts = self._worlds.situation.facts
        stated = Graph.of(self._worlds.uncertain.terms, *facts.triples)
        rows = np.flatnonzero(derivations.is_stated & stated.holds(*derivations.triples))
        places = TupleIndex(facts.triples)
        chosen = places.firsts[places.find([column[rows] for column in derivations.triples])]
        owners[rows] = variables.count + facts.variables[chosen]
        events[rows] = pack(variables.fact_nodes[facts.variables[chosen]], facts.states[chosen])
        # A certain triple stands here for its derivations alone.
        events[derivations.is_certain] = NEVER
        return Program(events, owners, derivations.heads, derivations.parts)

    def _mark_circular(self, program: Program, owners: Ints) -> tuple[Program, Relation]:
        """Gives each circular clause one more part, which is true. Pairs what it must not derive with that part."""
        findings = np.flatnonzero((owners >= 0) & self._derivations.is_certain)
        circular = circular_clauses(self._worlds.situation, self._derivations, findings)
        clauses = distinct(circular.subjects)
        count, marks = len(clauses), len(program) + np.arange(len(clauses))
        program = program.extended(np.full(count, NEVER), np.full(count, -1), np.arange(count), NO_INTS, NO_INTS)
        barred = Relation.of(circular.objects, marks[np.searchsorted(clauses, circular.subjects)])
        return replace(program, parts=program.parts | Relation.of(clauses, marks)), barred

    def _presupposed(self, owners: Ints) -> Relation:
        """Pairs of a guard and a variable's triple: the guard is in every row that lets the variable draw it."""
        found, owned = Relation(NO_INTS), np.flatnonzero(owners >= 0)
        own = Relation.of(owners[owned], owned)
        for block in self._variables.blocks.values():
            population, members, candidates = block.population, block.population.members, block.population.candidates
            guards = self._necessary_guards(members, block.first + members.table[OWNER])
            rows, triples = own.follow(guards.subjects)
            found |= Relation.of(guards.objects[rows], triples)
            if candidates is not None:
                subjects, values = (
                    population.columns[0][candidates.table[OWNER]],
                    candidates.table[population.resident.candidate],
                )
                triples = self._formulas((subjects, np.full(len(values), population.resident.predicate), values))
                found |= self._necessary_guards(
                    candidates.take(np.flatnonzero(triples >= 0)), triples[triples >= 0]
                ).inverse
        return found

    def _necessary_guards(self, matches: Matches, keys: Ints) -> Relation:
        """Each key with the formulas of the guards that all of its rows have."""
        formulas = concatenate([self._formulas(triples) for triples in matches.guards])
        rows = np.tile(np.arange(len(keys)), len(matches.guards))
        pairs = Relation.of(rows[formulas >= 0], formulas[formulas >= 0])
        numbers, firsts = group([keys[pairs.subjects], pairs.objects], len(pairs))
        owners, guards = keys[pairs.subjects[firsts]], pairs.objects[firsts]
        is_in_all = np.bincount(numbers, minlength=len(firsts)) == np.bincount(keys)[owners]
        return Relation.of(owners[is_in_all], guards[is_in_all])

    def _ask(self, proofs: Proofs, question: Question) -> Ints:
        table, found = question.proofs.table, [self._formulas(triples) for triples in question.proofs.guards]
        clauses = concatenate([np.flatnonzero(formulas >= 0) for formulas in found])
        return proofs.add(question.count, table[OWNER], clauses, concatenate([each[each >= 0] for each in found]))

    def _certain_answers(self, question: Question) -> Reading:
        return Reading.certain(np.bincount(question.proofs.table[OWNER], minlength=question.count) > 0)

    def _reports(self, program: Program, own: Ints) -> Relation:
        """The formula of each fact on a subclass or sub-property of a variable's term, with that variable.

        Such a fact is evidence about the variable, and does not decide it.
        """
        situation, found = self._worlds.situation, Relation(NO_INTS)
        facts, schema, type_ = situation.facts, situation.schema, situation.terms[RDF.type]
        subjects, predicates, objects = facts.triples
        stated = np.where(predicates == type_, objects, predicates)
        for term in distinct(stated).tolist() if len(own) else ():
            rows = np.flatnonzero(stated == term)
            is_class = bool(predicates[rows[0]] == type_)
            for above, is_turned in (
                {(c, False) for c in schema.above(term)} if is_class else schema.properties_above(term)
            ):
                ends = (subjects[rows], np.full(len(rows), above) if is_class else objects[rows])[
                    :: -1 if is_turned else 1
                ]
                about = self._variables.owners((ends[0], np.full(len(rows), type_ if is_class else above), ends[1]))[0]
                found |= Relation.of(self._variables.count + facts.variables[rows[about >= 0]], about[about >= 0])
        owned = np.flatnonzero(program.owners >= 0)
        return digraphs.along(Relation.of(owned, program.owners[owned]), found)

    def _forbid_denial(self, own: Ints, derived: Ints, strange: Ints) -> None:
        """A variable may not deny a derived triple: by another state, or by any state if the value is none of them."""
        triples, names = self._derivations.triples, self._worlds.situation.names
        denied = gates.apply(self._circuit, np.greater, self._values.take(derived), self._values.take(own))
        has_value = self._variables.has_value(triples[0][strange], triples[1][strange])
        wrong = Reading.stack([denied, gates.both(self._circuit, self._values.take(strange), has_value)])
        formulas = np.concatenate([own, strange])

        def label(row: int) -> str:
            return f"the derived triple `{' '.join(names.short(column[formulas[row]]) for column in triples)}`"

        self._forbid(wrong, label)

    def _enforce(self, constraint: Constraint, holds: Reading) -> None:
        count, names = int(constraint.groups[-1]) + 1, self._worlds.situation.names
        totals = gates.total(self._circuit, holds, constraint.groups, count, constraint.allowed + 1)
        wrong = gates.apply(self._circuit, lambda total: total > constraint.allowed, totals)
        if self._forbid(wrong, lambda number: constraint.instance(number, names)):
            self.axioms.append(constraint.axiom(names))

    def _forbid(self, wrong: Reading, label: Callable[[int], str]) -> bool:
        rows = np.flatnonzero(~wrong.equals(0))
        cases = Cases(self._circuit, [wrong.take(rows)], len(rows))
        owners = -1 - self.labels.add(len(rows), lambda position: label(rows[position]))
        cases.add_likelihoods(1 - cases.values(0), owners=owners)
        return bool(len(rows))
