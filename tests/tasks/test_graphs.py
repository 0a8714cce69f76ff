"""`kb.query`, which loads little, and the endpoint's way, on a store with everything, give the same answers."""

import itertools
import random

import pyoxigraph
import pytest

import ontoprob
from ontoprob.graph.queries.published import GRAPHS, UndecidedError, add_graphs, refuse_network, run
from ontoprob.graph.queries.spelled import spelled
from ontoprob.graph.vocabulary import WELL_KNOWN_PREFIXES

PREFIXES = "PREFIX g: <urn:ontoprob:graph:> "
DANCES = """
:Polka a :Type . :Waltz a :Type . :Dance rdfs:subClassOf :Event .
:type a owl:FunctionalProperty ; rdfs:domain :Dance ; rdfs:range :Type ; rdfs:subPropertyOf :kind ;
    op:distribution "{ :Polka = 0.25, :Waltz = rest }" .
:open a :Dance ; owl:sameAs :alias ; :size 5 .
:seen a :Dance ; :type :Waltz .
:heard a :Dance ; :type :Polka {| op:confidence 0.9 |} .
:overruled a :Dance ; :type :Waltz ; :type :Polka {| op:confidence 0.9 |} .
:axiom a :Dance ; :type :Waltz, :Polka .
[] a owl:Axiom ; owl:annotatedSource :axiom ; owl:annotatedProperty :type ; owl:annotatedTarget :Polka ;
    op:confidence 0.6 .
:eleni :taught :maria {| op:confidence 0.8 |} . :taught owl:inverseOf :learnedFrom .
:maria :wrote [ a :Song ] .
"""


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    path = tmp_path_factory.mktemp("graphs") / "dances.ttl"
    namespaces = {"": "http://example.org/kb#", **WELL_KNOWN_PREFIXES}
    path.write_text("".join(f"PREFIX {name}: <{iri}> " for name, iri in namespaces.items()) + DANCES)
    return ontoprob.load(path)


@pytest.fixture(scope="module")
def store(kb):
    store = add_graphs(pyoxigraph.Store())
    asserted = set(spelled(kb.dataset.graph).rows())
    layers = asserted, set(spelled(kb._entailed.graph()).rows()) - asserted, kb.infer().triples().rows()
    lines = (f"{s} {p} {o} {graph} .\n" for graph, triples in zip(GRAPHS, layers, strict=True) for s, p, o in triples)
    store.extend(pyoxigraph.parse("".join(lines), pyoxigraph.RdfFormat.N_QUADS))
    return store


def served(store, kb, query, **options):
    weighed = {}
    while True:
        try:
            with run(store, query, kb.names.prefixes, weighed=weighed, **options) as result:
                return [tuple(term and term.value for term in row) for row in result]
        except UndecidedError as error:
            weighed |= kb.weigh(error.triples).probabilities


@pytest.mark.parametrize(
    ("triple", "expected", "is_published"),
    [
        (":open, :type, :Polka", 0.25, True),
        (":alias, :type, :Polka", 0.25, True),
        (":heard, :type, :Polka", 0.25 * 0.9 / (0.25 * 0.9 + 0.75 * 0.1), True),
        (":eleni, :taught, :maria", 0.8, True),
        (":seen, :type, :Waltz", 1, True),
        (":seen, rdf:type, :Event", 1, True),
        (":open, owl:sameAs, :alias", 1, True),
        (":seen, :type, :Polka", 0, True),
        (":overruled, :type, :Polka", 0, False),
        (":axiom, :type, :Polka", 0, False),
        (":axiom, :type, :Waltz", 1, False),
        (":open, :kind, :Waltz", 0.75, False),
        (":maria, :learnedFrom, :eleni", 0.8, False),
        (":open, :size, 5.0", 1, False),
        (":open, :size, 6", 0, False),
        (":nobody, :nothing, :none", 0, False),
        ("5, :size, 5", 0, True),
    ],
)
def test_the_probability_of_a_triple(triple, expected, is_published, kb, store):
    query = f"SELECT (op:probability({triple}) AS ?p) {{}}"
    for [(found,)] in (kb.query(query).to_polars().rows(), served(store, kb, query)):
        assert float(found) == pytest.approx(expected)
    if is_published:
        with run(store, query, kb.names.prefixes) as result:
            assert float(next(result)[0].value) == pytest.approx(expected)


