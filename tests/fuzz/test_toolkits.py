"""Whatever the toolkits' own files and phrases hold, they give a result that can be written, or one of our errors."""

import json
from io import BytesIO

import pyoxigraph
import pytest

import ontoprob
from ontoprob.toolkits import bkb, scenes
from tests.fuzz.mutation import fuzz

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

PREFIXES = """@prefix : <http://example.org/> . @prefix vis: <https://w3id.org/ontoprob/visitors#> .
@prefix bkb: <https://w3id.org/ontoprob/bkb#> . @prefix media: <https://w3id.org/ontoprob/media#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
LOG = """visitor,item,time,dwell,rating,age,type
Anna,jug,2024-06-21 10:00:00,90,5,adult,Ant
Anna,lyre,2024-06-21 10:05:00,1:30,like,adult,Ant
Bo,lyre,2024-06-22 14:00:00,45,1,child,
Bo,mask,2024-06-22 14:03:00,20,,child,
Cy,jug,2024-06-23 09:00:00,300,3,adult,Fish
"""
TRIPS = "trip;step;item;timestamp;minutes\n1;1;jug;1718964000;1,5\n1;2;mask;1718964300;2\n2;1;jug;1718974000;3\n"
BASKETS = ["jug,lyre\nlyre\nmask,jug,lyre\n", 'basket,items\n1,"jug, lyre"\n2,mask\n', "1 2 3\n2 3\n4\n"]
ITEMS = "id,title,category,room,lat,lon\njug,Wine jug,Vase;Clay,Hall,52.1,4.2\nlyre,A lyre,Wood,Hall,52.2,4.3\n"
VISITS = """[] vis:visitor :Anna ; vis:item :jug ; vis:time "2024-06-21T10:00:00"^^xsd:dateTime ; vis:dwell 90 .
[] vis:visitor :Anna ; vis:item :lyre ; vis:step 2 ; vis:rating "like" ; vis:dwell "PT1M" . :Anna :age "adult" .
[] a vis:Basket ; vis:item :jug, :mask . :Bo vis:saw :lyre, :mask .
:jug a :Vase ; rdfs:label "Wine jug"@en ; :x 1 ; :y 2 . :mask a :Vase ; :x 3 ; :y 4 . :Vase rdfs:subClassOf :Work .
"""
ATTRIBUTES = "name,age,guide,height\nA,child,yes,1.2\nB,adult,no,1.8\nC,child,yes,?\nD,adult,no,1.7\n"
ARFF = "@relation r\n@attribute age {child,adult}\n@attribute 'a b' numeric\n@data\nchild,1\n'adult',2\nchild,?\n"
HEADERS = ["item", "items", "visitor", "trip", "step", "time", "date", "dwell", "id", "x", "item 1", "^.*$", "n/a"]

TRIPLES = [
    "image,subject,predicate,object,count,subject_synset\n1,vase,on,table,8,vase.n.01\n2,cup,on,table,2,\n",
    "subject,predicate,object,subject_x,subject_w\nvase,on,table,1,2.5\ntable,by,window,3,4\n",
    'image_id,scene_graph\n1,"( vase , on , table ) , ( cat )"\n2,"( vase , is , red )"\n',
]
_VASE = {"object_id": 1, "names": ["vase"], "synsets": ["vase.n.01"], "x": 1, "y": 2, "w": 3, "h": 4}
_TABLE = {"object_id": 2, "name": "table"}
_ON = {"predicate": "sits on", "synsets": ["sit.v.01"]}
GENOME = [
    json.dumps([{"image_id": 1, "relationships": [{**_ON, "subject": _VASE, "object": _TABLE}]}]),
    json.dumps({"objects": [_VASE, _TABLE], "relationships": [{**_ON, "subject_id": 1, "object_id": 2}]}),
    json.dumps({"7": {"objects": {"1": {**_VASE, "relations": [{"name": "on", "object": "2"}]}, "2": _TABLE}}}),
]
RULES = """:tsamiko bkb:variable :dance ; bkb:state :Tsamiko . :syrtos bkb:variable :dance ; bkb:state :Syrtos .
:leaps bkb:variable :leader ; bkb:state "leaps" . :walks bkb:variable :leader ; bkb:state 2 .
:r1 bkb:then :tsamiko ; bkb:probability 0.6 . :r2 bkb:if :walks ; bkb:then :syrtos ; bkb:probability 0.4 .
:r3 bkb:if :tsamiko ; bkb:then :leaps ; bkb:probability 0.5 .
[] bkb:if :syrtos ; bkb:then :walks ; bkb:probability 1 .
"""
STATED = ":r1 bkb:statedBy :Eleni . :r3 bkb:statedBy :Ion . :Ion bkb:reliability 2 ; rdfs:label 'Ion' ."
FILMS = """:v a media:Video ; media:creator "BBC" ; media:start 0 ; media:end 40 ; media:locator "v.mp4" .
:s a media:Scene ; media:partOf :v ; media:start 0 ; media:end 30 ; media:title "La fête sacrée"@fr .
:a media:partOf :s ; media:start 0 ; media:end 10 ; media:transcript "a drum and 太鼓" ; media:depicts :Tsamiko .
:b media:partOf :s ; media:start 10 ; media:end 30 ; media:description "The song"@en .
:Tsamiko rdfs:subClassOf :Dance ; rdfs:label "Tsamiko" . :Dance rdfs:label "line dance"@en .
"""


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        content = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(PREFIXES.encode() * name.endswith(".ttl") + content)
        return tmp_path / name

    return save


def written(result, format):
    result.write(out := BytesIO(), format)
    return out.getvalue()


def check(result):
    for format in {"table", "csv", "json", "turtle"}.intersection(result.formats):
        content = written(result, format)
        if format == "json":
            json.loads(content)
        elif format == "turtle":
            list(pyoxigraph.parse(content, pyoxigraph.RdfFormat.TURTLE))


def use(museum):
    check(museum.recommend(museum.collection.names[:1]))
    check(museum.rules(unfiltered=True))
    check(museum.counts())
    check(museum.interests(museum.log.visitor_names[0], seen=museum.collection.names[:2]))
    if museum.log.is_ordered.any():
        check(museum.trips())
    check(museum.groups(members=True))


def test_logs_and_baskets(saved):
    samples = [text.encode() for text in (LOG, TRIPS, *BASKETS)]
    fuzz(lambda data: use(ontoprob.visitors(saved("log.csv", data))), samples, 6, words=HEADERS)


def test_tables_of_items(saved):
    log = saved("log.csv", LOG)
    fuzz(lambda data: use(ontoprob.visitors(log, saved("items.csv", data))), [ITEMS], 3, words=HEADERS)


def test_logs_in_rdf(saved):
    words = ["vis:trip", "vis:Visit", "vis:Exhibit", "[]", '""', '"NaN"^^xsd:double', '"INF"^^xsd:double', ":lat"]
    fuzz(lambda text: use(ontoprob.visitors(saved("log.ttl", text))), [VISITS], 5, words=words)


def test_counts(saved):
    def run(data):
        museum = ontoprob.visitors(saved("counts.ttl", data))
        check(museum.recommend(museum.collection.names[:1]))
        check(museum.counts())

    fuzz(run, [written(ontoprob.visitors(saved("log.csv", LOG)).counts(), "turtle")], 8)


@pytest.mark.parametrize(("name", "sample"), [("table.csv", ATTRIBUTES), ("table.arff", ARFF)], ids=["csv", "arff"])
def test_tables_of_attributes(saved, name, sample):
    fuzz(lambda data: check(ontoprob.groups(saved(name, data), members=True)), [sample.encode()], 8, words=HEADERS)


def test_names_of_items_and_concepts(saved):
    museum = ontoprob.visitors(saved("log.ttl", VISITS))

    def run(text):
        item, concept, visitor, language = [*text.split("|"), "", "", ""][:4]
        check(museum.recommend([item], likes=[concept], visitor=visitor))
        check(museum.interests(visitor, like=[item], language=language))

    fuzz(run, [":jug|Vase|:Anna|en", "Wine jug|<http://example.org/Work>|http://example.org/Bo|ελ"], 10)


def explore(path):
    check(world := scenes.build(path))
    entity = world.to_polars()["subject"][0]
    scenes.related(world, entity=entity).draw()
    check(scenes.possible(world, entity=entity))
    if path.suffix != ".ttl":
        check(scenes.judge(world, scene=path))


@pytest.mark.parametrize(("name", "samples"), [("a.csv", TRIPLES), ("a.json", GENOME)], ids=["csv", "json"])
def test_scene_graphs(saved, name, samples):
    words = ["null", '""', "[]", "{}", "count", "image", "scene_graph", "object_x", '"\\ud800"', "not", "is"]
    fuzz(lambda data: explore(saved(name, data)), [text.encode() for text in samples], 8, words=words)


def test_built_graphs(saved):
    world = scenes.build(saved("a.csv", TRIPLES[1]), saved("a.json", GENOME[0]))
    fuzz(lambda data: explore(saved("world.ttl", data)), [written(world, "turtle")], 8)


def test_phrases_about_scenes(saved):
    world = scenes.build(saved("a.csv", TRIPLES[1]))

    def run(text):
        entity, query, given = [*text.split("|"), "", ""][:3]
        check(scenes.possible(world, entity=entity, query=query, given=given))

    fuzz(run, ["vase|window, not vase on table|table", "Table|not window|not table by window"], 10, words=["not "])


def test_rules_in_rdf(saved):
    def run(text):
        base = bkb.load(saved("base.ttl", text))
        str(base.check())
        base.draw()
        check(base.update())
        check(base.revise())

    words = ["bkb:sourceOf", "bkb:if", "bkb:statedBy", "[]", '""', '"INF"^^xsd:double', ":dance", ":leaps"]
    fuzz(run, [RULES, RULES + STATED], 30, words=words)


def test_findings(saved):
    base = bkb.load(saved("base.ttl", RULES))
    samples = ["dance=Tsamiko", ":leader = leaps|<http://example.org/dance>=:Tsamiko"]
    fuzz(lambda text: check(base.update(text.split("|"), targets=text.partition("=")[0])), samples, 50)


def test_queries(saved):
    index = ontoprob.index(saved("films.ttl", FILMS))
    samples = ["drum sacree 太鼓", '(song OR "line dance") AND NOT drum', "creator:(bbc) <http://example.org/Dance>"]
    words = [" AND ", " OR ", " NOT ", "title:", "the", "«", "-", "*"]
    fuzz(lambda text: check(index.search(text)), samples, 150, words=words)


def test_archives(saved):
    def run(text):
        index = ontoprob.index(saved("films.ttl", text), cache=False)
        for query in ("drum dance", "song OR NOT creator:bbc"):
            check(index.search(query))

    fuzz(run, [FILMS], 8, words=["media:partOf", ":v", ":a", "[]", '""', '"INF"^^xsd:double', "@zz", "media:Still"])
