"""Which random variables a model has, with which states, and what its strings may name."""

import ontoprob
from ontoprob.errors import EvidenceError, ModelError, OntoprobError
from tests.contract.cases import (
    FUNCTIONAL,
    FUNCTIONAL_DATA,
    NAMESPACE,
    PREFIXES,
    annotations,
    assert_mentions,
    assert_refused,
    cases,
    chance,
    direction,
    directions,
    exactly,
    uncertain_class,
    whether,
)

UNIFORM = annotations("uniform")
LIKELY = annotations(chance(0.7))
MASTER = uncertain_class(":Master", ":Person", chance(0.4))
PEOPLE = ":ana a :Person . :bo a :Person ."
TEMPO = f":d a :Dance . :tempo {FUNCTIONAL} ; rdfs:domain :Dance ;"
SLOW_OR_FAST = {"d tempo Slow": 0.5, "d tempo Fast": 0.5}
VARIANT = ":a a :Song . :b a :Song . :variantOf a owl:ObjectProperty, owl:SymmetricProperty ;"
PAIRS = "?this a :Song . ?that a :Song FILTER(?this != ?that)"
BEAT = ":beat a op:RandomVariable ;"


def lament(distribution, **patterns):
    return ":x a :Song ." + uncertain_class(":Lament", ":Song", distribution, **patterns)


