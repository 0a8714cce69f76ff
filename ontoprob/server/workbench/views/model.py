"""The MFrags."""

from __future__ import annotations

import textwrap
from collections import defaultdict

from ontoprob.arrays import NO_INTS
from ontoprob.knowledge_base import KnowledgeBase
from ontoprob.results.pictures.fragments import Fragments
from ontoprob.results.pictures.mtheory import draw_theory
from ontoprob.server.workbench.asking import Asked
from ontoprob.server.workbench.views.wording import Shown, picture_of, term_of, terms_of
from ontoprob.theory.model import Resident

_MOST_STATES = 30


def mfrags(kb: KnowledgeBase, _: Asked) -> Shown:
    """Those that others read come first."""
    fragments = Fragments(kb._translation, kb._certainty, kb.names)

    def links(terms: list[int]) -> list[Shown]:
        homes = (kb.names.short(fragments.homes[term]) if term in fragments.homes else None for term in terms)
        return [{**term, "mfrag": home} for term, home in zip(terms_of(kb, terms), homes, strict=True)]

    parents = {term: list(dict.fromkeys(each.term for each in own)) for term, own in fragments.parents.items()}
    children = defaultdict[int, list[int]](list)
    for term, its_parents in parents.items():
        for parent in its_parents:
            children[parent].append(term)
    shown = []
    for mfrag in fragments.in_order() if fragments.members else ():
        residents = {
            each.term: _resident(kb, each)
            | {"parents": links(parents[each.term]), "children": links(children[each.term])}
            for each in fragments.members[mfrag]
        }
        for context, owners in fragments.contexts(mfrag).items():
            for owner in owners:
                own: Shown = residents[owner.term]
                own["population" if context.is_population else "contexts"].append(_dedented(context.text))
        shown.append({**term_of(kb, mfrag), "residents": [*residents.values()]})
    return {"mfrags": shown}


def picture(kb: KnowledgeBase, asked: Asked) -> Shown:
    """Of one MFrag, or of all."""
    only = kb.names.resolve(name) if (name := asked.get("name")) else None
    return picture_of(draw_theory(kb._translation, kb._certainty, kb.names, only=only))


def _resident(kb: KnowledgeBase, resident: Resident) -> Shown:
    states = NO_INTS if resident.is_boolean else kb._translation.states.get(resident.term, NO_INTS)
    kind = "utility" if resident.is_utility else "measurement" if resident.is_continuous else resident.kind.value
    return {
        **term_of(kb, resident.term),
        "signature": resident.signature,
        "kind": kind if resident.default is None else "decision",
        "states": terms_of(kb, states[:_MOST_STATES]),
        "total": len(states),
        "distribution": _dedented(resident.source.text),
        "population": [],
        "contexts": [],
    }


def _dedented(text: str) -> str:
    """The first line of a Turtle string starts after its quotes, so it has lost its indentation."""
    first, *others = text.rstrip().splitlines() or [""]
    return "\n".join([first.strip(), textwrap.dedent("\n".join(others))]).strip()
