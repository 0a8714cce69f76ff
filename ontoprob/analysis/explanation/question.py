"""What is to be explained, and its probability in any network."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ontoprob.arrays import Floats, Ints, group, ints, offsets, unroll
from ontoprob.errors import Fault, QueryError
from ontoprob.grounding.circuit import CERTAIN, Reading
from ontoprob.grounding.flaws import refuse_flaws
from ontoprob.grounding.grounder import Grounder
from ontoprob.grounding.reports import TripleReport
from ontoprob.grounding.situation import NOT_A_STATE_CURE, Situation
from ontoprob.grounding.solution import explained
from ontoprob.grounding.ssbn import SSBN
from ontoprob.inference import exact
from ontoprob.inference.network import Network
from ontoprob.theory.model import Kind, Resident

TOO_WIDE = (
    "An explanation compares exact answers, so it is never approximated. Allow more --memory, or give less of the data."
    " `ontoprob infer` can still estimate the probability itself."
)


@dataclass(frozen=True)
class Question:
    """Some outcomes: that a variable has a value, or that a triple of a term with no distribution holds."""

    term: int
    resident: Resident | None
    arguments: Sequence[Ints]
    """[outcome] Of the variable; or the subject, predicate and object."""
    values: Ints

    @property
    def about(self) -> Ints:
        return self.arguments[0][:1]

    def take(self, rows: Ints) -> Question:
        return replace(self, arguments=[column[rows] for column in self.arguments], values=self.values[rows])

    def reading(self, grounder: Grounder, triples: TripleReport) -> Reading:
        """Each outcome holds where its reading has its value."""
        if self.resident:
            return grounder.variables.read(self.term, self.arguments)
        objects = triples.triples[2]
        rows = np.flatnonzero(np.isin(objects, self.arguments[2]))
        order = np.argsort(self.arguments[2])
        places = order[np.searchsorted(self.arguments[2][order], objects[rows])]
        return Reading.full(len(self.values), 0).put(places, grounder.lineage.answers[0].take(rows))

    def chances(self, grounder: Grounder, triples: TripleReport, network: Network, memory: int | None) -> Floats:
        """[outcome, 2] That it holds and that it does not, each summed apart so that neither loses its digits."""
        reading, circuit = self.reading(grounder, triples), grounder.circuit
        # The outcomes of one variable share a reading, whose states are listed once.
        sources, firsts = group([reading.nodes, reading.values], len(reading))
        reading = reading.take(firsts)
        sizes, is_node = circuit.sizes(reading), reading.nodes != CERTAIN
        probabilities, (rows, states) = np.ones(offsets(sizes)[-1]), unroll(sizes)
        probabilities[is_node[rows]] = exact.marginals(network, reading.nodes[is_node], memory=memory).probabilities
        columns = np.append(rows, sources), np.append(circuit.lookup(reading.take(rows), states), self.values)
        values, examples = group(columns, len(rows) + len(sources))
        owners, masses = columns[0][examples], np.bincount(values[: len(rows)], probabilities, len(examples))
        totals = np.bincount(owners, masses)[owners]
        is_most = masses > 0.75 * totals  # so that taking it from the total would lose digits
        others = np.where(is_most, np.bincount(owners, masses * ~is_most)[owners], totals - masses)
        sums = np.stack([masses, others], axis=1)[values[len(rows) :]]
        found: Floats = sums / sums.sum(axis=1, keepdims=True)
        return found

    def solved(self, ssbn: SSBN, memory: int | None) -> Floats:
        """The `chances` that `infer` would give, with its errors."""
        with explained(ssbn.grounder, TOO_WIDE):
            if ssbn.grounder.suspicions:
                refuse_flaws(ssbn.grounder, memory, None)
            return self.chances(ssbn.grounder, ssbn.triples, ssbn.network, memory)

    def from_scratch(self, situation: Situation, memory: int | None) -> Floats:
        """The two chances of the first outcome."""
        found: Floats = self.solved(SSBN(situation, [self.term], self.about, memory=memory), memory)[0]
        return found

    def words(self, row: int, situation: Situation) -> str:
        terms = [int(column[row]) for column in self.arguments]
        if self.resident:
            return statement(self.resident, terms, int(self.values[row]), situation)
        subject, predicate, object_ = map(situation.names.short, terms)
        return f"{subject} {'a' if predicate == 'rdf:type' else predicate} {object_}"


def refuse_impossible(ssbn: SSBN, memory: int | None) -> None:
    with explained(ssbn.grounder, TOO_WIDE):
        exact.log_evidence(ssbn.network, memory=memory)


def statement(resident: Resident, arguments: Sequence[int], value: int, situation: Situation) -> str:
    """That a variable has a value, as a triple where there is one."""
    short = situation.names.short
    first, *others = map(short, arguments)
    if resident.kind is Kind.RANDOM_VARIABLE:
        return f"{resident.name}({', '.join([first, *others])}) = {short(value)}"
    if resident.kind in (Kind.PARTITION, Kind.FUNCTION):
        return f"{first} {resident.name if resident.kind is Kind.FUNCTION else 'a'} {short(value)}"
    triple = f"{first} {resident.name} {others[0]}" if others else f"{first} a {resident.name}"
    return triple if value == situation.schema.true else f"not {triple}"


def pose(situation: Situation, ssbn: SSBN, term: int, about: Sequence[int]) -> Question:
    """All outcomes of a term for some first arguments. Raises `QueryError` if there are none."""
    resident, short = situation.residents.get(term), situation.names.short
    arity = len(resident.arguments) if resident else 1 + situation.schema.is_property(term)

    def refusal(message: str, cure: str) -> QueryError:
        return QueryError(Fault("nothing-to-explain", message, cure, f"{short(term)}({', '.join(map(short, about))})"))

    if len(about) > arity:
        raise refusal(f"It takes {arity} individual{'s' * (arity > 1)}.", "Explain one variable at a time.")
    if resident is None:
        triples = ssbn.triples.triples
        rows = np.flatnonzero(triples[2] == about[1]) if about[1:] else np.arange(len(triples[2]))
        if not len(rows):
            raise refusal("No such triple holds in any world.", "`ontoprob infer` lists those that may hold.")
        return Question(term, None, [column[rows] for column in triples], np.ones(len(rows), np.int64))
    if resident.is_continuous:
        raise refusal("It is a measurement, which has no odds.", "Explain a term that it depends on.")
    block, turned = ssbn.grounder.variables.blocks.get(term), []
    for columns in (
        [block.population.columns, block.population.columns[::-1]][: 1 + resident.is_symmetric] if block else ()
    ):
        fits = np.all([column == each for column, each in zip(columns, about, strict=False)], axis=0)
        turned.append(np.stack([np.arange(len(fits)), *columns])[:, fits])
    if block is None or not (found := np.unique(np.concatenate(turned, axis=1), axis=1)).size:
        cure = "Check the individual, and that the data puts it in the term's domain or op:population."
        raise refusal("It is outside the population, so it has no variable.", cure)
    rows, _, values = block.population.states.cells(found[0])
    if not len(rows):
        raise refusal("It has no candidate values.", "Add them to the data.")
    return Question(term, resident, list(found[1:, rows]), values)


def choose(question: Question, chances: Floats, value: int | None, situation: Situation) -> Ints:
    """The outcome to explain: that of the value, else the likeliest that is in doubt. Then its alternatives."""
    resident, true = question.resident, situation.schema.true
    is_boolean = bool(resident and resident.is_boolean)
    is_shown = question.values == true if is_boolean else np.ones(len(chances), np.bool_)
    fits = is_shown
    if value is not None:
        objects = [question.values] if resident else [question.arguments[2]]
        objects += [question.arguments[1]] if resident and resident.kind is Kind.RELATION else []
        plain = situation.terms.untagged
        fits = np.any([(column == value) | (plain(column) == value) for column in objects], axis=0)
        fits &= is_shown | (value == situation.schema.false)
        if not fits.any():
            names = situation.names.shorts(np.unique(objects[-1])).to_list()
            message = f"{situation.names.short(value)} is not one of its values: {', '.join(names[:12])}"
            message += ", …" if names[12:] else "."
            raise QueryError(Fault("not-a-state", message, NOT_A_STATE_CURE, situation.names.short(question.term)))
    rows = np.flatnonzero(fits)
    chosen = int(rows[np.argmax(chances[rows, 0].round(12) + (chances[rows].min(axis=1) > 0))])
    if resident and not is_boolean:
        is_shown = np.all([column == column[chosen] for column in question.arguments], axis=0)
    others = np.flatnonzero(is_shown & (np.arange(len(chances)) != chosen))
    return ints([chosen, *others[np.argsort(-chances[others, 0], kind="stable")]])


def log_odds(chances: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        found: Floats = np.log(chances[..., 0]) - np.log(chances[..., 1])
    return found


def change(odds: Floats | float, others: Floats | float) -> Floats:
    """The difference of two log odds. What is certain either way has not moved."""
    with np.errstate(invalid="ignore"):
        return np.where(odds == others, 0.0, np.subtract(odds, others))