def test_the_function_takes_blank_nodes_and_its_own_results(kb, store):
    query = """SELECT (op:probability(?song, rdf:type, :Song) AS ?a) (op:probability(?unbound, :type, :Polka) AS ?b)
        (op:probability(:open, :kind, IF(op:probability(:maria, :learnedFrom, :eleni) > 0.5, :Polka, :Waltz)) AS ?c)
        { :maria :wrote ?song }"""
    for [(a, b, c)] in (kb.query(query).to_polars().rows(), served(store, kb, query)):
        assert (float(a), b, float(c)) == (1, None, pytest.approx(0.25))


def test_a_sampled_probability_says_so(kb):
    sampled = kb.infer(method="approximate").triples().rows()
    store, notices = pyoxigraph.Store(), []
    store.load("".join(f"{s} {p} {o} {GRAPHS[2]} .\n" for s, p, o in sampled), pyoxigraph.RdfFormat.N_QUADS)
    query = "ASK { FILTER (op:probability(:heard, :type, :Polka) > 0.5) }"
    with run(store, query, kb.names.prefixes, notices=notices) as result:
        assert result
    assert notices[0].startswith("Approximate")
    assert kb.query(query, method="approximate").notice.startswith("Approximate")


def test_without_a_model_a_triple_holds_or_not(knowledge):
    query = "SELECT (op:probability(:a, :size, ?n) AS ?p) { VALUES ?n { 5.0 6 } }"
    assert [row.p.toPython() for row in knowledge(":a :size 5 .").query(query)] == [1, 0]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g",
        "SELECT ?g { GRAPH ?g {} }",
        "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }",
        "SELECT ?c (COUNT(*) AS ?n) { ?s a ?c } GROUP BY ?c",
        "SELECT ?g ?c { GRAPH ?g { :alias a ?c } }",
        "SELECT ?s FROM g:entailed { ?s a :Dance }",
        "SELECT ?s FROM g:asserted FROM g:entailed { ?s a :Dance }",
        "SELECT ?s FROM NAMED g:asserted { ?s a :Dance }",
        "SELECT ?g FROM g:asserted FROM NAMED g:posteriors { ?s :size 5 GRAPH ?g { [] rdf:subject ?s } }",
        "SELECT ?s { GRAPH g:asserted { ?s a :Dance GRAPH g:posteriors { [] rdf:subject ?s } } }",
        "SELECT ?s { ?s a :Dance FILTER NOT EXISTS { GRAPH g:posteriors { [] ?p ?s } } }",
        "SELECT ?p { [] ?p :heard }",
        "SELECT ?o { :open ^rdf:subject/rdf:object ?o }",
        "SELECT (COUNT(*) AS ?n) { ?run a prov:Activity }",
        "SELECT ?s { ?s a :Dance FILTER (op:probability(?s, :kind, :Polka) > 0.5) }",
    ],
)
def test_the_graphs_are_those_of_the_endpoint(query, kb, store):
    found = kb.query(PREFIXES + query).to_polars().rows()
    assert sorted(found, key=str) == sorted(served(store, kb, PREFIXES + query), key=str)


