"""One tune, written here in each format without music21."""

import gzip
import random
import struct
from io import BytesIO
from zipfile import ZipFile

import pytest

import ontoprob
from ontoprob.formats import import_
from ontoprob.formats.music import files

ABC = "X:1\nM:4/4\nL:1/8\nK:D\nA|d2 fd A>B c>d|(3efg f2 e4-|e2 dc B<A G2|F2 z2 D3|]"
# The letter, octave and length of each note, in twelfths of a quarter note. ~ ties it to the next.
BARS = [
    "A4:6",
    "D5:12 F5:6 D5:6 A4:9 B4:3 C5:9 D5:3",
    "E5:4 F5:4 G5:4 F5:12 E5:24~",
    "E5:12 D5:6 C5:6 B4:3 A4:9 G4:12",
    "F4:12 z4:12 D4:18",
]
SEMITONES = {"C": 1, "D": 2, "E": 4, "F": 6, "G": 7, "A": 9, "B": 11}


def notes_of(bar):
    return [(each[0], int(each[1]), int(each[3:].rstrip("~")), each.endswith("~")) for each in bar.split()]


def musicxml(bars=BARS, ends=None):
    measures, is_held = [], False
    for number, bar in enumerate(bars):
        text = (
            "<attributes><divisions>12</divisions><key><fifths>2</fifths></key>"
            "<time><beats>4</beats><beat-type>4</beat-type></time></attributes>"
        ) * (number == 0)
        text += "<harmony><root><root-step>B</root-step></root><kind>minor</kind></harmony>"
        for letter, octave, length, is_tied in notes_of(bar):
            pitch = f"<pitch><step>{letter}</step><alter>{int(letter in 'FC')}</alter><octave>{octave}</octave></pitch>"
            ties = '<tie type="stop"/>' * is_held + '<tie type="start"/>' * is_tied
            text += f"<note>{'<rest/>' if letter == 'z' else pitch}<duration>{length}</duration>{ties}</note>"
            is_held = is_tied
        measures.append(f'<measure number="{number}">{text}{(ends or {}).get(number, "")}</measure>')
    return (
        '<?xml version="1.0"?><score-partwise version="4.0"><part-list><score-part id="P"><part-name/></score-part>'
        f'</part-list><part id="P">{"".join(measures)}</part></score-partwise>'
    )


def mxl():
    with ZipFile(out := BytesIO(), "w") as archive:
        archive.writestr("META-INF/container.xml", '<container><rootfile full-path="score.xml"/></container>')
        archive.writestr("score.xml", musicxml())
    return out.getvalue()


def track(events):
    data, before = b"", 0
    for tick, event in sorted(events, key=lambda each: each[0]):
        data += bytes([0x80 | (tick - before) >> 7, (tick - before) & 0x7F]) + event
        before = tick
    return b"MTrk" + struct.pack(">I", len(data) + 4) + data + b"\0\xff\x2f\0"


def midi(bars=BARS, *, start=0, jitter=0, seed=0, metre=True, sharps=2, backing=False):
    """At 480 ticks to a quarter note. Each note is let go a little early."""
    chance, tick, onset = random.Random(seed), start, None
    events = [(0, b"\xff\x58\4\4\2\x18\x08")] * metre + [(0, b"\xff\x59\2" + bytes([sharps, 0]))]
    for letter, octave, length, is_tied in (each for bar in bars for each in notes_of(bar)):
        onset, tick = tick if onset is None else onset, tick + 40 * length
        if letter != "z" and not is_tied:
            number, onset = 12 * (octave + 1) + SEMITONES[letter], max(0, onset + chance.randint(-jitter, jitter))
            events += [(onset, bytes([0x90, number, 80])), (tick - 20, bytes([0x90, number, 0]))]
        onset = onset if is_tied else None
    tracks = [track(events)]
    for channel, number in [(1, 38), (9, 100)] * backing:  # A bass, and a drum with a high number.
        kinds = (0, 0x90), (100, 0x80)
        beats = [(at + late, bytes([kind | channel, number, 80])) for at in range(0, tick, 480) for late, kind in kinds]
        tracks.insert(0, track(beats))
    return b"MThd" + struct.pack(">IHHH", 6, 1, len(tracks), 480) + b"".join(tracks)


SAME = {
    "plain.musicxml": musicxml(),
    "plain.xml": musicxml().encode("utf-16"),
    "packed.mxl": mxl(),
    "packed.musicxml.gz": gzip.compress(musicxml().encode()),
    "starts-at-once.mid": midi(),
    "starts-after-a-rest.MIDI": midi(start=1680),
    "band.mid": midi(backing=True),
    "says-c-major.mid": midi(sharps=0),
    **{f"played-{seed}.mid": midi(start=1680, jitter=12, seed=seed) for seed in range(3)},
}


@pytest.mark.parametrize("name", SAME)
def test_each_format_gives_the_bars_of_the_abc(tunes, name):
    expected = tunes.bars("a.abc", ABC)
    assert len(expected) == 4
    assert tunes.bars(name, SAME[name]) == expected


