"""The network against the worked example, the main engine, and sums over all states of the terms."""

import itertools
import math
import random
from collections import Counter

import numpy as np
import polars as pl
import pytest

from ontoprob.toolkits.retrieval import choosing, propagation
from ontoprob.toolkits.retrieval.strings import Strings

EXAMPLE = """
:B1 media:text "dance step dance" ; media:partOf :S1 . :B2 media:text "step drum" ; media:partOf :S1 .
:B3 media:text "song drum drum" ; media:partOf :S2 . :S1 media:partOf :V . :S2 media:partOf :V .
"""
RELEVANT = {"B1": 0.883160, "B2": 0.625, "B3": 0.568504, "S1": 0.821832, "S2": 0.568504, "V": 0.730958}
WITHOUT_CONTAINER = {"B1": 0.075206, "B2": 0.044542, "B3": 0, "S1": 0.127209, "S2": 0.064954}
WORDS = ["dance", "step", "drum", "song", "flute", "mask"]


def by_name(hits):
    return {hit.unit.partition("#")[2]: hit for hit in hits}


def test_the_worked_example(indexed):
    index = indexed(EXAMPLE, weights="tfidf")
    hits = by_name(index.search("dance drum", utilities=[0, 1, 0, 0, -1, -1, -1, -1], overlap=True))
    assert {name: hit.probability for name, hit in hits.items()} == pytest.approx(RELEVANT, abs=5e-7)
    assert {name: hits[name].utility for name in WITHOUT_CONTAINER} == pytest.approx(WITHOUT_CONTAINER, abs=5e-7)
    coverage = math.log10(3) / (math.log10(3) + math.log10(1.5))
    assert hits["B1"].score == pytest.approx(0.075206 * coverage, abs=1e-6)
    assert list(by_name(index.search("dance drum", utilities="sid"))) == ["S1", "S2"]


def test_the_example_as_an_mtheory_in_the_main_engine(indexed, knowledge):
    common, rare = math.log10(3 / 2), math.log10(3)
    parts = {"B1": {"dance": 2 * rare, "step": common}, "B2": {"step": common, "drum": common}}
    parts["B3"] = {"song": rare, "drum": 2 * common}
    for whole, own in {"S1": ["B1", "B2"], "S2": ["B3"], "V": ["S1", "S2"]}.items():
        parts[whole] = {part: sum(parts[part].values()) for part in own}
    arcs = [
        f":{whole} a :Node . [] :from :{part} ; :to :{whole} ; :weight {mass / sum(own.values()):.17e} ."
        for whole, own in parts.items()
        for part, mass in own.items()
    ]
    kb = knowledge(f"""
        :Term rdfs:subClassOf :Node . :dance a :Term, :Relevant . :drum a :Term, :Relevant .
        :step a :Term . :song a :Term . {" ".join(arcs)}
        :Relevant a owl:Class ; rdfs:subClassOf :Node ;
            op:context "?arc :to ?this ; :from ?part ; :weight ?w" ;
            op:distribution '''if :Term(?this) {{ true = 0.25, false = rest }}
                               else weighted_sum(:Relevant(?part), ?w per ?arc)''' .""")
    index = indexed(EXAMPLE, weights="tfidf")
    hits = by_name(index.search("dance drum", utilities=[0, 1, 0, 0, -1, -1, -1, -1], overlap=True))
    for name, container in {"B1": "S1", "B2": "S1", "B3": "S2", "S1": "V", "S2": "V", "V": "nothing"}.items():
        alone = f"ASK {{ :{name} a :Relevant FILTER NOT EXISTS {{ :{container} a :Relevant }} }}"
        assert hits[name].utility == pytest.approx(float(kb.query(alone, probability=True)), abs=1e-12)
        relevant = kb.query(f"ASK {{ :{name} a :Relevant }}", probability=True)
        assert hits[name].probability == pytest.approx(float(relevant), abs=1e-12)


def random_collection(seed, videos):
    """The parent, the words and the times of each unit, and the same in Turtle."""
    rng, parents, texts, times = random.Random(seed), {}, {}, {}

    def grow(name, parent, start, end, depth):
        parents[name], times[name] = parent, (start, end)
        count = rng.randrange(4) if depth < 3 else 0
        if rng.random() < (0.3 if count else 0.85):
            texts[name] = rng.choices(WORDS, [8, 5, 3, 2, 1, 1], k=rng.randint(1, 5))
        for n in range(count):
            step = (end - start) / count
            stop = min(end, start + (n + rng.choice([1, 1, 1.5])) * step)
            grow(f"{name}_{n}", name, start + n * step, stop, depth + 1)

    for video in range(videos):
        grow(f"v{video}", None, 0, 1728, 0)
    lines = [f":{name} a media:Unit ; media:start {a} ; media:end {b} ." for name, (a, b) in times.items()]
    lines += [f":{name} media:partOf :{parent} ." for name, parent in parents.items() if parent]
    lines += [f':{name} media:text "{" ".join(words)}" .' for name, words in texts.items()]
    return parents, texts, times, "\n".join(lines)


