"""What to observe next, and what to decide."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ontoprob.analysis.advice.choices import Choices
from ontoprob.analysis.advice.information import Candidates, in_bits, in_utility
from ontoprob.analysis.advice.scene import Scene
from ontoprob.arrays import Floats, Ints, concatenate, ints
from ontoprob.errors import Fault, QueryError
from ontoprob.graph.terms import UNBOUND
from ontoprob.graph.vocabulary import RDF
from ontoprob.grounding.circuit import Reading
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.solution import explained
from ontoprob.inference.failures import TooWideError
from ontoprob.results.advice import Advice, Observations, Options, padded
from ontoprob.results.run import Run

_IF_TOO_WIDE = (
    "Advice is exact or not given. Allow more --memory, settle some of these with --given, or break the loops."
)


def advise(
    situation: Situation, targets: Sequence[int], about: Ints | None, memory: int | None, warnings: Sequence[Fault] = ()
) -> Advice:
    """The situation is one `for_deciding`. The decisions are those among the targets, or else all of them."""
    residents = situation.residents
    named = [term for term in targets if term in residents and residents[term].default is not None]
    uncertain = [term for term in targets if term not in named]
    _refuse_pointless(situation, uncertain, is_deciding=bool(named or not targets))
    scene = Scene(situation, uncertain, about, memory)
    blocks = [scene.blocks[term] for term in named] or (scene.decisions if situation.theory.utilities else [])
    choices = Choices(scene, blocks)
    if (named or not targets) and not choices:
        message = "No decision is open: each has been made, or none is about these individuals."
        cure = "Ask about another individual, or remove the triple that states the choice."
        raise QueryError(*choices.faults or [Fault("nothing-to-advise", message, cure)])
    variables, readings = _targets(scene, uncertain)
    candidates = Candidates.of(scene, variables if len(readings) == 1 else ints([]))
    options, entropy, has_gains = Options.none(), None, False
    caveats = list(_assumptions(scene, choices, len(readings)))
    bits, gains = np.full((2, len(candidates.nodes)), np.nan)
    with explained(scene.grounder, _IF_TOO_WIDE):
        scene.vet(np.concatenate([variables, choices.variables()]), memory)
        if uncertain:
            entropy, bits = in_bits(scene, readings, candidates, memory)
        if choices:
            diagram, utilities = choices.diagram()
            options = choices.options(diagram, memory)
        if len(choices) == 1:
            try:
                gains = in_utility(scene, diagram, utilities, int(options.is_best.argmax()), candidates, memory)
                has_gains = True
            except TooWideError:
                caveats.append("What observing would gain in utility is left out: it needs more --memory.")
    is_useful = (bits > 0) | (gains > 0)
    useful = candidates.variables[is_useful]
    observations = _observations(scene, useful, bits[is_useful], gains[is_useful], entropy, has_gains)
    return Advice(
        options,
        observations,
        [*caveats, *_caveats(scene, useful)],
        situation.dataset,
        situation.names,
        Run(constraints=scene.constraints),
        [*warnings, *scene.warnings, *choices.faults],
    )


def _refuse_pointless(situation: Situation, uncertain: Sequence[int], *, is_deciding: bool) -> None:
    residents = situation.residents
    for resident in (residents[term] for term in uncertain if term in residents and residents[term].is_continuous):
        message = f"It is a {'utility' if resident.is_utility else 'measurement'}, which has no states to tell apart."
        cure = "Name a decision, or a term with states, as the target."
        raise QueryError(Fault("nothing-to-advise", message, cure, resident.name))
    if is_deciding and all(resident.default is None for resident in residents.values()):
        cure = "Say with --target and --about what you want to know. Or make a term a decision, with op:defaultChoice."
        raise QueryError(Fault("nothing-to-advise", "There is no target, and the model has no decision.", cure))
    if is_deciding and not situation.theory.utilities:
        cure = "Add an op:Utility that says what the outcomes are worth."
        raise QueryError(Fault("nothing-to-advise", "The model has no utility, so no option is better.", cure))


def _targets(scene: Scene, terms: Sequence[int]) -> tuple[Ints, Reading]:
    """The variables that are asked about, and the values of those and of the derived triples."""
    blocks = [(scene.blocks[term], scene.asked(scene.blocks[term])) for term in terms if term in scene.blocks]
    holds, facts = scene.grounder.lineage.answers[0], scene.situation.facts
    readings = Reading.stack([*(block.values.take(rows) for block, rows in blocks), holds.take(holds.nodes >= 0)])
    if terms and not len(readings):
        message = "Each variable that was asked about has a finding, or is outside the population."
        raise QueryError(Fault("nothing-to-advise", message, "Ask about another individual or term."))
    own_facts = scene.variables.count + facts.variables[scene.triples.graph().holds(*facts.triples)]
    return concatenate([*(block.first + rows for block, rows in blocks), own_facts]), readings


def _observations(
    scene: Scene, variables: Ints, bits: Floats, gains: Floats, entropy: float | None, has_gains: bool
) -> Observations:
    order, facts = np.argsort(variables), scene.situation.facts
    variables, terms, arguments = variables[order], list[Ints](), list[list[Ints]]()
    for term, own in scene.variables.by_term(variables).items():
        block = scene.blocks[term]
        rows = variables[own] - block.first
        terms.append(np.full(len(rows), block.population.resident.source.triple[0]))
        arguments.append([column[rows] for column in block.population.columns])
    own = variables[variables >= scene.variables.count] - scene.variables.count
    subjects, predicates, objects = (column[np.searchsorted(facts.variables, own)] for column in facts.triples)
    is_membership = predicates == scene.situation.terms[RDF.type]
    terms.append(np.where(is_membership, objects, predicates))
    arguments.append([subjects, np.where(is_membership | (facts.cardinalities[own] > 2), UNBOUND, objects)])
    return Observations(padded(arguments), concatenate(terms), bits[order], gains[order], entropy, has_gains)


def _assumptions(scene: Scene, choices: Choices, targets: int) -> Iterator[str]:
    open_count = sum(np.count_nonzero(block.nodes >= 0) for block in scene.decisions)
    if len(choices) > 1:
        yield "Each choice is weighed alone: all other open decisions keep their defaults."
    elif choices and open_count > len(choices.variables()):
        yield "All other open decisions keep their defaults."
    if targets and open_count:
        yield "For the bits, every open decision is at its default."
    if targets > 1:
        yield f"The bits are about all {targets:,} of the target's variables or triples together."


def _caveats(scene: Scene, useful: Ints) -> Iterator[str]:
    for resident in (scene.blocks[term].population.resident for term in scene.variables.by_term(useful)):
        if resident.is_continuous:
            yield f"{resident.name} is a measurement: its values are approximate, by numerical integration."
        if resident.weight != 1:
            yield f"{resident.name} is valued at full weight, though its op:weight is {resident.weight:g}."
