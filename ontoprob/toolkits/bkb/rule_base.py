"""The object that users hold, and a function for each command."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from ontoprob.arrays import Ints, distinct, ints
from ontoprob.errors import Fault, LimitError, ModelError, OntoprobError
from ontoprob.formats.bkb.base import Base, joined
from ontoprob.formats.bkb.text import as_text, is_text, read_base
from ontoprob.formats.bkb.triples import BKB, PREFIXES, size_text, triples_of
from ontoprob.formats.imported import DEFAULT_BASE, Imported
from ontoprob.formats.statements import frame_of
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.inputs import with_files
from ontoprob.graph.names import Names
from ontoprob.graph.reading import Readable, read
from ontoprob.graph.writing import refuse_overwrite, write_whole
from ontoprob.results.formats import RDF_FORMATS, choose_format
from ontoprob.toolkits.bkb.answers import Beliefs, Inference, Question, percentages
from ontoprob.toolkits.bkb.extraction import extract
from ontoprob.toolkits.bkb.fusion import Reliabilities, fused
from ontoprob.toolkits.bkb.gaps import Gap, find_gaps
from ontoprob.toolkits.bkb.lookup import Given, Lookup
from ontoprob.toolkits.bkb.outcomes import Outcomes
from ontoprob.toolkits.bkb.solving import no_inference, revised, updated

if TYPE_CHECKING:
    import rdflib

    from ontoprob.results.pictures.picture import Picture
    from ontoprob.results.report import Report

BASE_FORMATS = ("bkb", *RDF_FORMATS)
Targets = str | Iterable[str]


class RuleBase:
    """A Bayesian knowledge base. Get one from `load` or `fuse`."""

    def __init__(
        self,
        base: Base,
        inputs: Dataset,
        prefixes: Mapping[str, str],
        reliabilities: Mapping[str, float],
        memory: int | None,
    ) -> None:
        self.base, self.inputs, self._prefixes, self._memory = base, inputs, prefixes, memory
        self.reliabilities = dict(reliabilities)
        """Of the sources that were fused."""
        self.warnings = inputs.warnings

    def __repr__(self) -> str:
        return f"<Bayesian knowledge base of {size_text(self.base)}>"

    def update(self, given: Given = (), *, targets: Targets = ()) -> Beliefs:
        """P(x | e) = Σ complete inferences with x and e / Σ complete inferences with e, for each target or variable.

        Raises `ModelError` for a base that is not valid, and `EvidenceError` if no complete inference has `given`.
        """
        question = self._question(given)
        return Beliefs(question, updated(self._outcomes, question.findings, self._wanted(targets)))

    def revise(self, given: Given = ()) -> Inference:
        """The likeliest complete inference that holds `given`. Raises as `update` does."""
        question = self._question(given)
        return Inference(question, *revised(self._outcomes, question.findings))

    def check(self) -> Report:
        """Errors for rules that break mutual exclusion or normalisation, and a warning for each gap."""
        from ontoprob.results.report import Report

        try:
            outcomes = self._outcomes
        except OntoprobError as error:
            return Report(error.faults, self.warnings, _dataset=self.inputs)
        try:
            errors = (no_inference(outcomes),) if outcomes.log_mass == -np.inf else ()
            masses = percentages([gap.mass for gap in self._gaps])
        except LimitError as error:
            return Report((), (*self.warnings, *error.faults), _dataset=self.inputs)
        cure = "Add rules for what is missing, or rely on the bounds."
        gaps = (
            Fault("bkb-incomplete", f"{mass} of the mass is unassigned here: {gap}.", cure)
            for mass, gap in zip(masses, self._gaps, strict=True)
        )
        return Report(errors, (*self.warnings, *gaps), _dataset=self.inputs)

    def draw(self, given: Given = (), *, targets: Targets = ()) -> Picture:
        """The rules for the targets, or all, with the posteriors. A base that has none is drawn with a warning."""
        from ontoprob.results.pictures.picture import Picture
        from ontoprob.toolkits.bkb.drawing import drawn

        wanted, findings, warnings = self._wanted(targets), self._lookup.findings(given), self.warnings
        told = " and ".join(self.base.node_text(self.base.starts[each] + state) for each, state in findings.items())
        try:
            beliefs = self.update(given)
        except (ModelError, LimitError) as error:
            chances, notes, warnings = None, ["The base cannot be solved."], (*warnings, *error.faults)
        else:
            chances, notes = beliefs.to_polars()["probability"].to_numpy(), [f"Given {told}."] * bool(told)
            if beliefs.unassigned:
                notes.append(f"The bars leave out the unassigned mass, {percentages([beliefs.unassigned])[0]}.")
        return Picture(*drawn(self.base, wanted, findings, chances, notes), self.inputs, warnings)

    def to_graph(self) -> rdflib.Graph:
        return self._as_rdf().to_graph()

    def write(self, out: BinaryIO, format: str = "turtle") -> None:
        """`format` is "bkb" or an RDF syntax."""
        if (format := choose_format(None, format, BASE_FORMATS)) == "bkb":
            out.write(as_text(self.base).encode())
        else:
            self._as_rdf().write(out, format)

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Writes .bkb, .bkf or RDF, whole or not at all. It never overwrites an input."""
        format = choose_format(Path(path), format or ("bkb" if is_text(Path(path)) else None), BASE_FORMATS)
        refuse_overwrite(Path(path), self.inputs)
        with write_whole(Path(path)) as out:
            self.write(out, format)

    def validated(self) -> RuleBase:
        """Itself. Raises `ModelError` for rules that break mutual exclusion or normalisation."""
        _ = self._outcomes
        return self

    @cached_property
    def _outcomes(self) -> Outcomes:
        return Outcomes(self.base, self._memory)

    @cached_property
    def _gaps(self) -> list[Gap]:
        return find_gaps(self._outcomes)

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.base, self._prefixes)

    def _question(self, given: Given) -> Question:
        findings = self._lookup.findings(given)
        return Question(self._outcomes, findings, lambda: self._gaps, self._lookup, self.inputs, self._prefixes)

    def _wanted(self, targets: Targets) -> Ints:
        named = [*map(self._lookup.variable, [targets] if isinstance(targets, str) else targets)]
        return distinct(ints(named)) if named else np.arange(len(self.base.variables))

    def _as_rdf(self) -> Imported:
        triples = frame_of(list(triples_of(self.base, DEFAULT_BASE)))
        return Imported(triples, self._prefixes, (), (), self.inputs, is_model=True)


