import csv
import re
import sys
from collections import defaultdict

import pytest

from ontoprob.formats import import_

HEADER = "X:1\nT:Café\nR:reel\nM:4/4\nL:1/8\nK:G\n"
PLAIN = HEADER + "D|G>A B>c d2 gG|(3ABc d2- d2 z2|E<F G2 A4|\n"


def test_features_are_as_defined(tunes):
    columns = "onsets144", "steps", "contour", "first_degree", "last_degree", "n_notes", "max_leap", "dotting", "tuplet"
    assert [tuple(bar[each] for each in columns) for bar in tunes.bars("a.abc", PLAIN)] == [
        ("0 27 36 63 72 108 126", "0 1 2 3 4 7 0", "UD", 1, 1, 7, "wide", "dotted", 0),
        ("0 12 24 36", "1 2 3 4", "US", 2, 5, 4, "step", "even", 1),
        ("0 9 36 72", "-2 -1 0 1", "US", 6, 2, 4, "step", "snap", 0),
    ]


@pytest.mark.parametrize(
    "body",
    [
        'D|:"G"(G>A) {c}B>c ~d2 !trill!gG|1 (3ABc d2- d2 x2:|2 E<F HG2 A4|]',
        "D|(G>{B}A) B>^c [d2G2] g.G|\\\n% A remark\n((3ABc) d4 z2|\nw: la la\n[L:1/4] E/<F/ G A2||",
        "D|G3/2A/ B3/2c/ d2 gG|\n\n(3:2:3ABc d4 z2|\n\nE/F3/2 G2 A4\\\n|\n\nCollected in a faded cabbage bed.",
        "V:1\nD|G>A B>c d2 gG|\nV:2\nz|C8|\nV:1\n(3ABc d4 z2|E<F G2 A4 & C8|",
    ],
)
def test_other_spellings_give_the_same_bars(tunes, body):
    assert tunes.bars("b.abc", HEADER + body) == tunes.bars("a.abc", PLAIN)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("\n", "\r\n").encode("cp1252"),
        PLAIN.replace("\n", "\r").encode("utf-16"),
        PLAIN.replace("é", "\\'e").replace("X:1\n", "").replace("4/4", "C"),
    ],
)
def test_files_as_they_are_saved(tunes, content):
    expected = tunes.facts(tunes.run("a.abc", PLAIN))
    assert expected["a"] == {"type": "Tune", "label": "Café", "metre": "fourFour", "key": "G"}
    assert tunes.facts(tunes.run("a.ABC", content)) == expected


def test_rhythms_get_the_names_of_the_model(tunes):
    facts = tunes.facts(tunes.run("a.abc", HEADER + "GABc defg|G2 B2 d4|G7 A|"))
    assert [facts[f"a-{bar}"]["rhythm"] for bar in range(3)] == ["r01", "r09", "other"]
    assert (facts["a-2"]["bar"], facts["a-2"]["followsBar"], facts["a-2"]["barOf"]) == ("2", "a-1", "a")


def test_a_book_keeps_its_good_tunes(tunes):
    imported = tunes.run("book.abc", PLAIN + "\nX:2\nT:Waltz\nM:3/4\nK:D\nD2 F2 A2|\n\n" + PLAIN)
    assert [name for name, each in tunes.facts(imported).items() if each["type"] == "Tune"] == ["book-1", "book-3"]
    assert [(each.code, each.term, each.line) for each in imported.warnings] == [("unknown-metre", '"Waltz"', 9)]


def test_options_win_over_the_file(tunes):
    facts = tunes.facts(tunes.run("a.abc", PLAIN, metre="C|", key="Ador"))
    assert (facts["a"]["metre"], facts["a"]["key"], facts["a-0"]["firstDegree"]) == ("twoTwo", "Ador", "7")
    slide = tunes.run("a.abc", "X:1\nM:12/8\nK:D\nDEF GAB d3 D3|", cells={"12/8": "6/8"})
    assert tunes.facts(slide)["a"]["metre"] == "sixEight"


@pytest.mark.parametrize(
    ("content", "options", "code", "words"),
    [
        ("", {}, "bad-tune", "no K: line"),
        ("<html>Not found</html>", {}, "bad-tune", "no K: line"),
        (HEADER, {}, "bad-tune", "no notes"),
        (PLAIN.replace("1/8", "1/4"), {}, "bad-tune", "fit its metre"),
        (PLAIN.replace("M:4/4\n", ""), {}, "no-metre", "no metre"),
        (PLAIN, {"part": 2}, "bad-tune", "1 part"),
        (PLAIN, {"metre": "fast"}, "bad-option", "no metre"),
        (PLAIN, {"key": "7"}, "bad-option", "no key"),
    ],
)
def test_refusals(tunes, content, options, code, words):
    fault = tunes.refusal("a.abc", content, **options)
    assert fault.code == code
    assert words in fault.message


def test_the_missing_extra_is_named(tunes, monkeypatch):
    monkeypatch.setitem(sys.modules, "music21", None)
    assert len(tunes.bars("a.abc", PLAIN)) == 3
    fault = tunes.refusal("a.mid", b"MThd")
    assert fault.code == "missing-extra"
    assert "pip install 'ontoprob[music]'" in fault.cure


def test_the_supplied_tunes_get_the_triples_of_their_tables(tunes, shared):
    folder = shared / "data/dance_tunes"
    texts = re.split(r"(?m)^(?=X:)", (folder / "tunes.abc").read_text())[1::40]
    names = [re.search("N:id=(.*)", text)[1] for text in texts]
    rows = defaultdict(list)
    for table in "tunes.csv", "bars.csv":
        with (folder / table).open() as source, (tunes.folder / table).open("w", newline="") as out:
            header, *rows[table] = csv.reader(source)
            csv.writer(out).writerows([header, *(row for row in rows[table] if row[0] in names)])
    expected = tunes.facts(import_(tunes.model, *(tunes.folder / table for table in rows)))
    paths = [tunes.save(f"{name}.abc", text) for name, text in zip(names, texts, strict=True)]
    found = tunes.facts(import_(tunes.model, *paths))
    for name in names:
        for facts in expected[name], found[name]:
            kept = {"metre": facts["metre"], "tonic": facts["key"][0]}
            facts.clear()
            facts.update(kept)
    assert len(found) > 700
    assert found == expected


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("G3// A// B7", "G3/4 A1/4 B7"),
        ("(3::2 G2A B6", "G4/3 A2/3 B6"),
        ("(3:4 GAB c4", "G4/3 A4/3 B4/3 c4"),
        ("[d2-G2][Gd]2 [CE]4", "d4 E4"),
        ("G2>>A2 B2<<<c2", "G7/2 A/ B/4 c15/4"),
        ("G2->G2 A4", "G4 A4"),
    ],
)
def test_lengths_are_those_of_the_standard(tunes, written, plain):
    [bar] = tunes.bars("a.abc", HEADER + written)
    assert [bar] == tunes.bars("b.abc", HEADER + plain)
