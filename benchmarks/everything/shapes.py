"""Synthetic inputs. Each shape stretches one thing, and all use the same names, so any feature runs on any shape.

Each `:Item` has a hidden `:kind` and a `:sign`, which is observed except for `:i2`. `labels.ttl` gives the kind of half
of the items, and `unlearned.ttl` is `model.ttl` with `learn` in place of its numbers.
"""

import csv
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

BASE = "http://example.org/bench#"
PREFIXES = f"""@prefix : <{BASE}> . @prefix op: <https://w3id.org/ontoprob#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
KINDS, SIGNS = (":k0", ":k1", ":k2"), (":s0", ":s1", ":s2")


@dataclass(frozen=True)
class Term:
    """A functional property with a row of probabilities for each state of its one parent."""

    name: str
    states: Sequence[str]
    parent: str = ""
    parent_states: Sequence[str] = ()
    context: str = ""
    domain: str = ":Item"

    def turtle(self, *, is_learned: bool) -> str:
        draw = random.Random(self.name)
        branches = [f"if {self.parent} = {state} {self._row(draw)}\n else " for state in self.parent_states]
        numbers = "".join(branches) + self._row(draw)
        distribution = numbers if is_learned else "learn" + f" given {self.parent}" * bool(self.parent)
        return (
            f"{self.name} a owl:ObjectProperty, owl:FunctionalProperty ; rdfs:domain {self.domain} ;"
            + f" op:context '{self.context}' ;" * bool(self.context)
            + f' op:state {", ".join(self.states)} ;\n op:distribution """{distribution}""" .'
        )

    def _row(self, draw: random.Random) -> str:
        weights = [draw.uniform(1, 5) for _ in self.states]
        total = sum(weights)
        entries = [f"{state} = {weight / total:.8f}" for state, weight in zip(self.states[:-1], weights, strict=False)]
        return f"{{ {', '.join(entries)}, {self.states[-1]} = rest }}"


KIND, SIGN = Term(":kind", KINDS), Term(":sign", SIGNS, ":kind(?this)", KINDS)


def write(folder: Path, terms: Sequence[Term], items: Sequence[dict[str, str]], axioms: Iterable[str] = ()) -> None:
    """An item has its properties and their values, as in Turtle."""
    draw, axioms = random.Random(0), [":Item a owl:Class .", *axioms]
    for name, is_learned in (("model.ttl", True), ("unlearned.ttl", False)):
        lines = [PREFIXES, *(term.turtle(is_learned=is_learned) for term in terms), *axioms]
        (folder / name).write_text("\n".join(lines))
    items = [{"a": ":Item", ":sign": draw.choice(SIGNS), **item} for item in items]
    del items[2][":sign"]
    lines = [f":i{n} {' ; '.join(map(' '.join, item.items()))} ." for n, item in enumerate(items)]
    (folder / "data.ttl").write_text("\n".join([PREFIXES, *lines]))
    kinds = next(term.states for term in terms if term.name == ":kind")
    labels = [f":i{n} :kind {draw.choice(kinds)} ." for n in range(1, len(items), 2)]
    (folder / "labels.ttl").write_text("\n".join([PREFIXES, *labels]))
    with (folder / "item.csv").open("w", newline="") as out:
        columns = list(dict.fromkeys(name for item in items for name in item if name != "a"))
        table = csv.writer(out)
        table.writerow(["id", *(name.partition(":")[2] for name in columns)])
        for n, item in enumerate(items):
            table.writerow([f"i{n}", *(item.get(name, "").partition(" {|")[0].strip(':"') for name in columns)])


def hub(folder: Path, size: int) -> None:
    """One group of `size` items. Its style bears on all of them, and all of them on whether it is lively."""
    terms = [
        Term(":style", KINDS, domain=":Group"),
        Term(":kind", KINDS, ":style(?group)", KINDS, "?this :in ?group"),
        SIGN,
    ]
    axioms = [
        ":in a owl:ObjectProperty ; rdfs:range :Group ; owl:inverseOf :has .",
        ":Lively rdfs:subClassOf :Group ; op:context '?this :has ?item' ;"
        " op:distribution 'if count(:kind(?item) = :k0) > 2 { true = 0.9, false = rest } else uniform' .",
    ]
    write(folder, terms, [{":in": ":all"}] * size, axioms)


def chain(folder: Path, size: int) -> None:
    """A hidden Markov chain of `size` items. A rule passes a class along the first tenth of it."""
    terms = [Term(":kind", KINDS, ":kind(?previous)", KINDS, "?this :follows ?previous"), SIGN]
    axioms = [
        ":follows a owl:ObjectProperty ; rdfs:range :Item . :leadsTo a owl:ObjectProperty ; rdfs:range :Item .",
        ":Early rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :leadsTo ; owl:allValuesFrom :Early ] .",
        f":i{size // 10} a :Early .",
    ]
    links = [dict.fromkeys([":follows", ":leadsTo"][: 1 + (n < size // 10)], f":i{n}") for n in range(size - 1)]
    write(folder, terms, [{}, *links], axioms)


def mfrags(folder: Path, size: int) -> None:
    """A binary tree of `size` terms under `:kind`, for 20 items. The leaves are observed."""
    draw, names = random.Random(0), [":kind", *(f":t{n}" for n in range(1, size))]
    terms = [Term(name, KINDS, f"{names[(n - 1) // 2]}(?this)", KINDS) for n, name in enumerate(names) if n]
    write(folder, [KIND, SIGN, *terms], [{name: draw.choice(KINDS) for name in names[size // 2 :]} for _ in range(20)])


def states(folder: Path, size: int) -> None:
    """`size` kinds, each with a branch in the distribution of `:sign`, for 20 items."""
    kinds = [f":k{n}" for n in range(size)]
    write(folder, [Term(":kind", kinds), Term(":sign", SIGNS, ":kind(?this)", kinds)], [{}] * 20)


def hierarchy(folder: Path, size: int) -> None:
    """A line of `size` subclasses, with 200 items in the lowest."""
    names = [":Item", *(f":C{n}" for n in range(size))]
    axioms = [f"{below} a owl:Class ; rdfs:subClassOf {above} ." for above, below in pairwise(names)]
    write(folder, [KIND, SIGN], [{"a": names[-1]}] * 200, axioms)


def literals(folder: Path, size: int) -> None:
    """200 items, each with a label and a comment of `size` characters, which a context reads."""
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdefghiklmnoprstu", k=7)) for _ in range(2000)]
    context = f'?this rdfs:comment ?text FILTER CONTAINS(?text, "{words[0]}")'

    def text() -> str:
        return f'"{" ".join(draw.choices(words, k=size // 8 + 1))}"'

    items = [{"rdfs:label": text(), "rdfs:comment": text()} for _ in range(200)]
    write(folder, [KIND, Term(":sign", SIGNS, ":kind(?this)", KINDS, context)], items)


def claims(folder: Path, size: int) -> None:
    """`size` items in groups of five, each in its group with a confidence: the model is not self-contained."""
    terms = [
        Term(":style", KINDS, domain=":Group"),
        Term(":kind", KINDS, ":style(?group)", KINDS, "?this :in ?group"),
        SIGN,
    ]
    items = [{":in": f":g{n // 5}" + " {| op:confidence 0.8 |}" * (n % 5 > 0)} for n in range(size)]
    write(folder, terms, items, [":in a owl:ObjectProperty ; rdfs:range :Group ."])


@dataclass(frozen=True)
class Shape:
    write: Callable[[Path, int], None]
    size: int
    """The smaller of the two."""
    entailed: tuple[str, str, str] = (":i0", "a", ":Item")
    """The triple to derive."""


SHAPES = {
    "hub": Shape(hub, 2000, (":all", ":has", ":i0")),
    "chain": Shape(chain, 2000, (":i0", "a", ":Early")),
    "mfrags": Shape(mfrags, 50),
    "states": Shape(states, 200),
    "hierarchy": Shape(hierarchy, 100),
    "literals": Shape(literals, 2000),
    "claims": Shape(claims, 2000, (":g0", "a", ":Group")),
}
