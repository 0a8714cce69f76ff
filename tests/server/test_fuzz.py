"""Whatever a request holds, it gets an answer or a fault of its own, and the server goes on."""

import logging
import socket
from contextlib import suppress
from urllib.parse import quote, urlsplit

import httpx
import pytest

from ontoprob.server import lending
from tests.fuzz.mutation import fuzz, mutate
from tests.server.writing.local import Local

OTHERS = """@prefix : <http://example.org/dance#> . @prefix media: <https://w3id.org/ontoprob/media#> .
:film media:title "The feast" . :shot media:partOf :film ; media:start 2.5 ; media:end 9 ; media:transcript "drums" ."""
QUERIES = [
    "SELECT * FROM <urn:ontoprob:graph:asserted> { :wedding ?p ?o FILTER(?o != 'a\\u00e9'@en) } ORDER BY ?p LIMIT 2",
    "PREFIX e: <e:> CONSTRUCT { ?s e:p [ e:q 1.5 ] } FROM NAMED e:g { GRAPH ?g { ?s ?p ?o } }",
    "SELECT (op:probability(:wedding, :danceType, ?t) AS ?p) { ?t a :DanceType }",
    "ASK { [] rdf:predicate :danceType ; rdf:subject :wedding }",
    "DESCRIBE :wedding",
]
UPDATES = [
    "PREFIX e: <e:> INSERT DATA { e:a e:p '01'^^xsd:int, _:b, (1 2) . GRAPH e:g { e:a e:p '''x\n'''@en } }",
    "BASE <e:/> WITH <g> DELETE { ?s ?p ?o } INSERT { GRAPH ?s { ?s <q> [] } } USING <e:g> WHERE { ?s ?p ?o } # end",
    "INSERT DATA { :a :tempo :Slow {|op:confidence .8|} } ; DELETE WHERE { ?r rdf:reifies <<( ?s ?p ?o )>> ; ?q ?c }",
    "COPY SILENT <e:g> TO GRAPH <e:h> ; MOVE SILENT <e:h> TO DEFAULT ; DROP NAMED ; CREATE SILENT GRAPH <e:k> ;",
    "DELETE DATA { GRAPH <e:g> { <e:a> <e:p> 1, <<( <e:a> <e:p> true )>> } . <e:a> <e:p> -1e3 }",
]
SPARQL = [
    "GRAPH",
    "NAMED",
    "FROM",
    "ALL",
    "VERSION '1.2'",
    "<<",
    ">>",
    "{|",
    "|}",
    "~",
    "\\uD800",
    "\\u007D",
    "()",
    "[]",
]
URLS = [
    "/search?q=drums+AND+-feast&top=3&unit=shot&overlap=true&weights=bm25&utilities=context",
    "/recommend?seen=:wedding&likes=:Calus&new=true&top=2",
    "/api/search?q=wed",
    "/api/individual?name=:wedding",
    "/api/beliefs?name=:wedding&given=:wedding+:danceType+:Calus+0.8",
    "/api/download?name=:wedding&format=csv",
    "/api/network?name=:wedding&target=:danceType",
    "/api/explanation?target=:danceType&about=:wedding&value=:Calus",
    "/api/mtheory?name=:tempo",
    "/api/footage?q=drums&format=csv",
    "/store?graph=urn:ontoprob:graph:entailed",
    "/store/a/b",
    "/sparql?query=ASK+{:wedding+:danceType+:Calus}&probability=true",
    "/sparql?query=ASK{}&default-graph-uri=e:g&default-graph-uri=e:h&named-graph-uri=e:g",
]
ACCEPT = 'text/csv;q=0.5, application/*;q=1;profile="a b", */*;q=0.1'
FORM = (
    b'--b\r\nContent-Disposition: form-data; name="f"\r\nContent-Type: text/turtle\r\n\r\n<e:a> <e:p> 1 .\r\n--b--\r\n'
)
HTTP = [
    *("Upgrade: h2c\r\nConnection: Upgrade\r\n", "Expect: 100-continue\r\n", "Transfer-Encoding: chunked\r\n"),
    *("Origin: null\r\n", "If-Match: *\r\n", "Host: [::1%>]\r\n", "HEAD", "CONNECT", "OPTIONS", "%FF", "%00", "%0D%0A"),
]


