"""The .bkb and .bkf text of Santos's group: the variables, then the rules of each state. A name follows its length."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from ontoprob.arrays import ints, offsets
from ontoprob.errors import Fault, FileError, did_you_mean
from ontoprob.formats.bkb.base import Base, Place
from ontoprob.formats.files import extension, read_foreign
from ontoprob.graph.syntaxes import Text

EXTENSIONS = (".bkb", ".bkf")
_END = "FREE_SUPPORTS:"
_MOST_NUMBERS = 100
"""In the name of a variable whose length is stated wrongly."""
_RULE = re.compile(r"([-+]?(?:\d++\.?\d*|\.\d+)(?:e[-+]?\d+)?) TAIL ?: ?(\d{1,9})", re.I | re.A)


def is_text(path: Path) -> bool:
    return extension(path) in EXTENSIONS


def read_base(path: Path) -> tuple[Base, list[Fault]]:
    """With any warnings. Raises `FileError`."""
    return _Reader(Text(str(path), path, read_foreign(path))).read()


class _Reader:
    """Names end with their lines, so it does not matter whether their lengths count characters or bytes."""

    def __init__(self, text: Text) -> None:
        self._text = text
        lines = [" ".join(line.split()) for line in text.content.split("\n")]
        self._numbers = [number for number, line in enumerate(lines, 1) if line]
        self._lines, self._at = [*filter(None, lines), "", ""], 0
        self._nodes: dict[str, dict[str, int]] = {}
        """By variable and state."""
        self._conditions: dict[str, int] = {}
        """The I-node of each line that a tail may have."""

    def read(self) -> tuple[Base, list[Fault]]:
        if not self._lines[0].upper().startswith("COMPONENTS"):
            cure = "Save the base in the text format. One that PyBKB has pickled is not loaded, as it could run code."
            raise FileError(Fault("syntax", "It does not start with COMPONENTS:.", cure, file=self._text.name))
        self._declarations()
        heads, sizes, tails, probabilities, places = list[int](), list[int](), list[int](), list[float](), list[Place]()
        for head in self._heads():
            for _ in range(self._count("SUPPORTS")):
                rule = _RULE.fullmatch(self._lines[self._at])
                if not rule:
                    raise self._expected("a probability and the size of its tail, as in 0.25 TAIL: 2")
                heads.append(head)
                probabilities.append(float(rule[1]))
                sizes.append(int(rule[2]))
                places.append(Place(self._text.name, self._numbers[self._at]))
                self._at += 1
                for _ in range(sizes[-1]):
                    node = self._conditions.get(self._lines[self._at])
                    tails.append(self._miscounted_condition() if node is None else node)
                    self._at += 1
        states = [state for own in self._nodes.values() for state in own]
        starts = offsets(ints([len(own) for own in self._nodes.values()]))
        rules = ints(heads), offsets(ints(sizes)), ints(tails), np.array(probabilities, np.float64), places
        base = Base(list(self._nodes), starts, states, [None] * len(self._nodes), [None] * len(states), *rules)
        return base, list(self._ending())

    def _declarations(self) -> None:
        count = 0
        for _ in range(self._count("COMPONENTS")):
            variable_line, variable = self._lines[self._at], self._name("a variable")
            if variable in self._nodes:
                raise self._error(f"The variable {variable} is declared twice.", "Keep one.", self._at - 1)
            own = self._nodes[variable] = {}
            for _ in range(self._count("STATES")):
                state_line, state = self._lines[self._at], self._name("a state")
                if state in own:
                    raise self._error(f"{variable} has the state {state} twice.", "Keep one.", self._at - 1)
                own[state] = self._conditions[f"{variable_line} {state_line}"] = count
                count += 1
            if not own:
                raise self._error(f"{variable} has no states.", "Give it one at least.", self._at - 1)

    def _heads(self) -> Iterator[int]:
        """Stops at each SUPPORTS line. Variables and states without rules may be left out."""
        variable = None
        while (line := self._lines[self._at]) and not line.upper().startswith(_END):
            is_state = self._lines[self._at + 1].upper().startswith("SUPPORTS")
            name = self._name("a state" if is_state else "a variable")
            if is_state and variable is not None:
                yield self._nodes[variable][self._known(name, self._nodes[variable], f"state of {variable}")]
            else:
                variable = self._known(name, self._nodes, "variable")

    def _ending(self) -> Iterator[Fault]:
        if not self._lines[self._at]:
            message = f"It does not end with {_END}, so it may have been cut short."
            yield Fault("bkb-cut-short", message, "Check that its last rules are there.", file=self._text.name)
        elif "".join(self._lines[self._at :])[len(_END) :].strip() not in ("", "0"):
            raise self._error("Free supports are not read.", "Put each under its head, or remove it.", self._at)

    def _miscounted_condition(self) -> int:
        line = self._lines[self._at]
        rest = line.partition(" ")[2]
        lengths = islice(re.finditer(r" \d+(?= )", rest), _MOST_NUMBERS)
        splits = [(rest[: length.start()], rest[length.end() + 1 :]) for length in lengths]
        for variable, state in splits:
            if state in self._nodes.get(variable, ()):
                return self._nodes[variable][state]
        if not splits or _RULE.fullmatch(line):
            raise self._expected("a condition, as in 5 Tempo 4 Slow")
        variable, state = next((pair for pair in splits if pair[0] in self._nodes), splits[0])
        self._at += 1
        own = self._nodes[self._known(variable, self._nodes, "variable")]
        return own[self._known(state, own, f"state of {variable}")]

    def _count(self, keyword: str) -> int:
        word, _, count = self._lines[self._at].partition(":")
        if word.upper().strip() != keyword or not (count.strip().isdecimal() and len(count) < 12):
            raise self._expected(f"{keyword}: and a count")
        self._at += 1
        return int(count)

    def _name(self, what: str) -> str:
        length, _, name = self._lines[self._at].partition(" ")
        if not (length.isdecimal() and name):
            raise self._expected(f"{what} after the length of its name, as in 4 Slow")
        self._at += 1
        return name

    def _known(self, name: str, known: dict[str, int] | dict[str, dict[str, int]], what: str) -> str:
        if name not in known:
            message = f"{name} is no declared {what}.{did_you_mean(name, known)}"
            raise self._error(message, "Correct it, or declare it under COMPONENTS.", self._at - 1)
        return name

    def _expected(self, what: str) -> FileError:
        message = f"Expected {what}{'' if self._lines[self._at] else ', but the file ends'}."
        return self._error(message, "Correct the line, or the count above it.", self._at)

    def _error(self, message: str, cure: str, at: int) -> FileError:
        return FileError(self._text.fault("syntax", message, cure, self._numbers[min(at, len(self._numbers) - 1)], 0))


def as_text(base: Base) -> str:
    variables, states = ([f"{len(name)} {name}" for name in names] for names in (base.variables, base.states))
    supports: list[list[int]] = [[] for _ in states]
    for rule, head in enumerate(base.heads.tolist()):
        supports[head].append(rule)
    lines = [f"COMPONENTS: {len(variables)}"]
    for variable, name in enumerate(variables):
        lines += [name, f"\tSTATES: {base.sizes[variable]}", *(f"\t\t{states[node]}" for node in base.nodes(variable))]
    for variable, name in enumerate(variables):
        lines.append(name)
        for node in base.nodes(variable):
            lines += f"\t{states[node]}", f"\t\tSUPPORTS: {len(supports[node])}"
            for rule in supports[node]:
                tail = base.tail(rule)
                lines.append(f"\t\t\t{float(base.probabilities[rule])!r} TAIL: {len(tail)}")
                lines += (f"\t\t\t\t{variables[base.owners[each]]} {states[each]}" for each in tail)
    return "\n".join([*lines, _END, ""])
