"""SHACL rules against pySHACL's own results on random data, and together with OWL and SWRL."""

import random

import pyshacl
import pytest
import rdflib

from ontoprob.errors import LimitError, ModelError
from ontoprob.graph.reading import read
from ontoprob.rules import runaway
from ontoprob.rules.closure import close
from ontoprob.rules.shacl_rules import late, late_rules

EX = "http://example.org/"
PREFIXES = f"""
@prefix : <{EX}> . @prefix sh: <http://www.w3.org/ns/shacl#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix swrl: <http://www.w3.org/2003/11/swrl#> .
:names sh:declare [ sh:prefix "ex" ; sh:namespace "{EX}"^^xsd:anyURI ] .
"""
FUNCTIONS = """
:times a sh:SPARQLFunction ; sh:parameter [ sh:path :a ] , [ sh:path :b ] ; sh:returnType xsd:integer ;
    sh:select "SELECT ($a * $b AS ?result) WHERE { }" .
:isLinked a sh:SPARQLFunction ; sh:parameter [ sh:path :a ] ; sh:returnType xsd:boolean ; sh:prefixes :names ;
    sh:ask "ASK { $a ex:p ?any }" .
"""


def triple(object_, more="", target="sh:targetClass :A", predicate=":out"):
    rule = f"a sh:TripleRule ; sh:subject sh:this ; sh:predicate {predicate} ; sh:object {object_} ; {more}"
    return f"[] a sh:NodeShape ; {target} ; sh:rule [ {rule} ] .\n"


def sparql(where, template="$this ex:out ?o", more="", target="sh:targetClass :A", tail=""):
    query = f'sh:construct """CONSTRUCT {{ {template} }} WHERE {{ {where} }} {tail} """'
    return f"[] a sh:NodeShape ; {target} ; sh:rule [ a sh:SPARQLRule ; sh:prefixes :names ; {query} ; {more} ] .\n"


def given(condition):
    return triple(":yes", f"sh:condition [ a sh:NodeShape ; {condition} ]")


def random_data(seed):
    chance, nodes = random.Random(seed), [f":n{n}" for n in range(9)]
    lines = [f"{node} a {class_} ." for node in nodes for class_ in (":A", ":B") if chance.random() < 0.65]
    lines += [f"{chance.choice(nodes)} {link} {chance.choice(nodes)} ." for link in (":p", ":q") for _ in range(12)]
    return "\n".join(lines + [f"{chance.choice(nodes)} :size {chance.randrange(6)} ." for _ in range(8)]) + "\n"


@pytest.fixture
def loaded(tmp_path):
    def run(text):
        (path := tmp_path / "kb.ttl").write_text(PREFIXES + text, "utf-8")
        return read(path).graph

    return run


def outcome(graph):
    """The triples of `:out` and `:also`, by local name or text."""
    columns = (graph.terms.lexicals(column).str.strip_prefix(EX) for column in graph.columns())
    return {row for row in zip(*columns, strict=True) if row[1] in ("out", "also")}


def by_pyshacl(data, shapes):
    graph = rdflib.Graph().parse(data=PREFIXES + data)
    pyshacl.shacl_rules(
        graph, shacl_graph=rdflib.Graph().parse(data=PREFIXES + shapes), inplace=True, iterate_rules=True
    )
    rows = (tuple(str(node).removeprefix(EX) for node in row) for row in graph)
    return {row for row in rows if row[1] in ("out", "also")}


