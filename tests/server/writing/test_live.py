"""Writes over HTTP. $UPDATES sets the number of random ones."""

import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import rdflib
from rdflib.compare import isomorphic
from rdflib.plugins.stores.sparqlstore import SPARQLUpdateStore

import ontoprob
from tests.server.writing.local import DANCE

GRAPH = "urn:ontoprob:graph:"
CRM = "http://www.cidoc-crm.org/cidoc-crm/"
POSTERIORS = "SELECT ?s ?p ?o ?chance { [] rdf:subject ?s ; rdf:predicate ?p ; rdf:object ?o ; op:probability ?chance }"


class Client(httpx.Client):
    def __init__(self, server):
        super().__init__(base_url=server.url, auth=("", server.token), timeout=60, trust_env=False)

    def update(self, sparql, **parameters):
        return self.post("/sparql", data={"update": sparql, **parameters})

    def rows(self, sparql):
        found = self.get("/sparql", params={"query": sparql}).raise_for_status().json()
        return [tuple(row[name]["value"] for name in found["head"]["vars"]) for row in found["results"]["bindings"]]

    def triples(self, address, accept="application/n-triples"):
        reply = self.get(address, headers={"accept": accept}).raise_for_status()
        return rdflib.Graph().parse(data=reply.text, format=accept)


@pytest.fixture(scope="module")
def server(start_server):
    return start_server(write=True)


@pytest.fixture
def client(server, dance):
    with Client(server) as client:
        client.update("DROP ALL").raise_for_status()
        client.put("/store?default", content=dance.read_bytes()).raise_for_status()
        yield client


def test_a_graph_is_put_added_to_and_deleted(client):
    address, ball = "/store?graph=e:g", f"<{DANCE}ball> <{DANCE}tempo> "
    calus = "SELECT (op:probability(:ball, :danceType, :Calus) AS ?p) {}"
    assert [client.request(method, address).status_code for method in ("GET", "HEAD", "DELETE")] == [404] * 3
    assert client.put(address, content=f"{ball} <{DANCE}Fast> .").status_code == 201
    assert client.put(address, content=f"{ball} <{DANCE}Slow> .").status_code == 204
    assert float(client.rows(calus)[0][0]) == pytest.approx(0.08 / 0.62)
    assert client.post(address, content=f"{ball} <{DANCE}Fast> .").status_code == 422
    assert [client.post(address, content="_:b <e:p> 01 .").status_code for _ in range(2)] == [204, 204]
    assert client.get(address).text.count(" 01 .") == 2
    assert len(set(client.triples(address).subjects())) == 3
    head = client.head(address)
    assert (head.content, int(head.headers["content-length"])) == (b"", len(client.get(address).content))
    assert len(client.triples(f"/store?graph={GRAPH}asserted")) == len(client.triples("/store?default")) + 3
    assert len(set(client.triples(f"/store?graph={GRAPH}posteriors").subjects(rdflib.RDF.subject))) == 4
    assert client.delete(address).status_code == 204
    assert client.rows("SELECT ?g { GRAPH ?g {} FILTER(?g = <e:g>) }") == client.rows("SELECT ?p { :ball ?p ?o }") == []


@pytest.mark.parametrize("media_type", ["text/turtle", "application/rdf+xml", "application/ld+json"])
def test_each_syntax_goes_in_and_comes_out(client, media_type):
    graph = rdflib.Graph().parse(data='<http://e.org/a> <http://e.org/p> [ <http://e.org/q> "Căluș <\\n"@ro, 2 ] .')
    client.put("/store/a b", content=graph.serialize(format=media_type)).raise_for_status()
    assert isomorphic(client.triples("/store/a b", media_type), graph)
    assert client.rows("SELECT ?g { GRAPH ?g { ?s ?p 2 } } ORDER BY ?g")[0] == (f"{client.base_url}/store/a%20b",)