def load(*sources: Readable, fetch: bool = False, memory: int | None = None) -> RuleBase:
    """All the rules of .bkb and .bkf files, RDF files and graphs, as one base. Rules with `bkb:statedBy` are fused.

    Inference may use `memory` bytes for its tables. Raises `FileError` or `ModelError`.
    """
    return _load(sources, None, fetch, memory)


def fuse(
    *sources: Readable, reliabilities: Reliabilities = (), fetch: bool = False, memory: int | None = None
) -> RuleBase:
    """Joins fragments that may disagree. Each file is a source, unless its rules say whom they are `bkb:statedBy`.

    `reliabilities` are by name, or in the order of the sources. They override `bkb:reliability`; the default is 1.
    """
    return _load(sources, reliabilities, fetch, memory).validated()


def update(*sources: Readable, given: Given = (), targets: Targets = ()) -> Beliefs:
    return load(*sources).update(given, targets=targets)


def revise(*sources: Readable, given: Given = ()) -> Inference:
    return load(*sources).revise(given)


def check(*sources: Readable) -> Report:
    return load(*sources).check()


def draw(*sources: Readable, given: Given = (), targets: Targets = ()) -> Picture:
    return load(*sources).draw(given, targets=targets)


def _load(sources: Iterable[Readable], asked: Reliabilities | None, fetch: bool, memory: int | None) -> RuleBase:
    sources = list(sources)
    named = [Path(each) if isinstance(each, str | os.PathLike) else None for each in sources]
    paths = list({path.expanduser().resolve(): path for path in named if path and is_text(path)}.values())
    texts = [read_base(path) for path in paths]
    dataset = read(*(x for x, path in zip(sources, named, strict=True) if not (path and is_text(path))), fetch=fetch)
    bases, stated, prefixes = [base for base, _ in texts], dict[str, float](), dict[str, str]()
    if dataset.documents:
        names = Names(dataset)
        from_rdf, stated = extract(dataset, names)
        bases, prefixes = [*bases, from_rdf], dict(names.prefixes)
    warnings = (*dataset.warnings, *(fault for _, own in texts for fault in own))
    inputs = replace(with_files(paths, dataset), warnings=warnings)
    if not any(len(base.heads) for base in bases):
        cure = f"Give a .bkb or .bkf file, or RDF with rules in the vocabulary {BKB.iri}."
        raise ModelError(Fault("bkb-no-rules", "The input has no rules of a Bayesian knowledge base.", cure))
    base, reliabilities = joined(bases), dict[str, float]()
    if asked is not None or any(place.author for place in base.places):
        ranks = {path: rank for rank, path in enumerate(named)}
        files = sorted((each.name for each in inputs.documents), key=lambda name: ranks.get(Path(name), len(named)))
        base, reliabilities = fused(base, files, stated, asked or ())
    prefixes.setdefault("data" if "" in prefixes else "", DEFAULT_BASE)
    return RuleBase(base, inputs, prefixes | PREFIXES, reliabilities, memory)