COMPILED = [
    triple("[ sh:path ( :p [ sh:inversePath :q ] ) ]"),
    triple("[ sh:path [ sh:alternativePath ( :p :size ) ] ]", target="sh:targetNode :n1, :n2, :n3"),
    triple("[ sh:union ( sh:this [ sh:path :p ] ) ]", target="sh:targetSubjectsOf :q"),
    triple("[ sh:intersection ( [ sh:path ( :p :q ) ] [ sh:path :q ] ) ]", target="sh:targetObjectsOf :p"),
    triple(":yes") + triple(":no", "sh:deactivated true"),
    ":B a rdfs:Class, sh:NodeShape ;"
    " sh:rule [ a sh:TripleRule ; sh:subject :k ; sh:predicate :out ; sh:object sh:this ] .",
    given("sh:class :B ; sh:property [ sh:path :p ; sh:minCount 1 ]"),
    given("sh:or ( [ sh:in ( :n1 :n2 ) ] [ sh:path :size ; sh:hasValue 3 ] )"),
    given("sh:property [ sh:path :p ; sh:qualifiedMinCount 1 ; sh:qualifiedValueShape [ sh:class :B ] ]"),
    sparql("{ $this ex:p ?o } UNION { $this ex:out ?m . ?m ex:out ?o }"),
    sparql("$this ex:p/^ex:q ?o FILTER($this != ?o)"),
    sparql("$this ex:size ?n FILTER(?n > 1 && ?n * 2 < 10) BIND(?n + 10 AS ?o)"),
    sparql("$this ex:p|ex:size ?n BIND(?n + 1 AS ?o)", "$this ex:out ?o ; ex:also ?n"),
    sparql("VALUES ?o { ex:n1 ex:n2 ex:n3 } ?o ex:p $this", more="sh:condition [ a sh:NodeShape ; sh:class :B ]"),
    sparql("{ FILTER($this = ex:n1) BIND(1 AS ?o) } UNION { $this ex:size ?o }"),
]
LATE = [
    triple("[ sh:path [ sh:oneOrMorePath :p ] ]"),
    triple("[ sh:path ( [ sh:zeroOrOnePath :p ] :size ) ]"),
    triple("[ :times ( [ sh:path :size ] 7 ) ]") + FUNCTIONS,
    triple("[ :isLinked ( sh:this ) ]") + FUNCTIONS,
    triple(
        ":yes",
        target='sh:target [ a sh:SPARQLTarget ; sh:prefixes :names ; sh:select "SELECT ?this { ?this ex:p ?y }" ]',
    ),
    given("sh:not [ sh:class :B ]"),
    given("sh:property [ sh:path :size ; sh:minCount 1 ; sh:minInclusive 2 ; sh:datatype xsd:integer ]"),
    given("sh:property [ sh:path [ sh:inversePath :p ] ; sh:class :B ; sh:maxCount 1 ]"),
    given('sh:sparql [ sh:prefixes :names ; sh:select "SELECT $this { $this ex:q ?y }" ]'),
    sparql("$this ex:p ?o FILTER NOT EXISTS { ?o ex:q ?z }"),
    sparql("$this ex:p ?o OPTIONAL { ?o ex:size ?n }", "$this ex:out ?o ; ex:also ?n"),
    sparql("{ SELECT $this (COUNT(?y) AS ?o) WHERE { $this ex:p ?y } GROUP BY $this }"),
    sparql("{ SELECT $this (COUNT(?y) AS ?o) WHERE { OPTIONAL { $this ex:p ?y } } GROUP BY $this }"),
    sparql("{ SELECT $this ?o WHERE { $this ex:p ?o } ORDER BY ?o LIMIT 1 }"),
    sparql("$this ex:p ?o", tail="ORDER BY DESC(?o) LIMIT 1"),
    sparql("$this ?any ?o FILTER(?any = ex:q)"),
    sparql("{ $this ex:p ?o } UNION { $this ex:out ?m . ?m ex:q ?o FILTER NOT EXISTS { ?o a ex:B } }"),
]


@pytest.mark.filterwarnings("ignore:Got an empty set of nodes")
@pytest.mark.parametrize("shapes", COMPILED + LATE, ids=range(len(COMPILED + LATE)))
def test_results_are_pyshacls(loaded, shapes):
    found = 0
    for data in map(random_data, range(2)):
        asserted, expected = loaded(data + shapes), by_pyshacl(data, shapes)
        assert outcome(close(asserted).graph) == expected
        assert bool(late_rules(asserted)) == (shapes in LATE)
        found += len(expected)
    assert found


def test_owl_swrl_and_shacl_feed_each_other(loaded):
    text = """:a :next :b . :b :next :c . :c :next :d . :a a :Start . :Start rdfs:subClassOf :A . :out rdfs:range :Met .
        :x a swrl:Variable . [] a swrl:Imp ; swrl:body ( [ swrl:classPredicate :Met ; swrl:argument1 :x ] ) ;
            swrl:head ( [ swrl:classPredicate :A ; swrl:argument1 :x ] ) ."""
    expected = {("a", "out", "b"), ("b", "out", "c"), ("c", "out", "d")}
    for rule in (triple("[ sh:path :next ]"), sparql("$this ex:next ?o OPTIONAL { ?o ex:none ?z }")):
        assert outcome(close(loaded(text + rule)).graph) == expected


def test_a_negation_waits_for_what_it_reads_whatever_the_order(loaded):
    absent = sparql("FILTER NOT EXISTS { $this ex:wide ?z }", "$this ex:out 0", "sh:order 1")
    counted = "{ SELECT $this (COUNT(?y) AS ?o) { $this ex:p ?y } GROUP BY $this }"
    text = ":a a :A ; :p :x, :y . :b a :A . :also rdfs:subPropertyOf :wide ."
    graph = loaded(text + absent + sparql(counted, "$this ex:also ?o", "sh:order 2"))
    assert outcome(close(graph).graph) == {("a", "also", "2"), ("b", "out", "0")}


@pytest.mark.parametrize(("first", "second", "winner"), [(1, 2, "x"), (10, 9.5, "y")])
def test_order_decides_between_rules_that_read_each_other(loaded, first, second, winner):
    unless = "FILTER NOT EXISTS { $this ex:out ?z }"
    rules = [sparql(unless, f"$this ex:out ex:{v}", f"sh:order {n}") for v, n in (("x", first), ("y", second))]
    assert outcome(close(loaded(":a a :A ." + "".join(rules))).graph) == {("a", "out", winner)}


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (sparql("$this ex:p ?o FILTER(?o NOT IN (ex:z))"), {"c"}),
        (sparql("$this ex:p ?o, ?m FILTER(?o != ?m && ?m != ex:c)"), {"c"}),
        (sparql("{ SELECT $this (COUNT(?y) AS ?o) { $this ex:p ?y } GROUP BY $this }"), {"2"}),
        (given("sh:property [ sh:path :p ; sh:hasValue :z ; sh:maxCount 2 ]"), {"yes"}),
        (triple("[ sh:nodes [ sh:path :p ] ; sh:filterShape [ sh:hasValue :z ] ]"), {"b"}),
        (triple("[ sh:nodes [ sh:path :p ] ; sh:path :id ]"), {"i"}),
    ],
)
def test_rules_see_individuals_that_were_merged(loaded, rule, expected):
    text = ":a a :A ; :p :b, :c, :z . :b :id :i . :z :id :i . :id a owl:InverseFunctionalProperty ."
    assert {value for _, _, value in outcome(close(loaded(text + rule)).graph)} == expected


