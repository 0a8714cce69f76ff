"""Models and findings as files: where the order of entities comes from, PR-OWL 2's assertions, and bad input."""

import pytest

import ontoprob
from ontoprob import FileError, ModelError
from ontoprob.formats import import_
from tests.formats.prowl.sketches import BOOLEAN, Sketch

STAYS = "if any t have (Tempo = Slow) [Slow = .9] else if any t have (Tempo = Fast) [Slow = .2] else [Slow = .5]"


@pytest.fixture
def dance(tmp_path):
    sketch = Sketch(
        tmp_path, {"Dance": "Reel1", "Bar": "Bar1 Bar2"}, {"d": "Dance", "t": "Bar", "s": "Bar"}, 1, ["Bar"]
    )
    sketch.node("Tempo(d,t)", "Slow Fast", STAYS.replace("any t", "any d"), ["Tempo(d,s)"])
    sketch.node("Style(d)", "Old New Mixed", "[Old = .5, New = .3, Mixed = .2]")
    return sketch


def converted(folder, *sources, name="out.ttl", **options):
    import_(*sources, **options).save(folder / name)
    return folder / name


def test_the_owl_file_finds_the_order_in_the_ubf_beside_it(dance, tmp_path, posteriors):
    project, findings = dance.files("= (TEMPO REEL1 BAR1) SLOW")
    kb = ontoprob.load(converted(tmp_path, project.with_suffix(".owl"), findings))
    assert posteriors(kb, ":Tempo")["Reel1 Bar2 Tempo Slow"] == pytest.approx(0.9)
    project.unlink()
    with pytest.raises(ModelError, match=r"Tempo.*neither an ordered class"):
        ontoprob.load(converted(tmp_path, project.with_suffix(".owl"))).infer(":Tempo")


def test_findings_are_imported_on_their_own(dance, tmp_path, posteriors):
    project, findings = dance.files(
        "DANCE_LABEL REEL2; BAR_LABEL BAR3; = (TEMPO REEL2 BAR2) FAST; not (= (STYLE REEL2) OLD)"
    )
    model = converted(tmp_path, project, base="http://example.org/ceili#")
    alone = converted(tmp_path, model, findings, name="findings.ttl")
    found = posteriors(ontoprob.load(model, alone), about="http://example.org/ceili#Reel2")
    assert (found["Reel2 Bar3 Tempo Slow"], found["Reel2 Style New"]) == pytest.approx((0.2, 0.6))
    assert "distribution" not in alone.read_text()


def test_files_as_windows_saves_them(dance, tmp_path):
    project, findings = dance.files("= (TEMPO REEL1 BAR1) SLOW")
    clean = import_(project, findings).triples
    text = project.read_text().replace("Model.owl", r"C:\Models\MODEL.OWL").replace("\n", "\r\n")
    (upper := tmp_path / "MODEL.UBF").write_bytes(text.encode("utf-8-sig"))
    header = ';;; café\r\n(CL:IN-PACKAGE "STELLA")\r\n(IN-MODULE "/PL-USER/A(1)")\r\n'
    findings.write_bytes(f"{header}(assert\r\n (= (/PL-USER/tempo |Reel1| bar1) slow)) ; (\r\n".encode("cp1252"))
    assert import_(upper, findings).triples.equals(clean)


@pytest.mark.parametrize(
    ("findings", "words"),
    [
        ("= (STYLE REEL1) OLDE", "line 1: OLDE is not a state"),
        ("= (STYLE REEL1) OLD; = (STYLE REEL1) NEW", r"line 2: Style\(Reel1\) has two findings"),
        ("= (STILE REEL1) OLD", "Did you mean STYLE"),
        ("= (TEMPO BAR1 REEL1) SLOW", "BAR1 is a Bar, and stands where a Dance belongs"),
        ("= (TEMPO REEL1) SLOW", "takes the names of 2"),
        ("BAR_LABEL CODA", "nothing says where CODA comes"),
        ("= (STYLE REEL1 OLD", "do not pair up"),
        ("OR (A) (B)", "no resident node or class OR"),
    ],
)
def test_a_bad_finding_is_an_error(dance, findings, words):
    with pytest.raises(FileError, match=words):
        import_(*dance.files(findings))


