import csv
import io
import json

import pytest
import rdflib

from ontoprob.version import __version__

EX = "http://example.org/model#"
OP = rdflib.Namespace("https://w3id.org/ontoprob#")
FILES = "model.ttl data.ttl"
WALTZ_AT_HARVEST = 0.2 * 0.8 / (0.2 * 0.8 + 0.8 * 0.1)


def posteriors(text):
    _, *rows = csv.reader(io.StringIO(text))
    return {tuple(cell.removeprefix(EX) for cell in row[:3]): float(row[3]) for row in rows}


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def test_version_and_help(ontoprob):
    assert ontoprob("--version") == (f"ontoprob {__version__}\n", "")
    assert {"demo", "new", "infer", "check", "learn"} <= set(ontoprob("--help")[0].split())


def test_the_commands_that_demo_suggests_work(ontoprob):
    out, err = ontoprob("demo")
    assert ("Tsamiko" in out, err) == (True, "")
    suggested = [line.split("  ")[1] for line in out.splitlines() if line.startswith("  ontoprob ")]
    assert len(suggested) == 3
    for line in suggested:
        assert ontoprob(line.removeprefix("ontoprob "))[0]


def test_new_never_overwrites(ontoprob):
    assert ontoprob("new .", 1)[1].startswith("error [file-exists]")


def test_infer_pipes_csv_for_the_targets_and_individuals(ontoprob):
    out, err = ontoprob(f"infer {FILES} --target :danceType --about :harvest --about {EX}ball --memory 1.5GiB")
    assert err == ""
    assert posteriors(out) == pytest.approx(
        {
            ("ball", "danceType", "Polka"): 0.3,
            ("ball", "danceType", "Waltz"): 0.7,
            ("harvest", "danceType", "Polka"): 1 - WALTZ_AT_HARVEST,
            ("harvest", "danceType", "Waltz"): WALTZ_AT_HARVEST,
        }
    )


def test_a_result_file_given_back_changes_nothing(ontoprob, project):
    assert ontoprob(f"infer {FILES} -o out.ttl --assignments") == ("", "Wrote 10 posteriors to out.ttl.\n")
    assert len(list(rdflib.Graph().parse("out.ttl").subjects(rdflib.RDF.type, OP.Posterior))) == 10
    again, _ = ontoprob(f"infer {FILES} out.ttl --format turtle --assignments")
    assert again == (project / "out.ttl").read_text("utf-8")


@pytest.mark.parametrize(
    "line",
    [
        "infer data.ttl -o model.ttl",
        f"learn {FILES} -o ./data.ttl",
        f"check {FILES} --format csv -o data.ttl",
        f"check {FILES} --shapes shapes.ttl --format csv -o shapes.ttl",
    ],
)
def test_an_input_is_never_overwritten(ontoprob, project, line):
    (project / "shapes.ttl").write_text("[] a <http://www.w3.org/ns/shacl#NodeShape> .")
    before = {path: path.read_bytes() for path in project.glob("*.*")}
    assert "[overwrites-input]" in ontoprob(line, 1)[1]
    assert {path: path.read_bytes() for path in project.glob("*.*")} == before


@pytest.mark.parametrize(
    ("line", "mention"),
    [
        ("infer", "FILE"),
        ("infre data.ttl", "infer"),
        ("infer data.ttl --format cvs", "Did you mean csv?"),
        ("infer data.ttl -o out.docx", ".csv"),
        ("infer data.ttl --assignments", "RDF"),
        ("infer data.ttl --memory 4", "4G"),
        ("infer data.ttl --memory 0G", "positive"),
        ("check data.ttl --format svg", "table, csv, json"),
        ("learn data.ttl -o out.csv", "turtle"),
        ("learn data.ttl --smoothing nan", "--smoothing"),
    ],
)
def test_a_wrong_call_has_status_2(ontoprob, line, mention):
    out, err = ontoprob(line, 2)
    assert (out, mention in err) == ("", True)


