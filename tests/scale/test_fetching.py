"""With the facts in a real store, the posteriors are those of the same facts in a file."""

import pytest

import ontoprob
from ontoprob.graph.spelling import lexical
from ontoprob.graph.vocabulary import OP, RDF
from ontoprob.remote.reader import Reader
from ontoprob.scale import budget
from ontoprob.scale.stored import StoreSource
from tests.contract.cases import cases
from tests.remote.servers import ROW_LIMIT, Proxy
from tests.scale.cases import (
    APART,
    DANCES,
    FAST,
    KIND,
    REIFIED,
    STEPS,
    SUPPOSED,
    TIED,
    annotated,
    constructing,
    dance_archive,
    steps_by,
)
from tests.scale.comparing import outcome, rows, run, same_as

GRAPH = "urn:test:facts"


def opened(store, model, **options):
    return ontoprob.archive(model, endpoint=ontoprob.Endpoint(store.url, [GRAPH]), **options)


def assert_as_local(store, model, facts):
    store.load(facts, GRAPH)
    kb, archive = ontoprob.load(model, facts), opened(store, model)
    assert rows(archive.infer()) == same_as(rows(kb.infer()))
    assert rows(archive.infer(about=":a")) == same_as(rows(kb.infer(about=":a")))


@cases("model, facts", APART | TIED)
def test_posteriors_equal_the_local_ones(model, facts, store, write):
    assert_as_local(store, write(model), write(facts))


def test_reifiers(oxigraph, write):
    assert_as_local(oxigraph, *map(write, REIFIED))


@pytest.fixture(scope="module")
def archive_files(tmp_path_factory):
    return dance_archive(tmp_path_factory.mktemp("archive"), 40)


@pytest.fixture(scope="module")
def local(archive_files):
    return rows(ontoprob.load(*archive_files).infer())


def test_an_archive_far_past_the_row_limit(store, archive_files, local):
    store.load(archive_files[1], GRAPH)
    assert len(local) > 5 * ROW_LIMIT
    assert rows(opened(store, archive_files[0]).infer()) == same_as(local)


def test_only_what_the_question_bears_on_is_fetched(store, archive_files, write):
    store.load(archive_files[1], GRAPH)
    store.load(write(":d1 :note 'A long story' . :visitor :bought :ticket ."), GRAPH)
    archive = opened(store, archive_files[0])

    def fetched(**question):
        return {term.rpartition("#")[2] for triple in archive.load(**question).reason().to_graph() for term in triple}

    assert {"d1", "s1_0", "d2"} <= fetched()
    assert fetched().isdisjoint({"A long story", "ticket"})
    assert {"d1", "s1_0", "s1_9"} <= fetched(about=":d1")
    assert fetched(about=":d1").isdisjoint({"d2", "s2_0", "A long story"})


def test_a_store_that_relabels_blank_nodes(oxigraph, write, monkeypatch):
    monkeypatch.setattr(Reader, "has_stable_blanks", False)
    assert_as_local(oxigraph, *map(write, APART["a soft link"]))


def test_facts_in_files_join_those_in_the_store(oxigraph, write):
    model = KIND + FAST + ":shows a owl:FunctionalProperty . :film :shows :a . :a2 a :Fast ; :stepOf :alias ."
    assert_as_local(oxigraph, write(model), write(DANCES + ":film :shows :alias ."))


def test_derived_targets_and_what_if_evidence(oxigraph, write):
    model, facts = write(KIND + FAST + ":Fast rdfs:subClassOf :Hard ."), write(DANCES + STEPS + ":x a :Hard .")
    oxigraph.load(facts, GRAPH)
    for question in ({}, {"about": ":a2"}, {"about": ":b1", "given": [":b1 :stepOf :a 0", ":b :kind :Reel 0.9"]}):
        expected = outcome(lambda question=question: ontoprob.load(model, facts).infer(":Hard", **question))
        assert outcome(lambda question=question: opened(oxigraph, model).infer(":Hard", **question)) == same_as(
            expected
        )


@cases("facts, given", SUPPOSED)
def test_what_if_evidence_that_makes_more_facts_matter(facts, given, oxigraph, write):
    model, facts = write(KIND + FAST), write(DANCES + facts)
    oxigraph.load(facts, GRAPH)
    assert rows(opened(oxigraph, model).infer(given=given)) == same_as(
        rows(ontoprob.load(model, facts).infer(given=given))
    )


def test_an_explanation_sees_past_a_finding(oxigraph, write):
    model, facts = map(write, APART["a parent with a finding"])
    oxigraph.load(facts, GRAPH)
    remote = opened(oxigraph, model).load(":Old", about=":a").explain(":Old", about=":a")
    local = ontoprob.load(model, facts).explain(":Old", about=":a")
    assert remote.to_polars().drop("file", "line").equals(local.to_polars().drop("file", "line"))


