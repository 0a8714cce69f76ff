"""Small archives, each of which loses an answer if one kind of need is overlooked.

Each has the individuals `:a` and `:b` of two groups that do not bear on each other, unless it is among `TIED`.
"""

from random import Random

from tests.contract.cases import FUNCTIONAL, PREFIXES, annotations, chance, denied, soft, uncertain_class

KIND = f""":kind {FUNCTIONAL} ; rdfs:domain :Dance ; rdfs:range :Kind ; {annotations("uniform")}
:Reel a :Kind . :Jig a :Kind . """
IF_REEL = f"if :kind(?dance) = :Reel {chance(0.9)} else {chance(0.2)}"
FAST = uncertain_class(":Fast", ":Step", IF_REEL, context="?this :stepOf ?dance")
DANCES = ":a a :Dance . :b a :Dance . "
STEPS = ":a1 a :Fast ; :stepOf :a . :a2 a :Step ; :stepOf :a . :b1 a :Step ; :stepOf :b . "


def steps_by(context):
    return KIND + uncertain_class(":Fast", ":Step", IF_REEL, context=context)


def reading(condition, context=""):
    return uncertain_class(":Old", ":Dance", f"if {condition} {chance(0.8)} else {chance(0.1)}", context=context)


def stated(subject, predicate, value, confidence):
    return f"""[] a rdf:Statement ; rdf:subject {subject} ; rdf:predicate {predicate} ; rdf:object {value} ;
        op:confidence {confidence} . """


def annotated(subject, predicate, value, confidence):
    return f"""{subject} {predicate} {value} . [] a owl:Axiom ; owl:annotatedSource {subject} ;
        owl:annotatedProperty {predicate} ; owl:annotatedTarget {value} ; op:confidence {confidence} . """


def constructing(head, body, target="sh:targetClass :Dance"):
    return f"""@prefix sh: <http://www.w3.org/ns/shacl#> . [] {target} ; sh:rule [ a sh:SPARQLRule ;
        sh:construct '''PREFIX : <http://example.org/kb#> CONSTRUCT {{ {head} }} WHERE {{ {body} }}''' ] . """


def dance_archive(folder, performances, *, is_learned=False):
    """A model and synthetic facts, as two files: hidden dance types, and ten hidden steps each that a detector sees."""
    turns = """if :danceType(?dance) = :Reel and :direction(?previous) = :Left { :Left = 0.2, :Right = rest }
        else if :danceType(?dance) = :Reel { :Left = 0.9, :Right = rest } else { :Left = 0.4, :Right = rest }"""
    turns = "learn given :danceType(?dance), :direction(?previous)" if is_learned else turns
    context = "?this :stepOf ?dance OPTIONAL { ?this :follows ?previous }"
    model = f""":Reel a :Kind . :Jig a :Kind . :Left a :Side . :Right a :Side .
        :danceType {FUNCTIONAL} ; rdfs:domain :Dance ; rdfs:range :Kind ; {annotations("uniform")}
        :direction {FUNCTIONAL} ; rdfs:domain :Step ; rdfs:range :Side ; {annotations(turns, context=context)}
        :detected {FUNCTIONAL} ; rdfs:domain :Step ; rdfs:range :Side ;
            {annotations("{ :direction(?this) = 0.8, others = rest }")}"""
    random, facts = Random(0), []
    for dance in range(performances):
        facts.append(f":d{dance} a :Dance .")
        for step in range(10):
            follows = f"; :follows :s{dance}_{step - 1}" * bool(step)
            facts.append(
                f":s{dance}_{step} :stepOf :d{dance} {follows} ; :detected {random.choice([':Left', ':Right'])} ."
            )
    paths = folder / "model.ttl", folder / "facts.ttl"
    for path, text in zip(paths, (model, "\n".join(facts)), strict=True):
        path.write_text(PREFIXES + text + "\n")
    return paths


