"""The .ubf file, which names the OWL file and is the only place that has the order of entities."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ontoprob.errors import Fault, FileError, OntoprobError
from ontoprob.formats.files import read_foreign
from ontoprob.formats.prowl.mebn import Theory, local
from ontoprob.formats.prowl.report import Report
from ontoprob.graph import spelling
from ontoprob.graph.syntaxes import is_file


@dataclass(frozen=True)
class Project:
    path: Path
    owl: Path
    orders: dict[str, list[str]]


def read_project(path: Path) -> Project:
    named, orders, current = "", dict[str, list[str]](), ""
    for line in read_foreign(path).splitlines():
        key, _, value = (part.strip().strip('"') for part in line.partition("="))
        if key.lower() == "prowl":
            named = value
        elif key.lower() == "objentity":
            orders[current := value.partition("%")[0].strip()] = []
        elif key.lower() == "instances" and current:
            orders[current] += re.findall(r"[^\s,]+", value.partition("%")[0])
    if not named:
        cure = 'Name the .owl file instead, or add a line such as PrOwl="Model.owl".'
        raise FileError(Fault("prowl-no-model", "It names no OWL file.", cure, file=str(path)))
    # Files that were saved on Windows have backslashes and any letter case, and may have moved since.
    folder, relative = path.expanduser().parent, Path(named.replace("\\", "/"))
    beside = [each for each in sorted(folder.iterdir()) if each.name.lower() == relative.name.lower()]
    if not (owl := next((each for each in (folder / relative, *beside) if is_file(each)), None)):
        message = f"It names the OWL file {named}, which is not there."
        raise FileError(Fault("prowl-no-model", message, "Put that file beside it.", file=str(path)))
    return Project(path, owl, orders)


def project_of(owl: Path) -> Project | None:
    """The .ubf beside an OWL file that names it."""
    beside = sorted(owl.expanduser().parent.glob("*.[uU][bB][fF]"), key=lambda each: (each.stem != owl.stem, each))
    for path in beside:
        with suppress(OntoprobError):
            if (project := read_project(path)).owl.samefile(owl.expanduser()):
                return project
    return None


def apply_orders(project: Project, theory: Theory, report: Report) -> None:
    classes = {local(each): each for each in theory.classes}
    entities = {local(each): each for each in theory.entities}
    for name, listed in project.orders.items():
        with report.at(name):
            if not (class_ := classes.get(name)):
                report.doubt(f"{project.path.name} orders it, and the OWL file has no such class.", "Correct the name.")
                continue
            order = [entities.get(each) or spelling.iri(theory.namespace + each) for each in dict.fromkeys(listed)]
            if added := [each for each in order if class_ not in theory.entities.get(each, ())]:
                message = f"{project.path.name} lists {_listed(added)}, and the OWL file does not. They are added."
                report.doubt(message, "Save the model again in UnBBayes.")
            placed = set(order)
            if dropped := [each for each, own in theory.entities.items() if class_ in own and each not in placed]:
                message = f"{project.path.name} gives {_listed(dropped)} no place in the order. They are left out."
                report.doubt(message, "Add them to its Instances.")
            for each in added:
                theory.entities.setdefault(each, []).append(class_)
            for each in dropped:
                del theory.entities[each]
            theory.orders[class_] = order


def _listed(terms: list[str]) -> str:
    return ", ".join(map(local, terms[:5])) + (f" and {len(terms) - 5} more" if terms[5:] else "")
