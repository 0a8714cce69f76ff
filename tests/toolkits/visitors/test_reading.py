"""Logs and collections, as people keep them."""

import numpy as np
import pytest

import ontoprob
from tests.formats.tables.test_sheets import workbook

CLEAN = """visitor,item,time,dwell
Anna,a,2024-06-21 10:00:00,90
Anna,b,2024-06-21 10:05:00,1300
Bo,b,2024-06-22 14:00:00,45
"""
TRIPS = [("Anna", ["a", "b"]), ("Bo", ["b"])]
TEN = 1718964000
"""21 June 2024 at 10:00."""
TURTLE = """
@prefix : <http://example.org/> . @prefix vis: <https://w3id.org/ontoprob/visitors#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix schema: <http://schema.org/> .
"""
WORKS = """
:Painting rdfs:subClassOf :Work . :Vase rdfs:subClassOf :Work . :Statue rdfs:subClassOf :Work .
:milkmaid a :Painting ; rdfs:label "The Milkmaid" ; :creator :vermeer ; :subject :kitchens ; :height 45 .
:amphora a :Vase ; :identifier "A-7" ; :subject :wine ; :height 60 .
:david a :Statue . :vermeer a :Person ; rdfs:label "Vermeer" .
:kitchens skos:broader :food . :wine skos:broader :food .
"""


@pytest.fixture
def read(tmp_path):
    def read(*texts, **options):
        paths = [tmp_path / f"{n}.{'ttl' if text.startswith(TURTLE) else 'csv'}" for n, text in enumerate(texts)]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode())
        return ontoprob.visitors(*paths, **options)

    return read


def trips_of(museum):
    log, labels = museum.log, np.array(museum.collection.labels)
    paths = [part.tolist() for part in np.split(labels[log.items], log.starts[1:-1])]
    return sorted(zip(log.visitor_names.fill_null("").gather(log.visitors), paths, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "Visits in June\n\n" + CLEAN.replace(",", ";").replace("1300", "1.300,0"),
        CLEAN.replace("visitor,item,time,dwell", "User ID,Exhibit,Timestamp,Duration (s)"),
        CLEAN.replace("time", "Scanned at"),
        CLEAN.replace("Anna,b", "ANNA,b").replace(" 1", "T1").replace(":00,", ":00Z,"),
        CLEAN.replace("2024-06-21", "21/06/2024").replace("2024-06-22", "22/06/2024"),
        CLEAN.replace(",90", ",1:30").replace(",1300", ",PT21M40S"),
        CLEAN.replace(" ", ",").replace("time", "date,time"),
        f"user,item,time,dwell_min\nAnna,b,{TEN + 300}000,21.666667\nAnna,a,{TEN}000,1.5\nBo,b,1719064800000,0.75\n",
    ],
)
def test_one_log_in_many_spellings(read, text):
    museum = read(text)
    assert trips_of(museum) == TRIPS
    assert museum.log.times.tolist() == [TEN, TEN + 300, TEN + 28 * 3600]
    assert museum.log.dwells.tolist() == pytest.approx([90, 1300, 45])


def test_a_pause_starts_a_trip_unless_trips_are_named(read):
    rows = "u1,a,2024-06-21 10:00,1\nu1,b,2024-06-21 19:00,1\nU1,c,2024-06-21 19:05,1\n"
    assert trips_of(read("visitor,item,time,age\n" + rows)) == [("U1", ["c"]), ("u1", ["a"]), ("u1", ["b"])]
    assert trips_of(read("visitor,item,time,trip\n" + rows)) == [("U1", ["c"]), ("u1", ["a", "b"])]


def test_columns_that_hold_for_a_whole_trip_are_traits(read):
    traits = read(
        "who,stop,age,photos\nA,x,child,1\nA,y,,2\nB,x,,1\n", columns={"visitor": "who", "item": "stop"}
    ).log.traits
    assert traits.to_dict(as_series=False) == {"age": ["child", None]}


@pytest.mark.parametrize(
    "text",
    [
        "milk,tea\ntea\njam,milk,tea\n",
        "My shop\n\nmilk;TEA;\ntea;;\njam; milk;tea\n",
        "basket,item 1,item 2,item 3\n1,milk,tea\n2,tea\n3,jam,milk,tea\n",
        'basket,items\n1,"milk, tea"\n2,tea\n3,jam;milk;tea\n',
        TURTLE + "[] a vis:Basket ; vis:item :milk, :tea . [] a vis:Basket ; vis:item :tea . "
        "[] a vis:Basket ; vis:item :jam, :milk, :tea .",
    ],
)
def test_baskets(read, text):
    museum = read(text)
    baskets = sorted(sorted(label.rpartition("/")[2] for label in items) for _, items in trips_of(museum))
    assert baskets == [["jam", "milk", "tea"], ["milk", "tea"], ["tea"]]
    assert not museum.log.is_ordered.any()


@pytest.mark.parametrize(
    "header", ["Items", "Exhibits seen", "0,1,2", "first,second,third", "Basket,,Values\nV1,V2,V3"]
)
def test_a_header_over_baskets_is_left_out(read, header):
    museum = read(header + "\n" + "milk,tea\ntea\njam,milk,tea\n" * 2)
    assert (sorted(museum.collection.labels), museum.log.trip_count) == (["jam", "milk", "tea"], 6)
    assert [fault.code for fault in museum.warnings] == ["visits-left-out"]


