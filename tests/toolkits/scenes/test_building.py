import gzip
import json
from collections import Counter
from random import Random

import pytest

import ontoprob
from ontoprob.toolkits import scenes

HEADER = "image,subject,subject_synset,predicate,predicate_synset,object,object_synset\n"


def counts(world):
    return {tuple(row[:3]): row[3] for row in world.to_polars().rows()}


def test_synsets_join_names_and_part_senses(write):
    rows = """1,Man,man.n.01,wears,wear.v.01,shoes,shoe.n.01
    2,man,,wearing a,wear.v.01,sneaker,shoe.n.01
    3,man,,wears,wear.v.01,shoes,
    4,man,,WEARS,,shoe,
    5,bat,bat.n.05,in,in.r.01,box,
    6,bat,bat.n.05,in front of,in.r.01,box,
    7,bat,bat.n.01,is in,be.v.01,box,"""
    assert counts(scenes.build(write("a.csv", HEADER + rows))) == {
        ("man", "wears", "shoes"): 4,
        ("bat", "in", "box"): 1,
        ("bat", "in front of", "box"): 1,
        ("bat (bat.n.01)", "in", "box"): 1,
    }


@pytest.mark.parametrize("seed", range(4))
def test_adding_images_to_a_saved_graph_equals_building_from_all(seed, write, tmp_path):
    random, names = Random(seed), ["bat", "a/b %20", "..", "βάζο", "x<y>\\"]

    def end():
        return f"{random.choice(names)},{random.choice(['', '', 'p.n.01', 'q.n.01'])}"

    lines = [f"{n},{end()},{random.choice(['on,', 'has,', 'has,have.v.01'])},{end()}\n" for n in range(30)]
    saved = tmp_path / f"world.{('ttl', 'nt', 'jsonld', 'rdf.gz')[seed].replace('rdf', 'ttl')}"
    scenes.build(write("old.csv", HEADER + "".join(lines[:8]))).save(saved)
    grown = scenes.build(write("new.csv", HEADER + "".join(lines[5:])), saved)
    assert grown.triples().equals(scenes.build(write("all.csv", HEADER + "".join(lines))).triples())
    assert grown.to_polars()["count"].sum() == 30
    assert [each.code for each in grown.warnings] == ["image-repeated"]


def test_nothing_counts_twice(rooms, write):
    bare = write("bare.csv", "subject,predicate,object\ncat,on,mat\ncat,on,mat\n")
    world = scenes.build(rooms, bare)
    assert counts(world)["cat", "on", "mat"] == 2
    assert counts(scenes.build(world, bare, rooms, world, scenes.build(rooms))) == counts(world)
    other = scenes.build(write("other.csv", "image,subject,predicate,object\n1,a,on,b\n99,a,on,b\n"))
    with pytest.raises(ontoprob.FileError, match="graphs-overlap"):
        scenes.build(world, other)


def test_the_fullest_account_of_an_image_is_kept(rooms, write):
    short = write("short.csv", "image,subject,predicate,object\n1,a,on,b\n")
    assert counts(scenes.build(short, rooms)) == counts(scenes.build(rooms, short)) == counts(scenes.build(rooms))


def test_each_layout_gives_the_same_graph(write):
    cup, table = {"object_id": 1, "names": ["cup"]}, {"object_id": 2.0, "name": "Table.", "x": "3"}
    by_id = {"objects": [cup, table], "relationships": [{"predicate": "on", "subject_id": 1, "object_id": 2}]}
    gqa = {"1": {"name": "cup", "relations": [{"name": "on", "object": "2"}]}, "2": table}
    texts = {
        "a.json": json.dumps(
            [{"image_id": 7, "relationships": [{"predicate": "ON", "subject": cup, "object": table}]}]
        ),
        "b.JSON": "\ufeff" + json.dumps({"image_id": 7, **by_id}),
        "c.json": json.dumps({"7": {"objects": gqa}}),
        "d.csv": 'image_id,scene_graph\n7,"( cup , is , red ) , ( cup , on , table ) , ( cat )"\n',
        "e.tsv": "\ufeffMy scenes\r\n\r\nObject\tRelation\tSubject\tImage ID\r\n table\ton\tcup\t7\r\n\t\t\t\r\n",
    }
    for name, text in texts.items():
        world = scenes.build(write(name, text))
        assert (counts(world), list(world.counts.images), world.warnings) == ({("cup", "on", "table"): 1}, ["7"], ())


def test_a_broken_relation_is_left_out_with_a_warning(write):
    world = scenes.build(write("a.csv", "subject,predicate,object\na,on,b\na,,b\n"))
    assert (len(world), [each.code for each in world.warnings]) == (1, ["relation-left-out"])


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("a.json", '[{"image_id": 1, "relationships": [', "bad-scenes"),
        ("a.json", '[{"image_id": 1, "objects": []}]', "bad-scenes"),
        ("a.json", "[]", "no-scenes"),
        ("a.csv", "", "bad-scenes"),
        ("a.csv", "subject,predicate,object\n", "no-scenes"),
        ("a.csv", "subject,predicate,object,count\na,on,b,1.200\n", "bad-scenes"),
        ("a.csv", "image,subject,predicate,object\n1,a,on,b\n,a,on,c\n", "bad-scenes"),
        ("a.csv", "scene_graph\na on b\n", "bad-scenes"),
        ("a.ttl", "<a:a> <a:b> <a:c> .", "no-scenes"),
        ("a.ttl", "[] a <https://w3id.org/ontoprob/scenes#Relation> .", "bad-scenes"),
    ],
)
def test_faults(write, name, text, code):
    with pytest.raises(ontoprob.FileError) as caught:
        scenes.build(write(name, text))
    assert caught.value.code == code


def test_related_lists_both_directions_and_spares_its_input(rooms):
    found = scenes.related(rooms, entity=" VASE ", top=2)
    assert list(counts(found).items()) == [(("vase", "on", "table"), 8), (("flower", "in", "vase"), 6)]
    with pytest.raises(ontoprob.FileError, match="overwrites-input"):
        found.save(rooms)


def test_real_files_keep_every_relation(shared):
    folder = shared / "data" / "scene_graphs"
    genome = folder / "vg_relationships_50.json.gz"
    relationships = [
        each for image in json.loads(gzip.decompress(genome.read_bytes())) for each in image["relationships"]
    ]
    world = scenes.build(genome)
    assert (len(world.counts.images), world.to_polars()["count"].sum()) == (50, len(relationships))
    stated = Counter(tuple(each["subject"]["synsets"]) for each in relationships)
    assert world.to_polars().filter(subject_synset="car.n.01")["count"].sum() >= stated["car.n.01",] > 0
    gqa = folder / "gqa_debug_sceneGraphs.json"
    links = [
        x for image in json.loads(gqa.read_text()).values() for o in image["objects"].values() for x in o["relations"]
    ]
    assert scenes.build(gqa).to_polars()["count"].sum() == len(links)


def test_a_table_in_another_encoding(tmp_path):
    (tmp_path / "greek.csv").write_text("subject,predicate,object\nβάζο\0,σε,τραπέζι\n", encoding="cp1253")
    assert scenes.build(tmp_path / "greek.csv", encoding="cp1253").to_polars().row(0)[:3] == ("βάζο", "σε", "τραπέζι")