def test_a_late_rule_can_merge(loaded):
    rule = sparql("$this ex:p ?o FILTER NOT EXISTS { ?o ex:q ?z }", "$this owl:sameAs ?o")
    assert outcome(close(loaded(":a a :A ; :p :b . :b :out :c ." + rule)).graph) == {("a", "out", "c")}


@pytest.mark.parametrize(("where", "template"), [("", "[ ex:also ?y ]"), ("BIND(UUID() AS ?o)", "?o")])
def test_each_solution_makes_one_new_node(loaded, where, template):
    rule = sparql(f"$this ex:p ?y OPTIONAL {{ $this ex:out ?old FILTER(false) }} {where}", f"$this ex:out {template}")
    assert len(close(loaded(":a a :A ; :p :x, :y ." + rule)).graph[f"<{EX}out>"]) == 2


def test_a_condition_sees_literals_as_they_were_written(loaded):
    text = ":a a :A ; :size 5.0 . :b a :A ; :size 5 ." + given(
        "sh:property [ sh:path :size ; sh:datatype xsd:decimal ]"
    )
    assert outcome(close(loaded(text)).graph) == {("a", "out", "yes")}


def test_a_late_rule_says_what_it_reads_and_writes(loaded):
    graph = loaded(sparql("$this ex:p+ ?o", more="sh:condition [ sh:not [ sh:path :q ; sh:class :B ] ]"))
    (rule,) = late_rules(graph)

    def names(atoms):
        return {
            graph.terms.lexical(atom[2] if isinstance(atom[2], int) else atom[1]).removeprefix(EX) for atom in atoms
        }

    assert (names(rule.reads), names(rule.writes)) == ({"A", "B", "p", "q"}, {"out"})


@pytest.mark.parametrize(
    ("rule", "code", "words"),
    [
        (sparql("$this ex:p ?x"), "unsafe-rule", "?o"),
        (sparql("$this xe:p ?o"), "unknown-prefix", "xe:"),
        (sparql("$this ex:p"), "pattern-syntax", "ex:p"),
        (triple("[ :nothing ( sh:this ) ]"), "unknown-builtin", "nothing"),
        (triple("[ sh:path [ ] ]"), "malformed-rule", "not a path"),
        (triple(":a, :b"), "malformed-rule", "more than one sh:object"),
        (triple(":a", "sh:order 'first'"), "malformed-rule", "not a number"),
        (triple(":a", "sh:condition :Misspelt"), "malformed-rule", "Misspelt"),
        (given("sh:pattern '['"), "malformed-rule", "cannot be run"),
        ("[] sh:targetClass :A ; sh:rule [ a sh:JSRule ] .", "malformed-rule", "neither"),
    ],
)
def test_a_rule_that_cannot_run_is_named(loaded, rule, code, words):
    with pytest.raises(ModelError, match="SHACL rule of the shape for A") as caught:
        close(loaded(":a a :A ." + rule))
    assert (caught.value.code, words in str(caught.value)) == (code, True)


def test_a_rule_without_a_target_is_reported(loaded):
    closure = close(loaded(triple(":a", target="rdfs:label 'Lonely'")))
    assert [(fault.code, "Lonely" in fault.message) for fault in closure.unapplied] == [("rule-without-target", True)]


@pytest.mark.parametrize(
    "rule", [sparql("", "$this ex:out [ a ex:A ]"), sparql("$this ex:out ?n BIND(?n + 1 AS ?o)")], ids=["late", "plain"]
)
def test_a_rule_that_never_stops_meets_a_limit(loaded, monkeypatch, rule):
    monkeypatch.setattr(runaway, "MOST_ROUNDS", 5)
    monkeypatch.setattr(late, "MOST_ROUNDS", 5)
    with pytest.raises(LimitError, match="SHACL rule"):
        close(loaded(":a a :A ; :out 1 ." + rule))


def test_an_expression_that_shares_its_parts_meets_a_limit(loaded):
    parts = " ".join(f"_:c{n} sh:union ( _:c{n + 1} _:c{n + 1} ) ." for n in range(30))
    rule = ":S sh:targetNode :a ; sh:rule [ a sh:TripleRule ; sh:subject sh:this ; sh:predicate :p ; sh:object _:c0 ] ."
    with pytest.raises(LimitError, match="rule-too-large"):
        close(loaded(f":a a :A . {rule} {parts} _:c30 sh:path :q ."))
