"""SPARQL Update, against Oxigraph's own. $SEEDS sets the number of random runs."""

import os
import random

import pyoxigraph as ox
import pytest

from ontoprob import OntoprobError
from ontoprob.server.writing import operations, update
from ontoprob.server.writing.edits import ASSERTED, DERIVED
from ontoprob.server.writing.quads import PLAIN, nquads, parsed
from tests.server.writing.local import Local

XSD = "http://www.w3.org/2001/XMLSchema#"
PREFIXES = f"PREFIX : <e:> PREFIX xsd: <{XSD}> "
GRAPHS = [":g", ":h", ":a"]
OBJECTS = [":a", ":b", "1", "01", '"1"^^xsd:int', "1.50", "'} ; #'", '"""GRAPH ?x {\n"""@en-GB', "<<( :a :p 01 )>>"]
WHERES = [
    "?s ?p ?o",
    "?s :p ?o OPTIONAL { ?o :q ?x }",
    "?s ?p ?o FILTER((?o<2)||STRLEN(STR(?s))>3)",
    "GRAPH ?g { ?s ?p ?o } FILTER(STRSTARTS(STR(?g), 'e:'))",
    "GRAPH :g { ?s ?p ?o } FILTER NOT EXISTS { ?s :q ?o }",
    "{ SELECT ?s (COUNT(*) AS ?o) { ?s :p ?any } GROUP BY ?s }",
    "?s :p/:q? ?o # }\n",
    "",
]


