"""Queries over HTTP, from plain requests and from the clients that users have."""

import csv
import io
import json
import random
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

import httpx
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from rdflib.query import Result
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from ontoprob.server.negotiation import choose
from ontoprob.server.parameters import unquoted
from ontoprob.server.replies import RequestError

DANCE = rdflib.Namespace("http://example.org/dance#")
SD = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")
GRAPH = "urn:ontoprob:graph:"
BAYES = {"Calus": pytest.approx(0.4 * 0.8 / 0.38), "Tsamiko": pytest.approx(0.6 * 0.1 / 0.38)}
PROLOGUE = f"PREFIX : <{DANCE}> PREFIX op: <https://w3id.org/ontoprob#> PREFIX rdf: <{rdflib.RDF}> "
PATTERN = "[] rdf:subject :wedding ; rdf:predicate :danceType ; rdf:object ?type ; op:probability ?p"
POSTERIORS = f"{PROLOGUE} SELECT ?type ?p {{ {PATTERN} }}"
FORM = {"content-type": "application/x-www-form-urlencoded"}
LABEL = 'Nuntă\t"mare"\n& <b>+50%'


@pytest.fixture(scope="module")
def server(start_server, dance):
    label = f"<{DANCE.wedding}> <{rdflib.RDFS.label}> {json.dumps(LABEL)}@ro ."
    return start_server(dance, label)


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server.url, timeout=60) as client:
        yield client


def parsed(response):
    assert response.status_code == 200, response.text
    return Result.parse(io.BytesIO(response.content), content_type=response.headers["content-type"].split(";")[0])


def by_type(rows):
    return {str(row[0]).rpartition("#")[2]: float(row[1]) for row in rows}


def ask(client, sparql, **parameters):
    return parsed(client.get("/sparql", params={"query": sparql, **parameters}))


def test_each_form_of_request_gives_the_posteriors(client):
    direct = {"content-type": "Application/SPARQL-Query; charset=UTF-8"}
    for response in (
        client.get("/sparql", params={"query": POSTERIORS, "default-graph-uri": "", "unknown": "1"}),
        client.post("/sparql", data={"query": POSTERIORS}),
        client.post("/sparql/", content=POSTERIORS, headers=direct),
        client.post("/sparql", content=b"\xef\xbb\xbf" + POSTERIORS.replace(" ", "\r\n").encode(), headers=direct),
        client.post("/sparql", content=(bytes([each]) for each in POSTERIORS.encode()), headers=direct),
    ):
        assert by_type(parsed(response)) == BAYES


@pytest.mark.parametrize(
    "media_type",
    ["application/sparql-results+json", "application/sparql-results+xml", "text/csv", "text/tab-separated-values"],
)
@pytest.mark.parametrize("probability", ["true", "false"])
def test_each_format_of_rows_keeps_text(client, media_type, probability):
    query = (
        f"SELECT ?label {{ :wedding rdfs:label ?label FILTER(STR(?label) = {json.dumps(LABEL, ensure_ascii=False)}) }}"
    )
    response = client.get(
        "/sparql", params={"query": query, "probability": probability}, headers={"accept": media_type}
    )
    assert response.headers["content-type"].startswith(media_type)
    assert [str(row[0]) for row in parsed(response)] == [LABEL]


@pytest.mark.parametrize(
    "accept", ["text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json"]
)
def test_each_format_of_triples(client, accept):
    response = client.get("/sparql", params={"query": "CONSTRUCT WHERE { ?s :tempo ?o }"}, headers={"accept": accept})
    assert response.headers["content-type"].startswith(accept)
    assert set(rdflib.Graph().parse(data=response.text, format=accept)) == {(DANCE.wedding, DANCE.tempo, DANCE.Fast)}


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        (None, "a/x"),
        ("*/*", "a/x"),
        ("B/Z, */*", "b/z"),
        ("a/x;q=0.2, b/z; q=0.9", "b/z"),
        ("a/*, a/x;q=0", "a/y"),
        ("text/html, image/gif, *; q=.2", "a/x"),
        ("a/y;charset=utf-8;q=nonsense", "a/y"),
        ("c/c", None),
        ("*/*;q=0", None),
    ],
)
def test_negotiation(accept, chosen):
    if chosen:
        assert choose(accept, ["a/x", "a/y", "b/z"]) == chosen
    else:
        with pytest.raises(RequestError, match="a/x, a/y, b/z"):
            choose(accept, ["a/x", "a/y", "b/z"])


def test_percent_decoding_agrees_with_the_standard_library():
    rng = random.Random(0)
    for _ in range(5000):
        text = bytes(rng.choices(b"%%%%==3dDfg0_ \t\r\n\xff", k=rng.randrange(10)))
        assert unquoted(text) == unquote_to_bytes(text), text


