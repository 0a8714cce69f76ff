"""The OWL 2 RL closure of synthetic data under CIDOC CRM and under LUBM's ontology, against three other reasoners.

usage: python benchmarks/closure.py CIDOC_CRM.rdf univ-bench.owl [OPTION]...

Each run is a process of its own, and its figure is the CPU time of reasoning alone, after reading. A peer that is not
installed (`reasonable`, `nemo-python`, `owlrl`) is left out. nemo has no OWL of its own, so it is given our compiled
rules, with a predicate for each class and property: its best case, with no schema, equality or constraints to handle.
The status is 1 if nemo or owlrl counts other facts about individuals than we do.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import pyoxigraph

from benchmarks.timing import timed
from ontoprob.graph.graph import Graph
from ontoprob.graph.join import Atom
from ontoprob.graph.reading import read
from ontoprob.graph.vocabulary import CRM, OWL, RDF, RDFS, Namespace
from ontoprob.rules.closure import close

DATA = Namespace("http://example.org/data/")
Triple = tuple[str, str, str]
Result = tuple[float, int]
"""CPU seconds, and the number of facts about individuals."""


def museum(_: Graph, rng: random.Random) -> Iterator[Triple]:
    """Collections of 100 objects, each with its production, maker, place and time. Places nest four deep."""
    for n in range(sys.maxsize):
        thing, making, span, title = (DATA[f"{kind}{n}"] for kind in ("object", "production", "span", "title"))
        person, place = DATA[f"person{n // 10}"], DATA[f"place{n // 20}"]
        if n % 20 == 0:
            yield place, CRM.P89_falls_within, DATA[f"region{n // 200}"]
            yield DATA[f"region{n // 200}"], CRM.P89_falls_within, DATA[f"country{n // 2000}"]
        if n % 10 == 0:
            yield person, RDF.type, CRM.E21_Person
            yield DATA[f"birth{n}"], CRM.P98_brought_into_life, person
        yield thing, RDF.type, CRM["E22_Human-Made_Object"]
        yield thing, CRM.P102_has_title, title
        yield title, CRM.P190_has_symbolic_content, f'"Object {n}"'
        yield thing, CRM.P2_has_type, DATA[f"type{rng.randrange(200)}"]
        yield thing, CRM.P46i_forms_part_of, DATA[f"collection{n // 100}"]
        yield making, CRM.P108_has_produced, thing
        yield making, CRM.P14_carried_out_by, person
        yield making, CRM.P7_took_place_at, place
        yield making, CRM["P4_has_time-span"], span
        yield span, CRM.P82_at_some_time_within, f'"{rng.randrange(1500, 2000)}"'


def universities(ontology: Graph, rng: random.Random) -> Iterator[Triple]:
    """Departments with staff, courses, students and publications, in about the proportions of LUBM."""
    names = map(ontology.terms.text, ontology.subjects(RDF.type, OWL.Class).tolist())
    ub = Namespace(next(name for name in names if name.endswith("#University>"))[1 : -len("University>")])
    for d in range(sys.maxsize):
        department, university = DATA[f"d{d}"], DATA[f"u{d // 20}"]
        yield university, RDF.type, ub.University
        yield department, RDF.type, ub.Department
        yield department, ub.subOrganizationOf, university
        yield DATA[f"d{d}/staff0"], ub.headOf, department
        for n in range(15):
            yield DATA[f"d{d}/group{n}"], RDF.type, ub.ResearchGroup
            yield DATA[f"d{d}/group{n}"], ub.subOrganizationOf, department
        for n in range(36):
            staff = DATA[f"d{d}/staff{n}"]
            yield staff, RDF.type, ub[("FullProfessor", "AssociateProfessor", "AssistantProfessor", "Lecturer")[n % 4]]
            yield staff, ub.worksFor, department
            yield staff, ub.name, f'"Staff {n}"'
            for degree in ("undergraduate", "masters", "doctoral"):
                yield staff, ub[f"{degree}DegreeFrom"], DATA[f"u{rng.randrange(1000)}"]
            for kind in ("Course", "GraduateCourse"):
                yield DATA[f"d{d}/{kind}{n}"], RDF.type, ub[kind]
                yield staff, ub.teacherOf, DATA[f"d{d}/{kind}{n}"]
            for paper in range(10):
                yield DATA[f"d{d}/paper{n}_{paper}"], RDF.type, ub.Publication
                yield DATA[f"d{d}/paper{n}_{paper}"], ub.publicationAuthor, staff
        for n in range(520):
            student, is_graduate = DATA[f"d{d}/student{n}"], n % 4 == 0
            yield student, RDF.type, ub.GraduateStudent if is_graduate else ub.UndergraduateStudent
            yield student, ub.memberOf, department
            yield student, ub.name, f'"Student {n}"'
            yield student, ub.emailAddress, f'"student{n}@d{d}.example.org"'
            for course in rng.sample(range(36), 3):
                yield student, ub.takesCourse, DATA[f"d{d}/{'Graduate' * is_graduate}Course{course}"]
            if is_graduate:
                yield student, ub.advisor, DATA[f"d{d}/staff{rng.randrange(36)}"]


def write(ontology: Path, generate: Callable[[Graph, random.Random], Iterator[Triple]], size: int, path: Path) -> None:
    """The ontology and the data, as N-Triples, which is Turtle too."""
    with path.open("wb") as file:
        parsed = pyoxigraph.parse(
            path=ontology, format=pyoxigraph.RdfFormat.RDF_XML, base_iri=ontology.resolve().as_uri()
        )
        pyoxigraph.serialize(parsed, file, pyoxigraph.RdfFormat.N_TRIPLES)
        triples = zip(range(size), generate(read(ontology).graph, random.Random(0)), strict=False)
        file.writelines(f"{s} {p} {o} .\n".encode() for _, (s, p, o) in triples)


def ours(path: str) -> Result:
    graph = read(path).graph
    start = time.process_time()
    closure = close(graph)
    assert not closure.violations
    seconds = time.process_time() - start
    subjects, _, objects = closure.graph.columns()
    own = graph.terms.starting_with(f"<{DATA.iri}")
    return seconds, int(((subjects >= own[0]) & (subjects <= own[-1]) & ~graph.terms.is_blank(objects)).sum())


def count_facts(triples: Iterator[tuple[object, object, object]]) -> int:
    from rdflib import BNode

    trivial = {OWL.sameAs, OWL.Thing, RDFS.Resource}
    return sum(
        str(s).startswith(DATA.iri) and not isinstance(o, BNode) and trivial.isdisjoint((f"<{p}>", f"<{o}>"))
        for s, p, o in triples
    )


def owlrl(path: str) -> Result:
    import rdflib
    from owlrl import OWLRL_Semantics

    graph = rdflib.Graph().parse(path)
    _, seconds = timed(OWLRL_Semantics(graph, axioms=False, daxioms=False).closure)
    return seconds, count_facts(iter(graph))


def reasonable(path: str) -> Result:
    """Its `reason` also turns the result into rdflib terms, which cannot be timed apart."""
    from reasonable import PyReasoner

    reasoner = PyReasoner()
    reasoner.load_file(path)
    start = time.process_time()
    triples = reasoner.reason()
    return time.process_time() - start, count_facts(triples)


def nemo(path: str) -> Result:
    """It reads integers, a file for each predicate. The time that takes, measured without rules, is subtracted."""
    import polars as pl
    from nmo_python import NemoEngine, load_string

    graph, folder = read(path).graph, Path(path).parent
    terms, type_ = graph.terms, graph.terms[RDF.type]
    own = terms.starting_with(f"<{DATA.iri}")
    frame = pl.DataFrame(dict(zip("spo", graph.columns(), strict=True))).filter(pl.col("s").is_between(own[0], own[-1]))
    frame = frame.with_columns(name=pl.when(p=type_).then(pl.format("c{}", "o")).otherwise(pl.format("p{}", "p")))
    imports, loading, names = [], [], set()
    for (name,), part in frame.group_by("name"):
        is_class = name[0] == "c"
        part.select(["s"] if is_class else ["s", "o"]).write_csv(folder / f"{name}.csv", include_header=False)
        formats, arguments = ("int", "?s") if is_class else ("int, int", "?s, ?o")
        imports.append(f'@import {name} :- csv{{resource="{folder / name}.csv", format=({formats})}} .')
        loading.append(f"loaded(1) :- {name}({arguments}), ?s < 0 .")
        names.add(name)

    def spelled(atom: Atom) -> str:
        s, o = (f"?{slot}" if isinstance(slot, str) else slot for slot in atom[::2])
        name = f"c{o}" if atom[1] == type_ else f"p{atom[1]}"
        if atom[1] != type_ or not terms.text(int(o)).startswith("_:"):
            names.add(name)
        return f"{name}({s})" if atom[1] == type_ else f"{name}({s}, {o})"

    rules = []
    for rule in close(graph).rules:
        body = [atom for atom in rule.body if isinstance(atom[0], str)]
        if rule.axioms and rule.head and body and not rule.rivals:
            rules.append(f"{', '.join(map(spelled, rule.head))} :- {', '.join(map(spelled, body))} .")

    def run(lines: list[str]) -> tuple[float, NemoEngine]:
        start = time.process_time()
        engine = NemoEngine(load_string("\n".join(imports + lines)))
        engine.reason()
        return time.process_time() - start, engine

    reading, _ = run([*loading, "@output loaded ."])
    seconds, engine = run(rules + [f"@output {name} ." for name in names])
    return seconds - reading, sum(1 for name in names for _ in engine.result(name))


REASONERS = {"ours": ours, "nemo": nemo, "reasonable": reasonable, "owlrl": owlrl}


def measure(name: str, path: Path, timeout: float) -> Result | None:
    if name != "ours" and not find_spec("nmo_python" if name == "nemo" else name):
        print(f"    {name}: not installed")
        return None
    try:
        command = [sys.executable, __file__, "--run", name, str(path)]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=timeout).stdout
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError) as error:
        print(f"    {name}: {'not done in the time allowed' if hasattr(error, 'timeout') else 'failed'}")
        return None
    seconds, facts = json.loads(output.splitlines()[-1])
    return seconds, facts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crm", type=Path)
    parser.add_argument("lubm", type=Path)
    parser.add_argument("--triples", type=int, default=1_000_000)
    parser.add_argument("--small", type=int, default=20_000, help="the size for owlrl")
    parser.add_argument("--only", choices=["crm", "lubm"])
    parser.add_argument("--timeout", type=float, default=600)
    options, status = parser.parse_args(), 0
    plan = {
        options.small: ["owlrl"],
        options.triples // 10: ["nemo", "reasonable"],
        options.triples: ["nemo", "reasonable"],
    }
    for title, generate in (("crm", museum), ("lubm", universities)):
        times = []
        for size, peers in plan.items() if options.only in (None, title) else ():
            with tempfile.TemporaryDirectory() as folder:
                write(getattr(options, title), generate, size, path := Path(folder) / "data.ttl")
                if not (own := measure("ours", path, options.timeout)):
                    return 1
                times.append(own[0])
                print(f"{title}, {size:,} triples: {own[1]:,} facts in {own[0]:.3f} s", flush=True)
                for peer in peers:
                    if found := measure(peer, path, options.timeout):
                        print(
                            f"    {peer}: {found[1]:,} in {found[0]:.2f} s, {found[0] / own[0]:.1f}× ours", flush=True
                        )
                        status |= peer != "reasonable" and found[1] != own[1]
        if times:
            print(f"{title}: ten times the data takes {times[-1] / times[-2]:.1f}× the time")
    return status


if __name__ == "__main__":
    if sys.argv[1:2] == ["--run"]:
        print(json.dumps(REASONERS[sys.argv[2]](sys.argv[3])))
    else:
        sys.exit(main())