@pytest.fixture(scope="module")
def server(start_server, dance):
    return start_server(dance, OTHERS, write=True, token="sesame")


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server.url, timeout=60, auth=("", server.token)) as client:
        yield client


@pytest.fixture(autouse=True)
def no_traceback(caplog):
    yield
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelno >= logging.ERROR] == []


def check(response):
    assert response.status_code < 500, response.text
    assert response.is_success or response.text.startswith(("[", '{"errors":')), response.text


def raw(start, *headers, body=b""):
    lines = [f"{start} HTTP/1.1", "Host: localhost:80", "Authorization: Bearer sesame", f"Accept: {ACCEPT}", *headers]
    if body and not any("chunked" in line for line in headers):
        lines.append(f"Content-Length: {len(body)}")
    return "\r\n".join([*lines, "", ""]).encode() + body


@pytest.mark.parametrize("streak", [0, 10**9], ids=["express", "front"])
def test_http(server, client, monkeypatch, streak):
    monkeypatch.setattr(lending, "STREAK", streak)

    def send(request):
        with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=20) as connection:
            connection.sendall(request)
            connection.settimeout(0.3)
            try:
                reply = connection.recv(1 << 16)
            except TimeoutError:
                connection.settimeout(20)
                with suppress(OSError):  # A request that is cut short is rightly waited for.
                    connection.shutdown(socket.SHUT_WR)
                reply = connection.recv(1 << 16)
        assert reply[:10] in (b"", b"HTTP/1.1 1", b"HTTP/1.1 2", b"HTTP/1.1 4"), reply

    requests = [
        raw(f"GET /sparql?query={quote(QUERIES[0])}"),
        raw("GET /sparql", "Connection: close"),
        raw("POST /sparql", "Content-Type: application/sparql-query; charset=utf-8", body=b"ASK {}"),
        raw("POST /sparql", "Content-Type: application/x-www-form-urlencoded", body=b"query=ASK+%7B%7D"),
        raw("PUT /store/a", "Transfer-Encoding: chunked", body=b"f\r\n<e:a> <e:p> 1 .\r\n0\r\n\r\n"),
        raw("POST /store?graph=e:g", "Content-Type: multipart/form-data; boundary=b", body=FORM),
        raw("GET /static/app.js", "Authorization: Basic OnNlc2FtZQ==", 'If-None-Match: "a"'),
    ]
    fuzz(send, requests, 20, words=HTTP)
    assert client.get("/health").is_success


def test_queries_and_accept(client):
    def ask(case):
        accept, _, query = case.partition("\n")
        accept = "".join(filter(str.isprintable, accept)).strip().encode()
        check(client.post("/sparql", data={"query": query}, headers={"accept": accept}))

    types = [ACCEPT, "application/json", "application/xml", "text/*"]
    fuzz(ask, [f"{accept}\n{query}" for accept in types for query in QUERIES], 60, words=[*SPARQL, "nan", "q="])


def test_parameters(client):
    def in_values(url, rng, others, words):
        path, _, parameters = url.partition("?")
        return f"{path}?{mutate(parameters, rng, [each.partition('?')[2] for each in others], words)}"

    words = ["%FF", "%00", "%ED%A0%80", "%0A", "html", "turtle", "<e:a>", "_:b", "NOT"]
    fuzz(lambda url: check(client.get(quote(url, safe="/?&=+%"))), URLS, 20, words=words, change=in_values)


def test_forms(client):
    def send(case):
        content_type, _, body = case.partition(b"\n")
        content_type = bytes(byte for byte in content_type if 32 <= byte != 127).strip()
        check(client.post("/store", content=body, headers={"content-type": content_type}))

    trig = b"application/trig\n@prefix e: <e:> . e:g { e:a e:p 01, [] } _:g { <a> e:p <<( e:a e:p 'x'@en )>> }"
    fuzz(
        send, [b"multipart/form-data; boundary=b\n" + FORM, trig], 10, words=["multipart/mixed", "*=utf-8''", "base64"]
    )


def test_updates(dance):
    fuzz(Local(dance).update, UPDATES, 60, words=SPARQL)