def test_a_fault_has_status_1_and_leaves_the_output_alone(ontoprob, project):
    edit(project / "model.ttl", ":Waltz = 0.7", ":Walz = 0.7")
    (project / "out.csv").write_text("kept")
    out, err = ontoprob(f"infer {FILES} -o out.csv", 1)
    assert (out, (project / "out.csv").read_text()) == ("", "kept")
    assert err.startswith("error [")
    assert "Did you mean :Waltz?" in err


def test_warnings_stay_out_of_the_results(ontoprob):
    out, err = ontoprob("infer model.ttl")
    assert out == "subject,predicate,object,probability\n"
    assert err.startswith("warning [")


def test_check_lists_every_fault(ontoprob, project):
    assert ontoprob(f"check {FILES}") == ("No faults found.\n", "")
    edit(project / "model.ttl", ":Waltz = 0.7", ":Walz = 0.7")
    edit(project / "model.ttl", ":Slow = 0.8", ":Slw = 0.8")
    assert ontoprob(f"check {FILES} -o report.json", 1) == ("", "2 errors, 0 warnings. The report is in report.json.\n")
    assert {fault["term"] for fault in json.loads((project / "report.json").read_text())} == {":danceType", ":tempo"}


def test_check_lists_a_file_that_cannot_be_read(ontoprob):
    out, _ = ontoprob("check absent.ttl --format json", 1)
    assert [(fault["code"], fault["file"]) for fault in json.loads(out)] == [("file-not-found", "absent.ttl")]


def test_learn_writes_a_model_that_infer_reads(ontoprob, project):
    head = f"""@prefix : <{EX}> . @prefix op: <{OP}> . @prefix owl: <{rdflib.OWL}> . @prefix rdfs: <{rdflib.RDFS}> ."""
    (project / "coin.ttl").write_text(f"""{head}
        :side a owl:FunctionalProperty ; rdfs:domain :Toss ; op:state :Heads, :Tails ; op:distribution "learn" .""")
    (project / "seen.ttl").write_text(f"{head} :a :side :Heads . :b :side :Heads . :c :side :Tails .")
    (project / "next.ttl").write_text(f"{head} :d a :Toss .")
    out, err = ontoprob("learn coin.ttl seen.ttl --smoothing 0.5 -o learned.ttl")
    assert (out, "learned.ttl" in err) == ("", True)
    assert ontoprob("learn coin.ttl seen.ttl --smoothing 0.5")[0] == (project / "learned.ttl").read_text("utf-8")
    assert posteriors(ontoprob("infer learned.ttl next.ttl")[0]) == pytest.approx(
        {("d", "side", "Heads"): 2.5 / 4, ("d", "side", "Tails"): 1.5 / 4}
    )


@pytest.mark.parametrize(
    "line",
    [
        "infer absent.ttl -o nowhere/out.csv",
        "evaluate absent.ttl --target :danceType --plot nowhere/out.svg",
        "export absent.ttl -o nowhere/out.bif",
        "import absent.csv -o nowhere/out.ttl",
    ],
)
def test_a_missing_folder_is_refused_before_the_input_is_read(ontoprob, line):
    assert "There is no folder nowhere." in ontoprob(line, 1)[1]


@pytest.mark.parametrize("rest", ["", "--store kept model.ttl", "--store kept --write"])
def test_a_dump_takes_a_store_alone(ontoprob, project, rest):
    assert "It takes a --store" in ontoprob(f"serve --dump out.trig {rest}", 2)[1]
    assert not (project / "out.trig").exists()


@pytest.mark.parametrize("group", ["", "bkb", "scenes", "visitors"])
def test_the_list_of_commands_cuts_no_summary_short(ontoprob, monkeypatch, group):
    monkeypatch.setenv("COLUMNS", "80")
    assert "..." not in ontoprob(f"{group} --help")[0].partition("Commands:")[2]