def test_a_post_that_names_no_graph_makes_one_or_brings_its_own(client):
    functional = "Prefix(own:=<e:>)\r\nOntology(ClassAssertion(own:C own:x))".encode("utf-8-sig")
    reply = client.post("/store", files={"one": functional, "two": b"<e:y> a <e:C> ."})
    assert reply.status_code == 201
    assert len(set(client.triples(reply.headers["location"]).subjects(object=rdflib.URIRef("e:C")))) == 2
    assert sorted(client.rows("SELECT ?x { ?x a own:C }")) == [("e:x",), ("e:y",)]
    client.post("/store", content="_:b <e:p> 1 . <e:g> { _:b <e:p> 2 }", headers={"content-type": "application/trig"})
    assert client.rows("SELECT ?o { ?b <e:p> 1 GRAPH <e:g> { ?b ?p ?o } }") == [("2",)]


def test_bad_requests_change_nothing(client, server):
    before = client.get("/store").content
    for method, address, body, status, told in [
        ("PUT", "/store?default", "<e:a> <e:p> .", 400, "the request, line 1"),
        ("PUT", "/store?default", b"<e:a> <e:p> '\xe9' .", 400, "bad-encoding"),
        ("PUT", "/store", "", 400, "needs a graph"),
        ("DELETE", "/store", "", 400, "needs a graph"),
        ("POST", "/store?grap=e:g", "<e:a> <e:p> 1 .", 400, "one graph"),
        ("PUT", "/store?graph=e:g&default", "", 400, "one graph"),
        ("PUT", "/store?graph=relative", "", 400, "bad-graph-name"),
        ("PUT", f"/store?graph={GRAPH}entailed", "", 403, "graph-read-only"),
        ("POST", "/store?default", before, 400, "--store"),
        ("POST", "/store?default", f'{{"@context": "{server.url}/health", "a": 1}}', 400, "fetches nothing"),
    ]:
        reply = client.request(method, address, content=body)
        assert (reply.status_code, told in reply.text) == (status, True), reply.text
    assert client.delete("/store?default", auth=None).status_code == 401
    assert client.get("/store", auth=None).content == before


def test_flawed_data_is_kept_and_spoils_no_request(client):
    body = "@prefix a: <http://e.org/a b/> . @prefix b: <e:%zz[> . a:s b:p <<( a:s a:p 1 )>> ."
    assert "mended-term" in client.put("/store?graph=e:g", content=body).text
    assert client.rows("SELECT ?p { a:s ?p ?o }") == [("e:%zz[p",)]
    assert client.get("/store?graph=e:g", headers={"accept": "application/ld+json"}).status_code == 406
    assert client.update("DELETE WHERE { a:s ?p ?o }").status_code == 204
    assert client.get("/store?graph=e:g").status_code == 404


def test_only_bundled_ontologies_are_imported(client, server, dance):
    for iri in (dance.as_uri(), f"{server.url}/store?default", "https://w3id.org/ontoprob/../../README.md"):
        reply = client.update(f"INSERT DATA {{ <e:o> owl:imports <{iri}> }}")
        assert (reply.status_code, "unresolved-import" in reply.text) == (400, True)
    demo = ontoprob.bundled.ONTOLOGIES / "demo.ttl"
    client.update("DROP ALL")
    for _ in range(2):
        client.put("/store?graph=e:demo", content=demo.read_bytes()).raise_for_status()
    assert_fresh(client, demo)
    asserted = client.triples(f"/store?graph={GRAPH}asserted")
    assert len(asserted) == len(ontoprob.load(demo).dataset.graph)
    assert len(client.triples("/store?graph=https://w3id.org/ontoprob/dance")) > 10


def test_old_names_of_the_crm_are_bridged(client):
    client.update("INSERT DATA { <e:drum> a <http://erlangen-crm.org/current/E22_Man-Made_Object> }")
    client.post("/store?default", content=f"<e:lyre> a <{CRM}E22_Man-Made_Object> .")
    assert sorted(client.rows("SELECT ?x { ?x a crm:E22_Human-Made_Object }")) == [("e:drum",), ("e:lyre",)]