def plain_arcs(parents, texts, weighting):
    """For each unit, the weight of each of its parents in the network. `(unit,)` holds a container's own words."""
    parts = {name: [each for each in parents if parents[each] == name] for name in parents}
    basic = {(name,) if parts[name] else name: Counter(words) for name, words in texts.items()}
    parts = {name: own + [(name,)] * ((name,) in basic) for name, own in parts.items() if own}
    total, holders = len(basic), Counter(word for words in basic.values() for word in words)
    if weighting == "tfidf":
        idfs = {word: math.log10(total / count) for word, count in holders.items()}
        masses = {name: {word: tf * idfs[word] for word, tf in words.items()} for name, words in basic.items()}

        def mass(name):
            return sum(map(mass, parts[name])) if name in parts else sum(masses.get(name, {}).values())

        masses |= {name: {part: mass(part) for part in own} for name, own in parts.items()}
        return {name: {x: m / (mass(name) or 1) for x, m in own.items()} for name, own in masses.items()}, idfs
    idfs = {word: math.log(1 + (total - count + 0.5) / (count + 0.5)) for word, count in holders.items()}
    mean = sum(words.total() for words in basic.values()) / total
    arcs = {
        name: {word: idfs[word] * tf / (tf + 1.5 * (0.25 + 0.75 * words.total() / mean)) for word, tf in words.items()}
        for name, words in basic.items()
    }
    most = max(sum(own.values()) for own in arcs.values())
    arcs = {name: {word: weight / most for word, weight in own.items()} for name, own in arcs.items()}

    def shots(name):
        return sum(map(shots, parts[name])) if name in parts else isinstance(name, str)

    for name, own in parts.items():
        half = 0.5 if (name,) in own else 1
        arcs[name] = {part: half * shots(part) / shots(name) or 0.5 for part in own}
    return arcs, idfs


def plain_cells(arcs, parents, vocabulary, query):
    """u+s+, u+s−, u−s+ and u−s−. Given all terms, a unit and its siblings are independent."""
    prior, cells = 1 / len(vocabulary), {name: np.zeros(4) for name in parents}
    free = [word for word in vocabulary if word not in query]
    for states in itertools.product([0, 1], repeat=len(free)):
        known = dict.fromkeys(query, 1) | dict(zip(free, states, strict=True))

        def relevant(name, known=known):
            if name not in known:
                own = arcs.get(name, {})
                known[name] = sum(w * relevant(x) for x, w in own.items()) + (1 - sum(own.values())) * prior
            return known[name]

        for name, parent in parents.items():
            own, share = relevant(name), arcs[parent][name] if parent else 0
            rest = relevant(parent) - share * own if parent else 0
            row = [own * (rest + share), own * (1 - rest - share), (1 - own) * rest, (1 - own) * (1 - rest)]
            cells[name] += math.prod(prior if state else 1 - prior for state in states) * np.array(row)
    return cells


@pytest.mark.parametrize("weighting", ["bm25", "tfidf"])
@pytest.mark.parametrize("seed", range(3))
def test_random_collections_against_enumeration(indexed, weighting, seed):
    parents, texts, times, turtle = random_collection(seed, 8)
    index, (arcs, idfs), rng = (
        indexed(turtle, weights=weighting),
        plain_arcs(parents, texts, weighting),
        random.Random(seed),
    )
    before = plain_cells(arcs, parents, idfs, [])
    for utilities in ([1, 1, 0.7, 0, 0, 0, 0, 0], [rng.uniform(-0.2, 1) for _ in range(4)] + [0, 0.3, 0.5, 0.1]):
        query = rng.sample(sorted(idfs), rng.randint(1, 3))
        cells, scores = plain_cells(arcs, parents, idfs, query), {}
        for name in parents:
            inside = [{*words} & {*query} for each, words in texts.items() if f"{each}_".startswith(f"{name}_")]
            returned, left_out = cells[name] @ utilities[:4], cells[name] @ utilities[4:]
            if any(inside) and returned >= left_out:
                coverage = sum(map(idfs.get, set().union(*inside))) / sum(map(idfs.get, query))
                rise = (returned - before[name] @ utilities[:4]) * min(2, sum(map(bool, inside)) ** 0.5)
                scores[name] = returned * coverage if weighting == "tfidf" else rise
        every = by_name(index.search(" ".join(query), utilities=utilities, overlap=True, top=1000))
        assert {name: hit.score for name, hit in every.items()} == pytest.approx(scores, abs=1e-12)
        assert all(hit.probability == pytest.approx(cells[name][:2].sum()) for name, hit in every.items())
        apart = []
        for name in every:
            others = [times[other] for other in apart if other.split("_")[0] == name.split("_")[0]]
            apart += [name] * all(end <= times[name][0] or times[name][1] <= start for start, end in others)
        for top in (1, 2, 5, 1000):
            assert list(by_name(index.search(" ".join(query), utilities=utilities, top=top))) == apart[:top]