def test_the_parameters_choose_the_dataset(client):
    patterns = {"asserted": ":wedding :tempo :Fast", "entailed": ":wedding a :Performance", "posteriors": PATTERN}
    for name, pattern in patterns.items():
        assert ask(client, f"ASK {{ {pattern} }}").askAnswer
        for graph in (*patterns, "absent"):
            default, named = {"default-graph-uri": GRAPH + graph}, {"named-graph-uri": GRAPH + graph}
            assert ask(client, f"ASK {{ {pattern} }}", **default).askAnswer is (name == graph)
            assert ask(client, f"ASK {{ GRAPH ?g {{ {pattern} }} }}", **named).askAnswer is (name == graph)


def test_the_function_and_the_parameter_give_probabilities(client):
    function = "SELECT ?t (op:probability(:wedding, :danceType, ?t) AS ?p) { ?t a :DanceType }"
    assert by_type(ask(client, function)) == BAYES
    assert by_type(ask(client, "SELECT ?t { :wedding :danceType ?t }", probability="true")) == BAYES
    assert len(ask(client, "SELECT ?t { :wedding :danceType ?t }")) == 0
    (row,) = ask(client, "ASK { :wedding :danceType :Calus }", probability="true")
    assert float(row.probability) == BAYES["Calus"]
    (row,) = ask(client, "SELECT (op:probability(:Calus, :tempo, :wedding) AS ?p) {}")
    assert float(row.p) == 0


def test_the_service_description(client, server):
    graph = rdflib.Graph().parse(data=client.get("/sparql").text, format="turtle")
    service = graph.value(None, SD.endpoint, rdflib.URIRef(server.endpoint))
    assert set(graph.objects(service, SD.supportedLanguage)) == {SD.SPARQL11Query}
    names = graph.objects(service, SD.defaultDataset / SD.namedGraph / SD.name)
    assert {str(name) for name in names} == {GRAPH + name for name in ("asserted", "entailed", "posteriors")}


@pytest.mark.parametrize(
    ("method", "path", "options", "status", "words"),
    [
        ("GET", "/sparql?query=SELEC", {}, 400, "[query-syntax]"),
        ("GET", "/sparql?query=", {}, 400, "[query-syntax]"),
        ("GET", "/sparql?query=%FF", {}, 400, "UTF-8"),
        ("GET", "/sparql?query=ASK{}&using-graph-uri=e:g", {}, 400, "default-graph-uri"),
        ("GET", "/search?q=drum&units=shot", {}, 400, "no parameter 'units'"),
        ("GET", "/search?q=drum&q=song", {}, 400, "twice"),
        ("GET", "/sparql?query=ASK{}&Probabilities=true", {}, 400, "no parameter 'Probabilities'"),
        ("GET", "/sparql?query=ASK{}&probability=perhaps", {}, 400, "neither true nor false"),
        ("GET", f"/sparql?query=ASK{{}}&probability=1&default-graph-uri={GRAPH}asserted", {}, 400, "all the evidence"),
        ("GET", "/sparql?query=ASK{}&default-graph-uri=a b", {}, 400, "IRI"),
        ("GET", "/sparql?query=ASK{}", {"headers": {"accept": "image/png"}}, 406, "text/csv"),
        ("GET", "/sparql?update=CLEAR ALL", {}, 400, "POST"),
        ("POST", "/sparql", {"data": {"update": "CLEAR ALL"}}, 403, "--write"),
        ("POST", "/sparql", {"data": {"q": "ASK {}"}}, 400, "'query'"),
        ("POST", "/sparql", {"json": {"query": "ASK {}"}}, 415, "application/sparql-query"),
        ("POST", "/sparql", {"content": b"\x1f\x8b", "headers": {"content-encoding": "gzip"}}, 415, "compressed"),
        ("POST", "/sparql", {"content": "query=" + "%" * 100_001, "headers": FORM}, 400, "stray"),
        ("DELETE", "/store?default", {}, 403, "--write"),
        ("PUT", "/sparql", {}, 405, "GET and POST"),
        ("GET", "/query", {}, 404, "/sparql"),
    ],
)
def test_a_wrong_request_is_told_its_cure(client, method, path, options, status, words):
    response = client.request(method, path, **options)
    assert (response.status_code, response.headers["content-type"]) == (status, "text/plain; charset=utf-8")
    assert words in response.text
    assert "Cure:" in response.text


def test_errors_come_as_json_to_those_who_ask(client):
    response = client.get("/sparql", params={"query": "ASK {\n?s nope:p ?o }"}, headers={"accept": "application/json"})
    assert [(each["code"], each["line"]) for each in response.json()["errors"]] == [("unknown-prefix", 2)]


