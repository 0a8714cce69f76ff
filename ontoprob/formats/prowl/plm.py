"""Findings files: the assertions of a PowerLoom module, in KIF."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ontoprob.errors import Fault, FileError, did_you_mean
from ontoprob.formats.files import read_foreign
from ontoprob.formats.prowl.converted import Converted, arity
from ontoprob.formats.prowl.findings import Findings
from ontoprob.formats.prowl.mebn import local
from ontoprob.formats.prowl.report import UntranslatableError
from ontoprob.formats.prowl.signatures import Signature
from ontoprob.formats.statements import Triple
from ontoprob.graph import spelling
from ontoprob.graph.vocabulary import FALSE, RDF, TRUE

MAX_NESTING = 50
_MAX_FAULTS = 20
_TOKEN = re.compile(r';[^\r\n]*|"(?:\\.|[^"\\])*"?|\|[^|]*\||[()]|[^\s();]+|\r\n?|\n', re.DOTALL)
_HEADER = re.compile(r"(cl:)?(in-(package|module|dialect)|def(module|concept|relation|function))")
_NUMBERED = re.compile(r"(.*?)([0-9]{1,18})")

Form = str | list["Form"]


@dataclass(frozen=True)
class _Statement:
    form: Form
    file: str
    line: int

    def fault(self, code: str, message: str, cure: str) -> Fault:
        return Fault(code, message, cure, file=self.file, line=self.line)


class FindingsFiles:
    """A new entity is `base` followed by its name. Raises `FileError` with each statement that cannot be taken."""

    def __init__(self, paths: Sequence[Path], model: Converted, base: str, findings: Findings) -> None:
        self._model, self._base, self._findings = model, base, findings
        self.triples: list[Triple] = []
        self.warnings: list[Fault] = []
        self._orders = {class_: order for class_ in model.classes.values() if (order := model.order(class_))}
        self._unplaced: dict[str, list[tuple[str, _Statement]]] = {class_: [] for class_ in self._orders}
        self.added = 0
        numbered = (_NUMBERED.fullmatch(local(each)) for terms in model.entities.values() for each in terms)
        self._stems = {found[1].upper(): found[1] for found in numbered if found}
        statements, faults = [each for path in paths for each in _statements(path)], list[Fault]()
        for statement in sorted(statements, key=lambda each: not self._class_in(each.form)):
            self._statement = statement
            try:
                self._take(statement.form)
            except UntranslatableError as error:
                faults.append(statement.fault("prowl-finding", error.message, error.cure))
                if len(faults) == _MAX_FAULTS:
                    break
        faults += filter(None, map(self._place, self._unplaced))
        if faults:
            raise FileError(*faults[:_MAX_FAULTS])

    def _class_in(self, form: Form) -> str | None:
        match form:
            case [str(name), str()] if name.casefold() not in self._model.signatures:
                return self._model.classes.get(name.casefold().removesuffix("_label"))
        return None

    def _take(self, form: Form, *, is_true: bool = True) -> None:
        match form:
            case [str(word), inner] if word.casefold() == "not":
                self._take(inner, is_true=not is_true)
            case [_, str(name)] if is_true and (class_ := self._class_in(form)):
                self._entity(name, class_, is_declared=True)
            case ["=", [str(name), *arguments], str(value)] | ["=", str(value), [str(name), *arguments]]:
                self._value(self._signature(name), arguments, value, is_true)
            case [str(name), *_] if (
                name.casefold().endswith("_state") and name.casefold() not in self._model.signatures
            ):
                pass  # UnBBayes saves which states it has met.
            case [str(name), *arguments] if name != "=":
                signature = self._signature(name)
                if len(arguments) == arity(signature) + 1 and isinstance(arguments[-1], str):
                    self._value(signature, arguments[:-1], arguments[-1], is_true)
                else:
                    self._value(signature, arguments, str(is_true).casefold(), True)
            case _:
                cure = "Write (F x), (not (F x)) or (= (F x) value)."
                raise UntranslatableError("This is not a finding about one random variable.", cure)

    def _signature(self, name: str) -> Signature:
        found = self._model.signatures.get(name.casefold(), [])
        found = [each for each in found if local(each.term) == name] or found
        if len(found) == 1:
            return found[0]
        if found:
            message = f"{name} may be {' or '.join(local(each.term) for each in found)}."
            raise UntranslatableError(message, "Write it in the letter case of the one that is meant.")
        known = [*self._model.signatures, *(f"{each}_label" for each in self._model.classes)]
        hint = did_you_mean(name.upper(), map(str.upper, known))
        message = f"The model has no resident node or class {name}.{hint}"
        raise UntranslatableError(message, "Correct the name, or use the model that the file was saved for.")

    def _value(self, signature: Signature, arguments: Sequence[Form], value: str, is_true: bool) -> None:
        names = [each for each in arguments if isinstance(each, str) and each[0] != "?"]
        if not len(names) == len(arguments) == arity(signature):
            message = f"{local(signature.term)} takes the names of {arity(signature)} entities."
            raise UntranslatableError(message, "Correct the arguments.")
        terms = [self._entity(name, class_) for name, class_ in zip(names, signature.types, strict=False)]
        if signature.range:
            state = self._entity(value, signature.range)
        else:
            states = signature.states_by_name.get(value.casefold(), [])
            state = _closest(value, states) or spelling.literal(value)
        if not is_true and signature.state_set == {TRUE, FALSE} and state in signature.states:
            state, is_true = FALSE if state == TRUE else TRUE, True
        (self._findings.add if is_true else self._findings.deny)(signature, terms, state)

    def _entity(self, name: str, class_: str, *, is_declared: bool = False) -> str:
        model = self._model
        namesakes = model.entities[name.casefold()]
        if found := _closest(name, [each for each in namesakes if class_ in model.classes_of(each)]):
            return found
        term = _closest(name, namesakes) or spelling.iri(self._base + self._recased(name))
        if not is_declared:
            if others := [each for each in model.classes_of(term) if local(each).casefold() in model.classes]:
                message = f"{name} is a {local(others[0])}, and stands where a {local(class_)} belongs."
                raise UntranslatableError(message, "Correct the name or the order of the arguments, or declare it.")
            message = f"Nothing declares {name}. It is taken for a new {local(class_)}."
            cure = f"Correct the name, or add (ASSERT ({local(class_).upper()}_LABEL {name}))."
            self.warnings.append(self._statement.fault("prowl-doubtful", message, cure))
        if term not in namesakes:
            namesakes.append(term)
            self.added += 1
        model.declare(term, class_)
        self.triples.append((term, RDF.type, class_))
        for ordered in self._unplaced.keys() & model.classes_of(term):
            self._unplaced[ordered].append((term, self._statement))
        return term

    def _recased(self, name: str) -> str:
        """PowerLoom saves names in upper case. Beside the model's Obj1, OBJ3 was Obj3."""
        found = _NUMBERED.fullmatch(name)
        return self._stems.get(found[1], found[1]) + found[2] if found else name

    def _place(self, class_: str) -> Fault | None:
        """The file cannot say where new entities of an ordered class go. Names that count on from the last one do."""
        (link, order), new = self._orders[class_], dict(self._unplaced[class_])
        if not new:
            return None
        first, statement = next(iter(new.items()))
        counted = {each: found for each in (*order, *new) if (found := _NUMBERED.fullmatch(local(each).casefold()))}
        if len(counted) == len(order) + len(new) and len({found[1] for found in counted.values()}) == 1:
            whole = [*order, *sorted(new, key=lambda each: int(counted[each][2]))]
            if all(int(counted[a][2]) < int(counted[b][2]) for a, b in pairwise(whole)):
                self.triples += ((later, link, earlier) for earlier, later in pairwise(whole[max(len(order) - 1, 0) :]))
                message = (
                    f"{local(class_)} is ordered. Its {len(new)} new entities go last, in the order of their numbers."
                )
                self.warnings.append(statement.fault("prowl-doubtful", message, "Or list them in the .ubf file."))
                return None
        message = f"{local(class_)} is ordered, and nothing says where {local(first)} comes."
        return statement.fault("prowl-finding", message, "Add it to the Instances of the .ubf file.")


