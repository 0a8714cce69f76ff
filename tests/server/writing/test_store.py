"""`--store DIR`, and dumps."""

import codecs
import gzip

import pytest

import ontoprob
from benchmarks import kills
from ontoprob import OntoprobError
from ontoprob.server.writing import disk, exports
from ontoprob.server.writing.writer import Writer
from tests.server.writing.local import Local

SECOND_MODEL = """@prefix : <http://example.org/coins#> . @prefix op: <https://w3id.org/ontoprob#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:side a owl:FunctionalProperty ; rdfs:domain :Coin ; rdfs:range :Side ;
    op:distribution "{ :Heads = 0.7, :Tails = rest }" .
:Heads a :Side . :Tails a :Side . :penny a :Coin ;
    :maker [ :born "0850"^^<http://www.w3.org/2001/XMLSchema#gYear> ] ."""
AWKWARD = r"""INSERT DATA { :wedding :n "01"^^xsd:int, 1, 1.50, <<( _:b :n 007 )>>, "\"^^<a> .\n}\u2028"@en-GB .
    GRAPH :g { _:b :n +1 . :wedding :n 1 } }"""
EXPECTED = {
    ("wedding", "Calus"): 0.08 / 0.62,
    ("wedding", "Tsamiko"): 0.54 / 0.62,
    ("penny", "Heads"): 0.7,
    ("penny", "Tails"): 0.3,
}


def written(local):
    local.update("DELETE DATA { :wedding :tempo :Fast } ; INSERT DATA { :wedding :tempo :Slow }")
    local.update(AWKWARD)
    local.put(SECOND_MODEL, "<e:coins>")
    assert local.posteriors() == pytest.approx(EXPECTED)
    return local.graphs(), dict(local.writer.prefixes), EXPECTED


def state(local):
    return local.graphs(), dict(local.writer.prefixes), pytest.approx(local.posteriors())


def test_a_restart_brings_back_what_was_written_and_no_more(dance, tmp_path):
    with Local(dance, store=tmp_path / "store") as local:
        before = written(local)
    moved = tmp_path / "moved.ttl"
    moved.write_bytes(dance.read_bytes())
    for files in ([dance], [moved]):
        with Local(*files, store=tmp_path / "store") as local:
            assert state(local) == before
    with Local(store=tmp_path / "store") as local:
        local.update("DELETE WHERE { ?s :n 1 } ; DROP GRAPH <e:coins>")
        after = local.graphs()
    with Local(store=tmp_path / "store") as local:
        assert local.graphs() == after
        assert list(after) == [""]
        assert sum(p.endswith("#n>") for _, p, _ in after[""]) == 3


def test_a_dump_restores_it_whole(dance, tmp_path):
    local, dump = Local(dance), tmp_path / "dump.trig"
    before = written(local)
    dump.write_bytes(gzip.compress(codecs.BOM_UTF8 + exports.whole(local.writer).replace(b"\n", b"\r\n")))
    assert state(Local(dump)) == before
    with Local(dump, store=tmp_path / "store") as restored:
        restored.update("DROP GRAPH :g")
    with Local(dump, store=tmp_path / "store") as restored:
        assert restored.graphs() == {graph: triples for graph, triples in before[0].items() if "#g>" not in graph}


def test_a_bundled_import_leaves_the_prefixes_of_its_importer_alone(tmp_path):
    model = SECOND_MODEL.replace(" :", " ich:").replace("\n:", "\nich:")
    with Local(store=tmp_path) as local:
        local.put(f"{model} <e:coins> owl:imports <https://w3id.org/ontoprob/heritage> .")
        assert local.posteriors()["penny", "Heads"] == pytest.approx(0.7)
    with Local(store=tmp_path) as local:
        assert local.posteriors()["penny", "Heads"] == pytest.approx(0.7)


def test_a_dump_is_input_for_every_command_and_must_be_whole(dance, tmp_path):
    dump, content = tmp_path / "dump.trig", exports.whole(Local(dance).writer)
    dump.write_bytes(content)
    assert max(ontoprob.load(dump).infer()[":wedding", ":danceType"].values()) == pytest.approx(0.32 / 0.38)
    with pytest.raises(OntoprobError, match="together with"):
        Local(dump, dance)
    for damaged, told in [
        (content[: content.rindex(b" .\n") + 3], "cut short"),
        (content.replace(b'"scopes"', b"1"), "second line"),
        (content.replace(b"format 1", b"format 2"), "store-format"),
        (content.replace(b"> .\n", b">\n"), "bad-dump"),
    ]:
        dump.write_bytes(damaged)
        with pytest.raises(OntoprobError, match=told):
            Local(dump)