def test_a_sheet_of_notes_is_no_basket(tmp_path):
    log = [["visitor", "item"], ["Anna", "a"], ["Anna", "b"], ["Bo", "b"]]
    sheets = {"Cover": [["Exported in June"], ["Draft"]], "Log": log, "Shop": [["tea", "jam"], ["tea"]]}
    (tmp_path / "log.xlsx").write_bytes(workbook(sheets))
    museum = ontoprob.visitors(tmp_path / "log.xlsx")
    assert trips_of(museum) == [("", ["tea"]), ("", ["tea", "jam"]), *TRIPS]
    assert "Cover" in museum.warnings[0].message


def test_a_visitor_is_found_in_any_case_unless_the_name_is_a_code(read):
    museum = read(CLEAN.replace("Bo", "T3"))
    assert museum.visitor("ANNA") == museum.visitor("Anna") != museum.visitor("T3")
    with pytest.raises(ontoprob.QueryError):
        museum.visitor("t3")


def test_a_rare_first_basket_is_no_title(read):
    assert read("caviar\nmilk,tea\n").log.trip_count == 2


def test_a_table_of_items_may_have_headers_of_a_log(read):
    collection = read(CLEAN, "id,title,location,date\na,First,Hall,1660\nb,Second,Hall,1661\n").collection
    assert collection.labels == ["First", "Second"] and "location: Hall" in collection.concepts.labels


def test_two_files_of_baskets_stay_apart(read):
    assert read("a,b\n", "a,c\n").log.trip_count == 2


@pytest.mark.parametrize(
    "terms", [("vis:visitor", "vis:item", "vis:time"), ("schema:agent", "schema:object", "schema:startTime")]
)
def test_a_log_in_rdf(read, terms):
    visit = '[] {} :anna ; {} :%s ; {} "2024-06-21T10:0%d:00"^^xsd:dateTime .'.format(*terms)
    museum = read(TURTLE + WORKS + visit % ("amphora", 5) + visit % ("milkmaid", 0) + ':anna :age "child" .')
    assert trips_of(museum) == [("http://example.org/anna", ["The Milkmaid", "amphora"])]
    assert (museum.log.times[0], museum.log.traits.rows()) == (TEN, [("child",)])


def test_a_visitor_is_no_concept(read):
    museum = read(TURTLE + ":anna vis:saw :a, :b . :a :likedBy :anna . :b :likedBy :anna ; :room :hall .")
    assert museum.collection.concepts.labels == ["room: hall"]


def test_the_log_meets_the_graph(read):
    museum = read(
        "visitor,item\nA,the milkmaid\nA,A-7\nB,:amphora\nB,http://example.org/milkmaid\nB,shop\n", TURTLE + WORKS
    )
    collection, concepts = museum.collection, museum.collection.concepts
    assert sorted(collection.labels) == ["The Milkmaid", "amphora", "david", "shop"]
    assert [(fault.code, fault.term) for fault in museum.warnings] == [("items-not-described", "shop")]
    held = {concepts.labels[n] for n in concepts.members[collection.find([":milkmaid"])].indices}
    assert held == {"Painting", "Work", "creator: Vermeer", "subject: kitchens", "subject: food"}
    above = {(concepts.labels[a], concepts.labels[b]) for a, b in zip(*concepts.above.nonzero(), strict=True)}
    assert ("subject: wine", "subject: food") in above and len(above) == 5


def test_a_table_of_items_adds_to_the_graph(read):
    collection = read(
        CLEAN, "id,title,room,lat,lon\nA-7,,Hall,0,0\na,First,Hall,0,1\nb,,Attic,,\n", TURTLE + WORKS
    ).collection
    vase, first = collection.find(["amphora", "First"])
    assert np.linalg.norm(collection.positions[vase] - collection.positions[first]) == pytest.approx(111.2)
    assert collection.concepts.members[:, [collection.concepts.labels.index("room: Hall")]].sum() == 2


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        ([CLEAN.replace("item", "thing")], "No column is known as the item"),
        ([CLEAN.replace("visitor", "name")], "No column is known as the visitor"),
        ([CLEAN.replace(",90", ",soon")], 'row 2, column "dwell"'),
        ([CLEAN.replace(",90", ",-90")], "is negative"),
        ([CLEAN.replace("1300", '"1,300"')], "could be 1300 or 1.3"),
        (["visitor,item,time\nA,a,01/02/2024 10:00\n"], "--dates"),
        (["visitor,item\nA,Jug\n", TURTLE + ':a rdfs:label "Jug" . :b rdfs:label "Jug" .'], "fits both :a and :b"),
        ([TURTLE + '[] vis:visitor :anna ; vis:item :a ; vis:dwell "long" .'], "is no dwell"),
        ([""], "no visits"),
        (["visitor,item\n"], "no visits"),
    ],
)
def test_faults_name_their_cause(read, texts, words):
    with pytest.raises(ontoprob.FileError, match=words):
        read(*texts).recommend()