# name: (the model, the facts)
APART = {
    "evidence below": (KIND + FAST, DANCES + STEPS),
    "an inverse and a subproperty": (
        KIND + FAST + ":hasStep owl:inverseOf :stepOf . :opensWith rdfs:subPropertyOf :hasStep .",
        DANCES + ":a :opensWith :a1 . :a1 a :Fast . :b :hasStep :b1 . :b1 a :Step .",
    ),
    "axioms among the facts": (
        KIND + FAST,
        DANCES + ":a :hasStep :a1 . :a1 a :Leap . :Leap rdfs:subClassOf :Fast . :hasStep owl:inverseOf :stepOf .",
    ),
    "a chain": (
        KIND + FAST + ":stepOf owl:propertyChainAxiom ( :inFigure :figureOf ) .",
        DANCES + ":a1 a :Fast ; :inFigure [ :figureOf :a ] . :b1 a :Step ; :inFigure :f . :f :figureOf :b .",
    ),
    "a transitive property": (
        reading("count(bound(?s) per ?s) > 1", "?s :within ?this") + ":within a owl:TransitiveProperty .",
        DANCES + ":a1 :within :a . :a2 :within :a1 . :b1 :within :b .",
    ),
    "members by domain and range": (
        KIND + ":filmed rdfs:range :Dance . :taughtBy rdfs:domain :Dance . :shot rdfs:subPropertyOf :filmed .",
        ":camera :shot :a ; :filmed :b . :c :taughtBy :teacher .",
    ),
    "a state that only another's use shows": (
        KIND + ":favours rdfs:range :Kind .",
        DANCES + ":someone :favours :Polka . :Polka rdfs:label 'Polka' . :other :favours :Plka .",
    ),
    "a state that only a soft statement shows": (
        KIND,
        DANCES + stated(":b", ":kind", ":Polka", 0.6) + ":Polka :bars 8 .",
    ),
    "soft evidence": (
        KIND + FAST,
        DANCES + STEPS + annotated(":a2", "rdf:type", ":Fast", 0.8) + stated(":b", ":kind", ":Jig", 0.7),
    ),
    "a soft link": (
        KIND + FAST,
        DANCES
        + ":a1 a :Fast . :b1 a :Fast . "
        + stated(":a1", ":stepOf", ":a", 0.6)
        + annotated(":b1", ":stepOf", ":b", 0.3),
    ),
    "negative findings": (
        KIND + FAST,
        DANCES + STEPS + ":a2 a [ owl:complementOf :Fast ] . " + denied(":b", ":kind", ":Jig"),
    ),
    "a disjoint class": (
        KIND + FAST + ":Slow owl:disjointWith :Fast . :pause rdfs:domain :Slow .",
        DANCES + STEPS + ":a2 :pause 2 .",
    ),
    "another name": (KIND + FAST, DANCES + ":a1 a :Fast ; :stepOf :alias . :other owl:sameAs :alias , :a ."),
    "another name of a property": (KIND + FAST, DANCES + ":a1 a :Fast ; :partOf :a . :partOf owl:sameAs :stepOf ."),
    "a functional property that merges": (
        KIND + FAST + ":shows a owl:FunctionalProperty .",
        DANCES + ":a1 a :Fast ; :stepOf :alias . :film :shows :alias , :a .",
    ),
    "a functional property that merges no one": (
        KIND + reading("?region = :North", "?this :region ?region") + ":region a owl:FunctionalProperty .",
        DANCES + ":a :region :North . :b :region :North .",
    ),
    "links out to a catalogue": (
        KIND + reading("?region = :North", "?this :region ?region") + ":region a owl:FunctionalProperty .",
        DANCES + ":a :region :North ; owl:sameAs :entry1 . :b :region :North ; owl:sameAs :entry2 .",
    ),
    "two names, each with a value": (
        KIND + FAST + ":shows a owl:FunctionalProperty .",
        DANCES + ":a1 a :Fast ; :stepOf :alias . :film :shows :alias ; owl:sameAs :reel . :reel :shows :a .",
    ),
    "two records of one entry": (
        KIND + FAST + ":shows a owl:FunctionalProperty .",
        DANCES
        + ":a1 a :Fast ; :stepOf :alias . :film :shows :alias ; owl:sameAs :e . :reel :shows :a ; owl:sameAs :e .",
    ),
    "a functional property under two names": (
        KIND + FAST + ":shows a owl:FunctionalProperty ; owl:sameAs :films .",
        DANCES + ":a1 a :Fast ; :stepOf :alias . :film :shows :alias ; :films :a .",
    ),
    "a shared fact": (
        reading("?year < 1950", "?this :in/:founded ?year"),
        DANCES + ":a :in :village . :b :in :village . :village :founded 1900 .",
    ),
    "a parent with a finding": (
        KIND + reading(":kind(?model) = :Reel", "?this :after ?model"),
        DANCES + ":a :after :m . :b :after :m . :m :kind :Reel . :b a :Old .",
    ),
    "an absence": (
        reading(
            "bound(?alone)",
            "FILTER NOT EXISTS { ?s :stepOf ?this FILTER NOT EXISTS { ?s :mark ?m } } BIND(1 AS ?alone)",
        ),
        DANCES + ":a1 :stepOf :a . :b1 :stepOf :b ; :mark 1 .",
    ),
    "a subquery": (
        reading("?n > 1", "{ SELECT ?this (COUNT(?s) AS ?n) { ?s :stepOf ?this } GROUP BY ?this }"),
        DANCES + ":a1 :stepOf :a . :a2 :stepOf :a . :b1 :stepOf :b .",
    ),
    "a path backwards": (
        reading("any(:Leap(?s))", "?this ^:within+ ?s"),
        DANCES + ":a1 :within :a . :a2 :within :a1 ; a :Leap . :b1 :within :b .",
    ),
    "a union": (
        steps_by("{ ?this :stepOf ?dance } UNION { ?dance :endsIn ?this }"),
        DANCES + ":a :endsIn :a1 . :a1 a :Fast . :b1 a :Fast ; :stepOf :b .",
    ),
    "a setting": (
        reading("?year < ?limit", "?this :year ?year . :settings :limit ?limit"),
        DANCES + ":a :year 1 . :b :year 9 . :settings :limit 5 .",
    ),
    "a list that all read": (
        reading("count(bound(?judge) per ?judge) > 1", "?judge a :Judge"),
        DANCES + ":j1 a :Judge . :j2 :judges :x . :judges rdfs:domain :Judge .",
    ),
    "a class of classes": (
        reading("bound(?c)", "?this a ?c . ?c :rank 'old'"),
        ":a a :Dance, :Round . :b a :Dance . :Round :rank 'old' .",
    ),
    "a class of classes by a domain": (
        reading("bound(?c)", "?this a ?c . ?c :rank 'old'") + ":turns rdfs:domain :Round .",
        DANCES + ":a :turns 2 . :Round :rank 'old' .",
    ),
    "a class with no name": (reading("bound(?r)", "?this a ?c . ?c :rank ?r"), DANCES + ":a a [ :rank 'old' ] ."),
    "a literal that has no inverse": (
        reading(":Led(?this)") + ":leads rdfs:range :Led . :ledBy owl:inverseOf :leads .",
        DANCES + ":a :ledBy 'someone' . :b :ledBy :c .",
    ),
    "a restriction": (
        reading(":Led(?this)")
        + "[ a owl:Restriction ; owl:onProperty :ledBy ; owl:someValuesFrom :Master ] rdfs:subClassOf :Led .",
        DANCES + ":a :ledBy :m . :m a :Master . :b :ledBy :n .",
    ),
    "a constraint between variables": (
        uncertain_class(":First", ":Dance", chance(0.4))
        + ":rival a owl:SymmetricProperty . "
        + ":First owl:disjointWith [ a owl:Restriction ; owl:onProperty :rival ; owl:someValuesFrom :First ] .",
        DANCES + ":c a :Dance ; :rival :a .",
    ),
    "an old name in CIDOC CRM": (
        steps_by("?this <http://www.cidoc-crm.org/cidoc-crm/P9i_forms_part_of> ?dance"),
        DANCES + ":a1 a :Fast ; <http://erlangen-crm.org/current/P9i_forms_part_of> :a .",
    ),
    "a measurement": (
        KIND
        + ":tempo a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:domain :Dance ; "
        + annotations("if :kind(?this) = :Reel normal(120, 10) else normal(100, 10)"),
        DANCES + ":a :tempo 1.1712345678e2 .",
    ),
}

