"""Damaged models, rules, patterns, queries and what-if phrases get an answer or a clear error."""

import json
import re
from pathlib import Path

import pyoxigraph as ox
import pytest

import ontoprob
from tests.conftest import PREFIXES
from tests.fuzz.mutation import fuzz, mutate

MODELS = Path(__file__).parent / "models"
HEADER = f"""{PREFIXES}
@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix swrl: <http://www.w3.org/2003/11/swrl#> .
@prefix swrlb: <http://www.w3.org/2003/11/swrlb#> .
"""
DANCES = """
:Slow a :Tempo . :Fast a :Tempo .
:tempo a owl:FunctionalProperty ; rdfs:domain :Dance ; rdfs:range :Tempo ; op:distribution "uniform" .
:Master rdfs:subClassOf :Singer ; op:distribution "{ true = 0.4, false = rest }" .
:ball a :Dance ; :year 1999 ; :name "Ball"@en ; :on "2020-01-31"^^xsd:date ; :after :fair .
:fair a :Dance ; :year 2001.5 ; :name "Fair" ; :tempo :Slow {| op:confidence 0.8 |} .
:maria a :Singer ; :sings :ball, :fair . :nikos a :Singer ; :sings :ball .
"""
DISTRIBUTIONS = [
    "if any(:Master(?s)) and not :tempo(?this) in (:Slow, :Fast) { true = 0.9, false = rest } else uniform # c",
    "if count(:Master(?s) per ?s) >= 2 or bound(?y) { true = min(1, ?y / 4000), others = rest } else error('no')",
    'if ?n = "Ball"@en or ?y != -1.5e0 { true = 1 / (1 + exp(-2^2 * fraction(:Master(?s)))), false = rest }'
    " else uniform",
    "table true, false given :tempo(?this), ?n [ (:Slow, 'Ball') 0.2, 0.8 (:Fast, 'Ball') 1 0 (:Slow, 'Fair') 0, 1 #\n"
    "(<http://example.org/kb#Fast>, 'Fair'^^xsd:string) .5, 5e-1 ]",
    "if all(:Master(?s)) noisy_or(:Master(?s), 0.5, 0.1) else weighted_sum(:Master(?s), abs(log(1.1)) per ?s)",
    "if mean(?y per ?s) < sum(?y per ?s) { true = 0.5, false = 0.5 } else { false = 1 }",
    "if bound(?y) learn given :tempo(?this) prior uniform strength 2 else noisy_or(:Master(?s), learn, 0.1)",
]
DISTRIBUTION_WORDS = ["normal(1, 2)", "proportional(?y)", "learn", " rest", "?that", "?this", ":Good(?this)", " per "]
DISTRIBUTION_WORDS += [":Master", ":tempo", ":year(?this)", ":sings(?s, ?this)", "true", '""', "^^", "^", " not ", "0"]
PATTERNS = [
    "?s :sings ?this . OPTIONAL { ?this :year ?y FILTER(?y > 2000) } FILTER NOT EXISTS { ?this :after ?z }",
    "{ ?this ^:sings ?s } UNION { ?s (:sings/:after*)|^:year? ?this } MINUS { ?s :year 1999, -1.5, 'a'@en }",
    '?s :sings ?this . ?this :name ?n BIND(CONCAT(STR(?n), "\\u00e9") AS ?m) FILTER(REGEX(?m, "a+", "i") || ?n IN (1))',
    "{ SELECT ?this (COUNT(DISTINCT ?t) AS ?n) { ?t :sings ?this } GROUP BY ?this HAVING(SUM(1) > 0) } ?s a :Singer",
    "VALUES (?s ?k) { (:maria 1) (:nikos UNDEF) } GRAPH op:Certain { ?this :after [ :year ?y ] }"
    " FILTER(xsd:integer(?y) -1 > 0)",
    "?s :sings ?this . ?this :tempo :Slow OPTIONAL { ?s :sings ( ?a _:b ) } { SELECT * { ?s :sings ?c } LIMIT 9 }",
]
QUERIES = [
    *(f"SELECT DISTINCT ?s ?this {{ {pattern} }} ORDER BY DESC(?s) LIMIT 5 OFFSET 1" for pattern in PATTERNS),
    "PREFIX e: <http://example.org/kb#> ASK { e:ball e:tempo ?t FILTER EXISTS { ?s a e:Master } } VALUES ?t { e:Slow }",
    "SELECT * WHERE { ?d :on ?day ; :tempo ?t BIND(IF(BOUND(?t), YEAR(?day) * 2, -1) AS ?y) }",
]
PLAIN_QUERIES = [
    "CONSTRUCT { ?d :at [ :year ?y ] } FROM <urn:ontoprob:graph:asserted> WHERE { ?d :year ?y }",
    "CONSTRUCT WHERE { ?d :year ?y }",
    "ASK { :ball !(:after|^:year) ?other }",
    "BASE <http://e/> DESCRIBE :ball ?s { ?s :sings :fair }",
    "SELECT ?d (op:probability(?d, :tempo, :Slow) AS ?p) { GRAPH ?g { ?d a :Dance } }",
    "SELECT (GROUP_CONCAT(?p ; SEPARATOR=', ') AS ?all) { [] rdf:subject :ball ; op:probability ?p FILTER(?p > 0.1) }",
]
SPARQL_WORDS = [" {} ", "()", "[]", " a ", " * ", "?this", "?s", " AS ", "_:b", "<>", "<<", '""', "^^", "@en", " ; "]
SPARQL_WORDS += [" SELECT ", " DISTINCT ", " GRAPH ", " FROM ", " NAMED ", " VALUES ", " EXISTS ", " COUNT(*) ", " 1 "]
PHRASES = [":ball :tempo :Slow", "not :maria a :Master .", "<http://example.org/kb#ball> tempo Fast 80%"]
PHRASES += [':ball :name "Ball"@en', ':ball :year "1999"^^xsd:integer', ":ball :tempo :Slow {| op:confidence 0.8 |}"]
PHRASE_WORDS = ["not ", "_:", "<>", '""', "^^", r"\u", r"\ud800", "<<(", " nan", " 1", " true", "owl:sameAs"]