def test_each_triple_is_in_its_graph(kb, store):
    query = "SELECT ?g { GRAPH ?g { { :open a :Dance } UNION { :open a :Event } UNION { [] rdf:object :maria } } }"
    names = [f"urn:ontoprob:graph:{name}" for name in ("asserted", "entailed", "posteriors")]
    assert sorted(kb.query(query).to_polars()["g"]) == names
    assert served(store, kb, query, named_graphs=names[1:2]) == [(names[1],)]
    assert len(kb.query(PREFIXES + "DESCRIBE :seen FROM g:asserted")) == 2


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { ?s a :Dance ; ?p ?o }",
        "SELECT * { :open ?p ?o }",
        "SELECT * { :maria :wrote ?song . ?song ?p ?o }",
        "SELECT * FROM g:asserted { ?s ?p ?o }",
        "SELECT * { GRAPH g:entailed { ?s ?p ?o } }",
    ],
)
def test_nothing_is_inferred_for_a_query_that_can_match_no_posterior(query, kb, monkeypatch):
    monkeypatch.setattr(kb._querying, "_infer", None)
    assert len(kb.query(PREFIXES + query))


def test_a_broken_model_leaves_the_data_open_to_queries(knowledge):
    kb = knowledge(':A a owl:Class ; op:distribution "nonsense" .')
    assert [each.code for each in kb.query("SELECT * { ?s ?p ?o }").warnings] == ["posteriors-left-out"]
    for query in ("ASK { ?s op:probability ?p }", "ASK { FILTER (op:probability(:A, rdf:type, :A) > 0) }"):
        with pytest.raises(ontoprob.ModelError):
            kb.query(query)


@pytest.mark.parametrize(
    "query", ["ASK { GRAPH ?g {} }", "ASK FROM g:asserted {}", "ASK { FILTER op:probability(1, 2, 3) }"]
)
def test_worlds_have_no_graphs_and_no_posteriors(query, kb):
    with pytest.raises(ontoprob.QueryError, match="query-refused"):
        kb.query(PREFIXES + query, probability=True)


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("SELECT * FROM <urn:x> {}", "query-refused"),
        ("PREFIX x: <urn:> SELECT*FROM # which\nNAMED x:x{}", "query-refused"),
        ("SELECT (op:probability(1) AS ?p) {}", "unknown-function"),
        ("SELECT (op:other(1) AS ?p) {}", "unknown-function"),
        ("SELECT * { ?service rdsf:label ?from }", "unknown-prefix"),
        ("SELECT * { ?service a }", "query-syntax"),
    ],
)
def test_faults_on_the_store(query, code, kb, store):
    with pytest.raises(ontoprob.QueryError) as caught:
        served(store, kb, query)
    assert caught.value.code == code


BEFORE = [
    "",
    "?s ?p 1",
    "?s ?p true",
    "?s ?p ?o.",
    "?s ?p 'a'",
    "FILTER(1<2)",
    "FILTER(1<'>')",
    "#'\r",
    '?s ?p """#"""',
]
WORDS = ["SERVICE", "sErViCe", r"\u0053ERVICE", r"SER\U00000076ICE", "SERVICE#\n", "SERVICESILENT"]


def test_service_is_refused_however_it_is_written():
    # The service is an unbound variable, so that there is nothing to reach.
    for before, word, gap in itertools.product(BEFORE, WORDS, ["", " "]):
        pattern = f"{{{before}{gap}{word}{gap}?nowhere{{}}FILTER(2>1)#'\n}}"
        with pytest.raises(ontoprob.QueryError):
            refuse_network(f"ASK{pattern}", {})


def test_the_words_may_stand_in_names_strings_and_comments(kb, store):
    rng = random.Random(0)
    terms = [
        "?{}",
        ":{}",
        "{}:x",
        "<urn:{}>",
        "'{} <urn:x> {{}}'",
        '"""\n{} ?x {{}}"""',
        "_:{}",
        "'a'@en-{}",
        "1 # {}\n",
    ]
    for term, word in itertools.product(terms, ["service", "from", "load"]):
        word = "".join(rng.choice([letter, letter.upper()]) for letter in word)
        prologue, pattern = (
            f"PREFIX {word}: <urn:x>",
            f"{{ :open :size ?n OPTIONAL {{ :open :no {term.format(word)} }} }}",
        )
        assert served(store, kb, f"{prologue} SELECT ?n {pattern}") == [("5",)]
