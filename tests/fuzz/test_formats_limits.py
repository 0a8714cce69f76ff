"""Small files that stand for huge ones, and long runs of one character: each is read or refused at once."""

import gzip
import struct
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
import xlsxwriter

import ontoprob
from ontoprob.formats.tables import workbooks
from tests.formats.media import test_mpeg7 as mpeg7
from tests.formats.music import test_formats as scores
from tests.formats.prowl.sketches import BOOLEAN, Sketch
from tests.fuzz.mutation import HANG_SECONDS, _limit

RUN = 200_000
TUNE, CUE = "X:1\nM:4/4\nK:G\n", "00:01.000 --> 00:02.000\n"


def wide_node(parents, copies=1):
    nodes = "".join(f'node p{n} {{ states = ("a" "b"); }} potential (p{n}) {{}}' for n in range(parents))
    given = " ".join(f"p{n}" for n in range(parents))
    return nodes + "".join(
        f'node c{n} {{ states = ("a" "b"); }} potential (c{n} | {given}) {{}}' for n in range(copies)
    )


def stray_cell(row, column, value="x"):
    with xlsxwriter.Workbook(out := BytesIO()) as book:
        sheet = book.add_worksheet("Performances")
        sheet.write_column(0, 0, ["id", "p1"])
        sheet.write(row, column, value, book.add_format({"bold": True}))
    return out.getvalue()