@pytest.fixture
def solve(tmp_path):
    def solve(turtle, is_checked=False):
        (tmp_path / "kb.ttl").write_text(HEADER + turtle, "utf-8")
        kb = ontoprob.load(tmp_path / "kb.ttl")
        if is_checked:
            str(kb.check())
        str(kb.learn() if " learn" in turtle else kb.infer())

    return solve


def good(context, distribution):
    context, distribution = (json.dumps(text, ensure_ascii=False) for text in (context, distribution))
    return f"{DANCES} :Good rdfs:subClassOf :Dance ; op:context {context} ; op:distribution {distribution} ."


KINDS = {
    r"\?\w+": ["?s", "?this", "?y", "?n", "?new", "?probability"],
    r"(?<![\w/]):\w+": [":ball", ":tempo", ":Slow", ":Master", ":year", ":sings", ":on", "rdf:type", "owl:sameAs"],
    r"(?<![\w?:])\d[\d.]*": ["0", "-1", "1e999", "9" * 30, "?y", "'a'", "true", ":ball", "(1/0)", "'x'^^xsd:date"],
    r"OPTIONAL|MINUS|FILTER (?:NOT )?EXISTS|UNION": ["OPTIONAL", "MINUS", "FILTER NOT EXISTS", "", "{} UNION"],
    r"COUNT|SUM|STR|YEAR|CONCAT|DESC": ["MIN", "AVG", "SAMPLE", "GROUP_CONCAT", "STR", "BNODE", "IRI", "COALESCE"],
    r"\b(?:any|all|count|fraction|sum|mean|bound)\b": ["any", "all", "count", "fraction", "sum", "mean", "bound"],
    r"(?<= )(?:[<>=]|[<>!]=|[-+*/])(?= )": ["<", "=", "!=", ">=", "-", "*", "/"],
}


