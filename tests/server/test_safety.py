"""The guards and limits, on one writable server with small limits."""

import http.client
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from urllib.parse import quote, urlsplit

import httpx
import psutil
import pytest

from benchmarks import crowd
from ontoprob.server import connections, lending

FRIEND = "https://museum.example"
SECONDS = 2


@pytest.fixture(scope="module")
def server(start_server):
    limits = {"time_limit": SECONDS, "body_limit": 1 << 18, "result_limit": 1 << 22, "query_memory": 1 << 28}
    names = {"allow_origins": [FRIEND], "allow_hosts": ["archive.example"]}
    return start_server(crowd.DATA, write=True, token=crowd.TOKEN, **limits, **names)


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server.url, timeout=60) as client:
        yield client


def ask(client, query="ASK {}", **headers):
    return client.post("/sparql", data={"query": query}, headers={k.replace("_", "-"): v for k, v in headers.items()})


def connect(server):
    return socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=20)


def busy_children():
    """Those that use the processor in the next moment."""

    def running():
        found = set()
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                found |= {(child.pid, sum(child.cpu_times()[:2]))}
        return found

    before = running()
    time.sleep(0.3)
    return {pid for pid, _ in running() - before}


def test_it_listens_on_loopback_alone(server):
    port = urlsplit(server.url).port
    listening = [each.laddr for each in psutil.Process().net_connections() if each.status == "LISTEN"]
    assert [address.ip for address in listening if address.port == port] == ["127.0.0.1"]


@pytest.mark.parametrize("path", ["/sparql", "/health", "/store?default", "/"])
def test_only_its_own_names_are_answered(client, path):
    malformed = "localhost@other.example", "localhost:x", "a b[::1]", "[::1%>]", ""
    for host in ("other.example", "localhost.other.example", "192.0.2.1", *malformed):
        response = client.get(path, headers={"host": host})
        assert (response.status_code, response.text[:14]) == (403, "[host-refused]"), host
    for host in ("localhost:1", "LOCALHOST", "[::1]:80", "127.0.0.1", "archive.example:443"):
        assert client.get(path, headers={"host": host}).status_code == 200, host


def test_two_hosts_are_refused(server):
    with connect(server) as raw, raw.makefile("rb") as stream:
        raw.sendall(request("ASK {}", "Host: other.example", "Host: localhost"))
        assert reply(stream)[0] == 400


def test_a_client_that_leaves_two_requests_behind_causes_no_traceback(server, client, caplog):
    with connect(server) as raw:
        raw.sendall(request("ASK {}", "Via: 1.1 proxy") * 2 + b"no HTTP\r\n\r\n")
        assert raw.recv(100).startswith(b"HTTP/1.1 ")
    assert all(ask(client).is_success for _ in range(3))
    assert "Traceback" not in caplog.text


def test_other_sites_are_kept_out(client, server):
    for origin in ("https://other.example", "null", "http://127.0.0.1:1", FRIEND + ".other.example"):
        response = ask(client, origin=origin)
        assert (response.status_code, response.headers.get("access-control-allow-origin")) == (403, None)
    assert ask(client, sec_fetch_site="cross-site", sec_fetch_dest="image").status_code == 403
    assert client.get("/", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}).status_code == 200
    assert ask(client, origin=server.url).status_code == 200
    assert ask(client, "wrong", origin=FRIEND).headers["access-control-allow-origin"] == FRIEND
    asking = {
        "origin": FRIEND,
        "access-control-request-method": "POST",
        "access-control-request-headers": "authorization",
    }
    assert client.options("/sparql", headers=asking).status_code == 200


def test_a_write_needs_the_token(client, server):
    def is_there():
        return ask(client, "ASK { :a :note 1 }").json()["boolean"]

    insert = {"update": "INSERT DATA { :a :note 1 }"}
    for shown in ("", "Bearer", "Bearer wrong", f"Bearer {server.token}x", "Basic %%%", b"Basic \xff", server.token):
        assert client.post("/sparql", data=insert, headers={"authorization": shown}).status_code == 401
    for method in ("PUT", "POST", "DELETE"):
        assert client.request(method, "/store?default").status_code == 401
    assert not is_there()
    revision = client.get("/health").json()["revision"]
    assert client.post("/sparql", data=insert, auth=("anyone", server.token)).is_success
    assert is_there()
    assert client.get("/health").json()["revision"] == revision + 1


