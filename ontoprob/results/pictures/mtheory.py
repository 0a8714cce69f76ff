"""The MTheory: a box for each MFrag, with green context nodes, orange input nodes and blue resident nodes."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence

from ontoprob.arrays import NO_INTS
from ontoprob.errors import Fault, ModelError
from ontoprob.graph.names import Names
from ontoprob.results.pictures import svg
from ontoprob.results.pictures.captions import captions, captions_of_each, listed
from ontoprob.results.pictures.diagram import DASHED, DOTTED, SOLID, diagram, sample_arrow
from ontoprob.results.pictures.fragments import Context, Fragments, Parent, Way
from ontoprob.results.pictures.page import SAMPLE, Key, page
from ontoprob.results.pictures.picture import Picture
from ontoprob.results.pictures.shelves import PAGE, Frame, shelves
from ontoprob.results.pictures.svg import Font, Line, Sketch, paragraph, wrapped
from ontoprob.results.wording import counted
from ontoprob.theory.certainty import Certainty
from ontoprob.theory.model import Resident
from ontoprob.theory.translator import Translation

_NAME, _PATTERN, _SMALL = Font(12), Font(11), Font(10, svg.MUTED)
_WAYS = {
    Way.CALL: (SOLID, "read by the distribution"),
    Way.CONTEXT: (DASHED, "read by a context"),
    Way.RULES: (DOTTED, "through rules"),
}
_SHAPES: dict[str, Callable[[float, float], str]] = {
    "context": lambda w, h: svg.polygon([(0, 0), (w - 9, 0), (w, h / 2), (w - 9, h), (0, h)], svg.GREEN),
    "input": lambda w, h: svg.polygon([(0, 0), (w, 0), (w - 8, h), (8, h)], svg.ORANGE),
    "resident": lambda w, h: svg.box(0, 0, w, h, svg.BLUE, min(h / 2, 18)),
    "decision": lambda w, h: svg.box(0, 0, w, h, svg.GREY),
    "utility": lambda w, h: svg.polygon([(0, h / 2), (9, 0), (w - 9, 0), (w, h / 2), (w - 9, h), (9, h)], svg.PURPLE),
}
_TEXT, _PATTERN_TEXT, _LISTED, _DEEPEST = 340, 400, 6, 3
_CLAUSE = re.compile(r"(?<= \.) +| +(?=OPTIONAL\b|UNION\b|FILTER\b|MINUS\b)")


def draw_theory(
    translation: Translation,
    certainty: Certainty,
    names: Names,
    warnings: Sequence[Fault] = (),
    only: int | None = None,
) -> Picture:
    """All MFrags, or `only` one. Raises `ModelError` if the model has faults, or no such MFrag."""
    if translation.faults:
        raise ModelError(*translation.faults, *certainty.faults)
    fragments = Fragments(translation, certainty, names)
    mfrags = [mfrag for mfrag in fragments.in_order() if only in (None, mfrag)] if fragments.members else []
    if not mfrags:
        cure = "Give the model, which has an op:distribution on a class or a property. To draw facts, add --about."
        raise ModelError(Fault("no-model", "There is no MFrag to draw.", cure))
    artist = _Artist(fragments, translation, names)
    body = shelves([artist.frame(mfrag) for mfrag in mfrags])
    residents = sum(len(fragments.members[mfrag]) for mfrag in mfrags)
    summary = f"{counted(len(mfrags), 'MFrag')} with {counted(residents, 'resident node')}"
    drawn = page(
        "MTheory" if only is None else "MFrag", [f"{summary}."], " ".join(artist.sentences), body, artist.keys()
    )
    return Picture(drawn, summary, translation.dataset, tuple(warnings))


def _node(role: str, lines: Sequence[Line], tooltip: str, least_width: float = 0) -> Sketch:
    words = paragraph(lines, is_centred=role != "context")
    width, height = max(words.width + 30, least_width), words.height + 12
    inside = words.at(10 if role == "context" else 15, 6)
    return Sketch(width, height, svg.titled(role, tooltip, _SHAPES[role](width, height), inside))


def _role(resident: Resident) -> str:
    return "utility" if resident.is_utility else "resident" if resident.default is None else "decision"


def _clauses(pattern: str) -> str:
    """A line for each triple pattern, or for each predicate of one that is too long."""
    lines = _CLAUSE.sub("\n", pattern).splitlines()
    return "\n".join(
        line.replace(" ; ", " ;\n") if _PATTERN.width(line.strip()) > _PATTERN_TEXT else line for line in lines
    )


def _indented(lines: Sequence[Line]) -> Iterator[Line]:
    """By the braces that are open, and once more where a subject goes on. SVG keeps only no-break spaces."""
    depth, goes_on = 0, False
    for words, font in lines:
        yield "\N{NO-BREAK SPACE}" * 3 * (min(max(depth, 0), _DEEPEST) + goes_on) + words, font
        depth, goes_on = depth + words.count("{") - words.count("}"), words.endswith((";", ","))


class _Artist:
    def __init__(self, fragments: Fragments, translation: Translation, names: Names) -> None:
        self._fragments, self._states, self._names = fragments, translation.states, names
        self._titles = dict(zip(fragments.members, captions(names, [*fragments.members]), strict=True))
        # "and 1 more" would save no room.
        named = [(own[:_LISTED] if len(own) > _LISTED + 1 else own).tolist() for own in self._states.values()]
        self._named = dict(zip(self._states, captions_of_each(names, named), strict=True))
        self.sentences: list[str] = []
        """The arcs that have been drawn, in words."""

    def keys(self) -> Iterator[Key]:
        roles = {"context", "input", *(_role(each) for own in self._fragments.members.values() for each in own)}
        for role, shape in _SHAPES.items():
            if role in roles:
                yield Sketch(*SAMPLE, shape(*SAMPLE)), f"{role} node"
        for way in sorted({way for parents in self._fragments.parents.values() for way in parents.values()}):
            yield sample_arrow(_WAYS[way][0]), _WAYS[way][1]

    def frame(self, mfrag: int) -> Frame:
        residents = self._fragments.members[mfrag]
        places = {Parent(each.term, each.arguments): place for place, each in enumerate(residents)}
        nodes, arcs = [self._resident(each) for each in residents], {}
        for child, resident in enumerate(residents):
            parents = self._fragments.parents[resident.term]
            for parent, way in parents.items():
                if parent not in places:
                    places[parent] = len(nodes)
                    nodes.append(self._input(parent, mfrag))
                arcs[places[parent], child] = _WAYS[way][0]
            read = ", ".join(map(self._signature, parents)) or "no other node"
            self.sentences.append(f"In {self._titles[mfrag]}, {resident.signature} depends on {read}.")
        return Frame(self._titles[mfrag], self._contexts(mfrag), diagram(nodes, arcs, PAGE - 120))

    def _contexts(self, mfrag: int) -> Sketch:
        count = len(self._fragments.members[mfrag])
        texts = {each: self._context_lines(each, own, count) for each, own in self._fragments.contexts(mfrag).items()}
        width, top, markup = max((paragraph(lines).width + 30 for lines in texts.values()), default=0), 0.0, ""
        for context in sorted(texts, key=lambda context: not context.is_population):
            node = _node("context", texts[context], textwrap.dedent(context.text).strip(), width)
            markup, top = markup + node.at(0, top), top + node.height + 6
        return Sketch(width, top + 12 * bool(texts), markup)

    def _context_lines(self, context: Context, own: Sequence[Resident], count: int) -> list[Line]:
        caption = "population" if context.is_population else "context"
        if len(own) < count:
            caption += f" of {listed([each.name for each in own[:2]], len(own))}"
        pattern = wrapped(_clauses(context.text), _PATTERN, _PATTERN_TEXT, 12)
        return [*wrapped(caption, _SMALL, _TEXT, 2), *_indented(pattern)]

    def _resident(self, resident: Resident) -> Sketch:
        if resident.is_continuous or resident.is_boolean:
            states = "a number" if resident.is_continuous else "true or false"
        elif len(known := self._states.get(resident.term, NO_INTS)):
            states = listed(self._named[resident.term], len(known))
        else:
            states = "one of its candidates"
        lines = [*wrapped(resident.signature, _NAME, _TEXT, 3), *wrapped(states, _SMALL, _TEXT * 0.7, 2)]
        return _node(_role(resident), lines, f"{resident.signature}\n{textwrap.dedent(resident.source.text).strip()}")

    def _input(self, parent: Parent, mfrag: int) -> Sketch:
        if (home := self._fragments.homes.get(parent.term)) is None:
            origin = "facts with a confidence"
        else:
            origin = "from this MFrag" if home == mfrag else f"from {self._titles[home]}"
        signature = self._signature(parent)
        return _node("input", [*wrapped(signature, _NAME, _TEXT, 3), *wrapped(origin, _SMALL, _TEXT, 1)], signature)

    def _signature(self, parent: Parent) -> str:
        arguments = ", ".join(map(self._fragments.spelled, parent.arguments))
        return f"{self._names.short(parent.term)}({arguments or '…'})"
