"""Whatever a foreign file holds, `import_` gives valid RDF or one of our errors."""

import re
from datetime import date, time
from io import BytesIO
from zipfile import ZipFile

import pyoxigraph
import pytest

import ontoprob
from ontoprob.formats import TableOptions
from tests.formats.media import test_elan, test_mpeg7
from tests.formats.music import conftest as music
from tests.formats.music import test_formats as scores
from tests.formats.networks import test_reading as networks
from tests.formats.prowl.sketches import BOOLEAN, Sketch
from tests.formats.tables import conftest as tables
from tests.formats.tables.test_sheets import workbook
from tests.fuzz.mutation import fuzz, mutate

PERFORMANCES = """id,name (en),held at,dance type,date,start,hour,era,month,height,count,filmed,code,class
p1,"Fête, 12"" drum",Slatina,Tsamiko,1998-02-01,1998-02-01 18:30,6:30 pm,1998,1998-02,1.5,12,yes,007,Performance
p2,£5 – fair,Metsovo; Arta,Calus,31 Jan 2024,45322,18:30:10,-500,May 2004,"1,234.5",1e3,no,12,
"""
STEPS = "performance;step;direction;confidence;source\nfair;1;hop;0,9;a\nfair;2;left;0,6;b\nwedding;1;right;80%;\n"
DATED = "Steps\n\nperformance\torder\tdirection\n\t-\t\nfair\t1998-02-01\thop\nfair\t1998-02-03\tleft\nTotal\t\t2\n"
CELLS = ["id", "order", "name", "type", "confidence", "source", "step", "performance", "n/a", "ich:", "urn:a", "<", "%"]
BOOK = workbook({"Performances": [["id", "date", "hour", "height"], [1, date(1998, 2, 1), time(18, 30), 1.5], ["b"]]})
ABC = """%abc-2.1\nL:1/8\n\nX:1\nT:Caf\\'e\nR:reel\nM:4/4\nV:1\nV:2\nK:G\nV:1
D|:"G"(G>A) {c}B>c ~d2 !trill!gG|1 (3ABc [d2G2]- d2 x2:|2 [L:1/4] E/<F/ G [K:Ador] A2|]\nw: la\nV:2\nz|C8|Z2|\n"""
VTT = """WEBVTT\nKind: captions\nLanguage: en\n\nNOTE a\n\none\n00:01.000 --> 00:02.500 line:0
<v Leader>Step <i>left</i> &amp; hop\n\n01:00:02.000 --> 01:00:04.000\n<ruby>舞<rt>mai</rt></ruby> &#233;\n"""
CHAPTERS = "WEBVTT\nKind: chapters\n\n00:00.000 --> 00:09.000\nAll\n\n00:01.000 --> 00:02.000\nPart\n"
SRT = "1\n00:00:00,200 --> 00:00:01,800\n{\\an8}Drums.\n\n2\n00:00:02,500 --> 00:00:04,000\n<b>A leap</b>\n"
RELATIVE = test_mpeg7.point("12", "RelIncr", 'mediaTimeBase="../../../../MediaTime"') + test_mpeg7.lasting("5", "Incr")
BKB = """COMPONENTS: 2\n5 Tempo\nSTATES: 2\n4 Slow\n4 Fast\n4 Step\nSTATES: 1\n3 Hop
5 Tempo\n4 Slow\nSUPPORTS: 1\n0.25 TAIL: 0\n4 Step\n3 Hop\nSUPPORTS: 1\n1e-1 TAIL: 1\n5 Tempo 4 Slow
FREE_SUPPORTS:\n"""
DETERMINED = """<deterministic id="On"><state id="yes"/><state id="no"/><parents>Hose</parents>
<resultingstates>no yes yes</resultingstates></deterministic></nodes>"""
INTERVALS = 'node Age { subtype = interval; states = ("" ""); state_values = (0 5 9); } potential (Age) { }\n'
SCRIPTS = [
    "if any d.s have (Tempo = Slow & ~(Style(d) = Old | Tempo(d,s) = Fast)) [Slow = .9, Fast = 1 - Slow]"
    " else [Slow = .5]",
    "if all s have (Tempo = Fast) [k = MIN(1; CARDINALITY(s) / 4), if any d have (d = Reel1) [Slow = k * .5]"
    " else [Fast = MAX(k, .2)]] else [Slow = 1/3, Fast = 2/3, absurd = 0]",
]
FINDINGS = """(IN-MODULE "/PL-USER/A") ; saved\n(ASSERT (DANCE_LABEL REEL2))\n(ASSERT (BAR_LABEL BAR3))
(ASSERT (AND (= (TEMPO REEL2 |Bar2|) FAST) (NOT (= (STYLE REEL2) OLD)) (NOT (OPENS REEL1 BAR1))))\n"""