def test_other_files_are_refused_by_a_store_that_has_data(dance, tmp_path):
    file, store = tmp_path / "data.ttl", tmp_path / "store"
    Local(store=store).writer.close()
    file.write_text("<e:a> <e:p> 1 .")
    Local(file, store=store).writer.close()
    file.write_text("<e:a> <e:p> 2 .")
    for given, told in ((file, "has changed"), (dance, "did not fill")):
        with pytest.raises(OntoprobError, match=told):
            Local(given, store=store)
    with Local(store=store) as local:
        assert [triple[2][:3] for triple in local.graphs()[""]] == ['"1"']


def test_faulty_files_fill_no_store(dance, tmp_path):
    file = tmp_path / "model.ttl"
    file.write_text(dance.read_text().replace("0.6", "1.6"))
    with pytest.raises(ontoprob.ModelError):
        Local(file, store=tmp_path / "store")
    with Local(dance, store=tmp_path / "store") as local:
        assert len(local.posteriors()) == 2


def test_a_folder_is_refused_if_it_is_in_use_foreign_or_newer(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "_PATIENCE_SECONDS", 0)
    with Local(store=tmp_path / "store"), pytest.raises(OntoprobError, match="store-in-use"):
        Writer.open([], tmp_path / "store")
    with pytest.raises(OntoprobError, match="not-a-store"):
        Writer.open([], tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["store"]
    (tmp_path / "store" / "ontoprob-store").write_text("format 2\n")
    with pytest.raises(OntoprobError, match="store-format"):
        Writer.open([], tmp_path / "store")


@pytest.mark.parametrize(
    ("update", "error"),
    [
        ("INSERT DATA { :wedding :tempo :Slow }", ontoprob.EvidenceError),
        ("INSERT DATA { :Shown rdfs:subClassOf :Performance ; op:distribution '{ :Nope' }", ontoprob.ModelError),
        (
            "DELETE WHERE { :tempo op:distribution ?d } ;"
            " INSERT DATA { :tempo op:distribution '{ :Slow = 1, :Fast = 0 }' }",
            ontoprob.EvidenceError,
        ),
    ],
)
def test_a_refused_update_changes_nothing(dance, tmp_path, update, error):
    def on_disk():
        return set(local.writer._disk._store)

    with Local(dance, store=tmp_path) as local:
        before = local.graphs(), dict(local.writer.prefixes), set(local.store), on_disk()
        with pytest.raises(error):
            local.update(f"PREFIX new: <e:> INSERT DATA {{ GRAPH :g {{ :ball :tempo :Slow }} }} ; {update}")
        assert (local.graphs(), dict(local.writer.prefixes), set(local.published_afresh()), on_disk()) == before
        local.update("INSERT DATA { :ball :tempo :Slow }")
        assert local.posteriors()["ball", "Calus"] == pytest.approx(0.08 / 0.62)


class Failing:
    """An Oxigraph store whose disk fills up after some changes."""

    def __init__(self, store, changes):
        self.store, self.changes = store, changes

    def __getattr__(self, name):
        if name in ("add", "remove", "extend"):
            self.changes -= 1
            if self.changes < 0:
                raise OSError(28, "No space left on device")
        return getattr(self.store, name)


@pytest.mark.parametrize("changes", range(4))
def test_a_write_that_stops_at_any_point_is_whole_after_a_restart(dance, tmp_path, changes):
    update = "DELETE WHERE { :wedding :tempo :Fast } ; PREFIX new: <e:> INSERT DATA { :wedding :tempo :Slow }"
    with Local(dance, store=tmp_path) as local:
        local.writer._disk._store = Failing(local.writer._disk._store, changes)
        local.update(update)
        acknowledged = state(local)
        with pytest.raises(OntoprobError, match="No space left"):
            local.update("DROP ALL")
        assert state(local)[:2] == acknowledged[:2]
    with Local(dance, store=tmp_path) as local:
        assert (local.graphs(), dict(local.writer.prefixes)) == acknowledged[:2]
        assert local.posteriors()["wedding", "Calus"] == pytest.approx(0.08 / 0.62)


def test_kills_lose_no_acknowledged_write():
    counts = kills.run(2, most_seconds=0.3)
    assert counts["acknowledged writes"] >= 2
    assert counts["as acknowledged"] + counts["whole, though unacknowledged"] == 6, counts