def _closest(name: str, terms: Sequence[str]) -> str | None:
    """Of some terms that differ from a name in letter case at most."""
    if len(terms := [each for each in terms if local(each) == name] or terms) > 1:
        message = f"{name} may be {' or '.join(map(local, terms))}."
        raise UntranslatableError(message, "Write it in the letter case of the one that is meant.")
    return terms[0] if terms else None


def _statements(path: Path) -> Iterator[_Statement]:
    for statement in _forms(read_foreign(path), str(path)):
        match statement.form:
            case [str(word), form] if word.casefold() == "assert":
                yield from (_Statement(each, statement.file, statement.line) for each in _conjuncts(form))
            case [str(word), *_] if _HEADER.fullmatch(word.casefold()):
                pass
            case _:
                cure = "A findings file holds statements such as (ASSERT (= (LOCATION OBJ1) RGN1))."
                raise FileError(statement.fault("prowl-finding", "This is not an ASSERT.", cure))


def _conjuncts(form: Form) -> list[Form]:
    match form:
        case [str(word), *parts] if word.casefold() == "and":
            return [each for part in parts for each in _conjuncts(part)]
    return [form]


def _forms(text: str, file: str) -> Iterator[_Statement]:
    opened: list[list[Form]] = []
    line = start = 1
    for token in _TOKEN.findall(text):
        if token[0] in "\r\n;":
            line += token[0] != ";"
            continue
        start = start if opened else line
        line += token.count("\n")
        if token == "(" and len(opened) < MAX_NESTING:
            opened.append([])
            continue
        if token == "(" or (token == ")" and not opened):
            break
        # A name may be quoted between bars, or follow the path of its module.
        form = opened.pop() if token == ")" else token.strip("|").rpartition("/")[2] or token
        if opened:
            opened[-1].append(form)
        else:
            yield _Statement(form, file, start)
    else:
        if not opened:
            return
    message = f"Its parentheses do not pair up, or nest more than {MAX_NESTING} deep."
    raise FileError(Fault("prowl-finding", message, "Correct the statement that starts here.", file=file, line=start))
