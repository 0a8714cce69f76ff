"""The object that users hold. It runs the stages, and keeps what they find."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from ontoprob.arrays import Ints, distinct, ints
from ontoprob.errors import EvidenceError, Fault, ModelError, OntoprobError
from ontoprob.graph import crm
from ontoprob.graph.changing import Spelled
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.reading import Readable, read
from ontoprob.grounding.answers import Answers
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.ssbn import SSBN
from ontoprob.inference.strategy import Method
from ontoprob.results.pictures.notebooks import DrawnSSBN, DrawnTheory
from ontoprob.results.posteriors import Posteriors
from ontoprob.results.run import Run
from ontoprob.rules.entailed import Entailed
from ontoprob.rules.violations import briefly, explained
from ontoprob.tasks.changing import Stages
from ontoprob.theory.model import Theory
from ontoprob.theory.translator import for_deciding

if TYPE_CHECKING:
    from rdflib.term import Node

    from ontoprob.analysis.model_file import LearnedModel
    from ontoprob.formats.exporting import Exported
    from ontoprob.results.advice import Advice
    from ontoprob.results.assignment import Assignment
    from ontoprob.results.derivation import Derivation
    from ontoprob.results.evaluation import Evaluation
    from ontoprob.results.explanation import Explanation
    from ontoprob.results.joint import EvidenceProbability, Joint
    from ontoprob.results.pictures.picture import Picture
    from ontoprob.results.report import Report
    from ontoprob.results.solutions import Solutions
    from ontoprob.results.triples import Triples
    from ontoprob.server.running import Server
    from ontoprob.tasks.phrases import Phrase
    from ontoprob.tasks.querying import Querying
    from ontoprob.tasks.weighing import Weighed
    from ontoprob.theory.certainty import Certainty
    from ontoprob.toolkits.retrieval.hits import Hits

Name: TypeAlias = "str | Node"
"""A full or prefixed IRI, or an rdflib term."""
Given: TypeAlias = "Phrase | list[Phrase]"
Result = TypeVar("Result", bound=Posteriors)


def load(*sources: Readable, fetch: bool = False) -> KnowledgeBase:
    """Reads any mix of model and data, with their imports, and works out what they entail.

    A source is a path, an rdflib graph or an owlready2 ontology. Only with `fetch` does anything come from the network.

    Raises `FileError` if something cannot be read. Faults in the model wait for `check`, or for the first question.
    """
    return KnowledgeBase(read(*sources, fetch=fetch), fetch=fetch)


class KnowledgeBase:
    """A model and its evidence. It never changes: a question leaves nothing behind for the next."""

    def __init__(self, dataset: Dataset | Stages, *, fetch: bool = False) -> None:
        stages = dataset if isinstance(dataset, Stages) else Stages.of(dataset)
        self.dataset, self.names, self._fetch = stages.dataset, stages.names, fetch
        self._certainty, self._translation = stages.certainty, stages.translation
        if stages.situation:
            self._situation = stages.situation
        with suppress(OntoprobError):
            self._situation.prepare_indexes()

    def __repr__(self) -> str:
        terms = len(self._translation.theory.residents)
        return f"<KnowledgeBase of {len(self.dataset.graph):,} triples and {terms} uncertain term{'s' * (terms != 1)}>"

    @property
    def theory(self) -> Theory:
        """The MFrags. Raises `ModelError` with every fault of the model."""
        return DrawnTheory.of(self._theory, self.draw)

    @property
    def certainty(self) -> Certainty:
        """What holds in every world, and what is only claimed. For the toolkits."""
        return self._certainty

    def infer(
        self,
        *targets: Name,
        about: Name | Iterable[Name] = (),
        given: Given = (),
        method: Method = "auto",
        seed: int = 0,
        memory: int | None = None,
    ) -> Posteriors:
        """P(triple | all evidence) for each variable that no finding fixes.

        `targets` keeps those of some terms, and `about` those of some individuals. `given` is a what-if statement, or
        a list of them. The method "auto" is exact as far as `memory` allows, and samples the rest from the `seed`.
        `memory` is in bytes: by default, half of what is available.

        Raises `ModelError`, `EvidenceError`, `QueryError` or `LimitError`.
        """
        if given:
            return self.given(given).infer(*targets, about=about, method=method, seed=seed, memory=memory)
        network = self._network(targets, about, memory)
        answers, solution = network.answers(memory, method, seed)
        warnings = [*network.warnings, *solution.warnings]
        if (targets or about) and not any(len(part.objects) for part in answers):
            message = "Each variable that was asked about has a finding, or is outside the population."
            warnings.append(Fault("nothing-to-infer", message, "Ask about another individual or term."))
        return self._result(Posteriors, answers, Run(solution.diagnostics, network.constraints), warnings)

    def given(self, *statements: Given) -> KnowledgeBase:
        """Another knowledge base, with what-if evidence in place of the findings that it contradicts.

        A statement is ":ball :tempo :Slow", "not :ball :tempo :Slow", ":ball :tempo :Slow 0.8", or a tuple of the same
        words. Several may come in a list. No file is read again. Raises `QueryError`.
        """
        from ontoprob.tasks.phrases import read_supposition
        from ontoprob.tasks.supposing import supposed

        phrases = [phrase for each in statements for phrase in (each if isinstance(each, list) else [each])]
        if not phrases:
            return self
        suppositions = [read_supposition(phrase, self._resolve) for phrase in phrases]
        return KnowledgeBase(supposed(self.dataset, self._certainty, self.names, suppositions), fetch=self._fetch)

    def changed(
        self,
        added: Sequence[Spelled] = (),
        removed: Sequence[Spelled] = (),
        prefixes: Mapping[str, str] | None = None,
        imported: Sequence[Spelled] = (),
    ) -> KnowledgeBase:
        """Another knowledge base, without some triples and then with others. Their terms are spelled as in N-Triples.

        `prefixes` are for the strings of a model among them. `imported` are added too, as the triples of an import.
        Of a change of facts, only what it affects is worked out.
        """
        return KnowledgeBase(self._stages.changed(added, removed, prefixes, imported)[0], fetch=self._fetch)

    def most_probable(self, *targets: Name, about: Name | Iterable[Name] = (), memory: int | None = None) -> Assignment:
        """The likeliest joint assignment of what `infer` would report, all else being summed out. Exact, or refused."""
        from ontoprob.grounding.assignment import likeliest
        from ontoprob.results.assignment import Assignment

        network = self._network(targets, about, memory, is_joint=True)
        answers, log_probability = likeliest(network, memory)
        return self._result(Assignment, answers, Run("", network.constraints, log_probability), network.warnings)

    def joint(
        self, first: Phrase, *others: Phrase, method: Method = "auto", seed: int = 0, memory: int | None = None
    ) -> Joint:
        """The probability of each combination of values of a few variables and triples.

        A variable is ":tempo(:ball)" or `(individual, term)`, and a triple ":ball :tempo :Slow" or a tuple of those.
        """
        from ontoprob.grounding.joint import combinations, member_of
        from ontoprob.results.joint import Joint
        from ontoprob.tasks.phrases import read_variable

        read = (member_of(self._situation, read_variable(phrase, self._resolve)) for phrase in (first, *others))
        members = list({member.name: member for member in read}.values())
        terms, about = dict.fromkeys(each.term for each in members), ints([each.arguments[0] for each in members])
        network = SSBN(self._situation, list(terms), distinct(about), is_joint=True, memory=memory)
        found, solution = combinations(network, members, memory, method, seed)
        run, warnings = Run(solution.diagnostics, network.constraints), [*network.warnings, *solution.warnings]
        return Joint(found, self.dataset, self.names, run, [*self._warnings, *warnings])

    def evidence_probability(self, *, memory: int | None = None) -> EvidenceProbability:
        """The probability of all findings, soft evidence and constraints together. Exact, or refused."""
        from ontoprob.grounding.assignment import weigh_evidence
        from ontoprob.results.joint import EvidenceProbability

        network = self._network((), (), memory)
        run, warnings = Run(constraints=network.constraints), [*self._warnings, *network.warnings]
        return EvidenceProbability(*weigh_evidence(network, memory), self.dataset, self.names, run, warnings)

    def ssbn(self, *targets: Name, about: Name | Iterable[Name] = ()) -> SSBN:
        """The situation-specific network that `infer` would solve."""
        return DrawnSSBN(self._situation, self._terms(targets), self._individuals(about))

    def export(
        self, path: str | os.PathLike[str], *targets: Name, about: Name | Iterable[Name] = (), format: str | None = None
    ) -> Exported:
        """Writes the situation-specific network for another tool, or with the format "prowl" the model for UnBBayes.

        "mpeg7" writes the videos. The format is by default that of the extension.

        Raises `FileError`, or what `infer` does.
        """
        from ontoprob.formats.exporting import export, export_media, is_for_media

        if is_for_media(self.dataset, Path(path), format, is_narrowed := bool(targets or about)):
            return export_media(self.dataset, self.names, Path(path), is_narrowed=is_narrowed)
        asked = self._terms(targets), self._individuals(about)
        return export(self._situation, Path(path), *asked, format, self._warnings)

    def explain(
        self,
        target: Name | None = None,
        *,
        about: Name | Iterable[Name] = (),
        value: Name | None = None,
        top: int | None = 10,
        memory: int | None = None,
    ) -> Explanation:
        """Why a term has its likeliest value, or `value`, for an individual; or which evidence is impossible.

        `about` lists the arguments in order, if there are several. The `top` findings and numbers are listed; None
        gives all. With no target, it looks for a conflict in all the evidence. Exact, or refused.
        """
        from ontoprob.analysis.explanation import explain

        situation = self._situation
        term = None if target is None else int(self._canonical([target])[0])
        individuals = self._canonical(listed(about)).tolist()
        state = None if value is None else situation.schema.canonical([self._resolve(value)])[0]
        return explain(situation, term, individuals, state, top=top, memory=memory, warnings=self._warnings)

    def advise(self, *targets: Name, about: Name | Iterable[Name] = (), memory: int | None = None) -> Advice:
        """What is worth observing, to learn of the targets or before deciding; and the best option of each decision.

        The decisions are those among the targets, or else all that are open for the individuals. Exact, or refused.
        """
        from ontoprob.analysis.advice import advise

        return advise(self._deciding, self._terms(targets), self._individuals(about), memory, self._warnings)

    def draw(
        self,
        *targets: Name,
        about: Name | Iterable[Name] = (),
        method: Method = "auto",
        seed: int = 0,
        memory: int | None = None,
    ) -> Picture:
        """The MTheory; or, with targets or individuals, their network with its evidence and posteriors."""
        from ontoprob.results.pictures.mtheory import draw_theory
        from ontoprob.results.pictures.network import draw_ssbn

        if (individuals := self._individuals(about)) is None and not targets:
            return draw_theory(self._translation, self._certainty, self.names, self._warnings)
        terms = self._terms(targets)
        return draw_ssbn(self._situation, terms, individuals, self._warnings, memory=memory, method=method, seed=seed)

    def learn(self, smoothing: float = 1.0, *, target: Name | None = None, **options: Any) -> LearnedModel:
        """The model with each `learn` filled in from the evidence; with a `target`, also calibrated for that term.

        The other options are those of `analysis.learning.Options`.
        """
        from ontoprob.analysis.learning import Options, learn_model

        term = None if target is None else self._terms([target])[0]
        return learn_model(self._situation, Options(smoothing, **options), term, self._warnings)

    def evaluate(
        self,
        target: Name,
        *,
        folds: int | None = None,
        folds_by: Name | None = None,
        test: str | None = None,
        train: str | None = None,
        calibrate: bool = True,
        smoothing: float = 1.0,
        method: Method = "auto",
        seed: int = 0,
        memory: int | None = None,
        progress: Callable[[str], object] = lambda _: None,
    ) -> Evaluation:
        """Cross-validates: hides the target's findings a fold at a time, learns from the others, and predicts them."""
        from ontoprob.analysis.evaluation import Split, evaluate
        from ontoprob.analysis.learning import Options

        return evaluate(
            self._situation,
            self.names.resolve(target),
            Split(folds, None if folds_by is None else self.names.resolve(folds_by), test, train),
            Options(smoothing=smoothing, seed=seed),
            calibrate=calibrate,
            method=method,
            seed=seed,
            memory=memory,
            warnings=self._warnings,
            progress=progress,
        )

    def check(self, shapes: Iterable[str | os.PathLike[str]] = ()) -> Report:
        """Every fault in model and data, under the bundled SHACL shapes and any others."""
        from ontoprob.tasks.checking import check

        own = [*map(Path, [shapes] if isinstance(shapes, str | os.PathLike) else shapes)]
        return check(self.dataset, self.names, self._certainty, self._translation, own, self._fetch)

    def reason(self, *, dl: bool = False) -> Triples:
        """The input as it was written, and all that follows from it for certain. `dl` adds what HermiT finds."""
        from ontoprob.tasks.reasoning import entailed_triples

        kb = self._with_hermit if dl else self
        return entailed_triples(kb._entailed, kb._certainty, kb.dataset, kb.names, is_dl=dl)

    def why(self, subject: Name, predicate: Name, object: Name, *, dl: bool = False) -> Derivation:
        """How a triple follows from asserted triples and axioms, or why it does not. Literals are as in Turtle."""
        from ontoprob.tasks.reasoning import why

        s, p, o = map(self._resolve, (subject, predicate, object))
        triple, kb = (s, p, o), self
        if dl and not why(triple, kb._certainty, kb._translation.reach, kb.dataset, kb.names, is_dl=False):
            kb = self._with_hermit
        return why(triple, kb._certainty, kb._translation.reach, kb.dataset, kb.names, is_dl=dl)

    def query(
        self,
        sparql: str,
        *,
        probability: bool = False,
        method: Method = "auto",
        seed: int = 0,
        memory: int | None = None,
    ) -> Solutions:
        """Answers a SELECT, ASK, CONSTRUCT or DESCRIBE from the asserted, entailed and posterior triples.

        With `probability`, uncertain triples match too, and each distinct answer of a SELECT, or an ASK, gets the
        probability of the worlds that give it. The other options are those of `infer`.

        The prefixes of the input need no declaration. Raises `QueryError`, or what `infer` does.
        """
        if probability:
            return self._querying.weigh(sparql, self._warnings, (memory, method, seed))
        return self._querying.answer(sparql, (memory, method, seed))

    def weigh(
        self,
        triples: Sequence[tuple[str, str, str]],
        *,
        method: Method = "auto",
        seed: int = 0,
        memory: int | None = None,
    ) -> Weighed:
        """What `op:probability` gives for each triple, whose terms are spelled as in N-Triples."""
        return self._querying.weigh_triples(triples, (memory, method, seed))

    def search(self, query: str, **options: Any) -> Hits:
        """The videos, scenes and shots that best answer a query. See `ontoprob.search`."""
        from ontoprob.toolkits.retrieval.sources import search

        return search(self, query=query, **options)

    def serve(self, **options: Any) -> Server:
        """Starts a SPARQL endpoint and a workbench in the background, on a copy of this. See `ontoprob.serve`."""
        from ontoprob.server import serve

        return serve(self, **options)

    @property
    def _theory(self) -> Theory:
        if self._translation.faults:
            raise ModelError(*self._translation.faults, *self._certainty.faults)
        return self._translation.theory

    @cached_property
    def _deciding(self) -> Situation:
        situation = self._situation
        if not self._theory.utilities and all(each.default is None for each in situation.residents.values()):
            return situation
        return Situation(for_deciding(self._translation, self._certainty), self._certainty, self.names)

    @cached_property
    def _entailed(self) -> Entailed:
        return Entailed(self._certainty.closure, self.dataset.graph)

    @cached_property
    def _querying(self) -> Querying:
        from ontoprob.tasks.querying import Querying

        def infer(
            terms: Sequence[int], about: Ints | None, memory: int | None, method: Method, seed: int
        ) -> Posteriors:
            network = SSBN(self._situation, terms, about, memory=memory)
            answers, solution = network.answers(memory, method, seed)
            run = Run(solution.diagnostics, network.constraints)
            return self._result(Posteriors, answers, run, [*network.warnings, *solution.warnings])

        return Querying(self._entailed, self.dataset, self.names, lambda: self._situation, infer)

    @cached_property
    def _with_hermit(self) -> KnowledgeBase:
        from ontoprob.tasks.reasoning import with_hermit

        return KnowledgeBase(with_hermit(self.dataset, self._certainty.closure, self.names))

    @cached_property
    def _situation(self) -> Situation:
        if not self._theory.residents and not len(self._certainty.facts) and not self._certainty.faults:
            cure = "Give the model as well as the data. A model has an op:distribution on a class or a property."
            raise ModelError(Fault("no-model", "Nothing in the input is uncertain.", cure))
        if self._certainty.faults:
            raise EvidenceError(*self._certainty.faults)
        return Situation(self._translation, self._certainty, self.names)

    @cached_property
    def _warnings(self) -> tuple[Fault, ...]:
        closure = self._certainty.closure
        contradictions = explained(closure.violations, closure, self.dataset, self.names)
        return *self.dataset.warnings, *self._translation.warnings, *briefly(closure.unapplied), *contradictions

    @property
    def _stages(self) -> Stages:
        return Stages(self.dataset, self.names, self._certainty, self._translation, vars(self).get("_situation"))

    def _network(
        self,
        targets: Sequence[Name],
        about: Name | Iterable[Name],
        memory: int | None = None,
        *,
        is_joint: bool = False,
    ) -> SSBN:
        return SSBN(self._situation, self._terms(targets), self._individuals(about), is_joint=is_joint, memory=memory)

    def _terms(self, names: Sequence[Name]) -> list[int]:
        """Another name of an uncertain term is a derived term, unless it is only another spelling in CIDOC CRM."""
        terms, text = [], self.dataset.graph.terms.text
        for term in self._situation.schema.canonical(map(self.names.resolve, names)):
            own = self._theory.synonyms.get(term, (term, False))[0]
            terms.append(own if len({crm.current(text(each)) or text(each) for each in (term, own)}) == 1 else term)
        return list(dict.fromkeys(terms))

    def _result(self, kind: type[Result], answers: Sequence[Answers], run: Run, warnings: Sequence[Fault]) -> Result:
        return kind(
            answers,
            self.dataset,
            self.names,
            run=run,
            warnings=(*self._warnings, *warnings),
            canonical=self._certainty.closure.canonical,
            synonyms=self._certainty.schema.synonyms,
        )

    def _resolve(self, name: Name) -> int:
        from ontoprob.tasks.reasoning import resolve

        return resolve(name, self._entailed, self.names)

    def _individuals(self, about: Name | Iterable[Name]) -> Ints | None:
        return distinct(self._canonical(names)) if (names := listed(about)) else None

    def _canonical(self, names: Sequence[Name]) -> Ints:
        return self._certainty.closure.canonical(ints([*map(self.names.resolve, names)]))


def listed(names: Name | Iterable[Name]) -> list[Name]:
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
