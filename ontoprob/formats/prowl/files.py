"""Imports an UnBBayes model, its findings, or both."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from ontoprob.errors import Fault, FileError, ModelError
from ontoprob.formats.files import extension, read_head
from ontoprob.formats.prowl import converted, ubf
from ontoprob.formats.prowl.assertions import Assertions
from ontoprob.formats.prowl.converted import Converted
from ontoprob.formats.prowl.findings import Findings
from ontoprob.formats.prowl.model import model_triples
from ontoprob.formats.prowl.nodes import read_theory
from ontoprob.formats.prowl.plm import FindingsFiles
from ontoprob.formats.prowl.report import Report
from ontoprob.formats.prowl.source import UPPER, Triples
from ontoprob.formats.prowl.vocabulary import Vocabulary
from ontoprob.formats.reading import Reading, Request
from ontoprob.formats.statements import Triple, frame_of
from ontoprob.graph.graph import Graph
from ontoprob.graph.syntaxes import EXTENSIONS as ONTOLOGY_EXTENSIONS
from ontoprob.graph.syntaxes import is_file
from ontoprob.results.wording import counted

EXTENSIONS = (".ubf", ".plm")
_SNIFFED = 1 << 24


def is_prowl(path: Path) -> bool:
    """Whether a file is one of UnBBayes' own, or an ontology in any syntax that has MFrags of PR-OWL."""
    if extension(path) in EXTENSIONS:
        return True
    if extension(path) not in ONTOLOGY_EXTENSIONS or not is_file(path.expanduser()):
        return False
    head = read_head(path, _SNIFFED)
    return b"pr-owl.org/pr-owl" in head and bool(re.search(rb"Domain_?MFrag", head))


def read_prowl(paths: list[Path], request: Request) -> Reading:
    listed = [path for path in paths if extension(path) == ".plm"]
    findings, made = Findings(), _Made()
    if models := [path for path in paths if extension(path) != ".plm"]:
        made.add_model(models, request, findings)
    if listed:
        made.add_findings(listed, request, findings)
    triples = frame_of([*made.triples, *findings.triples])
    return Reading((), [triples], made.summary, made.warnings, made.prefixes, made.files)


class _Made:
    def __init__(self) -> None:
        self.triples: list[Triple] = []
        self.summary: list[str] = []
        self.warnings: list[Fault] = []
        self.prefixes: dict[str, str] = {}
        self.files: list[Path] = []

    def add_model(self, paths: list[Path], request: Request, findings: Findings) -> None:
        projects = [ubf.read_project(path) for path in paths if extension(path) == ".ubf"]
        owls = [*(each.owl for each in projects), *(path for path in paths if extension(path) != ".ubf")]
        # The upper ontology may be named beside the model that imports it.
        owls = [each for each in owls if not re.fullmatch(r"pr-owl2(rl)?(_rdf)?", each.stem)] or owls
        if projects[1:] or len({each.expanduser().resolve() for each in owls}) > 1:
            message = f"{' and '.join(map(str, paths))} are more than one UnBBayes model."
            raise FileError(Fault("prowl-no-model", message, "Import each on its own, with its own --base."))
        project = projects[0] if projects else ubf.project_of(owls[0])
        source = Triples(owls[0])
        theory = read_theory(source, report := Report(source.file))
        if project:
            ubf.apply_orders(project, theory, report)
        assertions = Assertions(theory) if theory.ontology else None
        is_kept = not (request.is_base_given or UPPER.match(f"<{theory.namespace}"))
        vocabulary = Vocabulary(theory, theory.namespace if is_kept else request.base)
        vocabulary.refuse_clashes(report)
        if assertions:
            assertions.read(vocabulary, findings, report)
        self.triples += model_triples(vocabulary, report) + (assertions.kept(vocabulary) if assertions else [])
        if report.errors:
            raise ModelError(*report.errors)
        fragments = {resident.fragment.name for resident in theory.residents.values()}
        sizes = f"{counted(len(fragments), 'MFrag')}, {counted(len(theory.residents), 'resident node')}"
        self.summary.append(
            f"{owls[0].name}: {sizes}; entities: {len(theory.entities):,}, findings: {len(findings):,}."
        )
        if project and theory.orders:
            self.summary.append(f"{project.path.name} gives the order of {', '.join(project.orders)}.")
        self.warnings += [*source.warnings, *report.warnings]
        self.prefixes, self.files = vocabulary.prefixes, [*source.paths, *([project.path] if project else [])]

    def add_findings(self, paths: list[Path], request: Request, findings: Findings) -> None:
        model = Converted([*_described(request.ontology.graph), *self.triples])
        if not model.signatures:
            cure = "Name the model too: its .ubf or .owl file, or the file that an earlier import made of it."
            raise FileError(Fault("prowl-no-model", "Findings need their model.", cure, file=str(paths[0])))
        own = next(iter(model.signatures.values()))[0].term
        base = request.base if request.is_base_given else self.prefixes.get("", re.sub(r"[^#/:]*$", "", own[1:-1]))
        before = len(findings)
        read = FindingsFiles(paths, model, base, findings)
        self.triples += read.triples
        self.warnings += read.warnings
        names = ", ".join(path.name for path in paths)
        self.summary.append(f"{names}: {counted(len(findings) - before, 'finding')}; new entities: {read.added:,}.")


def _described(graph: Graph) -> Iterator[Triple]:
    terms = graph.terms
    for number, relation in graph.relations.items():
        if (predicate := terms.text(number)) in converted.PREDICATES or converted.is_order(predicate):
            pairs = zip(terms.texts(relation.subjects), terms.texts(relation.objects), strict=True)
            yield from ((subject, predicate, object_) for subject, object_ in pairs)