def test_a_write_tells_its_warnings_and_may_use_probabilities(client):
    reply = client.update('INSERT DATA { :wedding :guests "many"^^xsd:integer }')
    assert (reply.status_code, "ill-formed-literal" in reply.text) == (200, True)
    likely = "?t a :DanceType FILTER(op:probability(:wedding, :danceType, ?t) > 0.8)"
    assert client.update(f"INSERT {{ :wedding :likely ?t }} WHERE {{ {likely} }}").status_code == 204
    assert client.rows("SELECT ?t { :wedding :likely ?t }") == [(f"{DANCE}Calus",)]


def test_retracting_soft_evidence(client):
    ask = "SELECT (op:probability(:fair, :danceType, :Calus) AS ?p) {}"
    client.update("INSERT DATA { :fair a :Performance ; :danceType :Calus {| op:confidence 0.9 |} }")
    assert "rdf:reifies" in client.update("DELETE DATA { :fair :danceType :Calus {| op:confidence 0.9 |} }").text
    assert "[confidence-left] :fair :danceType :Calus" in client.update("DELETE WHERE { :fair :danceType ?t }").text
    assert float(client.rows(ask)[0][0]) == pytest.approx(0.36 / 0.42)
    assert client.update("DELETE WHERE { ?r rdf:reifies <<( :fair :danceType :Calus )>> ; ?p ?o }").status_code == 204
    assert float(client.rows(ask)[0][0]) == pytest.approx(0.4)


def test_an_update_with_the_dataset_of_a_query_is_refused(client):
    reply = client.update("DELETE WHERE { ?s :tempo ?o }", **{"default-graph-uri": "urn:example:survey"})
    assert (reply.status_code, "using-graph-uri" in reply.text) == (400, True)
    assert client.rows("SELECT ?o { :wedding :tempo ?o }")


def test_rdflib_writes_a_batch(client, server):
    store = SPARQLUpdateStore(server.endpoint, server.endpoint, auth=("user", server.token), autocommit=False)
    graph, dance = rdflib.Graph(store, "e:g"), rdflib.Namespace(DANCE)
    graph.add((dance.ball, dance.tempo, dance.Fast))
    graph.set((dance.ball, dance.tempo, dance.Slow))
    graph.commit()
    assert list(graph.objects()) == [dance.Slow]


def assert_fresh(client, *files):
    rows = ontoprob.load(*files).infer().to_polars().select("subject", "predicate", "object", "probability").rows()
    served = client.rows(POSTERIORS)
    assert len(served) == len(rows) > 0
    assert {row[:3]: float(row[3]) for row in served} == pytest.approx({row[:3]: row[3] for row in rows}, abs=1e-9)