@cases(
    "model, facts, code",
    {
        "an open property": (steps_by("?this ?link ?dance"), DANCES + STEPS, "needs-all"),
        "a rule that makes axioms": (
            KIND + ":narrower rdfs:subPropertyOf rdfs:subClassOf .",
            DANCES + ":Round :narrower :Dance .",
            "needs-all",
        ),
        "a late rule that makes axioms": (
            KIND + constructing("?c rdfs:subClassOf :Dance", "$this :sort ?c FILTER NOT EXISTS { ?c :lost true }"),
            DANCES + ":a :sort :Round .",
            "needs-all",
        ),
        "doubtful axioms twice": (
            KIND + annotated(":Round", "rdfs:subClassOf", ":Dance", 0.5),
            DANCES + annotated(":Round", "rdfs:subClassOf", ":Dance", 0.5),
            "doubts-in-both",
        ),
        "a slip in the model": (steps_by("?this :stepOff ?dance"), DANCES + STEPS, "unknown-iri"),
        "a confidence about nothing": (KIND, DANCES + ":x op:confidence 0.5 .", "stray-confidence"),
    },
)
def test_refusals(model, facts, code, oxigraph, write):
    oxigraph.load(write(facts), GRAPH)
    assert outcome(opened(oxigraph, write(model)).infer) == code


def test_an_unknown_individual(oxigraph, write):
    oxigraph.load(write(DANCES), GRAPH)
    assert outcome(lambda: opened(oxigraph, write(KIND)).infer(about=":nobody")) == "unknown-name"


@pytest.mark.parametrize("trouble", ["drop", "cut", 503])
def test_a_bad_connection_changes_no_answer(trouble, store, archive_files, local, short_pauses):
    store.load(archive_files[1], GRAPH)
    with Proxy(store, dict.fromkeys(range(3, 400, 5), trouble)) as proxy:
        assert rows(opened(proxy, archive_files[0]).infer()) == same_as(local)


def test_a_restart_in_the_middle_changes_no_answer(store, archive_files, local):
    store.load(archive_files[1], GRAPH)
    with Proxy(store, {20: store.restart}) as proxy:
        assert rows(opened(proxy, archive_files[0]).infer()) == same_as(local)


@pytest.mark.parametrize("request_", [8, 14, 20, 26])
@pytest.mark.parametrize("about", [(), ":d3"])
def test_a_store_that_loses_its_data_in_the_middle_is_an_error(request_, about, oxigraph, archive_files):
    oxigraph.load(archive_files[1], GRAPH)
    with Proxy(oxigraph, {request_: oxigraph.clear}) as proxy, pytest.raises(ontoprob.FileError):
        opened(proxy, archive_files[0]).infer(about=about)


def test_the_command_writes_posteriors_to_a_graph_and_never_reads_them(store, archive_files, local):
    store.load(archive_files[1], GRAPH)
    call = ["infer", archive_files[0], "--endpoint", store.url, "--from-graph", GRAPH, "--target", ":danceType"]
    assert "Wrote 80 posteriors to the graph urn:test:results" in run(*call, "--to-graph", "urn:test:results").stderr
    where = f"?x {RDF.subject} ?s ; {RDF.predicate} ?p ; {RDF.object} ?o ; {OP.probability} ?n"
    stored = Reader(ontoprob.Endpoint(store.url, ["urn:test:results"])).rows([*"spon"], where).rows()
    found = {tuple(map(lexical, row[:3])): float(lexical(row[3])) for row in stored}
    assert found == same_as({triple: each for triple, each in local.items() if triple[1].endswith("danceType")})
    both = ontoprob.Endpoint(store.url, [GRAPH, "urn:test:results"])
    assert rows(ontoprob.archive(archive_files[0], endpoint=both).infer()) == same_as(local)


def test_learning_from_a_store(oxigraph, tmp_path):
    model, facts = dance_archive(tmp_path, 30, is_learned=True)
    oxigraph.load(facts, GRAPH)
    learned = tmp_path / "learned.ttl"
    run("learn", model, "--endpoint", oxigraph.url, "--from-graph", GRAPH, "--iterations", "5", "-o", learned)
    ontoprob.load(model, facts).learn(iterations=5).save(tmp_path / "local.ttl")
    assert rows(ontoprob.load(learned, facts).infer()) == same_as(
        rows(ontoprob.load(tmp_path / "local.ttl", facts).infer())
    )
    assert ":d1" not in learned.read_text()


def test_more_than_memory_holds_is_refused_before_it_is_fetched(oxigraph, archive_files, monkeypatch):
    monkeypatch.setattr(budget, "HELD", 1 << 30)
    monkeypatch.setattr(StoreSource, "bulk", None)
    oxigraph.load(archive_files[1], GRAPH)
    assert outcome(opened(oxigraph, archive_files[0], memory=1 << 30).infer) == "too-large"