def test_what_is_missing_is_named_and_the_source_is_not_overwritten(dance):
    project, findings = dance.files("")
    with pytest.raises(FileError, match="overwrites-input"):
        import_(project).save(project.with_suffix(".owl"))
    with pytest.raises(FileError, match="Findings need their model"):
        import_(findings)
    with pytest.raises(FileError, match="ontoprob import"):
        ontoprob.load(project)
    project.with_suffix(".owl").unlink()
    with pytest.raises(FileError, match=r"Model\.owl, which is not there"):
        import_(project)


def test_prowl_2_takes_its_findings_from_what_the_ontology_entails(tmp_path, posteriors):
    classes, variables = {"Singer": "ana bo", "Song": "lament"}, {"s": "Singer", "g": "Song", "o": "Thing"}
    sketch = Sketch(tmp_path, classes, variables, 2)
    sketch.node("Sings(s,g)", BOOLEAN, "[true = .5, false = .5]", link="sungBy", mappings=[("isObjectIn", "sungBy")])
    sketch.node("Known(o)", BOOLEAN, "[true = .5, false = .5]", link="known")
    mappings = ("isSubjectIn", "gave"), ("isObjectIn", "of")
    sketch.node("Grade(s,g)", "Good Bad", "[Good = .4, Bad = .6]", link="Grade", mappings=mappings)
    script = "if any s have (Grade = Good) [true = .9, false = .1] else [true = .2, false = .8]"
    sketch.node("Song(g)", BOOLEAN, script, ["Grade(s,g)"], ["Sings(s,g)"])
    sketch.say(":leads owl:inverseOf :ledBy . :ledBy rdfs:subPropertyOf :sungBy . :ana :leads :lament ; :known true")
    sketch.say(":ana :gave [ :of :lament ; :Grade :Good ]")
    sketch.say("[] a owl:NegativePropertyAssertion ; owl:sourceIndividual :lament")
    sketch.lines[-1] = sketch.lines[-1][:-1] + "; owl:assertionProperty :sungBy ; owl:targetIndividual :bo ."
    expected = {"lament Song true": 0.9, "bo lament Grade Good": 0.4, "bo Known true": 0.5, "lament Known true": 0.5}
    found = posteriors(kb := sketch.load())
    assert {key: p for key, p in found.items() if key.endswith(("true", "Good"))} == pytest.approx(expected)
    assert not any("Sings" in key for key in found)
    assert kb.infer("http://example.org/own#Song")
    # Later data may use the ontology's own property.
    (tmp_path / "more.ttl").write_text("<http://example.org/own#bo> <http://example.org/own#known> false .")
    assert "bo Known true" not in posteriors(ontoprob.load(tmp_path / "model.ttl", tmp_path / "more.ttl"), ":Known")


def test_a_broken_resident_that_another_calls_is_named(dance):
    dance.node("Pair(d,d)", BOOLEAN)
    dance.node("Mood(d)", "Glad Sad", "[Glad = 1]", ["Pair(d,d)"])
    with pytest.raises(ModelError, match="Pair: Its arguments are not distinct"):
        import_(*dance.files(""))


@pytest.mark.parametrize("name", ["Tempo_value", "Tempo_d", "previous_Bar"])
def test_a_resident_may_not_take_a_name_that_the_conversion_needs(name, dance):
    dance.node(f"{name}(d)", "Glad Sad", "[Glad = 1]")
    with pytest.raises(ModelError, match=f"{name}: The converted model needs this name"):
        import_(*dance.files(""))


def test_findings_match_a_sharp_s_in_upper_case_and_no_resident_is_an_order(dance, tmp_path, posteriors):
    dance.node("previous_size(d)", "Groß Klein Mittel", "[Groß = .5, Klein = .1]")
    files = dance.files("DANCE_LABEL JIG; not (= (PREVIOUS_SIZE JIG) GROSS)")
    found = posteriors(ontoprob.load(converted(tmp_path, *files)), ":previous_size")
    assert found["JIG previous_size Klein"] == pytest.approx(0.2)


@pytest.mark.parametrize("label", ['"Bar"', "[]"])
def test_a_variable_whose_type_is_no_name_has_none(dance, tmp_path, posteriors, label):
    dance.lines = [line.replace(":Bar_label", label) if "Style_MFrag" in line else line for line in dance.lines]
    assert posteriors(dance.load(), ":Style")["Reel1 Style Old"] == pytest.approx(0.5)