def check_random_updates(client, dance, folder, count):
    """The state is kept beside the server, and then written to files for a fresh run."""
    chance, tempos, types, prior, refused = random.Random(0), {"wedding": "Fast"}, {}, 0.6, 0
    for _ in range(count):
        who, kind = f"p{chance.randrange(6)}", chance.choice(["tempo", "tempo", "type", "forget", "prior", "clash"])
        if kind == "tempo":
            tempos[who] = chance.choice(["Slow", "Fast"])
            update = f"INSERT DATA {{ GRAPH :{who} {{ :{who} :tempo :{tempos[who]} }} }} ;"
            update += f"DELETE {{ :{who} :tempo ?t }} WHERE {{ :{who} :tempo ?t FILTER(?t != :{tempos[who]}) }}"
        elif kind == "type":
            types[who] = chance.choice(["Calus", "Tsamiko"])
            update = f"DELETE WHERE {{ :{who} :danceType ?t }} ; INSERT DATA {{ :{who} :danceType :{types[who]} }}"
        elif kind == "forget":
            tempos.pop(who, None)
            update = f"DROP GRAPH :{who}"
        elif kind == "prior":
            prior = chance.randrange(1, 10) / 10
            update = "DELETE WHERE { :danceType op:distribution ?d } ; INSERT DATA { :danceType op:distribution "
            update += f"'{{ :Tsamiko = {prior}, :Calus = rest }}' }}"
        else:
            update, refused = f"DROP NAMED ; INSERT DATA {{ :{who} :tempo :Slow, :Fast }}", refused + 1
        reply = client.update(update)
        assert reply.status_code == (422 if kind == "clash" else 204), reply.text
    facts = [
        f":{who} :{term} :{state} ."
        for term, known in (("tempo", tempos), ("danceType", types))
        for who, state in known.items()
    ]
    (folder / "fresh.ttl").write_text(dance.read_text().replace("0.6", str(prior)) + "\n".join(facts))
    assert refused
    assert_fresh(client, folder / "fresh.ttl")


def test_random_updates_end_with_the_posteriors_of_a_fresh_run(client, dance, tmp_path):
    check_random_updates(client, dance, tmp_path, int(os.environ.get("UPDATES", 30)))


def test_a_reader_sees_no_stale_or_half_made_state(client, server):
    def write(number):
        guests = " ".join(f":ball :guest :g{number}-{each} ." for each in range(20))
        tempo = ["Slow", "Fast"][number % 2]
        insert = f"INSERT {{ :ball :round {number} ; :tempo :{tempo} . {guests} }} WHERE {{}}"
        client.update(f"DELETE WHERE {{ :ball ?p ?o }} ; {insert}").raise_for_status()

    def read():
        seen = set()
        with Client(server) as reader:
            while not is_over.wait(0.01):
                least = acknowledged
                [(number, calus, guests)] = reader.rows(
                    "SELECT ?n ?p (COUNT(?g) AS ?guests) { :ball :round ?n ; :guest ?g ."
                    " [] rdf:subject :ball ; rdf:object :Calus ; op:probability ?p } GROUP BY ?n ?p"
                )
                assert int(number) >= least
                assert (float(calus), guests) == (pytest.approx([0.08 / 0.62, 0.32 / 0.38][int(number) % 2]), "20")
                seen.add(number)
        return seen

    acknowledged, is_over = 0, threading.Event()
    write(0)
    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(read) for _ in range(3)]
        try:
            for number in range(1, 11):
                write(number)
                acknowledged = number
        finally:
            is_over.set()
        assert len(set().union(*(each.result() for each in readers))) > 3


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_request_that_offers_http_2_keeps_its_body(client, is_chunked):
    offer = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AAMAAABkAAQCAAAAAAIAAAAA"}
    for number in range(3):
        body = f"<e:a> <e:p> {number} . {' ' * 10 ** (3 * number)}".encode()
        assert client.put("/store/g", content=iter([body]) if is_chunked else body, headers=offer).is_success
        assert [each.value for each in client.triples("/store/g").objects()] == [number]
    assert client.post("/sparql", data={"query": "ASK {}"}, headers=offer).json()["boolean"]


def test_a_condition_or_a_range_keeps_a_write_from_replacing_a_graph(client):
    def put(number, header, value):
        return client.put("/store/g", content=f"<e:a> <e:p> {number} .", headers={header: value}).status_code

    assert [put(1, "if-match", "*"), put(2, "if-none-match", "*"), put(3, "if-none-match", "*")] == [412, 201, 412]
    assert [put(4, "if-match", '"tag"'), put(5, "content-range", "bytes 0-14/30")] == [412, 400]
    assert client.delete("/store/g", headers={"if-match": '"tag"'}).status_code == 412
    assert [each.value for each in client.triples("/store/g").objects()] == [2]
    assert put(6, "if-match", "*") == 204
