import pytest

from ontoprob import ModelError

MODEL = """
:kind a owl:FunctionalProperty ; rdfs:domain :Song ; op:state :Lament, :Carol ; op:distribution "uniform" .
:Sad rdfs:subClassOf :Song ; op:context "?this :singers ?n" ;
    op:distribution "if :kind(?this) = :Lament { true = 0.9, false = rest } else uniform" .
:a a :Song ; :singers 2 .
"""


def test_all_faults_come_together_each_with_its_line_and_caret(knowledge):
    kb = knowledge(''':kind a owl:FunctionalProperty ; rdfs:domain :Song ; op:state :Lament, :Carol ;
        op:distribution """if ?nn > 2 { :Lament = 0.5, :Carol = 0.4 }
            else { :Lamnet = 1 }""" ; op:context "?this :singers ?n" .
        :Sad rdfs:subClassOf :Song ; op:distribution "{ true = }" .
        :Old op:distribution "uniform" ; a owl:Class ; op:contxt "?this :year ?y" .
        :a :singers 2 .''')
    with pytest.raises(ModelError) as caught:
        _ = kb.theory
    found = {(f.code, f.term, f.line, f.excerpt and f.excerpt[f.column :][:3]) for f in caught.value.faults}
    assert found == {
        ("unknown-variable", ":kind", 3, "?nn"),
        ("probability-sum", ":kind", 3, "{ :"),
        ("unknown-iri", ":kind", 4, ":La"),
        ("distribution-syntax", ":Sad", 5, "}"),
        ("no-population", ":Old", 6, None),
        ("bad-annotation", ":Old", 6, None),
    }
    assert set(caught.value.faults) <= set(kb.check().errors)


def test_the_theory_shows_context_input_and_resident_nodes(knowledge):
    assert str(knowledge(MODEL).theory).split("\n\n")[0].splitlines() == [
        "MFrag :Sad",
        "  context   ?this :singers ?n",
        "  input     :kind",
        "  resident  :Sad(?this), a class",
    ]


@pytest.mark.parametrize(
    ("axioms", "is_self_contained"),
    [
        ("", True),
        (":Song rdfs:subClassOf :Work . :kind rdfs:subPropertyOf :about . :about rdfs:domain :Work .", True),
        (":kindOf owl:inverseOf :kind ; rdfs:range :Song .", True),
        (":Sad owl:disjointWith :Merry .", True),
        (":kind rdfs:subPropertyOf :about . :about rdfs:domain :Sad .", False),
        (":kind rdfs:subPropertyOf :singers .", False),
        (":kind a owl:InverseFunctionalProperty .", False),
        (":a :singers 3 {| op:confidence 0.5 |} .", False),
    ],
)
def test_harmless_axioms_keep_a_model_self_contained(knowledge, axioms, is_self_contained):
    assert knowledge(MODEL + axioms)._translation.reach.is_self_contained == is_self_contained


def test_a_long_line_of_uncertain_classes_is_exact(posteriors):
    line = (f':C{k + 1} rdfs:subClassOf :C{k} ; op:distribution "{{ true = 0.9, false = rest }}" .' for k in range(40))
    found = posteriors(":a a :C0 . " + " ".join(line), method="exact")
    assert [found[f"a type C{k}"] for k in range(1, 41)] == pytest.approx([0.9**k for k in range(1, 41)])


@pytest.mark.parametrize("name", ["हिंदी", "ไม้", "5€", "a·b", "💃"])
def test_strings_take_every_name_that_turtle_does(name, posteriors):
    model = f""":p a owl:FunctionalProperty ; rdfs:range :R ; op:population "?this :q :{name}" ;
        op:distribution "{{ :{name} = 1 }}" . :{name} a :R . :a :q :{name} ."""
    assert posteriors(model) == {f"a p {name}": 1}
