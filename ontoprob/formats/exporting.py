"""`export`: an SSBN for other Bayesian tools, a model for UnBBayes, or videos as MPEG-7."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ontoprob.arrays import Ints
from ontoprob.errors import Fault, FileError, LimitError, QueryError
from ontoprob.formats.files import extension
from ontoprob.formats.media.gathering import gather, has_units
from ontoprob.formats.media.mpeg7_writing import mpeg7_text
from ontoprob.formats.networks import key, uai
from ontoprob.formats.networks.files import WRITERS
from ontoprob.formats.networks.grounded import plain_network
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.names import Names
from ontoprob.graph.spelling import lexical
from ontoprob.graph.writing import refuse_overwrite, write_whole
from ontoprob.grounding.situation import Situation
from ontoprob.grounding.ssbn import SSBN
from ontoprob.results.formats import choose_export_format
from ontoprob.results.wording import counted


@dataclass(frozen=True, repr=False)
class Exported:
    paths: tuple[Path, ...]
    """The files that were written."""
    summary: tuple[str, ...]
    warnings: tuple[Fault, ...]
    nodes: Mapping[str, object] = field(default_factory=dict)
    """Of a network: what each node stands for, as in its key. Of a model: the IRI or literal behind each name."""
    evidence: Mapping[str, str] = field(default_factory=dict)
    """Of a network: the states to enter before asking it."""

    def __repr__(self) -> str:
        return "\n".join(self.summary)


def export(
    situation: Situation,
    path: Path,
    targets: Sequence[int],
    about: Ints | None,
    format: str | None,
    warnings: Sequence[Fault],
) -> Exported:
    format = choose_export_format(path, format)
    if format == "prowl" and (targets or about is not None):
        message, cure = "PR-OWL holds a whole model, and no question.", "Leave out --target and --about."
        raise QueryError(Fault("bad-option", message, cure))
    ssbn = SSBN(situation, targets, about, keep_findings=True)
    with suppress(LimitError):  # A network may be exported just because it is too wide to solve here.
        ssbn.check()
    return (_as_model if format == "prowl" else partial(_as_network, format))(ssbn, situation, path, list(warnings))


def _as_model(ssbn: SSBN, situation: Situation, path: Path, warnings: list[Fault]) -> Exported:
    from ontoprob.formats.prowl.writing.files import Files
    from ontoprob.formats.prowl.writing.translation import translate

    if path.suffix.lower() == ".gz":
        raise FileError(Fault("unknown-format", "UnBBayes opens no gzipped file.", "Leave out .gz.", file=str(path)))
    is_project = path.suffix.lower() == ".ubf"
    ubf, owl = (path, path.with_suffix(".owl")) if is_project else (path.with_suffix(".ubf"), path)
    catalogue = translate(ssbn, path.stem)
    files = Files(catalogue)
    _write({ubf: files.ubf(owl.name), owl: [files.owl()]}, situation.dataset)
    for utility in situation.theory.utilities.values():
        warnings.append(
            utility.source.fault("not-exported", "PR-OWL has no utilities.", "Nothing: no posterior changes.")
        )
    nodes, findings = len(catalogue.theory.residents), sum(map(len, catalogue.findings.values()))
    sizes = f"{counted(len(situation.residents), 'uncertain term')} as {counted(nodes, 'resident node')}"
    summary = [f"Wrote {ubf} and {owl}: {sizes}, with {counted(findings, 'finding')}."]
    if catalogue.precomputed:
        summary.append(
            f"Worked out from this data, so export again when it changes: {', '.join(catalogue.precomputed)}"
        )
    origins = {name: lexical(term) for name, term in catalogue.origins.items()}
    return Exported((ubf, owl), tuple(summary), tuple(warnings), origins)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A large network is a million objects with no cycle, and looking for one would nearly double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
def _as_network(format: str, ssbn: SSBN, situation: Situation, path: Path, warnings: list[Fault]) -> Exported:
    families, warnings = ssbn.tabulated.families, [*warnings, *ssbn.warnings]
    measured = {term for term, resident in situation.residents.items() if resident.is_continuous}
    for term in sorted(measured & {each.child.term for each in families if each.child.kind == "variable"}):
        message, cure = "Its unobserved numbers are left out, as the format has only states.", "Ask `infer` for them."
        warnings.append(Fault("not-exported", message, cure, situation.names.short(term)))
    left_out = {each.child.name for each in families if each.child.kind == "variable" and each.child.term in measured}
    left_out -= {parent.name for each in families for parent in each.parents}
    if not (families := [each for each in families if each.child.name not in left_out]):
        message, cure = "No variable with states bears on the question.", "Add data, or ask about another individual."
        raise QueryError(Fault("nothing-to-export", message, cure))
    network, meanings = plain_network(path.name.partition(".")[0], families, situation.terms.text)
    files = {path: WRITERS[format](network), key.beside(path, ".json"): [key.key_text(network, meanings)]}
    if format == "uai":
        files[key.beside(path, ".evid")] = [uai.evidence(network)]
    _write(files, situation.dataset)
    _, beside, *others = files
    summary = [f"Wrote {path}: {counted(len(network.nodes), 'node')}. {beside} maps their names to IRIs."]
    if network.evidence:
        holders = " and ".join(map(str, [*others, beside]))
        summary.append(
            f"Before asking it, enter the evidence on {counted(len(network.evidence), 'node')}, from {holders}."
        )
    return Exported(tuple(files), tuple(summary), tuple(warnings), meanings, network.evidence)


def is_for_media(dataset: Dataset, path: Path, format: str | None, is_narrowed: bool) -> bool:
    """A bare .xml stands for XMLBIF too, unless there are videos and no question."""
    is_open = not (format or is_narrowed) and extension(path) == ".xml"
    return choose_export_format(path, format) == "mpeg7" or (is_open and has_units(dataset.graph))


def export_media(dataset: Dataset, names: Names, path: Path, *, is_narrowed: bool) -> Exported:
    """The videos, scenes and shots that are stated, as MPEG-7."""
    if is_narrowed:
        message, cure = "MPEG-7 gets all the videos, and answers no question.", "Leave out --target and --about."
        raise QueryError(Fault("bad-option", message, cure))
    if not (recordings := gather(dataset, names)):
        message, cure = "The input has no video, scene or shot.", "Give what `ontoprob import` made of some."
        raise QueryError(Fault("nothing-to-export", message, cure))
    _write({path: [mpeg7_text(recordings)]}, dataset)
    segments = sum(1 for each in recordings for _ in each.whole.descendants())
    summary = f"Wrote {path}: {counted(len(recordings), 'recording')} and {counted(segments, 'segment')}."
    return Exported((path,), (summary,), dataset.warnings)


def _write(files: Mapping[Path, Iterable[str]], dataset: Dataset) -> None:
    """All of them, or none."""
    for path in files:
        refuse_overwrite(path, dataset)
    with ExitStack() as stack:
        for path, parts in files.items():
            stack.enter_context(write_whole(path)).writelines(part.encode() for part in parts)