_XML_PARTS = re.compile(rb'<(\w+)[^<>]*(?:/>|>.*?</\1>)|(?<=>)[^<>\s][^<>]*|(?<==")[^"<>]*(?=")', re.DOTALL)


def in_xml(data, rng, others, words):
    """Most edits of bytes only break the markup, so this one mostly edits an element, a text or a value."""
    data = data.encode() if isinstance(data, str) else data
    if rng.random() < 0.1:
        return mutate(data, rng, others, words)
    for _ in range(rng.choice((1, 1, 2, 4))):
        part, other = (_XML_PARTS.search(data, rng.randint(0, len(data))) or _XML_PARTS.search(data) for _ in "ab")
        if part:
            edited = part[0] * 2 if part[1] else mutate(part[0], rng, (), words)
            data = data[: part.start()] + rng.choice((b"", other[0], edited, edited)) + data[part.end() :]
    return data


def in_zip(data, rng, others, words):
    """Edits a member, since the checksums refuse most edits of the archive."""
    if rng.random() < 0.2:
        return mutate(data, rng)
    with ZipFile(BytesIO(data)) as old, ZipFile(out := BytesIO(), "w") as new:
        chosen = rng.choice([name for name in old.namelist() if not re.search("theme|docProps", name)])
        for name in old.namelist():
            new.writestr(name, in_xml(old.read(name), rng, (), words) if name == chosen else old.read(name))
    return out.getvalue()


def in_terms(text, rng, others, words):
    """Drops statements of some Turtle, or swaps their names, which leaves it valid."""
    for _ in range(rng.choice((1, 1, 2, 4))):
        names = [*re.finditer(r'(?<= )(?:p?:[\w.]*\w|\d+|"[^"\n]*")(?= [.;\]])', text)]
        old, new = rng.choice(names), rng.choice([rng.choice(names)[0], rng.choice(names)[0], "[]", '""', '"²"', ":"])
        text = text[: old.start()] + new + text[old.end() :]
    lines = text.split("\n")
    return "\n".join(lines[:3] + [line for line in lines[3:] if rng.random() > 0.005])


