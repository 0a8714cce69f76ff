"""Graphs, bases and queries against the enumeration of worlds."""

import itertools
import math
from graphlib import TopologicalSorter
from random import Random
from xml.etree import ElementTree

import numpy as np
import pytest
import rdflib

import ontoprob
from ontoprob.bundled import ONTOLOGIES
from ontoprob.toolkits import scenes
from ontoprob.toolkits.scenes.measures import measures
from ontoprob.toolkits.scenes.possibilistic import PossibilisticGraph

SC = rdflib.Namespace("https://w3id.org/ontoprob/scenes#")
RULES = pytest.mark.parametrize("combine", [min, math.prod])


def random_graph(random):
    order = random.sample(range(size := random.randint(1, 6)), size)
    parents = {own: tuple(random.sample(order[:at], random.randint(0, min(at, 3)))) for at, own in enumerate(order)}
    tables = []
    for own in range(size):
        degrees = (random.choice([0, 0, 0.3, 0.3, 0.6, 1, random.random()]) for _ in range(2 ** len(parents[own])))
        rows = [random.sample([1.0, degree], 2) for degree in degrees]
        tables.append(np.reshape(rows, [2] * (len(parents[own]) + 1)))
    return PossibilisticGraph(tuple(parents[own] for own in range(size)), tuple(tables))


def distribution(graph, combine):
    def cell(world, own):
        return graph.tables[own][tuple(world[each] for each in (*graph.parents[own], own))]

    worlds = itertools.product((0, 1), repeat=len(graph))
    return {world: combine([cell(world, own) for own in range(len(graph))]) for world in worlds}


def holds(world, literals):
    return all(world[variable] == value for variable, value in literals)


def enumerated(graph, query, evidence, combine):
    """Conditions every world, as the definitions do. None if the evidence is impossible."""
    kept = {world: degree for world, degree in distribution(graph, combine).items() if holds(world, evidence)}
    if not (top := max(kept.values(), default=0)):
        return None
    given = {world: 1 if x == top else x if combine is min else x / top for world, x in kept.items()}
    best = [max((x for w, x in given.items() if holds(w, query) == side), default=0) for side in (True, False)]
    return best[0], 1 - best[1]


@RULES
def test_graph_and_base_give_every_world_the_same_possibility(combine):
    for seed in range(150):
        graph = random_graph(Random(seed))
        base = list(graph.base())
        for world, degree in distribution(graph, combine).items():
            broken = [1 - each.necessity for each in base if not any(holds(world, [x]) for x in each.literals)]
            assert combine([1, *broken]) == pytest.approx(degree, abs=1e-12), seed


def test_the_listed_degrees_cover_each_row_of_each_table():
    for seed in range(40):
        graph = random_graph(Random(seed))
        listed = list(graph.conditionals())
        for world, own in itertools.product(distribution(graph, min), range(len(graph))):
            rows = {(x.if_false, x.if_true) for x in listed if x.variable == own and holds(world, x.given)}
            assert rows == {tuple(graph.tables[own][tuple(world[each] for each in graph.parents[own])])}


@RULES
def test_queries_equal_enumeration(combine):
    refused = 0
    for seed in range(80):
        graph = random_graph(random := Random(seed))
        evidence, *queries = (
            [(random.randrange(len(graph)), random.random() < 0.5) for _ in range(random.randint(least, 2))]
            for least in (0, 1, 1, 1)
        )
        expected = [enumerated(graph, query, evidence, combine) for query in queries]
        if expected[0] is None:
            refused += 1
            with pytest.raises(ontoprob.EvidenceError):
                measures(graph, queries, evidence, is_product=combine is not min)
        else:
            found = measures(graph, queries, evidence, is_product=combine is not min)
            assert np.array(found) == pytest.approx(np.array(expected), abs=1e-12), seed
    assert 0 < refused < 40


def test_degrees_follow_from_the_counts(rooms):
    rows = scenes.possible(rooms, entity="vase").degrees().to_polars().rows()
    degrees = {(variable, given): pair for variable, given, *pair in rows}
    assert degrees["vase on table", "vase"] == [1, 3 / 8]
    assert degrees["vase near table", "vase"] == [2 / 8, 1]
    assert degrees["vase by window", "vase"] == [1 / 4, 1]
    assert degrees["vase by window", "not vase"] == [0, 1]
    assert degrees["window", "not vase by window, not table by window"] == [1 / 5, 1]
    assert "table under vase" not in {variable for variable, _ in degrees}