@pytest.mark.parametrize("seed", range(2))
def test_random_beliefs_against_their_paths(indexed, monkeypatch, seed):
    monkeypatch.setattr(choosing, "_FIRST_TRY", 1)
    parents, texts, times, turtle = random_collection(seed, 8)
    index, arcs = indexed(turtle), plain_arcs(parents, texts, "bm25")[0]
    weights = {name: arcs.get((name,)) or arcs[name] for name in texts}
    heaviest = max(max(own.values()) for own in weights.values())

    def belief(word, unit):
        paths = []
        for name, own in weights.items():
            if word in own and f"{name}_".startswith(f"{unit}_"):
                paths.append(own[word] / heaviest * np.diff(times[name]).item() / np.diff(times[unit]).item())
            elif word in own and unit.startswith(f"{name}_"):
                paths.append(own[word] / heaviest * 0.999)
        return 0.4 + 0.6 * (1 - math.prod(1 - path for path in paths))

    for first, second in itertools.permutations(WORDS[1:5], 2):
        both = {unit: (belief(first, unit), belief(second, unit)) for unit in parents}
        for query, expected in {
            "{} AND {}": {unit: a * b for unit, (a, b) in both.items() if min(a, b) > 0.4},
            "{} NOT {}": {unit: a * (1 - b) for unit, (a, b) in both.items() if a > 0.4 == b},
            "{} OR NOT {}": {unit: 1 - (1 - a) * b for unit, (a, b) in both.items() if a > 0.4 or b == 0.4},
        }.items():
            query = query.format(first, second)
            every = by_name(index.search(query, overlap=True, top=1000))
            assert {name: hit.score for name, hit in every.items()} == pytest.approx(expected), query
            assert index.search(query, top=2).units == index.search(query, top=1000).units[:2]


def test_terms_are_found_alike_by_search_and_by_table():
    terms = Strings.of(pl.Series([f"{n:03}é" for n in range(0, 1000, 2)]))
    assert [terms.find(f"{n:03}é") for n in range(40)] == [-1 if n % 2 else n // 2 for n in range(40)]


def test_compiled_kernels_give_the_same(indexed, monkeypatch):
    turtle = random_collection(7, 30)[3]
    plain = indexed(turtle).search("drum mask", top=5)
    monkeypatch.setattr(propagation, "_SECONDS_FOR_A_POSTING", 10)
    for name, function in {"_SURVEY": propagation._survey, "_SWEEP": propagation._sweep}.items():
        monkeypatch.setattr(propagation, name, propagation.Kernel(function))
    compiled = indexed(turtle).search("drum mask", top=5)
    assert (compiled.units, compiled.scores) == (plain.units, pytest.approx(plain.scores, rel=1e-12))


def test_a_scene_is_returned_when_most_of_it_matches(indexed, found):
    shots = {"a": ["dance", "dance drum", "dance"], "b": ["song", "flute", "song", "rain"], "c": ["mask", "talk"]}
    lines = [f':{s}{n} media:partOf :{s} ; media:text "{t}" .' for s, own in shots.items() for n, t in enumerate(own)]
    index = indexed(
        " ".join(lines) + ':a media:partOf :v . :b media:partOf :v . :c media:partOf :v . :v media:title "Feast" .'
    )
    assert found(index, "dance") == ["a"]
    assert found(index, "flute") == ["b1"]
    assert found(index, "mask talk") == ["c"]
    assert found(index, "feast") == ["v"]
    assert found(index, "dance", unit="shot") == ["a0", "a2", "a1"]
    assert found(index, "flute", unit="video") == ["v"]


def test_silent_shots_keep_a_film_from_standing_for_its_one_annotated_shot(indexed, found):
    assert found(indexed(':a media:partOf :v ; media:text "drum" . :b media:partOf :v .'), "drum") == ["a"]