@pytest.mark.parametrize(("name", "content"), [("a.xml", musicxml()), ("a.mid", midi())], ids=["xml", "mid"])
def test_each_format_gives_the_triples_of_the_abc(tunes, name, content):
    assert tunes.facts(tunes.run(name, content)) == tunes.facts(tunes.run("a.abc", ABC))


def test_a_pickup_filled_up_with_a_hidden_rest_is_no_bar(tunes):
    hidden = '<note print-object="no"><rest/><duration>42</duration></note>'
    assert tunes.bars("a.musicxml", musicxml(BARS * 2, {5: hidden})) == tunes.bars("a.abc", ABC) * 2


def test_a_strain_that_is_played_again_counts_once(tunes):
    first, second = ([f"D5:24 {letter}{octave}:24" for letter in "CDEFGABD"] for octave in (4, 5))
    played = [*first, *first[:-1], "D4:48", *second, *second] * 2
    written = "X:1\nM:4/4\nL:1/2\nK:D\n|:dC|dD|dE|dF|dG|dA|dB|dD::dc|dd|de|df|dg|da|db|dd:|"
    assert tunes.bars("a.mid", midi(played)) == tunes.bars("a.abc", written)


def test_the_pickup_of_a_repeat_is_no_part_of_the_bar_before(tunes):
    strain = ["A4:12", *["D5:24 F5:24"] * 7, "D5:12 D5:12 D5:12"]
    written = "X:1\nM:4/4\nL:1/4\nK:D\n|:A|" + "d2 f2|" * 7 + "ddd:|"
    assert tunes.bars("a.mid", midi(strain * 2, start=1440)) == tunes.bars("a.abc", written)


def test_what_midi_leaves_open_is_told_and_can_be_given(tunes):
    assert "pickup of 1/8 estimated (--pickup), key estimated (--key)" in tunes.run("a.mid", midi(sharps=0)).summary[0]
    given = tunes.run("a.mid", midi(metre=False), metre="4/4", pickup="1/8", key="D")
    assert "estimated" not in given.summary[0]
    assert tunes.facts(given) == tunes.facts(tunes.run("a.abc", ABC))


BAD = {
    "empty.mid": (b"", "bad-tune"),
    "text.mid": (ABC, "bad-tune"),
    "silent.mid": (midi([]), "bad-tune"),
    "no-metre.mid": (midi(metre=False), "no-metre"),
    "free.mid": (midi(["D5:12 F5:12 A4:12"] * 60, jitter=200), "free-timing"),
    "cut.mid": (midi()[:-90], "bad-tune"),
    "cut.musicxml": (musicxml()[:900], "bad-tune"),
    "timewise.xml": ("<score-timewise/>", "bad-tune"),
    "cut.mxl": (mxl()[:200], "bad-tune"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named(tunes, name):
    fault = tunes.refusal(name, BAD[name][0])
    assert (fault.code, fault.file) == (BAD[name][1], str(tunes.folder / name))


@pytest.mark.parametrize("name", ["a.abc", "a.MID", "a.musicxml"])
def test_a_tune_given_as_rdf_is_sent_to_import(tunes, name):
    with pytest.raises(ontoprob.OntoprobError, match="ontoprob import"):
        ontoprob.load(tunes.save(name, ABC))


def test_a_file_past_the_limit_is_refused(tunes, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 500)
    assert tunes.refusal("a.musicxml", musicxml()).code == "file-too-large"


def test_other_xml_is_an_ontology_and_tables_may_describe_the_tunes(tunes):
    ontology = tunes.save("more.xml", '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"/>')
    table = tunes.save("known.csv", "id,tune for\na,reel\n")
    facts = tunes.facts(import_(tunes.model, ontology, table, tunes.save("a.xml", musicxml())))
    assert (facts["a"]["tuneFor"], facts["a"]["key"], facts["a-0"]["barOf"]) == ("reel", "D", "a")


def test_each_staff_of_a_piano_is_a_part(tunes):
    low = "<note><pitch><step>D</step><octave>3</octave></pitch><duration>48</duration><staff>2</staff></note>"
    score = musicxml(ends={1: f"<backup><duration>48</duration></backup>{low}"})
    assert tunes.bars("a.musicxml", score) == tunes.bars("a.abc", ABC)
    assert [bar["steps"] for bar in tunes.bars("a.musicxml", score, part=2)] == ["-7"]


def test_a_metre_may_be_a_sum(tunes):
    summed = musicxml().replace("<beats>4</beats>", "<beats>3+1</beats><beat-type>8</beat-type><beats>2</beats>")
    assert tunes.facts(tunes.run("a.xml", summed, cells={"8/8": "4/4"})) == tunes.facts(tunes.run("a.abc", ABC))


def test_midi_with_running_status_and_chunks_of_other_programs(tunes):
    head, status, rest = midi().partition(b"\x90")
    [start, notes] = (head + status + rest.replace(b"\x90", b"")).split(b"MTrk")
    events = b"\0\xf0\2\x7e\xf7\0\xc0\5" + notes[4:]
    data = start + b"XFIH\0\0\0\2ab" + b"MTrk" + struct.pack(">I", len(events)) + events + b"\0\0\x1a"
    assert tunes.bars("a.mid", data) == tunes.bars("a.abc", ABC)