MODELS = {
    "class in all its superclasses": (
        f":a a :Song, :Old . :b a :Song . :c a :Old . :Lament rdfs:subClassOf :Song, :Old ; {LIKELY}",
        {"a type Lament": 0.7},
    ),
    "unnamed superclass does not narrow": (
        f""":a a :Song . :Lament rdfs:subClassOf :Song,
            [ a owl:Restriction ; owl:onProperty :singer ; owl:minCardinality 1 ] ; {LIKELY}""",
        {"a type Lament": 0.7},
    ),
    "entailed members": (
        f"""{MASTER} :Dancer rdfs:subClassOf :Person . :teaches rdfs:domain :Person ; rdfs:range :Dancer .
            :trains rdfs:subPropertyOf :teaches . :ana :trains :bo . :cy a :Dancer .""",
        {"ana type Master": 0.4, "bo type Master": 0.4, "cy type Master": 0.4},
    ),
    "class with states": (
        f""":x a :Song . :Lament rdfs:subClassOf :Song . :Lullaby rdfs:subClassOf :Song .
            :Song op:state :Lament, :Lullaby ; {annotations("{ :Lament = 0.2, :Lullaby = rest }")}""",
        {"x type Lament": 0.2, "x type Lullaby": 0.8},
    ),
    "stated states win over the range": (
        f""":Slow a :Tempo . :Fast a :Tempo . :Free a :Tempo .
            {TEMPO} rdfs:range :Tempo ; op:state :Slow, :Fast ; {UNIFORM}""",
        SLOW_OR_FAST,
    ),
    "states from oneOf": (f":Tempo owl:oneOf ( :Slow :Fast ) . {TEMPO} rdfs:range :Tempo ; {UNIFORM}", SLOW_OR_FAST),
    "states from a oneOf of literals": (
        f""":d a :Dance . :tempo {FUNCTIONAL_DATA} ; rdfs:domain :Dance ;
            rdfs:range [ a rdfs:Datatype ; owl:oneOf ( "Slow" "Fast" ) ] ; {UNIFORM}""",
        SLOW_OR_FAST,
    ),
    "states from entailed instances": (
        f":Slow a :Tempo . :Fast a :Quick . :Quick rdfs:subClassOf :Tempo . {TEMPO} rdfs:range :Tempo ; {UNIFORM}",
        SLOW_OR_FAST,
    ),
    "ranges intersect": (
        f""":Slow a :Tempo, :Old . :Fast a :Tempo, :Old . :Free a :Tempo . :lyre a :Old .
            {TEMPO} rdfs:range :Tempo, :Old ; {UNIFORM}""",
        SLOW_OR_FAST,
    ),
    "ranges unite": (
        f":Slow a :Calm . :Fast a :Wild . {TEMPO} rdfs:range [ owl:unionOf ( :Calm :Wild ) ] ; {UNIFORM}",
        SLOW_OR_FAST,
    ),
    "domains intersect": (
        f":d a :Old . :e a :Dance . :lyre a :Old . {TEMPO} rdfs:domain :Old ; op:state :Slow, :Fast ; {UNIFORM}",
        SLOW_OR_FAST,
    ),
    "domains unite": (
        f""":d a :Dance . :s a :Song . :ana a :Person .
            :tempo {FUNCTIONAL} ; rdfs:domain [ owl:unionOf ( :Dance :Song ) ] ; op:state :Slow, :Fast ; {UNIFORM}""",
        SLOW_OR_FAST | {"s tempo Slow": 0.5, "s tempo Fast": 0.5},
    ),
    "boolean property reports both states": (
        f":d a :Dance . :filmed {FUNCTIONAL_DATA} ; rdfs:domain :Dance ; rdfs:range xsd:boolean ; {LIKELY}",
        {"d filmed true": 0.7, "d filmed false": 0.3},
    ),
    "relation over domain and range": (
        f"{PEOPLE} :x a :Song . :knows a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :Song ; {LIKELY}",
        {"ana knows x": 0.7, "bo knows x": 0.7},
    ),
    "relation includes each individual with itself": (
        f"{PEOPLE} :filmed a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :Person ; {LIKELY}",
        {f"{one} filmed {other}": 0.7 for one in ("ana", "bo") for other in ("ana", "bo")},
    ),
    "symmetric pair is one variable": (
        VARIANT
        + annotations(chance(0.3), population=PAIRS)
        + ":x a :Tape ."
        + uncertain_class(":Both", ":Tape", whether(":variantOf(:a, :b) and :variantOf(:b, :a)")),
        {"a variantOf b": 0.3, "b variantOf a": 0.3, "x type Both": 0.3},
    ),
    "symmetric population given one way round": (
        f":b :near :a . {VARIANT} {annotations(chance(0.3), population='?this :near ?that')}",
        {"a variantOf b": 0.3, "b variantOf a": 0.3},
    ),
    "finding through an inverse or equivalent property": (
        direction("uniform")
        + """:directionOf owl:inverseOf :direction . :heading owl:equivalentProperty :direction .
            :Left :directionOf :s1 . :s2 :heading :Hop . :s3 a :Step .""",
        directions("s3", 1, 1, 1),
    ),
    "boolean random variable": (
        f":d :spans :t1, :t2 . {BEAT} {annotations(chance(0.7), arguments='?d ?t', population='?d :spans ?t')}",
        {"d t1 beat true": 0.7, "d t2 beat true": 0.7},
    ),
    "random variable with states and a finding": (
        f":d :spans :t1, :t2 . :t1 :heard :Weak ; :next :t2 . {BEAT} op:state :Strong, :Weak ;"
        + annotations(
            "if :beat(?d, ?before) = :Weak { :Strong = 0.9, :Weak = rest } else uniform",
            arguments="?d ?t",
            population="?d :spans ?t",
            context="OPTIONAL { ?before :next ?t }",
            finding="?d :spans ?t . ?t :heard ?value",
        ),
        {"d t2 beat Strong": 0.9, "d t2 beat Weak": 0.1},
    ),
    "three arguments": (
        f":ana :at :d . :d :spans :t . {BEAT}"
        + annotations(chance(0.7), arguments="?t ?p ?d", population="?p :at ?d . ?d :spans ?t"),
        {"t ana d beat true": 0.7},
    ),
    "named arguments": (
        f"{PEOPLE} :x a :Song . :knows a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :Song ;"
        + annotations(whether("?who = :ana and ?what = :x"), arguments="?who ?what"),
        {"ana knows x": 1, "bo knows x": 0},
    ),
    "population replaces the default and is distinct": (
        f"{PEOPLE} :cy :teaches :ana, :bo ."
        + uncertain_class(":Master", ":Person", chance(0.4), population="?this :teaches ?pupil"),
        {"cy type Master": 0.4},
    ),
    "own candidates": (
        f":jug :near :ana, :bo . :cup :near :bo . :madeBy {FUNCTIONAL} ;"
        + annotations("uniform", population="?this :near ?that"),
        {"jug madeBy ana": 0.5, "jug madeBy bo": 0.5, "cup madeBy bo": 1},
    ),
    "one individual under two names": (
        f"""{MASTER} :ana a :Person ; owl:sameAs :anna . :ana :sings :x . :anna :sings :x .
            {lament(chance("count(:Master(?p)) / 2"), context="?p :sings ?this")}""",
        {"ana type Master": 0.4, "anna type Master": 0.4, "x type Lament": 0.2},
    ),
    "a pattern may use either name": (
        ":ana owl:sameAs :anna ; :sings :x ."
        + lament(whether("?p = :anna and ?p = :ana"), context=":anna :sings ?this . ?p :sings ?this"),
        {"x type Lament": 1},
    ),
    "sameness that follows from certain facts": (
        f"{MASTER} :ana a :Person . :mother {FUNCTIONAL} . :bo :mother :ana, :anna .",
        {"ana type Master": 0.4, "anna type Master": 0.4},
    ),
    "different names are different individuals": (
        ":ana :sings :x . :anna :sings :x ." + lament(chance("count(bound(?p)) / 4"), context="?p :sings ?this"),
        {"x type Lament": 0.5},
    ),
    "states compare by value": (
        f""":d :beats "03"^^xsd:int, 3.0 . :beats {FUNCTIONAL_DATA} ; rdfs:domain :Dance ; op:state 2, 3 ; {UNIFORM}
            {lament(whether(":beats(:d) = 3e0"))}""",
        {"x type Lament": 1},
    ),
    "booleans and dates compare by value": (
        ':x :sung "1"^^xsd:boolean ; :at "2001-01-01T12:00:00+02:00"^^xsd:dateTime .'
        + lament(
            whether('?sung = true and ?at = "2001-01-01T10:00:00Z"^^xsd:dateTime'),
            context="?this :sung ?sung ; :at ?at",
        ),
        {"x type Lament": 1},
    ),
    "terms without a distribution read the graph": (
        f":Hymn rdfs:subClassOf :Sacred . :Secular a owl:Class . :x a :Hymn ; :by :ana ; :mode :Dorian . {PEOPLE}"
        f":mode {FUNCTIONAL} ."
        + lament(
            whether(
                """:Sacred(?this) and not :Secular(?this) and :by(?this, :ana) and not :by(?this, :bo)
                and :mode(?this) = :Dorian"""
            )
        ),
        {"x type Lament": 1},
    ),
    "op:prefix wins over the file's": (
        f"""@prefix k: <http://example.org/other#> . <urn:model> a owl:Ontology ; op:prefix "k: <{NAMESPACE}>" .
            {lament(whether("k:Song(?this)"))}""",
        {"x type Lament": 1},
    ),
    "the file's prefix wins over a well-known one": (
        f"@prefix skos: <{NAMESPACE}> . {lament(whether('skos:Song(?this)'))}",
        {"x type Lament": 1},
    ),
    "well-known prefixes need no declaration": (
        ':x <http://www.w3.org/2004/02/skos/core#prefLabel> "x" .'
        + lament(whether("bound(?name)"), context="?this skos:prefLabel ?name OPTIONAL { ?this crm:P2_has_type ?t }"),
        {"x type Lament": 1},
    ),
    "annotations may be typed or tagged": (
        """:x a :Song . :Lament rdfs:subClassOf :Song ; op:context "?this a :Song"^^xsd:string ;
            op:distribution "{ true = 0.7, false = rest }"@en .""",
        {"x type Lament": 0.7},
    ),
    "importing the vocabulary changes nothing": (
        f"<urn:model> a owl:Ontology ; owl:imports <https://w3id.org/ontoprob> . {lament(chance(0.7))}",
        {"x type Lament": 0.7},
    ),
}

