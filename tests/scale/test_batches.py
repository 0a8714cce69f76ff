"""Work within a bound on memory: reading in blocks, solving in shares and writing in slices."""

import gzip
from io import BytesIO

import pytest

import ontoprob
from ontoprob.graph.imports import Source
from ontoprob.graph.reading import read
from ontoprob.results import posteriors
from ontoprob.results.identifiers import graph_hash
from ontoprob.scale import budget, streaming
from tests.contract.cases import PREFIXES, cases
from tests.scale.cases import APART, DANCES, FAST, KIND, STEPS, TIED, dance_archive, reading
from tests.scale.comparing import outcome, rows, same_as

MEMORY = 8 << 20


@pytest.fixture
def costly(monkeypatch):
    """A thousand triples fill the memory, so a share has about a hundred."""
    for name, value in {"WORKED": MEMORY // 1000, "HELD": 1, "NEGLIGIBLE": 0, "_FEWEST": 1}.items():
        monkeypatch.setattr(budget, name, value)


def crowd(pattern, count=600):
    return " ".join(pattern.format(n) for n in range(count))


def test_shares_give_the_posteriors_of_the_whole(costly, tmp_path):
    files, told = dance_archive(tmp_path, 40), []
    result, whole = ontoprob.archive(*files, memory=MEMORY).infer(progress=told.append), ontoprob.load(*files).infer()
    assert told[-1] == "Inferring: 10 of 10 shares"
    assert rows(result) == same_as(rows(whole))
    assert result[":d3", ":danceType"] == pytest.approx(whole[":d3", ":danceType"])
    assert result.warnings == whole.warnings == ()
    assert set(result.triples()["s"]) == set(whole.triples()["s"])


def test_a_question_about_one_individual_takes_one_share(costly, tmp_path):
    files, told = dance_archive(tmp_path, 40), []
    result = ontoprob.archive(*files, memory=MEMORY).infer(":direction", about=":s3_4", progress=told.append)
    assert told[-1] == "Inferring: 1 of 1 shares"
    assert rows(result) == same_as(rows(ontoprob.load(*files).infer(":direction", about=":s3_4")))


def test_results_are_found_under_other_names(costly, write):
    text = KIND + ":kindOf owl:inverseOf :kind . :d1 owl:sameAs :alias . " + crowd(":d{} a :Dance .")
    result = ontoprob.archive(write(text), memory=MEMORY).infer()
    assert list(result[":alias", ":kind"].values()) == [0.5, 0.5]
    assert len(result[":Reel", ":kindOf"]) == 601


def test_a_population_is_empty_only_if_it_is_in_every_share(costly, write):
    facts = crowd(":d{} a :Dance .")
    assert not ontoprob.archive(write(KIND + FAST + facts + STEPS), memory=MEMORY).infer().warnings
    unused = ontoprob.archive(write(KIND + FAST + facts + ":x :stepOf :y ."), memory=MEMORY).infer()
    assert [warning.code for warning in unused.warnings] == ["empty-population"]


def test_a_fault_in_a_share_names_its_line(costly, write):
    path = write(KIND + crowd(":d{} a :Dance .\n") + ":d77 :kind :Real .")
    with pytest.raises(ontoprob.EvidenceError) as caught:
        ontoprob.archive(path, memory=MEMORY).infer()
    assert path.read_text().splitlines()[caught.value.line - 1] == ":d77 :kind :Real ."


@cases(
    "model, pattern, words",
    {
        "a hidden parent": (TIED["a hidden parent of all"][0], ":d{} a :Dance ; :after :m .", "that have :after :m"),
        "a hidden constant": (TIED["a hidden constant"][0], ":d{} a :Dance ; a :Old .", "all members of :Dance"),
        "equal values": (TIED["equal values"][0], ":s{} a :Fast ; :year 1 . :a :held 1 .", "same value of"),
    },
)
def test_what_cannot_be_split_and_does_not_fit_is_refused_with_the_reason(model, pattern, words, costly, write):
    with pytest.raises(ontoprob.LimitError, match=words) as caught:
        ontoprob.archive(write(model + ":m a :Dance . " + crowd(pattern)), memory=MEMORY).infer()
    assert caught.value.code == "cannot-split"


def test_what_cannot_be_split_but_fits_is_solved(costly, write):
    path = write(
        TIED["a hidden parent of all"][0] + ":m a :Dance . :d1 a :Old . " + crowd(":d{} a :Dance ; :after :m .", 300)
    )
    assert rows(ontoprob.archive(path, memory=MEMORY).infer()) == same_as(rows(ontoprob.load(path).infer()))


def test_a_parent_with_a_finding_is_in_every_share(costly, write):
    path = write(APART["a parent with a finding"][0] + ":m :kind :Reel . " + crowd(":d{} a :Dance ; :after :m ."))
    assert rows(ontoprob.archive(path, memory=MEMORY).infer()) == same_as(rows(ontoprob.load(path).infer()))


def test_a_stray_confidence_is_not_lost_between_shares(costly, write):
    path = write(KIND + crowd(":d{} a :Dance .") + ":x op:confidence 0.5 .")
    assert outcome(ontoprob.archive(path, memory=MEMORY).infer) == "stray-confidence"


def test_an_input_that_cannot_even_be_held_is_refused(costly, monkeypatch, write):
    monkeypatch.setattr(budget, "HELD", MEMORY // 100)
    assert outcome(ontoprob.archive(write(KIND + crowd(":d{} a :Dance .")), memory=MEMORY).infer) == "too-large"


@pytest.mark.parametrize("format", ["csv", "json", "turtle", "ntriples", "rdfxml"])
@pytest.mark.parametrize("method", ["exact", "approximate"])
def test_writing_in_slices_changes_no_byte(format, method, monkeypatch, write):
    model, facts = APART["a measurement"]
    kb = ontoprob.load(write(model + FAST + reading("1 < 2") + facts + STEPS + crowd(":d{} a :Dance .", 12)))
    result = kb.infer(method=method)
    result.write(whole := BytesIO(), format)
    monkeypatch.setattr(posteriors, "SLICE", 7)
    result.write(sliced := BytesIO(), format)
    assert sliced.getvalue() == whole.getvalue()


AWKWARD = """:a :says '''a line.
<x> <y> <z> .
that goes on.''' ; # a comment.
  :knows _:b .
@base <http://example.org/one/> . <c> :knows _:b .
<d> :knows <e> .
@prefix : <http://example.org/other#> .
BASE <two/>
:a :knows <e> .
:a :name "Ελένη" .
"""


@pytest.mark.parametrize("name", ["facts.ttl", "facts.ttl.gz"])
@pytest.mark.parametrize("size", [40, 90, 300, 10_000])
def test_reading_in_blocks_gives_the_same_triples(name, size, tmp_path):
    path, text = tmp_path / name, "\ufeff" + (PREFIXES + DANCES + "\n" + AWKWARD).replace("\n", "\r\n")
    path.write_bytes(gzip.compress(text.encode()) if name.endswith("gz") else text.encode())
    blocks, whole = read(Source(name, path, streaming.streamed(path, name, size))), read(path)
    assert graph_hash(blocks.graph) == graph_hash(whole.graph)
    assert blocks.documents[0].prefixes == whole.documents[0].prefixes


def test_a_fault_in_a_block_names_its_line_in_the_file(write):
    path = write(crowd(":d{} a :Dance .\n", 50) + ":oops a .\n" + crowd(":d{} a :Dance .\n", 50))
    with pytest.raises(ontoprob.FileError) as caught:
        streaming.streamed(path, path.name, 100)
    assert ":oops" in path.read_text().splitlines()[caught.value.line - 1]


def test_a_large_file_that_cannot_be_read_in_blocks_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(streaming, "NEGLIGIBLE", 0)
    (path := tmp_path / "facts.jsonld").write_text("[]" + " " * 1000)
    with pytest.raises(ontoprob.LimitError, match="Turtle or N-Triples"):
        ontoprob.archive(path, memory=2000)
