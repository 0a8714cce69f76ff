"""Faults that users of other tools have reported, each tried through the public calls. The numbers are Bayes' rule."""

import pytest
import rdflib

import ontoprob
from ontoprob import EvidenceError, FileError, ModelError

KB = rdflib.Namespace("http://example.org/kb#")
OP = rdflib.Namespace("https://w3id.org/ontoprob#")
CRM = "http://www.cidoc-crm.org/cidoc-crm/"
ILLNESS = """
:Ill rdfs:subClassOf :Patient ; op:distribution "{ true = 0.1, false = rest }" .
:Positive rdfs:subClassOf :Test ; op:context "?this :of ?patient" ;
    op:distribution "if :Ill(?patient) { true = 0.9, false = rest } else { true = 0.2, false = rest }" .
:of a owl:ObjectProperty . :ann a :Patient .
"""
DANCE = """
:type a owl:FunctionalProperty ; rdfs:domain :Dance ; op:state :Waltz, :Polka, :Jig ; op:distribution "%s" .
"""


def ill_after(positive_tests):
    ill, well = 0.1 * 0.9**positive_tests, 0.9 * 0.2**positive_tests
    return pytest.approx(ill / (ill + well))


@pytest.mark.parametrize("count", [1, 2, 3])
def test_equal_observations_each_count(posteriors, count):
    tests = "".join(f":test{number} a :Positive ; :of :ann . " for number in range(count))
    assert posteriors(ILLNESS + tests)["ann type Ill"] == ill_after(count)


def test_a_recursive_model_agrees_with_its_unrolled_form(posteriors):
    step = "if {} {{ true = 0.7, false = rest }} else {{ true = 0.2, false = rest }}"
    recursive = f""":Wet rdfs:subClassOf :Day ; op:context "OPTIONAL {{ ?this :after ?day }}" ;
        op:distribution "{step.format(":Wet(?day)")}" .
        :one a :Day . :two a :Day ; :after :one . :three a :Wet ; :after :two ."""
    unrolled = f""":One rdfs:subClassOf :Week ; op:distribution "{{ true = 0.2, false = rest }}" .
        :Two rdfs:subClassOf :Week ; op:distribution "{step.format(":One(?this)")}" .
        :Three rdfs:subClassOf :Week ; op:distribution "{step.format(":Two(?this)")}" . :week a :Three ."""
    wet, dry = 0.2 * (0.7 * 0.7 + 0.3 * 0.2), 0.8 * (0.2 * 0.7 + 0.8 * 0.2)
    assert posteriors(recursive)["one type Wet"] == pytest.approx(wet / (wet + dry))
    assert posteriors(unrolled)["week type One"] == pytest.approx(wet / (wet + dry))


def test_late_evidence_about_a_new_individual_counts_and_leaves_the_model_alone(knowledge, posteriors):
    kb = knowledge(ILLNESS)
    assert posteriors(kb)["ann type Ill"] == ill_after(0)
    added = [(KB.test.n3(), KB.of.n3(), KB.ann.n3()), (KB.test.n3(), rdflib.RDF.type.n3(), KB.Positive.n3())]
    assert posteriors(kb.changed(added))["ann type Ill"] == ill_after(1)
    assert posteriors(kb)["ann type Ill"] == ill_after(0)


@pytest.mark.parametrize(
    "ask",
    [
        lambda kb: kb.infer(":Ill")[":ann", ":Ill"][KB.Ill],
        lambda kb: float(kb.query("ASK { :ann a :Ill }", probability=True)),
        lambda kb: next(iter(kb.query("SELECT (op:probability(:ann, rdf:type, :Ill) AS ?p) {}"))).p.value,
        lambda kb: next(iter(kb.query("SELECT ?p { [] rdf:object :Ill ; op:probability ?p }"))).p.value,
        lambda kb: kb.weigh([triple := (KB.ann.n3(), rdflib.RDF.type.n3(), KB.Ill.n3())]).probabilities[triple],
    ],
)
def test_no_way_of_asking_drops_the_evidence(knowledge, ask):
    assert ask(knowledge(ILLNESS + ":test a :Test ; :of :ann .").given(":test a :Positive")) == ill_after(1)


def test_evidence_on_an_unknown_term_is_refused(knowledge):
    with pytest.raises(ontoprob.OntoprobError, match="Did you mean :Positive"):
        knowledge(ILLNESS + ":test a :Test ; :of :ann .").infer(given=":test a :Postive")


@pytest.mark.parametrize("prior", [":Waltz = 0.7, :Polka = 0.2, :Jig = 0.1", ":Jig = 0.1, :Waltz = 0.7, :Polka = 0.2"])
def test_a_prior_goes_to_the_states_that_it_names(knowledge, posteriors, tmp_path, prior):
    kb = knowledge(DANCE % f"learn prior {{ {prior} }} strength 10" + ":a :type :Jig . :b :type :Jig .")
    kb.learn().save(model := tmp_path / "learned.ttl")
    expected = {"new type Waltz": 7 / 12, "new type Polka": 2 / 12, "new type Jig": 3 / 12}
    assert posteriors(knowledge(":new a :Dance .", model)) == pytest.approx(expected)


