import json
import random

import pytest

from ontoprob.errors import FileError
from ontoprob.graph import spelling
from ontoprob.graph.vocabulary import XSD
from ontoprob.remote import answers
from ontoprob.remote.endpoint import Endpoint
from ontoprob.remote.reader import MOST_VALUES, Reader
from tests.remote.servers import ROW_LIMIT, Proxy, Virtuoso

GRAPH = "http://example.org/data"
ROWS = {(f"<urn:s{n % 90}>", f"<urn:p{n % 7}>", spelling.literal(f"value {n}")) for n in range(ROW_LIMIT * 5 // 2)}


@pytest.fixture
def fill(tmp_path):
    def fill(store, triples=ROWS, graph=GRAPH):
        (path := tmp_path / "data.nt").write_text("".join(f"{s} {p} {o} .\n" for s, p, o in triples), "utf-8")
        store.load(path, graph)
        return Reader(Endpoint(store.url, [graph]))

    return fill


def everything(reader, **options):
    rows = reader.rows(["s", "p", "o"], "?s ?p ?o", **options).rows()
    assert len(rows) == len(set(rows))
    return set(rows)


def through(proxy):
    return Reader(Endpoint(proxy.url, [GRAPH]))


def typed(text, name):
    return spelling.literal(text, XSD[name])


def test_terms_arrive_as_they_were_stored(store, fill):
    terms = [
        *(typed(text, "boolean") for text in ("true", "false")),
        *(typed(text, "integer") for text in ("0", "1", "-7", "2147483647")),
        *(typed(text, "double") for text in ("0.30000000000000004", "INF", "-INF", "NaN")),
        *(typed(text, "float") for text in ("0.1", "0.12345678")),
        *(typed(text, "gYear") for text in ("1850", "0800", "-0044", "-12000")),
        *(typed(text, "date") for text in ("1850-03-04", "-0044-03-15", "1582-10-10")),
        *(typed(text, "dateTime") for text in ("2001-02-03T04:05:06.789+02:00", "1500-02-03T00:00:00Z")),
        *(typed(text, "duration") for text in ("P7M", "-P7M", "PT1.5S", "P1Y2M3DT4H")),
        typed("1.25", "decimal"),
        *map(spelling.literal, ["", "1", "triple", 'é 中 😀 "q" \\ \\u0041 \n\t\r\x01\x7f', "long " * 5000]),
        spelling.literal("colour", language="en-GB"),
        spelling.literal("x", "<http://example.org/é>"),
        "<http://example.org/é中😀%20>",
    ]
    triples = {(f"<urn:s{n}>", "<urn:p>", term) for n, term in enumerate(terms)}
    reader = fill(store, triples)
    assert everything(reader) == triples
    assert reader.rows(["o"], f"VALUES ?o {{ {terms[-1]} }} ?s ?p ?o").rows() == [(terms[-1],)]
    assert not reader.has_mended


def test_doubles_keep_every_digit_also_on_later_pages(store, fill):
    draw = random.Random(1)
    numbers = [draw.uniform(-1, 1) * 10.0 ** draw.randint(-300, 300) for _ in range(150)]
    numbers += [0.1234567, 0.1234568, 1.0, 0.0, 5e-324, 1.7976931348623157e308]
    reader = fill(store, ROWS | {("<urn:z>", "<urn:z>", typed(repr(number), "double")) for number in numbers})
    found = everything(reader)
    assert found > ROWS
    assert sorted(float(spelling.lexical(o)) for _, _, o in found - ROWS) == sorted(numbers)


def test_graphs_are_merged_and_others_left_out(store, fill):
    fill(store, [("<urn:a>", "<urn:p>", '"a"'), ("<urn:a>", "<urn:p>", "<urn:b>")], "urn:one")
    fill(store, [("<urn:a>", "<urn:p>", f'"a"^^{XSD.string}'), ("<urn:a>", "<urn:p>", "<urn:b>")], "urn:two")
    fill(store)
    reader = Reader(Endpoint(store.url, ["urn:one", "urn:two"]))
    assert everything(reader) == {("<urn:a>", "<urn:p>", '"a"'), ("<urn:a>", "<urn:p>", "<urn:b>")}
    assert reader.ask("?s ?p <urn:b>")
    assert not reader.ask("<urn:s1> ?p ?o")
    assert reader.rows(["p"], "<urn:s1> ?p ?o").to_dict(as_series=False) == {"p": []}


def test_the_default_graph_has_only_the_users_data(store, tmp_path):
    with pytest.raises(FileError, match=r"endpoint-empty.*default graph"):
        everything(Reader(Endpoint(store.url)))
    (path := tmp_path / "one.nt").write_text("<urn:a> <urn:b> <urn:c> .")
    store.load(path)
    assert everything(Reader(Endpoint(store.url))) == {("<urn:a>", "<urn:b>", "<urn:c>")}
    with pytest.raises(FileError, match=r"endpoint-empty.*urn:misspelled"):
        everything(Reader(Endpoint(store.url, ["urn:misspelled"])))


def test_blank_nodes_keep_their_labels_across_pages(store, fill):
    reader = fill(store, [(f"_:n{n}", "<urn:next>", f"_:n{(n + 1) % 150}") for n in range(150)])
    following, node, seen = {s: o for s, _, o in everything(reader)}, None, set()
    for _ in range(150):
        seen.add(node := following[node or min(following)])
    assert len(seen) == 150
    assert reader.has_stable_blanks


def test_triple_terms_and_directions(oxigraph, fill):
    inner = spelling.triple("<urn:a>", "<urn:b>", spelling.literal('say "\\"\n', language="ar-rtl"))
    objects = inner, spelling.triple("<urn:a>", "<urn:c>", inner), '"b"@en--ltr'
    triples = {("<urn:s>", "<urn:p>", term) for term in objects}
    assert everything(fill(oxigraph, triples)) == triples


def test_an_iri_with_a_space_is_mended_and_that_is_told(virtuoso):
    virtuoso.sql(f"DB.DBA.RDF_QUAD_URI('{GRAPH}', 'urn:a b', 'urn:p', 'urn:o');")
    reader = Reader(Endpoint(virtuoso.url, [GRAPH]))
    assert everything(reader) == {("<urn:a%20b>", "<urn:p>", "<urn:o>")}
    assert reader.has_mended


def test_the_longest_list_of_values(store, fill):
    listed = " ".join(f"<urn:s{n}>" for n in range(80, 80 + MOST_VALUES))
    found = fill(store).rows(["s", "p", "o"], f"VALUES ?s {{ {listed} }} ?s ?p ?o")
    assert set(found.rows()) == {row for row in ROWS if row[0] in listed}


def test_a_cut_result_is_paged_unless_that_is_ruled_out(virtuoso, fill):
    reader = fill(virtuoso)
    assert everything(reader) == ROWS
    assert reader.rows_read == len(ROWS)
    with pytest.raises(FileError, match=r"endpoint-incomplete.*100 of 250"):
        everything(reader, in_one_response=True)


def test_pages_that_overlap_are_asked_for_again_in_order(virtuoso, fill):
    fill(virtuoso)

    def unsteady(_, text):
        return {"query": text if "ORDER BY" in text else text.replace("OFFSET 100", "OFFSET 90")}

    with Proxy(virtuoso, unsteady) as proxy:
        assert everything(through(proxy)) == ROWS
    with (
        Proxy(
            virtuoso,
            lambda _, text: None if "COUNT" in text else {"query": text.replace("?o\n", "?o FILTER(?s != <urn:s1>)")},
        ) as proxy,
        pytest.raises(FileError, match="endpoint-incomplete"),
    ):
        everything(through(proxy))


def test_blank_nodes_that_each_response_numbers_anew_are_not_paged(oxigraph, fill):
    fill(oxigraph, [(f"_:n{n}", "<urn:p>", "<urn:o>") for n in range(5)])

    def forgetful(content):
        answer = json.loads(content)
        for number, row in enumerate(rows := answer.get("results", {}).get("bindings", [])):
            for term in row.values():
                term["value"] = f"b{number}" if term["type"] == "bnode" else term["value"]
        del rows[3:]
        return json.dumps(answer).encode()

    with Proxy(oxigraph, rewrite=forgetful) as proxy:
        reader = through(proxy)
        assert not reader.has_stable_blanks
        with pytest.raises(FileError, match="only in one response"):
            everything(reader)


@pytest.mark.parametrize("trouble", ["drop", "cut", "cut quietly", 500, 503, (429, {"Retry-After": "soon"})])
def test_every_request_may_fail_once(store, fill, short_pauses, trouble):
    fill(store)
    with Proxy(store, lambda n, _: trouble if n % 2 else None) as proxy:
        reader = through(proxy)
        assert everything(reader) == ROWS
        reader.confirm()
        assert reader.requests == len(proxy.seen)


@pytest.mark.parametrize("trouble", ["drop", "cut", "cut quietly", 503])
def test_lasting_trouble_is_an_error(oxigraph, fill, short_pauses, trouble):
    fill(oxigraph)
    with (
        Proxy(oxigraph, lambda n, _: trouble if n > 3 else None) as proxy,
        pytest.raises(FileError, match=r"endpoint-unreachable.*11 times"),
    ):
        everything(through(proxy))


def test_a_partial_answer_is_an_error(oxigraph, fill):
    fill(oxigraph)
    with (
        Proxy(oxigraph, {3: (200, {"X-SQL-State": "S1TAT"})}) as proxy,
        pytest.raises(FileError, match=r"endpoint-incomplete.*ran out of time"),
    ):
        everything(through(proxy))


def test_a_store_that_loses_its_data_gives_an_error(store, fill):
    fill(store)
    with (
        Proxy(store, {5 if isinstance(store, Virtuoso) else 4: store.clear}) as proxy,
        pytest.raises(FileError, match="endpoint-changed"),
    ):
        everything(through(proxy))


def test_confirm_notices_a_change(store, fill):
    reader = fill(store)
    assert reader.rows(["o"], "<urn:new> ?p ?o").is_empty()
    reader.confirm()
    fill(store, [("<urn:new>", "<urn:p>", "<urn:o>")])
    with pytest.raises(FileError, match="endpoint-changed"):
        reader.confirm()


def test_a_rejected_query_is_not_repeated(store, fill):
    reader = fill(store)
    assert reader.ask("?s ?p ?o")
    before = reader.requests
    with pytest.raises(FileError, match=r"endpoint-refused.*400"):
        reader.rows(["s"], "?s ?s")
    assert reader.requests == before + 1


def test_columns_are_spelled_as_single_terms_are():
    draw = random.Random(2)
    texts = ["".join(draw.choices('ab_-7 <>"\\\n\t\b\x00\x7f\ufffeé😀{u', k=draw.randrange(6))) for _ in range(500)]
    cases = [
        case
        for text in texts
        for case in (
            ({"type": "uri", "value": f"urn:{text}"}, spelling.iri(f"urn:{text}")),
            ({"type": "bnode", "value": text}, spelling.blank(f"b{text}")),
            ({"type": "literal", "value": text}, spelling.literal(text)),
            ({"type": "literal", "value": text, "xml:lang": "de_AT"}, spelling.literal(text, language="de-at")),
            ({"type": "literal", "value": "x", "datatype": f"urn:{text}"}, '"x"^^' + spelling.iri(f"urn:{text}")),
        )
    ]
    body = json.dumps({"results": {"bindings": [{"value": term} for term, _ in cases]}}, indent=1).encode()
    assert answers.spelled(answers.solutions(body, ["value"])["value"]).to_list() == [text for _, text in cases]