FAULTS = {
    "class without a population": (f":Lament a owl:Class ; {UNIFORM}", ModelError, "Lament population"),
    "property without a population": (
        f":tempo {FUNCTIONAL} ; op:state :A, :B ; {UNIFORM}",
        ModelError,
        "tempo population",
    ),
    "random variable without a population": (
        BEAT + annotations("uniform", arguments="?d"),
        ModelError,
        "beat population",
    ),
    "population that leaves an argument unbound": (
        lament("uniform", population="?s a :Song"),
        ModelError,
        "Lament ?this",
    ),
    "no states": (f"{TEMPO} {UNIFORM}", ModelError, "tempo state"),
    "two kinds at once": (
        f"{TEMPO} a owl:Class ; rdfs:subClassOf :Dance ; op:state :A, :B ; {UNIFORM}",
        ModelError,
        "tempo",
    ),
    "none of the kinds": (
        f":d a :Dance . :title a owl:DatatypeProperty ; rdfs:domain :Dance ; rdfs:range xsd:string ; {UNIFORM}",
        ModelError,
        "title",
    ),
    "two distributions": (lament("uniform") + f":Lament {LIKELY}", ModelError, "Lament distribution"),
    "two contexts": (
        lament("uniform", context="?this a ?a") + ':Lament op:context "?this a ?b" .',
        ModelError,
        "Lament context",
    ),
    "symmetric with a lopsided distribution": (
        VARIANT + annotations(f"if ?this = :a {chance(0.2)} else uniform", population=PAIRS),
        ModelError,
        "variantOf symmetric",
    ),
    "distributions on equivalent classes": (
        f"{PEOPLE} {MASTER} :Expert owl:equivalentClass :Master ; rdfs:subClassOf :Person ; {UNIFORM}",
        ModelError,
        "Master Expert",
    ),
    "distributions on inverse properties": (
        f"""{PEOPLE} :taught a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :Person ; {UNIFORM}
            :pupilOf owl:inverseOf :taught ; rdfs:domain :Person ; rdfs:range :Person ; {UNIFORM}""",
        ModelError,
        "taught pupilOf",
    ),
    "two findings never make a sameAs": (
        direction("uniform") + ":twice :direction :Left, :Hop .",
        EvidenceError,
        "twice direction",
    ),
    "two findings under two names": (
        direction("uniform") + ":step1 :direction :Left ; owl:sameAs :step2 . :step2 :direction :Hop .",
        EvidenceError,
        "direction Left Hop",
    ),
    "slip in a context": (
        ":x :singers 2 ." + lament("uniform", context="?this :singres ?n"),
        ModelError,
        "singres singers declar",
    ),
    "slip in a population": (lament("uniform", population="?this a :Sogn"), ModelError, "Sogn Song declar"),
    "slip in a finding": (
        ":d :heard true ."
        + BEAT
        + annotations("uniform", arguments="?d", population="?d :heard ?v", finding="?d :haerd ?value"),
        ModelError,
        "haerd heard declar",
    ),
    "slip in a call": (PEOPLE + MASTER + lament(whether(":Mastre(:ana)")), ModelError, "Mastre Master declar"),
    "slip in a value": (":s a :Step ." + direction("{ :Rihgt = 1 }"), ModelError, "Rihgt Right"),
    "unknown prefix": (lament("uniform", context="?this folk:sings ?n"), ModelError, "folk prefix"),
    "nothing uncertain": (PEOPLE, OntoprobError, "distribution"),
}