def importing(path, *others, **options):
    def run(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        check(ontoprob.import_(*others or [path], **options))

    return run


def check(imported):
    imported.write(out := BytesIO())
    triples = pyoxigraph.parse(out.getvalue(), pyoxigraph.RdfFormat.TURTLE, lenient=True)
    assert len(set(triples)) == imported.triples.n_unique()
    assert not imported.triples.null_count().sum_horizontal().item()
    repr(imported).encode()


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model.ttl").write_text(tables.MODEL)
    return tmp_path / "model.ttl"


def dance(folder, version, script=SCRIPTS[0]):
    variables = {"d": "Dance", "e": "Dance", "t": "Bar", "s": "Bar"}
    sketch = Sketch(folder, {"Dance": "Reel1", "Bar": "Bar1 Bar2"}, variables, version, ["Bar"])
    sketch.node("Tempo(d,t)", "Slow Fast", script, ["Tempo(d,s)", "Style(d)"])
    sketch.node("Style(d)", "Old New", "[Old = .5, New = .5]", link="style" if version == 2 else None)
    sketch.node("Source(d)", "Dance")
    contexts = ["Eq(e, Source(d))", "Not(Eq(d, e))", "Exists(s, Or(Eq(Tempo(e, s), Slow), Eq(s, t)))"]
    sketch.node(
        "Opens(d,t)", BOOLEAN, "if any e have (Style = Old) [true = 1] else [false = 1]", ["Style(e)"], contexts
    )
    sketch.lines += [":Reel1 :style :Old ."] * (version == 2)
    return sketch


FILES = {
    "a.bif": ([networks.BIF, networks.JAVA_BAYES], mutate),
    "a.net": ([networks.NET + INTERVALS, networks.FILES["class.net"]], mutate),
    "a.xmlbif": ([networks.XMLBIF], in_xml),
    "a.xdsl": ([networks.XDSL.replace("</nodes>", DETERMINED)], in_xml),
    "a.bkb": ([BKB], mutate),
    "a.vtt": ([VTT, CHAPTERS], mutate),
    "a.srt": ([SRT.encode()], mutate),
    "a.eaf": ([test_elan.LESSON], in_xml),
    "a.mp7": ([test_mpeg7.document(test_mpeg7.NEWS), test_mpeg7.nested(RELATIVE)], in_xml),
}
TUNES = {
    "a.abc": ([ABC, scores.ABC], mutate),
    "a.musicxml": ([scores.musicxml()], in_xml),
    "a.mxl": ([scores.mxl()], in_zip),
    "a.mid": ([scores.midi(), scores.midi(backing=True, start=1680)], mutate),
}


@pytest.mark.parametrize("name", FILES)
def test_networks_bases_and_annotations(name, tmp_path):
    samples, change = FILES[name]
    (empty := tmp_path / "empty.ttl").write_text("<urn:a> a <urn:B> .")
    fuzz(importing(tmp_path / name, empty, tmp_path / name), samples, 12, change=change)


@pytest.mark.parametrize("name", TUNES)
def test_tunes(name, tmp_path):
    samples, change = TUNES[name]
    run = importing(tmp_path / name, music.MODEL, tmp_path / name)
    fuzz(run, samples, 2, change=change)


@pytest.mark.parametrize(
    ("name", "samples", "change"),
    [("performances.csv", [PERFORMANCES], mutate), ("steps.csv", [STEPS, DATED], mutate), ("a.xlsx", [BOOK], in_zip)],
    ids=["performances", "steps", "workbook"],
)
def test_tables(name, samples, change, model, tmp_path):
    fuzz(importing(tmp_path / name, model, tmp_path / name), samples, 3, change=change, words=CELLS)


def test_options_of_tables(model, tmp_path):
    (table := tmp_path / "steps.csv").write_text(STEPS)
    names = ["", "step", "steps", "steps.step", "performance", "direction", "confidence", "source", "hop", "Step"]
    names += ["follows", "label", "type", "ich:year", "rdf:type", "height", "<urn:x>", "a b", ",", "(", "utf-16", "hex"]

    def change(options, rng, *_):
        def name():
            return mutate(rng.choice(names), rng) if rng.random() < 0.1 else rng.choice(names)

        pairs = ["classes", "columns", "cells", "split", "order", "confidences"]
        drawn = {each: {name(): name()} for each in pairs} | {"source": name(), "encoding": name()}
        drawn |= {each: [name()] for each in ("ids", "skip", "new", "groups")}
        return dict(rng.sample(sorted(drawn.items()), rng.choice((1, 1, 2))))

    fuzz(lambda options: check(ontoprob.import_(model, table, tables=TableOptions(**options))), [{}], 5, change=change)


@pytest.mark.parametrize("version", [1, 2])
def test_prowl_models(version, tmp_path):
    [project] = dance(tmp_path, version).files()
    owl = project.with_suffix(".owl")
    fuzz(importing(owl, project), [owl.read_text()], 10, change=in_terms)


def test_prowl_scripts(tmp_path):
    words = ["if", "any", "all", "have", "else", "absurd", "CARDINALITY()", "MAX", "Tempo", "t", "Bar1", "[", "]"]
    fuzz(lambda script: check(ontoprob.import_(*dance(tmp_path, 1, script).files())), SCRIPTS, 15, words=words)


@pytest.mark.parametrize("place", [0, 1], ids=["project", "findings"])
def test_prowl_projects_and_findings(place, tmp_path):
    files = dance(tmp_path, 1).files("")
    files[1].write_text(FINDINGS)
    fuzz(importing(files[place], *files), [files[place].read_text()], 10)