def packed_score(size):
    with ZipFile(out := BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("META-INF/container.xml", '<container><rootfile full-path="a.xml"/></container>')
        archive.writestr("a.xml", b" " * size)
    return out.getvalue()


def nested_segments(depth):
    inner = ""
    for _ in range(depth):
        inner = mpeg7.segment("", inner)
    return mpeg7.document(mpeg7.segment("", inner, tag="Video"))


CASES = {
    "many cells.net": (lambda: wide_node(26), "table-too-large"),
    "many rows.net": (lambda: wide_node(25), "table-too-large"),
    "many tables.net": (lambda: wide_node(20, copies=50), "table-too-large"),
    "open family.net": (lambda: f"potential ({'a ' * RUN} {{}}", "syntax"),
    "huge weights.net": (
        lambda: 'node a { states = ("a" "b"); } potential (a) { data = (1e308 1e308); }',
        "bad-network",
    ),
    "open strings.bif": (lambda: "// \n" + '\\"' * RUN, "syntax"),
    "long count.bif": (lambda: f"variable a {{ type discrete [{'9' * RUN}] {{ a }}; }}", "bad-network"),
    "deep.xmlbif": (lambda: "<a>" * 2001 + "</a>" * 2001, "file-too-deep"),
    "long number.bkb": (lambda: f"COMPONENTS: 1\n1 a\nSTATES: 1\n1 b\n1 a\n1 b\nSUPPORTS: 1\n{'0' * RUN}", "syntax"),
    "long reference.vtt": (lambda: f"WEBVTT\n\n{CUE}&#{'9' * RUN};", None),
    "dashes.srt": (lambda: f"{CUE}1:00{'-' * RUN}", None),
    "deepest.mp7": (lambda: nested_segments(100), None),
    "deep.mp7": (lambda: nested_segments(101), "file-too-deep"),
    "broken rhythm.abc": (lambda: f"{TUNE}G4{'>' * RUN}A4|", None),
    "open fields.abc": (lambda: f"{TUNE}G8|{'[r:' * RUN}", None),
    "repeats.abc": (lambda: f"{TUNE}|{':' * RUN}G8{':' * RUN}|1-999999999 Z999999999|", None),
    "long tuplet.abc": (lambda: f"{TUNE}(999999999G8|", "bad-tune"),
    "large.abc.gz": (lambda: gzip.compress(b" " * (21 << 20), 1), "file-too-large"),
    "large.mxl": (lambda: packed_score(21 << 20), "file-too-large"),
    "long note.musicxml": (lambda: scores.musicxml().replace(">18<", ">999999999<"), None),
    "far corner.xlsx": (lambda: stray_cell(1_048_575, 16_383), "file-too-large"),
    "far cell.xlsx": (lambda: stray_cell(1_048_575, 200), "file-too-large"),
    "far format.xlsx": (lambda: stray_cell(1_048_575, 16_383, None), None),
    "wide.csv": (lambda: "id" + ",a" * 2000 + "\np1\n", "file-too-large"),
    "padded.csv": (lambda: "id" + ",a" * 1999 + "\n" * RUN, "file-too-large"),
    "brackets.csv": (lambda: f"id,name,{'[' * RUN},{'_' * RUN}\np1,a,b,c\n", None),
    "long cell.csv": (lambda: f'id,name\np1,12" {"a" * RUN}\n', None),
}


@pytest.mark.parametrize("name", CASES)
def test_a_file_at_a_limit(name, tmp_path):
    make, expected = CASES[name]
    content, code = make(), None
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    try:
        with _limit(HANG_SECONDS):
            ontoprob.import_(path)
    except ontoprob.OntoprobError as error:
        code = error.code
    assert code == expected


def test_a_workbook_is_measured_unpacked(tmp_path, monkeypatch):
    (path := tmp_path / "a.xlsx").write_bytes(stray_cell(1, 1))
    monkeypatch.setattr(workbooks, "MAX_BYTES", 2 * path.stat().st_size)
    with pytest.raises(ontoprob.LimitError, match="unpacked"):
        ontoprob.import_(path)


def test_a_context_that_doubles_at_each_level(tmp_path):
    sketch = Sketch(tmp_path, {"Dance": "Reel"}, {"d": "Dance"})
    sketch.node("Fast(d)", BOOLEAN, "[true = 1]")
    sketch.say(":Fast_MFrag p:hasContextNode :c0")
    for level in range(28):
        operands = (f"[ p:hasArgNumber {number} ; p:hasArgTerm :c{level + 1} ]" for number in (1, 2))
        sketch.say(f":c{level} p:isContextInstanceOf :and ; p:hasArgument {', '.join(operands)}")
    sketch.node("Slow(d)", BOOLEAN, "[true = 1]", ["Fast(d)"])
    sketch.say(":Slow_MFrag p:hasContextNode :c0")
    with _limit(HANG_SECONDS):
        [warning] = ontoprob.import_(*sketch.files()).warnings
    assert "more than 5,000 calls and operators" in warning.message


def old_workbook(last_row):
    """An .xls of one column, whose sheet declares `last_row`: a stream of BIFF8 records in a compound file."""

    def record(kind, form="", *values):
        return struct.pack(f"<HH{form}", kind, struct.calcsize(f"<{form}"), *values)

    book = record(0x809, "HH12x", 0x600, 5) + record(0x85, "IxxBx12s", 52, 12, b"Performances") + record(0xA) + bytes(4)
    book += record(0x809, "HH12x", 0x600, 16) + record(0x200, "IIHH2x", 0, last_row, 0, 200)
    book += b"".join(record(0x204, "H4xHx2s", row, 2, text) for row, text in enumerate([b"id", b"p1"])) + record(0xA)
    entries = [("Root Entry", 5, 1, -2, 0), ("Workbook", 2, -1, 2, 4096)]
    folder = b"".join(
        struct.pack("<64sHBxiii36xiQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, -1, -1, child, start, size)
        for name, kind, child, start, size in entries
    )
    header = struct.pack("<8s16x5H10x9i", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6, *_SECTORS)
    chain = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    return header.ljust(512, b"\xff") + chain.ljust(512, b"\xff") + folder.ljust(512, b"\0") + book.ljust(4096, b"\0")


_SECTORS = 1, 1, 0, 4096, -2, 0, -2, 0, 0
"""One sector of chains, at 0; the folder at 1; no small streams."""


def test_an_old_workbook_that_declares_billions_of_rows(tmp_path):
    (path := tmp_path / "a.xls").write_bytes(old_workbook(2))
    assert "1 row of ich:Performance" in repr(ontoprob.import_(path))
    path.write_bytes(old_workbook(4_000_000_000))
    with pytest.raises(ontoprob.FileError, match="not a workbook"):
        ontoprob.import_(path)