WARNINGS = {
    "empty population": (MASTER + lament(chance(0.7)), "Master population"),
    "context that never matches": (
        ":sings a owl:ObjectProperty ." + lament(chance(0.7), context="?p :sings ?this"),
        "Lament context",
    ),
}


@cases("turtle, expected", MODELS)
def test_variables(turtle, expected, load, table):
    assert table(load(turtle).infer()) == exactly(expected)


@cases("turtle, kind, words", FAULTS)
def test_fault(turtle, kind, words, load):
    assert_refused(load(turtle).infer, kind, words)


@cases("turtle, words", WARNINGS)
def test_warning(turtle, words, load, table):
    result = load(turtle).infer()
    assert table(result) == exactly({"x type Lament": 0.7})
    assert_mentions(result.warnings, words)


def test_each_file_keeps_its_own_prefixes(load, table):
    other = "@prefix : <http://example.org/other#> . :y a :Tape ." + uncertain_class(
        ":Worn", ":Tape", whether(":Tape(?this)")
    )
    assert table(load(lament(whether(":Song(?this)")), other).infer()) == exactly(
        {"x type Lament": 1, "y type Worn": 1}
    )


def test_all_faults_of_a_model_come_together_with_their_place(load):
    kb = load(
        lament("{ true = 0.5 false = rest }") + uncertain_class(":Hymn", ":Song", "uniform", context="?this a :Sogn")
    )
    assert_refused(kb.infer, ModelError, "Lament Hymn Sogn")
    errors = kb.check().errors
    assert_mentions(errors, "Lament Hymn Sogn")
    places = {fault.excerpt[fault.column :][:5]: fault.line for fault in errors if fault.excerpt}
    first = PREFIXES.count("\n") + 1
    assert places == {"false": first, ":Sogn": first + 1}


def test_in_xml_the_namespace_declarations_are_the_prefixes(table, tmp_path):
    path = tmp_path / "model.owl"
    path.write_text(f"""<rdf:RDF xmlns="{NAMESPACE}" xmlns:kb="{NAMESPACE}" xmlns:op="https://w3id.org/ontoprob#"
        xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#">
      <Song rdf:about="{NAMESPACE}x"/>
      <owl:Class rdf:about="{NAMESPACE}Lament">
        <op:population>?this a :Song</op:population>
        <op:distribution>{whether("kb:Song(?this)")}</op:distribution>
      </owl:Class>
    </rdf:RDF>""")
    assert table(ontoprob.load(path).infer()) == exactly({"x type Lament": 1})


def test_a_term_is_its_own_fragment_unless_it_names_one(load):
    classes = "".join(uncertain_class(name, ":Song", "uniform") for name in (":Lament", ":Hymn", ":Carol"))
    assert len(load(classes).theory.mfrags) == 3
    assert len(load(classes, ":F a op:MFrag . :Hymn op:mfrag :F . :Carol op:mfrag :F .").theory.mfrags) == 2


def test_a_state_that_is_a_target_too_is_reported_once(load, table):
    kb = load(""":Song op:state :Sad, :Gay ; op:distribution "{ :Sad = 0.25, :Gay = rest }" .
        :Sad rdfs:subClassOf :Song . :Gay rdfs:subClassOf :Song . :x a :Song . :y a :Sad .""")
    assert table(kb.infer(":Song", ":Sad")) == exactly({"x type Sad": 0.25, "x type Gay": 0.75, "y type Sad": 1})