TIED = {
    "a hidden parent of all": (
        KIND + reading(":kind(?model) = :Reel", "?this :after ?model"),
        DANCES + ":a :after :m . :b :after :m . :m a :Dance . :b a :Old .",
    ),
    "a hidden constant": (KIND + reading(":kind(:m) = :Reel"), DANCES + ":m a :Dance . :b a :Old ."),
    "a parent with soft evidence": (
        KIND + reading(":kind(?model) = :Reel", "?this :after ?model"),
        DANCES + ":a :after :m . :b :after :m . :b a :Old . " + annotated(":m", ":kind", ":Reel", 0.6),
    ),
    "a doubtful axiom": (
        KIND + FAST + annotated(":inside", "rdfs:subPropertyOf", ":stepOf", 0.5),
        DANCES + ":a1 a :Fast ; :inside :a . :b1 a :Fast ; :inside :b . :b :kind :Reel .",
    ),
    "equal values": (
        steps_by("?this :year ?y . ?dance :held ?y"),
        DANCES + ":a :held 1950 . :b1 a :Fast ; :year 1950.0 .",
    ),
    "a filter that joins": (
        steps_by("?this :year ?y . ?dance :held ?z FILTER(?y < ?z)"),
        DANCES + ":a :held 1950 . :b1 a :Fast ; :year 1900 .",
    ),
    "a computed individual": (
        steps_by('?this :code ?c BIND(IRI(CONCAT("http://example.org/kb#", ?c)) AS ?dance)'),
        DANCES + ":b1 a :Fast ; :code 'a' .",
    ),
    "a key": (
        KIND + FAST + ":code a owl:InverseFunctionalProperty .",
        DANCES + ":a :code 7 . :alias :code 7 . :a1 a :Fast ; :stepOf :alias .",
    ),
    "a key that merges properties": (
        KIND + FAST + ":code a owl:InverseFunctionalProperty .",
        DANCES + ":a1 a :Fast ; :partOf :a . :partOf :code :c . :stepOf :code :c .",
    ),
    "a key that merges classes": (
        KIND + FAST + ":code a owl:InverseFunctionalProperty . :height rdfs:domain :Leap .",
        DANCES + ":a1 :height 2 ; :stepOf :a . :Leap :code :c . :Fast :code :c .",
    ),
    "a late rule that brings a rival": (
        KIND
        + FAST
        + ":shows a owl:FunctionalProperty ."
        + constructing("$this :shows ?d", "$this :cites ?d FILTER NOT EXISTS { ?d :lost true }"),
        DANCES + ":b :shows :a ; :cites :alias . :a1 a :Fast ; :stepOf :alias .",
    ),
    "a late rule that computes a state": (
        KIND + constructing("$this :kind ?k", "$this :code ?c BIND(IRI(CONCAT(STR(:), ?c)) AS ?k)", "sh:targetNode :b"),
        DANCES + ":b :code 'Polka' . :Polka :bars 8 .",
    ),
    "a rule that names a datatype": (
        reading("bound(?r)", "?this :unit/:rank ?r")
        + ":unit a owl:ObjectProperty ."
        + constructing("$this :unit ?t", "$this :length ?n BIND(DATATYPE(?n) AS ?t)"),
        DANCES + ":a :length '8'^^:Bars . :Bars :rank 1 .",
    ),
    "a pattern that reads a confidence": (
        reading("bound(?c)", "?this :cites/op:confidence ?c"),
        DANCES + ":a :cites :claim . " + stated(":b", ":in", ":village", 0.4).replace("[]", ":claim"),
    ),
}

SUPPOSED = {
    "a subclass": (":a1 a :Leap ; :stepOf :a .", ":Leap rdfs:subClassOf :Fast"),
    "a functional property": (":f :shows :a, :c . :c1 a :Fast ; :stepOf :c .", ":shows a owl:FunctionalProperty"),
    "another name of a property": (":a1 a :Fast ; :partOf :a . :b1 :stepOf :b .", ":partOf owl:sameAs :stepOf"),
    "a new state": (STEPS + ":Polka :bars 8 .", ":b :kind :Polka"),
}
"""Facts for `KIND`, `FAST` and `DANCES`, and a what-if statement that makes more of them matter."""

REIFIED = (KIND + FAST, DANCES + ":a1 a :Fast . " + soft(":a1 :stepOf :a", 0.6) + soft(":b :kind :Jig", 0.7))
"""In RDF 1.2, which not every store has."""