class Requests:
    """Each operation twice: as users write it, and for a plain Oxigraph store that has all graphs' union as a graph."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def triples(self, has_variables):
        def term(constants, variable):
            return self.random.choice(
                [variable, variable, "$o", "?x"] * has_variables + constants[: 9 - 6 * has_variables]
            )

        count = self.random.randint(1, 3)
        return " . ".join(
            f"{term([':a', ':b'], '?s')} {term([':p', ':q'], '?p')} {term(OBJECTS, '?o')}" for _ in range(count)
        )

    def quads(self, has_variables, everywhere=False):
        ours = theirs = ""
        for _ in range(self.random.randint(1, 2)):
            triples, graph = (
                self.triples(has_variables),
                self.random.choice([None, None, *GRAPHS, *["?g"] * has_variables]),
            )
            part = f" GRAPH {graph} {{ {triples} }} {self.random.choice(['', '.'])}" if graph else f" {triples} ."
            ours += part
            theirs += part + "".join(f" GRAPH {g} {{ {triples} }}" for g in GRAPHS if everywhere and not graph)
        return f"{{ {ours} }}", f"{{ {theirs} }}"

    def operation(self):
        choice = self.random.choice
        kind = choice(["insert"] * 4 + ["modify"] * 5 + ["delete", "where", "clear", "transfer", "transfer"])
        if kind in ("insert", "delete"):
            return [f"{kind} data {quads}" for quads in self.quads(False, everywhere=kind == "delete")]
        if kind == "clear":
            target = choice(["DEFAULT", "NAMED", "ALL", *(f"GRAPH {graph}" for graph in GRAPHS * 2)])
            return [f"{choice(['CLEAR', 'DROP'])} SILENT {target}"] * 2
        if kind == "transfer":
            source, target = (choice(["DEFAULT", *GRAPHS, "GRAPH :g"]) for _ in range(2))
            text = f"{choice(['ADD', 'COPY', 'MOVE'])} SILENT {source} TO {target}"
            return text, (text, source)
        union = f"USING {ASSERTED} " + " ".join(f"USING NAMED {graph}" for graph in GRAPHS)
        if kind == "where":
            pattern = f"?s {choice([':p', '?p'])} {choice(['?o', '1'])}"
            if choice([True, False]):
                return [f"DELETE WHERE {{ GRAPH :g {{ {pattern} }} }}"] * 2
            copies = "".join(f" GRAPH {graph} {{ {pattern} }}" for graph in GRAPHS)
            return f"DELETE WHERE {{ {pattern} }}", f"DELETE {{ {pattern} {copies} }} {union} WHERE {{ {pattern} }}"
        within = choice(["", "", "WITH :h"])
        using = choice(["", "", "", "USING :g", "USING :g USING NAMED :h", "USING NAMED :g USING NAMED :a"])
        clauses = choice([["DELETE"], ["INSERT"], ["DELETE", "INSERT"]])
        blocks = [self.quads(True, everywhere=word == "DELETE" and not within) for word in clauses]
        ours, theirs = (
            " ".join(f"{word} {pair[side]}" for word, pair in zip(clauses, blocks, strict=True)) for side in (0, 1)
        )
        where = f"WHERE {{ {choice(WHERES)} }}"
        return f"{within} {ours} {using} {where}", f"{within} {theirs} {using or ('' if within else union)} {where}"


def run_on_oxigraph(store, operation):
    if isinstance(operation, tuple):
        operation, source = operation
        graph = source.removeprefix("GRAPH ")
        if source != "DEFAULT" and not store.query(f"{PREFIXES} ASK {{ GRAPH {graph} {{ ?s ?p ?o }} }}"):
            return  # Oxigraph would empty the target.
    union = (
        f"INSERT {{ GRAPH {ASSERTED} {{ ?s ?p ?o }} }} WHERE {{ {{ ?s ?p ?o }} UNION {{ GRAPH ?g {{ ?s ?p ?o }} }} }}"
    )
    store.update(f"{PREFIXES} {union} ; {operation} ; DROP SILENT GRAPH {ASSERTED}")


def underived(store):
    return {quad for quad in store if str(quad.graph_name) not in DERIVED}


def check_random_requests(seed, count):
    requests, ours, theirs = Requests(seed), Local(), ox.Store()
    sizes = set()
    for _ in range(count):
        pairs = [requests.operation() for _ in range(requests.random.randint(1, 5))]
        text = PREFIXES + " ;\n".join(pair[0] for pair in pairs)
        ours.update(text)
        for _, operation in pairs:
            run_on_oxigraph(theirs, operation)
        held = ox.Store()
        held.extend(parsed(nquads((triple, graph) for graph, triples in ours.graphs().items() for triple in triples)))
        assert set(held) == set(theirs), text
        afresh = ours.published_afresh()
        assert underived(ours.store) == underived(afresh), text
        assert set(ours.store.named_graphs()) == set(afresh.named_graphs()), text
        sizes.add(len(theirs))
    assert len(sizes) > 5


def test_random_requests_do_what_oxigraph_does():
    for seed in range(int(os.environ.get("SEEDS", 1))):
        check_random_requests(seed, 50)


@pytest.fixture
def local():
    return Local()


def objects(local, graph=PLAIN):
    return {triple[2].replace(XSD, "") for triple in local.graphs().get(graph, ())}


def test_literals_keep_their_spelling_and_go_by_the_one_that_is_shown(local):
    local.update(PREFIXES + 'INSERT DATA { :a :p "01"^^xsd:int, 1.50, "1"^^xsd:boolean }')
    written = {'"01"^^<int>', '"1.50"^^<decimal>', '"1"^^<boolean>'}
    assert objects(local) == written
    local.update(PREFIXES + "COPY DEFAULT TO :g ; INSERT { GRAPH :h { ?s ?p ?o } } WHERE { ?s :p ?o, 1 ; ?p ?o }")
    assert objects(local, "<e:g>") == objects(local, "<e:h>") == written
    local.update(PREFIXES + "DELETE DATA { :a :p 1, 1.5, true }")
    assert local.graphs() == {}


def test_a_blank_node_is_one_across_graphs_and_new_in_each_solution_and_request(local):
    for _ in range(2):
        local.update(PREFIXES + "INSERT { _:x :p ?n . GRAPH :g { _:x :q [] } } WHERE { VALUES ?n { 1 2 } }")
    plain, named = local.graphs()[PLAIN], local.graphs()["<e:g>"]
    assert {triple[0] for triple in plain} == {triple[0] for triple in named}
    assert len({term for s, _, o in named for term in (s, o)}) == 8
    local.update(PREFIXES + "DELETE WHERE { ?x :p 1 ; :q ?y }")
    assert objects(local) == {'"2"^^<integer>'}
    assert len(local.graphs()["<e:g>"]) == 2


def test_each_operation_may_have_a_prologue(local):
    local.update("BASE <e:/a/> PREFIX : <x#> INSERT DATA { :s :p <o> } ; prefix : <e:> INSERT DATA { :s :p <o> } ;")
    assert local.graphs() == {PLAIN: {("<e:/a/x#s>", "<e:/a/x#p>", "<e:/a/o>"), ("<e:s>", "<e:p>", "<e:/a/o>")}}
    assert local.update("# nothing").is_empty


def test_line_ends_are_read_as_in_files(local):
    local.put(b"<e:a> <e:p> '''two\r\nlines''' .")
    assert local.update("DELETE DATA {\r\n<e:a> <e:p> '''two\r\nlines''' }").removed


def test_the_graphs_of_the_protocol_are_those_of_using(local):
    local.update(PREFIXES + "INSERT DATA { :a :p 0 GRAPH :g { :a :p 1 } GRAPH :h { :a :p 2 } }")
    copy = PREFIXES + "INSERT { GRAPH :k { ?s :q ?o } } WHERE { { ?s :p ?o } UNION { GRAPH ?g { ?s :p ?o } } }"
    local.update(copy, ["e:g", "e:absent"], ["e:h"])
    assert objects(local, "<e:k>") == {'"1"^^<integer>', '"2"^^<integer>'}
    with pytest.raises(OntoprobError, match="update-refused"):
        local.update(PREFIXES + "WITH :g DELETE { ?s ?p ?o } WHERE { ?s ?p ?o }", ["e:h"])


def test_where_sees_what_is_entailed_and_sees_it_once(local):
    local.update(PREFIXES + "INSERT DATA { :a a :A . :A rdfs:subClassOf :B }")
    count = "INSERT { GRAPH :g { :B :has ?n } } WHERE { SELECT (COUNT(*) AS ?n) { ?x a :B } }"
    local.update(f"{PREFIXES} {count} ; INSERT DATA {{ :a a :B }} ; {count} ; DELETE DATA {{ :a a :B }} ; {count}")
    assert objects(local, "<e:g>") == {'"1"^^<integer>'}
    local.update(PREFIXES + "DELETE WHERE { GRAPH ?g { :a ?p ?o } }")
    assert not local.store.query("ASK { GRAPH ?g { <e:a> a <e:B> } }")


@pytest.mark.parametrize(
    ("operation", "code", "told"),
    [
        ("LOAD <e:data>", "update-refused", "line 2"),
        ("load silent <e:data> into graph :g", "update-refused", "LOAD"),
        ("INSERT { ?s ?p ?o } WHERE {\n SERVICE SILENT <e:there> { ?s ?p ?o } }", "query-refused", "line 3"),
        (f"INSERT DATA {{ GRAPH {DERIVED[0]} {{ :a :p 1 }} }}", "graph-read-only", "entailed"),
        (f"DELETE DATA {{ GRAPH {DERIVED[0]} {{ :a :p 1 }} }}", "graph-read-only", "entailed"),
        (f"INSERT {{ GRAPH ?g {{ :a :p 1 }} }} WHERE {{ BIND({DERIVED[1]} AS ?g) }}", "graph-read-only", "posteriors"),
        (f"MOVE {DERIVED[1]} TO :g", "graph-read-only", "posteriors"),
        ("INSERT DATA { :a a op:Posterior }", "posterior-written", "never evidence"),
        ("COPY :absent TO :g", "no-such-graph", "<e:absent>"),
        ("CREATE GRAPH :g", "graph-exists", "<e:g>"),
        ("INSERT DATA { :a :p ?x }", "update-syntax", "no variables"),
        ("INSERT DATA {\n :a nope:p 1 }", "update-syntax", "line 3: The prefix nope:"),
        ("INSERT DATA { 'a' :p 1 }", "update-syntax", "line 2"),
        ("DELETE { [] :p 1 } WHERE {}", "update-syntax", "blank nodes"),
        ("INSERT DATA { :a :p :b :c :p :d }", "update-syntax", "dot is missing"),
        ("INSERT DATA { :a :p 1", "update-syntax", "never closed"),
        ("INSERT DATA { :a :p 1 } INSERT DATA { :a :p 2 }", "update-syntax", "caret"),
        ("PREFIX x <e:> CLEAR ALL", "update-syntax", "PREFIX name:"),
        ("SELECT * {}", "update-syntax", "a query"),
        ("INSERT DATA { :a :p " + "(" * 70 + ")" * 70 + "}", "update-too-large", "64"),
        (";".join(["CLEAR ALL"] * operations.MAX_OPERATIONS), "update-too-large", "10,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_refuses_the_operations_before_it_too(local, operation, code, told):
    with pytest.raises(OntoprobError, match=told) as refusal:
        local.update(f"{PREFIXES} INSERT DATA {{ GRAPH :g {{ :a :p 0 }} }} ;\n{operation}")
    assert refusal.value.code == code
    assert local.graphs() == {}


def test_the_triples_of_one_request_are_limited(local, monkeypatch):
    monkeypatch.setattr(update, "MAX_QUADS", 3)
    with pytest.raises(OntoprobError, match="update-too-large"):
        local.update(PREFIXES + "INSERT { :a :p ?n ; :q ?n } WHERE { VALUES ?n { 1 2 } }")