def test_no_request_makes_it_fetch(client, server):
    with socket.create_server(("127.0.0.1", 0)) as mock:
        url = f"<http://127.0.0.1:{mock.getsockname()[1]}/>"
        for query in (f"ASK {{ SERVICE {url} {{}} }}", f"ASK{{service silent{url}{{}}}}", f"ASK FROM {url} {{}}"):
            for probability in ("false", "true"):
                assert client.post("/sparql", data={"query": query, "probability": probability}).status_code == 400
        for update in (f"LOAD {url}", f"INSERT {{ ?s ?p ?o }} WHERE {{ SERVICE {url} {{ ?s ?p ?o }} }}"):
            assert client.post("/sparql", data={"update": update}, auth=("", server.token)).status_code == 400
        parameters = {"query": "ASK { ?s ?p ?o }", "default-graph-uri": url[1:-1]}
        assert client.get("/sparql", params=parameters).json()["boolean"] is False
        mock.setblocking(False)
        with pytest.raises(BlockingIOError):
            mock.accept()


def test_large_requests_and_results_are_refused(client, server):
    long, direct = b"ASK {}" + b" " * (1 << 18), {"content-type": "application/sparql-query"}
    for content in (long, iter([long[:1000], long[1000:]])):
        assert client.post("/sparql", content=content, headers=direct).status_code == 413
    assert client.post("/sparql", content=long[: 1 << 18], headers=direct).status_code == 200
    for query in ("SELECT * { ?a ?b ?c . ?d ?e ?f }", "CONSTRUCT { ?a ?b [] } { ?a ?b ?c . ?d ?e ?f }"):
        response = ask(client, query)
        assert (response.status_code, response.text[:18]) == (422, "[result-too-large]")
    for ending in (b"", b" HTTP/1.1\r\nHost: localhost\r\n\r\n"):
        with connect(server) as raw:
            raw.sendall(b"GET /sparql?query=" + b"a" * 66_000 + ending)
            assert b"with POST" in raw.recv(1000)


def test_the_time_limit_stops_slow_queries_and_they_block_no_other(client):
    with ThreadPoolExecutor(3) as pool:
        slow = [pool.submit(ask, client, crowd.ENDLESS) for _ in range(3)]
        time.sleep(0.5)
        assert ask(client).json()["boolean"] is True
        assert not any(each.done() for each in slow)
    assert {(each.result().status_code, each.result().text[:12]) for each in slow} == {(504, "[time-limit]")}
    assert not busy_children()


def test_a_query_is_stopped_when_its_client_hangs_up(server):
    with connect(server) as raw:
        raw.sendall(f"GET /sparql?query={quote(crowd.ENDLESS)} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        assert busy_children()
    time.sleep(0.2)
    assert not busy_children()


def test_a_query_that_takes_too_much_memory_or_stack_harms_no_other(client):
    doubling = "".join(f"BIND(CONCAT({', '.join([f'?x{n}'] * 16)}) AS ?x{n + 1})" for n in range(7))
    response = ask(client, f"SELECT (STRLEN(?x7) AS ?n) {{ BIND('ab' AS ?x0) {doubling} }}")
    assert (response.status_code, response.text[:13]) == (500, "[worker-died]")
    assert "Cure:" in ask(client, "ASK " + "{" * 40_000 + "}" * 40_000).text
    assert ask(client).json()["boolean"] is True


def test_each_reader_has_random_numbers_of_its_own(client):
    query = "SELECT (STRUUID() AS ?u) { SELECT (COUNT(*) AS ?n) { ?a :number ?i . ?b :number ?j FILTER(?j < 50) } }"
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(lambda _: ask(client, query).text, range(6)))) == 6


def test_a_client_that_stalls_is_dropped(server, monkeypatch):
    monkeypatch.setattr(connections, "STALL_SECONDS", 0.2)
    post = b"POST /sparql HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/sparql-query\r\n"
    for start in (b"", b"GET /spa", post + b"Content-Length: 100\r\n\r\nASK"):
        with connect(server) as raw, suppress(ConnectionResetError):
            raw.sendall(start)
            assert raw.recv(100) == b""


def test_a_crowd_gets_right_answers(server, client):
    port = urlsplit(server.url).port
    played, failures = crowd.crowd(port, seconds=2)
    assert failures == []
    assert min(played[role] for role in ("look_up", "write", "ask_too_much", "send_bad_http")) > 0
    assert sum(crowd.ROLES.values()) == 32
    assert client.get("/health").json()["status"] == "ok"


def request(query, *headers, body=None, version="1.1"):
    start = f"GET /sparql?query={quote(query)}" if body is None else "POST /sparql"
    typed = [] if body is None else [f"Content-Type: {body}", f"Content-Length: {len(query)}"]
    lines = [f"{start} HTTP/{version}", *headers, *typed]
    if not any(line.startswith("Host") for line in lines):
        lines.append("Host: localhost")
    return ("\r\n".join(lines) + "\r\n\r\n" + ("" if body is None else query)).encode()