def test_a_state_that_training_lacks_is_possible_and_an_unknown_one_lists_the_others(knowledge, tmp_path):
    knowledge(DANCE % "learn" + ":a :type :Waltz .").learn().save(model := tmp_path / "learned.ttl")
    assert knowledge(":new :type :Jig .", model).evidence_probability().probability == pytest.approx(1 / 4)
    with pytest.raises(EvidenceError) as refusal:
        knowledge(":new :type :Tango .", model).infer()
    assert all(state in str(refusal.value) for state in ("Waltz", "Polka", "Jig"))


def test_an_import_that_is_a_web_page_is_named_as_one(knowledge, tmp_path):
    (tmp_path / "terms.ttl").write_text("<!DOCTYPE html>\n<html><body><p>Moved<br></body></html>")
    with pytest.raises(FileError, match=r"(?i)html|web page") as refusal:
        knowledge("<http://example.org/kb> owl:imports <terms.ttl> .")
    assert refusal.value.file.endswith("terms.ttl")


def test_input_without_a_distribution_is_an_error(knowledge):
    with pytest.raises(ModelError, match="no-model"):
        knowledge(":ann a :Patient .").infer()


@pytest.mark.parametrize("suffix", ["", "^^xsd:string", "@en", "^^rdfs:Literal", "^^rdf:PlainLiteral"])
def test_the_strings_of_a_model_may_be_plain_typed_or_tagged(posteriors, suffix):
    end = '@en"' if suffix.endswith("PlainLiteral") else '"'
    model = ILLNESS.replace('" .', f"{end}{suffix} .").replace('" ;', f"{end}{suffix} ;")
    assert posteriors(model + ":test a :Positive ; :of :ann .")["ann type Ill"] == ill_after(1)


def test_for_all_is_a_negation_inside_a_negation(posteriors):
    found = posteriors("""
        :Ready rdfs:subClassOf :Troupe ; op:distribution "if bound(?all) { true = 1 } else { false = 1 }" ;
            op:context "BIND(1 AS ?all) FILTER NOT EXISTS { ?this :has ?one FILTER NOT EXISTS { ?one a :Trained } }" .
        :all a :Troupe ; :has :a, :b . :some a :Troupe ; :has :a, :c . :empty a :Troupe .
        :a a :Trained . :b a :Trained .""")
    assert found == {"all type Ready": 1, "some type Ready": 0, "empty type Ready": 1}


@pytest.mark.parametrize(
    "context",
    [
        "?troupe :size ?n FILTER(?troupe = ?this)",
        "{ SELECT ?this (COUNT(*) AS ?n) { ?this :has ?one } GROUP BY ?this }",
        "?this :size ?n { SELECT (COUNT(*) AS ?everyone) { ?this :has ?one } } FILTER(?everyone = 3)",
    ],
)
@pytest.mark.parametrize("about", [(), ":pair"])
def test_the_arguments_are_bound_as_by_a_join(posteriors, context, about):
    model = f""":Seen rdfs:subClassOf :Troupe ; op:context "{context}" ;
        op:distribution "{{ true = ?n / 10, false = rest }}" .
        :pair a :Troupe ; :size 2 ; :has :a, :b . :solo a :Troupe ; :size 1 ; :has :c ."""
    assert posteriors(model, about=about)["pair type Seen"] == pytest.approx(0.2)


@pytest.mark.parametrize("name", ["out.ttl", "out.nt", "out.rdf", "out.jsonld"])
def test_a_probability_keeps_every_digit(knowledge, tmp_path, name):
    result = knowledge(DANCE % "{ :Waltz = 1e-300, :Polka = 1 / 3, :Jig = rest }" + ":a a :Dance .").infer()
    result.save(tmp_path / name)
    saved = rdflib.Graph().parse(tmp_path / name)
    assert {float(each) for each in saved.objects(None, OP.probability)} == set(result[":a", ":type"].values())
    assert result[":a", ":type"][KB.Waltz] == pytest.approx(1e-300, rel=1e-9, abs=0)


def test_a_literal_state_is_found_by_value_and_reported_as_declared(knowledge):
    model = """:beats a owl:FunctionalProperty ; rdfs:domain :Dance ; op:state "2"^^xsd:int, "3"^^xsd:int ;
            op:distribution "{ 2 = 0.25, 3 = rest }" .
        :a a :Dance . :b :beats "02"^^xsd:integer ."""
    kb = knowledge(model)
    states = {state.n3(): p for state, p in kb.infer()[":a", ":beats"].items()}
    assert states == pytest.approx({f'"2"^^<{rdflib.XSD.int}>': 0.25, f'"3"^^<{rdflib.XSD.int}>': 0.75})
    assert kb.evidence_probability().probability == pytest.approx(0.25)


def test_degrees_of_certainty_leave_room_for_somewhere_else_and_assert_nothing(knowledge, posteriors):
    kb = knowledge(""":madeIn a owl:FunctionalProperty .
        :vase :madeIn :Athens {| op:confidence 0.7 ; op:source :curator |},
            :Corinth {| op:confidence 0.2 ; op:source :curator |} .""")
    assert posteriors(kb) == pytest.approx({"vase madeIn Athens": 0.7, "vase madeIn Corinth": 0.2})
    assert float(kb.query("ASK { :vase :madeIn ?place }", probability=True)) == pytest.approx(0.9)
    graph = kb.infer().to_graph(assignments=True)
    assert len(set(graph.subjects(rdflib.RDF.type, rdflib.URIRef(f"{CRM}E13_Attribute_Assignment")))) == 2
    assert (KB.vase, KB.madeIn, None) not in graph
