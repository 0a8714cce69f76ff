import random
import threading

import polars as pl
import pytest
import requests

from ontoprob.errors import FileError
from ontoprob.graph import spelling
from ontoprob.graph.vocabulary import XSD
from ontoprob.remote import connection, publishing
from ontoprob.remote.endpoint import Endpoint
from ontoprob.remote.publishing import STAGING, check_target, publish
from ontoprob.remote.reader import Reader
from tests.remote.servers import ROW_LIMIT, Proxy, Virtuoso

TARGET = "http://example.org/results"


def frame(rows):
    return pl.DataFrame(list(rows), schema=dict.fromkeys("spo", pl.String), orient="row")


def results(name, count):
    return {(f"<urn:ontoprob:posterior:{name}{n}>", "<urn:about>", f"<urn:é{n}>") for n in range(count)}


OLD, NEW = results("old", 5), results("new", 7)


def contents(store, graph=TARGET):
    return set(Reader(Endpoint(store.url, [graph])).rows(["s", "p", "o"], "?s ?p ?o").rows())


def has(store, pattern):
    accept = {"Accept": "application/sparql-results+json"}
    return requests.post(store.url, {"query": f"ASK {{ {pattern} }}"}, headers=accept).json()["boolean"]


def has_staging(store):
    return has(store, f'GRAPH ?g {{ ?s ?p ?o }} FILTER(STRSTARTS(STR(?g), "{STAGING}"))')


@pytest.fixture
def used(store, monkeypatch, short_pauses):
    """A store that holds earlier results, and is written to in small pieces."""
    monkeypatch.setattr(publishing, "PIECE", 4)
    publish(Endpoint(store.url), TARGET, [frame(OLD)])
    return store


def test_results_replace_earlier_ones(used):
    texts = ['é 中 😀 "q" \\ \\u0041 \n\t\x01', "} } ; DROP ALL #", "''' ?? %s ^{x}^"]
    run = {("<urn:ontoprob:run:1>", "<urn:note>", spelling.literal(text)) for text in texts}
    assert publish(Endpoint(used.url), TARGET, [frame(run | NEW), frame([]), frame(run)]) == 10
    assert contents(used) == run | NEW
    assert publish(Endpoint(used.url), TARGET, []) == 0
    assert not has(used, f"GRAPH <{TARGET}> {{ ?s ?p ?o }}")
    assert not has_staging(used)


@pytest.mark.parametrize("graph", ["http://example.org/résultats/中", "http://example.org/it's%20;#"])
def test_unusual_graph_names(store, graph):
    for rows in (OLD, NEW):
        publish(Endpoint(store.url), graph, [frame(rows)])
    assert contents(store, graph) == NEW


def test_full_pieces_of_probabilities_keep_every_digit(store):
    draw = random.Random(3)
    numbers = {f"<urn:ontoprob:posterior:{n}>": draw.random() ** 40 for n in range(publishing.PIECE + 1)}
    rows = [(name, "<urn:p>", f'"{number!r}"^^{XSD.double}') for name, number in numbers.items()]
    assert publish(Endpoint(store.url), TARGET, [frame(rows)]) == len(rows)
    sample = {name: numbers[name] for name in list(numbers)[::25]}
    found = Reader(Endpoint(store.url, [TARGET])).rows(["s", "o"], f"VALUES ?s {{ {' '.join(sample)} }} ?s ?p ?o")
    assert {s: float(spelling.lexical(o)) for s, o in found.rows()} == sample


@pytest.mark.parametrize("subject", ["<urn:mine>", "[]"])
def test_a_graph_with_other_data_is_refused(used, subject, tmp_path):
    (path := tmp_path / "mine.ttl").write_text(f"{subject} <urn:p> <urn:o> .")

    def parts():
        yield frame(NEW)
        used.load(path, TARGET)

    check_target(Endpoint(used.url), TARGET)
    with pytest.raises(FileError, match="graph-in-use"):
        publish(Endpoint(used.url), TARGET, parts())
    with pytest.raises(FileError, match="graph-in-use"):
        check_target(Endpoint(used.url), TARGET)
    assert contents(used) > OLD