def test_answers_in_words_equal_enumeration(rooms):
    found = scenes.possible(rooms, entity="Vase", query="Window, not vase on table", given="not table by window")
    number = found.variables.index
    query = [(number("window"), True), (number("vase on table"), False)]
    evidence = [(number("table by window"), False)]
    expected = [x for combine in (min, math.prod) for x in enumerated(found.graph, query, evidence, combine)]
    assert found.to_polars().row(0)[1:] == pytest.approx(expected)
    assert 0 < expected[2] < 1


def test_a_seed_gives_one_acyclic_graph_within_the_depth(write):
    random = Random(0)
    pairs = [*itertools.product("abcdef", repeat=2), ("f", "g"), ("g", "h")]
    text = "".join(f"{s},by,{o},{random.randint(1, 9) + 50 * (o > 'f')}\n" for s, o in pairs)
    world, graphs = scenes.build(write("ring.csv", "subject,predicate,object,count\n" + text)), []
    for seed in (0, 0, 1, 2):
        found = scenes.possible(world, entity="a", query="b", top=5, seed=seed)
        TopologicalSorter(dict(enumerate(found.graph.parents))).prepare()
        assert all((table.max(axis=-1) == 1).all() for table in found.graph.tables)
        assert "g" in found.variables and "h" not in found.variables
        graphs.append(frozenset(found.variables))
    assert graphs[0] == graphs[1] and len(set(graphs)) > 1


def test_rdf_holds_the_base_in_declared_terms_and_no_probability(rooms):
    found = scenes.possible(rooms, entity="vase", query="window", given="not vase on table")
    graph = found.to_graph()

    def words(clause, link, sign):
        return {sign + str(graph.value(each, rdflib.RDFS.label)) for each in graph.objects(clause, link)}

    clauses = graph.subject_objects(SC.necessity)
    written = {(frozenset(words(x, SC.affirms, "") | words(x, SC.denies, "not ")), float(n)) for x, n in clauses}
    assert written == {(frozenset(text.split(" or ")), n) for text, n in found.base().to_polars().rows()}
    assert "probab" not in graph.serialize().lower()
    vocabulary = rdflib.Graph().parse(ONTOLOGIES / "scenes.ttl")
    everything = graph + scenes.build(rooms).to_graph() + scenes.judge(rooms, scene=rooms).to_graph()
    assert {term for triple in everything for term in triple if term in SC} <= set(vocabulary.subjects())


def test_a_scene_is_judged(rooms, write):
    lines = "cup,on,table\ntable,on,cup\nvase,is on a,shelf\nyak,on,table\n"
    rows = scenes.judge(rooms, scene=write("new.csv", "subject,predicate,object\n" + lines)).to_polars()
    assert rows.select("subject", "count", "possibility", "verdict").rows() == [
        ("table", 0, pytest.approx(1 / 25), "implausible"),
        ("cup", 16, 1, "plausible"),
        ("vase", 0, 1, "plausible"),
        ("yak", 0, None, "unknown"),
    ]


def test_names_stay_text_in_a_picture(write):
    path = write("odd.csv", "subject,predicate,object\n<b>,a&b,</svg>\n")
    for found in (scenes.related(path, entity="<b>"), scenes.possible(path, entity="<b>")):
        assert {"<b>", "</svg>"} <= set(ElementTree.fromstring(found.draw().svg).itertext())


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"entity": "vaze"}, "unknown-entity"),
        ({"entity": "window"}, "unknown-entity"),
        ({"entity": "vase", "query": "cup"}, "unknown-entity"),
        ({"entity": "vase", "given": "vase on table, not table"}, "impossible-evidence"),
        ({"entity": "vase", "depth": 0}, "bad-option"),
    ],
)
def test_faults(rooms, options, code):
    with pytest.raises(ontoprob.OntoprobError) as caught:
        scenes.possible(rooms, **options)
    assert caught.value.code == code


def test_a_query_may_be_written_as_a_sentence(rooms):
    found = scenes.possible(rooms, entity="vase", query="The vase is on a table and not window").to_polars()
    assert found["query"].to_list() == ["vase on table, not window"]