def reworded(text, rng, others, words):
    """Half of the cases have words exchanged for others of their kind, so that they get past the parser."""
    if rng.random() < 0.5:
        return mutate(text, rng, others, words)
    for _ in range(rng.randint(1, 4)):
        found, choices = rng.choice([(each, KINDS[kind]) for kind in KINDS for each in re.finditer(kind, text)])
        text = text[: found.start()] + rng.choice(choices) + text[found.end() :]
    return text


def test_distributions(solve):
    context = "?s :sings ?this . ?this :year ?y ; :name ?n"
    fuzz(lambda text: solve(good(context, text)), DISTRIBUTIONS, 8, words=DISTRIBUTION_WORDS, change=reworded)


def test_patterns(solve):
    fuzz(
        lambda text: solve(good(text, "noisy_or(:Master(?s), 0.5 per ?this)")),
        PATTERNS,
        8,
        words=SPARQL_WORDS,
        change=reworded,
    )


@pytest.mark.parametrize("probability", [False, True])
def test_queries(knowledge, probability):
    kb = knowledge(DANCES)
    queries = [query for query in QUERIES if "GRAPH" not in query] if probability else QUERIES + PLAIN_QUERIES
    fuzz(lambda text: str(kb.query(text, probability=probability)), queries, 15, words=SPARQL_WORDS, change=reworded)


def test_what_if_phrases(knowledge):
    kb = knowledge(DANCES)
    fuzz(lambda text: str(kb.infer(given=text)), PHRASES, 15, words=PHRASE_WORDS)


def test_names_of_variables(knowledge):
    kb = knowledge(DANCES)
    names = [":tempo(:ball)", ":maria :Master", ":ball :tempo :Slow", "<http://example.org/kb#Master>(:nikos)"]
    fuzz(lambda text: str(kb.joint(text)), names, 15, words=PHRASE_WORDS)


def rewired(text, rng, others, words):
    """Triples with a few terms exchanged, which makes lists cyclic or broken and puts terms of the wrong kind."""
    triples = [line[:-2].split(" ", 2) for line in text.splitlines()]
    foreign = [line[:-2].split(" ", 2) for line in rng.choice(others).splitlines()]
    for _ in range(rng.choice((1, 1, 2, 3, 5))):
        row, place = rng.randrange(len(triples)), rng.choice((0, 1, 2, 2, 2))
        triple, other = [*triples[row]], rng.choice(rng.choice((triples, triples, foreign)))
        alike = rng.choice([each for each in triples if each[1] == triple[1]])
        objects = (other[0], other[2], triple[0], alike[0], alike[2], rng.choice(words), rng.choice(words))
        triple[place] = rng.choice(objects) if place == 2 else other[place]
        triples[row : row + 1] = rng.choice(([], [triple], [triple], [triple], [triple, triples[row]]))
    return "".join(f"{' '.join(triple)} .\n" for triple in triples)


def test_structures(solve):
    def lines(path):
        dataset = ox.Dataset(ox.parse(HEADER + path.read_text("utf-8"), ox.RdfFormat.TURTLE))
        dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
        return "".join(sorted(f"{quad} .\n" for quad in dataset))

    terms = ['""', '"a"@en', '"x"^^xsd:integer', "-1", "0", "1e999", '"NaN"^^xsd:double', "9" * 30, "true", "[]", "()"]
    terms += [
        "<<( :a :b :c )>>",
        "( 1 )",
        "owl:Thing",
        "owl:Nothing",
        "rdf:type",
        "owl:sameAs",
        "sh:this",
        "xsd:string",
    ]
    fuzz(
        lambda text: solve(text, is_checked=True), map(lines, sorted(MODELS.iterdir())), 8, words=terms, change=rewired
    )
