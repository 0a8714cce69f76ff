"""A store outlasts releases, and never passes for whole when it is damaged. $SEEDS sets the number of random runs.

`released/VERSION.tar.gz` is what that version left of the README's model: a store, whose server took three writes and
was then killed, and a dump from just before that. Never make one anew.
"""

import os
import random
import shutil
import tarfile
from pathlib import Path

import pyoxigraph as ox
import pytest

from ontoprob import FileError, ModelError, server
from ontoprob.server.writing.contents import Contents, Notes, by_graph
from ontoprob.server.writing.disk import Disk
from tests.server.writing.local import DANCE, Local

POSTERIORS = {("wedding", "Calus"): 0.08 / 0.62, ("ball", "Calus"): 0.32 / 0.38, ("penny", "Heads"): 0.7}
POSTERIORS["harvest", "Slow"] = 0.62 * 0.9 / (0.62 * 0.9 + 0.38 * 0.1)


@pytest.fixture(params=sorted(Path(__file__).with_name("released").iterdir()), ids=lambda path: path.name)
def released(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    return tmp_path


def graphs_in(dump):
    return {graph: set(triples) for graph, triples in by_graph(ox.parse(path=dump, format=ox.RdfFormat.TRIG)).items()}


@pytest.mark.parametrize(("files", "store"), [([], "store"), (["dance.ttl"], "store"), (["dump.trig"], "new")])
def test_what_a_release_stored_opens_whole_and_takes_writes(released, files, store):
    expected = graphs_in(released / "dump.trig")
    with Local(*(released / name for name in files), store=released / store) as local:
        assert local.graphs() == expected
        assert {key: local.posteriors()[key] for key in POSTERIORS} == pytest.approx(POSTERIORS)
        local.update("DROP GRAPH :survey")
    del expected[f"<{DANCE}survey>"]
    with Local(store=released / store) as local:
        assert local.graphs() == expected


def test_a_store_is_dumped_without_a_server(released):
    ours, theirs = released / "ours.trig", released / "dump.trig"
    assert server.dump(released / "store", ours) == sum(map(len, graphs_in(theirs).values()))
    assert sorted(ours.read_text("utf-8").splitlines()) == sorted(theirs.read_text("utf-8").splitlines())


def test_a_store_whose_model_has_a_fault_can_be_dumped(tmp_path):
    disk = Disk(tmp_path / "store")
    graphs = {"": {("<e:p>", "<https://w3id.org/ontoprob#distribution>", '"{"')}}
    disk.fill(Contents(graphs, Notes()))
    disk.close()
    with pytest.raises(ModelError):
        Local(store=tmp_path / "store")
    server.dump(tmp_path / "store", tmp_path / "dump.trig")
    assert graphs_in(tmp_path / "dump.trig") == graphs


def test_a_dump_makes_no_store_and_spoils_none(released):
    with pytest.raises(FileError, match="not-a-store"):
        server.dump(released / "absent", released / "ours.trig")
    assert not (released / "absent").exists()
    with pytest.raises(FileError, match="inside the store"):
        server.dump(released / "store", released / "store" / "last-write.json")


def damage(path, chance):
    content = bytearray(path.read_bytes())
    match chance.choice(["cut", "cut", "flip", "flip", "zero", "remove"]), chance.randrange(len(content)):
        case "cut", place:
            del content[place:]
        case "flip", place:
            content[place] ^= 1 << chance.randrange(8)
        case "zero", place:
            content[place : place + 40] = bytes(40)
        case "remove", _:
            return path.unlink()
    return path.write_bytes(content)


def test_a_damaged_store_is_whole_or_refused(tmp_path):
    disk, triples = Disk(whole := tmp_path / "whole"), [(f"<e:s{n}>", "<e:p>", f'"{n}"') for n in range(8)]
    disk.fill(Contents({"": triples[:2]}, Notes()))
    for number, triple in enumerate(triples[2:]):
        disk.write(b'<e:s0> <e:p> "0" .\n', f"{' '.join(triple)} .\n".encode(), Notes(files={"digest": str(number)}))
    disk.close()
    files = sorted(path.relative_to(whole) for path in whole.rglob("*") if path.is_file() and path.stat().st_size)
    logs = [name for name in files if name.suffix in (".log", ".json")]
    refusals = set()
    for seed in range(12 * int(os.environ.get("SEEDS", 1))):
        chance, folder = random.Random(seed), shutil.copytree(whole, tmp_path / "damaged")
        damage(folder / (name := chance.choice(chance.choice([files, logs, logs]))), chance)
        try:
            disk = Disk(folder)
            try:
                contents = disk.read()
            finally:
                disk.close()
        except FileError as error:
            refusals.add(error.faults[0].message[:18])
        else:
            assert (sorted(contents.graphs[""]), contents.notes.files) == (triples[1:], {"digest": "5"}), (seed, name)
        shutil.rmtree(folder)
    assert "Its log is damaged" in refusals