def reply(stream):
    status, headers = int(stream.readline().split()[1]), http.client.parse_headers(stream)
    body = stream.read(int(headers.get("content-length", 0)))
    return status, sorted(pair for pair in headers.items() if pair[0] not in ("date", "vary")), body


@pytest.fixture
def lent(server, monkeypatch):
    """Opens a connection that an express reader holds."""
    monkeypatch.setattr(lending, "STREAK", 0)

    def is_lent(raw):
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if any(each.raddr == raw.getsockname() for each in child.net_connections()):
                    return True
        return False

    def open_():
        raw = stack.enter_context(connect(server))
        stream = stack.enter_context(raw.makefile("rb"))
        for _ in range(200):
            raw.sendall(request("ASK {}"))
            assert reply(stream)[0] == 200
            if is_lent(raw):
                return raw, stream
        pytest.fail("The connection was never lent.")

    with ExitStack() as stack:
        yield open_


def test_an_express_reader_replies_as_the_front_does(server, lent):
    rows, direct = "SELECT * { :d7 ?p ?o } ORDER BY ?p ?o", "application/sparql-query"
    requests = [
        request(rows),
        request(rows, "Accept: text/csv"),
        request(rows, "Accept: text/csv;q=0.1", "Accept: application/xml"),
        request(rows, "Accept: image/png"),
        request(rows, "Connection: close"),
        request(rows, version="1.0"),
        request(rows, body=direct),
        request(rows, body="text/plain"),
        request(rows + " " * 20_000, body=direct),
        request(f"query={quote(rows)}", body="application/x-www-form-urlencoded"),
        request("CLEAR ALL", body="application/sparql-update"),
        request(rows, "Host: other.example"),
        request(rows, "Origin: https://other.example"),
        request(rows, f"Origin: {FRIEND}"),
        request(rows, "Sec-Fetch-Site: cross-site"),
        request(rows, "Content-Length: 1", body=direct),
        request("CONSTRUCT { <a> <b> 1 } {}"),
        request("SELECT"),
        request("SELECT (op:probability(:Calus, :tempo, :d1) AS ?p) {}"),
        request("SELECT * { ?a :number ?i . ?b :number ?j FILTER(?j < 2) } ORDER BY ?i ?j"),
        request("SELECT (COUNT(*) AS ?n) { ?a :number ?i . ?b :number ?j FILTER(?i < ?j) }"),
    ]
    for each in requests:
        raw, stream = lent()
        head, gap, body = each.partition(b"\r\n\r\n")
        raw.sendall(head + gap)
        time.sleep(0.02 if body else 0)
        raw.sendall(body)
        found = reply(stream)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(lending, "STREAK", 10**9)
            with connect(server) as other, other.makefile("rb") as others:
                other.sendall(each)
                assert found == reply(others), each[:200]


def test_a_lent_connection_keeps_its_order_and_sees_each_write(client, server, lent):
    raw, stream = lent()
    for number, filler in enumerate([0, 0, 100_000, 0]):
        update = f"INSERT DATA {{ :b :note {number}, '{'x' * filler}' }}"
        assert client.post("/sparql", data={"update": update}, auth=("", server.token)).is_success
        raw.sendall(request(f"ASK {{ :b :note {number} }}") + request("wrong") + request("ASK { :b :note 9 }"))
        replies = [reply(stream) for _ in range(3)]
        assert [(status, b"true" in body) for status, _, body in replies] == [(200, True), (400, False), (200, False)]
        raw, stream = lent()


def test_a_large_answer_to_a_slow_client_on_a_lent_connection_is_whole(lent):
    raw, stream = lent()
    doubling = "".join(f"BIND(CONCAT({', '.join([f'?x{n}'] * 10)}) AS ?x{n + 1})" for n in range(6))
    raw.sendall(request(f"SELECT ?x6 {{ BIND('abcd' AS ?x0) {doubling} }}", "Accept: text/csv") + request("ASK {}"))
    time.sleep(0.2)
    assert reply(stream)[2].split() == [b"x6", b"abcd" * 10**6]
    assert b"true" in reply(stream)[2]


def test_a_connection_still_works_after_its_reader_died_waiting_for_a_long_body(lent):
    raw, stream = lent()
    raw.settimeout(20)
    head, gap, body = request(crowd.ENDLESS + " " * 500, body="application/sparql-query").partition(b"\r\n\r\n")
    raw.sendall(head + gap)
    time.sleep(0.2)
    raw.sendall(body)
    assert reply(stream)[0] == 504
    raw.sendall(request("ASK {}"))
    assert reply(stream)[0] == 200
