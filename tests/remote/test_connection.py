import base64
import pickle
import threading
import time
import traceback

import pytest

from ontoprob.errors import FileError
from ontoprob.remote import answers
from ontoprob.remote.connection import Connection
from ontoprob.remote.endpoint import PASSWORD, TOKEN, USER, Endpoint
from tests.remote.servers import HOST, Proxy, free_port

SECRET = "hush-1234"


def ask(url, **options):
    return Connection(Endpoint(url, **options)).query("ASK {}", answers.truth)


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that would have been slept."""
    monkeypatch.setattr("urllib3.util.retry.time", clock := type("Clock", (), {"time": time.time}))
    clock.sleep = (slept := []).append
    return slept


@pytest.mark.parametrize(
    "url",
    [
        f"http://me:{SECRET}@localhost/",
        f"http://me:{SECRET}/x@localhost/",
        "file:///data",
        "localhost:1",
        "http://[",
        "",
    ],
)
def test_bad_addresses(url):
    for options in ({"url": url}, {"url": "http://localhost/", "update_url": url or " "}):
        with pytest.raises(FileError, match="bad-endpoint") as caught:
            Endpoint(**options)
        assert SECRET not in str(caught.value)


@pytest.mark.parametrize("graph", ["results", "<urn:g>", "urn:g> } ; DROP ALL #", "urn:g\n", "urn:\\u003E", ""])
def test_bad_graph_names(graph):
    with pytest.raises(FileError, match="bad-endpoint"):
        Endpoint("http://localhost/", [graph])


@pytest.mark.parametrize(
    ("url", "update"),
    [
        ("http://localhost/a/query", "http://localhost/a/update"),
        ("http://localhost/query/?key=query", "http://localhost/update?key=query"),
        ("http://localhost/sparql", "http://localhost/sparql"),
        ("http://localhost/subquery", "http://localhost/subquery"),
        ("http://query", "http://query"),
    ],
)
def test_the_address_for_updates(url, update):
    assert Endpoint(url).update_address == update


def test_an_endpoint_is_a_plain_value(monkeypatch):
    monkeypatch.setenv(TOKEN, SECRET)
    endpoint = Endpoint("http://localhost/", "urn:g")
    assert {pickle.loads(packed := pickle.dumps(endpoint))} == {Endpoint("http://localhost/", ["urn:g"])}
    assert SECRET.encode() not in packed


def test_a_closed_port_fails_at_once(pauses):
    with pytest.raises(FileError, match=r"endpoint-unreachable.*refused"):
        ask(f"http://{HOST}:{free_port()}/sparql")
    assert pauses == []


def test_pauses_outlast_a_restart_and_follow_retry_after(oxigraph, pauses):
    with Proxy(oxigraph, {1: (429, {"Retry-After": "7"}), 2: (503, {"Retry-After": "99999"})}) as proxy:
        connection = Connection(Endpoint(proxy.url))
        assert connection.query("ASK {}", answers.truth)
    assert pauses == [7, 120]
    pauses.clear()
    with pytest.raises(FileError, match="endpoint-unreachable"):
        connection.query("ASK {}", answers.truth)
    assert 55 <= sum(pauses) < 56


def test_a_silent_store(oxigraph):
    done = threading.Event()
    with Proxy(oxigraph, {1: lambda: done.wait() and "drop"}) as proxy:
        with pytest.raises(FileError, match="endpoint-timeout"):
            ask(proxy.url, timeout=0.05)
        done.set()


def test_an_address_that_is_not_for_queries(oxigraph):
    with pytest.raises(FileError, match="endpoint-refused"):
        ask(f"{oxigraph.address}/nothing")
    with (
        Proxy(oxigraph, {1: (200, {"Content-Type": "text/html"})}) as proxy,
        pytest.raises(FileError, match="text/html"),
    ):
        ask(proxy.url)


def test_digest(virtuoso, monkeypatch):
    with pytest.raises(FileError, match=rf"(?s)endpoint-denied.*{USER}"):
        ask(virtuoso.auth_url)
    monkeypatch.setenv(USER, virtuoso.USER)
    monkeypatch.setenv(PASSWORD, SECRET)
    with pytest.raises(FileError, match="endpoint-denied") as caught:
        ask(virtuoso.auth_url)
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    monkeypatch.setenv(PASSWORD, virtuoso.PASSWORD)
    connection = Connection(Endpoint(virtuoso.auth_url))
    connection.update("INSERT DATA { GRAPH <urn:g> { <urn:a> <urn:b> <urn:c> } }")
    assert connection.query("ASK { <urn:a> ?p ?o }", answers.truth)


def test_a_password_is_sent_in_the_clear_only_when_asked_for(oxigraph, monkeypatch):
    monkeypatch.setenv(USER, "zoë")
    monkeypatch.setenv(PASSWORD, SECRET)
    with Proxy(oxigraph, {1: (401, {"WWW-Authenticate": 'Basic realm="digests"'})}) as proxy:
        assert ask(proxy.url)
    basic = "Basic " + base64.b64encode(f"zoë:{SECRET}".encode()).decode()
    assert [headers.get("Authorization") for headers, _ in proxy.seen] == [None, basic]


def test_a_token_goes_to_the_store_alone(oxigraph, monkeypatch):
    monkeypatch.setenv(TOKEN, SECRET + "\n")
    with (
        Proxy(oxigraph) as other,
        Proxy(oxigraph, {1: (307, {"Location": f"{other.url}/{SECRET}"})}) as proxy,
        pytest.raises(FileError, match="redirects") as caught,
    ):
        ask(proxy.url)
    assert proxy.seen[0][0]["Authorization"] == f"Bearer {SECRET}"
    assert other.seen == []
    assert SECRET not in str(caught.value)


def test_netrc_is_not_read(oxigraph, monkeypatch, tmp_path):
    (netrc := tmp_path / "netrc").write_text(f"machine {HOST} login me password {SECRET}")
    monkeypatch.setenv("NETRC", str(netrc))
    with Proxy(oxigraph) as proxy:
        assert ask(proxy.url)
    assert "Authorization" not in proxy.seen[0][0]