def test_a_target_is_checked_before_the_run(oxigraph):
    with pytest.raises(FileError, match="graph-in-use"):
        check_target(Endpoint(oxigraph.url, [TARGET]), TARGET)
    with pytest.raises(FileError, match="bad-endpoint"):
        check_target(Endpoint(oxigraph.url), "urn:g> { } } #")
    with pytest.raises(FileError, match="refuses the update"):
        check_target(Endpoint(oxigraph.url, update_url=oxigraph.url), TARGET)


def test_failing_parts_leave_the_earlier_results(used):
    def interrupted():
        yield frame(NEW)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        publish(Endpoint(used.url), TARGET, interrupted())
    for blank in ("_:b1", spelling.triple("<urn:a>", "<urn:b>", "_:b1")):
        with pytest.raises(FileError, match="blank-result"):
            publish(Endpoint(used.url), TARGET, [frame(NEW), frame([("<urn:ontoprob:run:1>", "<urn:p>", blank)])])
    assert contents(used) == OLD
    assert not has_staging(used)


@pytest.mark.parametrize("trouble", ["drop", "lose"])
def test_every_request_may_fail_once(used, trouble):
    with Proxy(used, lambda n, _: trouble if n % 2 else None) as proxy:
        assert publish(Endpoint(proxy.url), TARGET, [frame(NEW)]) == len(NEW)
    assert contents(used) == NEW
    assert not has_staging(used)


def test_a_piece_that_the_store_loses_is_noticed(used):
    with (
        Proxy(used, lambda _, text: 200 if ":new3>" in text else None) as proxy,
        pytest.raises(FileError, match="endpoint-incomplete"),
    ):
        publish(Endpoint(proxy.url), TARGET, [frame(NEW)])
    assert contents(used) == OLD


def test_a_swap_that_arrives_late_does_nothing(used):
    with Proxy(used) as proxy:
        publish(Endpoint(proxy.url), TARGET, [frame(NEW)])
    [swap] = [text for _, text in proxy.seen if "COPY" in text]
    assert not requests.post(used.update_url, {"update": swap}).ok
    assert contents(used) == NEW


def test_a_crash_in_the_middle_of_a_read_and_a_write(store, monkeypatch):
    """The reader waits for the restart; the writer, which may not, leaves the earlier results."""
    earlier, faults = results("old", ROW_LIMIT + 20), []
    publish(Endpoint(store.url), TARGET, [frame(earlier)])
    restart = threading.Thread(target=store.start)

    def crash(_, text):
        is_last_request = "OFFSET" in text if isinstance(store, Virtuoso) else text.startswith("SELECT ?s")
        if is_last_request and not faults:
            with (
                monkeypatch.context() as patch,
                Proxy(store, lambda _, text: store.stop() if "COPY" in text else None) as other,
            ):
                patch.setattr(connection, "RETRY", connection.RETRY.new(total=1))
                with pytest.raises(FileError) as caught:
                    publish(Endpoint(other.url), TARGET, [frame(NEW)])
            faults.extend(caught.value.faults)
            restart.start()

    with Proxy(store, crash) as proxy:
        assert contents(proxy) == earlier
    restart.join()
    assert [fault.code for fault in faults] == ["endpoint-unreachable", "staging-left"]
    assert contents(store) == earlier
    store.update(faults[1].cure.partition(": ")[2])
    assert not has_staging(store)


def test_a_restart_in_the_middle_is_survived(oxigraph):
    def parts():
        yield frame(OLD)
        oxigraph.restart()
        yield frame(NEW)

    assert publish(Endpoint(oxigraph.url), TARGET, parts()) == len(OLD | NEW)
    assert contents(oxigraph) == OLD | NEW