def test_curl(server):
    command = ["curl", "-sf", "-H", "Accept: text/csv", "--data-urlencode", f"query={POSTERIORS}", server.endpoint]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert by_type(line.split(",") for line in lines[1:]) == BAYES


def test_sparqlwrapper(server):
    wrapper = SPARQLWrapper(server.endpoint, returnFormat=JSON)
    wrapper.setQuery(POSTERIORS)
    rows = wrapper.queryAndConvert()["results"]["bindings"]
    assert by_type((row["type"]["value"], row["p"]["value"]) for row in rows) == BAYES
    wrapper.setMethod(POST)
    wrapper.addParameter("probability", "true")
    wrapper.setQuery("SELECT ?type { :wedding :danceType ?type }")
    rows = wrapper.queryAndConvert()["results"]["bindings"]
    assert by_type((row["type"]["value"], row["probability"]["value"]) for row in rows) == BAYES


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
def test_rdflib_store(server, method):
    store = SPARQLStore(server.endpoint, method=method)
    assert by_type(rdflib.Graph(store).query(POSTERIORS)) == BAYES
    assert by_type(rdflib.Dataset(store).query(POSTERIORS)) == BAYES
    posteriors = rdflib.Graph(store, GRAPH + "posteriors")
    node = posteriors.value(None, rdflib.RDF.object, DANCE.Calus)
    assert float(posteriors.value(node, rdflib.URIRef("https://w3id.org/ontoprob#probability"))) == BAYES["Calus"]


def test_service_from_an_oxigraph_server(server):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    query = quote(f"{PROLOGUE} SELECT ?type ?p {{ SERVICE <{server.endpoint}> {{ {PATTERN} }} }}")
    with subprocess.Popen([Path(sys.executable).with_name("oxigraph"), "serve", "--bind", address]) as peer:
        try:
            response = None
            while response is None and peer.poll() is None:
                time.sleep(0.02)
                with suppress(httpx.ConnectError):
                    response = httpx.get(f"http://{address}/query?query={query}")
        finally:
            peer.kill()
    assert by_type(parsed(response)) == BAYES


def test_xml_keeps_line_ends_and_classes_that_are_numbers(client):
    triples = r'<e:a> a <http://e/1> ; <e:p> "a\r\nb" . <e:b> a <http://e/2> . <e:c> a <e:C> .'
    headers = {"accept": "application/xml"}
    reply = client.get("/sparql", params={"query": f"CONSTRUCT {{ {triples} }} {{}}"}, headers=headers)
    assert set(rdflib.Graph().parse(data=reply.content, format="xml")) == set(rdflib.Graph().parse(data=triples))
    reply = client.get("/sparql", params={"query": r'SELECT ("a\r\nb" AS ?x) {}'}, headers=headers)
    assert [str(row.x) for row in Result.parse(io.BytesIO(reply.content), format="xml")] == ["a\r\nb"]


@pytest.mark.parametrize(
    ("query", "media_type"),
    [
        (r'SELECT ("\u001B" AS ?x) {}', "application/sparql-results+xml"),
        ("CONSTRUCT { <e:a> <http://e/1> 1 } {}", "application/rdf+xml"),
        ("CONSTRUCT { <e:a> rdf:about 1 } {}", "application/rdf+xml"),
        ("CONSTRUCT { <e:a> <e:p> 1 {| <e:q> 2 |} } {}", "application/ld+json"),
    ],
)
def test_what_a_type_cannot_hold_is_refused(client, query, media_type):
    reply = client.get("/sparql", params={"query": query}, headers={"accept": media_type})
    assert (reply.status_code, f"cannot be given as {media_type}" in reply.text) == (406, True)


def test_csv_keeps_commas_in_their_cells(client):
    cells = {
        "<e:film#t=2,5>": "e:film#t=2,5",
        '<<( <e:a> <e:b> "c,\\nd" )>>': '<<( <e:a> <e:b> "c,\\nd" )>>',
        '"<a,b>\\t<c,d>"': "<a,b>\t<c,d>",
        "1.5": "1.5",
        "UNDEF": "",
    }
    for names in (["x"], ["x", "y"]):
        rows = " ".join(f"({' '.join([cell] * len(names))})" for cell in cells)
        query = f"SELECT * {{ VALUES (?{' ?'.join(names)}) {{ {rows} }} }}"
        reply = client.get("/sparql", params={"query": query}, headers={"accept": "text/csv"})
        found = [row or [""] for row in csv.reader(io.StringIO(reply.text))]
        assert found == [names, *([text] * len(names) for text in cells.values())]
