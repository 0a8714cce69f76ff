"""`possible`: questions to the possibilistic graph around an entity."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import polars as pl

from ontoprob.errors import Fault, QueryError, did_you_mean, require_option
from ontoprob.graph.vocabulary import RDF, RDFS
from ontoprob.toolkits.scenes.annotations import tidied
from ontoprob.toolkits.scenes.listing import Listing, RdfListing
from ontoprob.toolkits.scenes.measures import measures
from ontoprob.toolkits.scenes.merged import World, gather
from ontoprob.toolkits.scenes.pictures import draw_relations
from ontoprob.toolkits.scenes.possibilistic import Literal
from ontoprob.toolkits.scenes.sources import File, Sources
from ontoprob.toolkits.scenes.surroundings import Surroundings, surroundings
from ontoprob.toolkits.scenes.vocabulary import SC, TRIPLE, blanks, iris, literals, records

if TYPE_CHECKING:
    from ontoprob.results.pictures.picture import Picture

_FILLERS = r"(?<!\S)(is|are|an?|the) "
_MEASURES = {
    "possibility_min": SC.possibilityByMin,
    "necessity_min": SC.necessityByMin,
    "possibility_product": SC.possibilityByProduct,
    "necessity_product": SC.necessityByProduct,
}


def possible(
    *files: File | World,
    entity: str,
    query: str | Iterable[str] = (),
    given: str | Iterable[str] = (),
    depth: int = 2,
    top: int = 4,
    seed: int = 0,
    encoding: str | None = None,
) -> Possibilities:
    """The possibility and necessity of each query, or else of every variable, in a scene that has the entity.

    The graph follows the `top` strongest relations out of each entity, for `depth` steps. A query or a piece of
    evidence is an entity ("table") or a relation ("vase on table"), perhaps after "not". Commas or "and" join them.
    """
    require_option(depth > 0, "depth", depth, "1 or more")
    require_option(top > 0, "top", top, "1 or more")
    sources = gather(files, encoding)
    around = surroundings(sources.counts, sources.counts.entity(entity)[0], depth=depth, top=top, seed=seed)
    if around.edges.is_empty():
        cure = "Ask about an entity that is in relation to it: `ontoprob scenes related` lists those."
        raise QueryError(Fault("unknown-entity", "No relation leads from it to another entity.", cure, entity))
    return Possibilities(sources, around, *([each] if isinstance(each, str) else list(each) for each in (query, given)))


class Possibilities(RdfListing):
    """The answers. As RDF, they come with the graph and the base."""

    def __init__(self, sources: Sources, around: Surroundings, query: Sequence[str], given: Sequence[str]) -> None:
        counts, self._around, self.graph = sources.counts, around, around.graph
        self._edges = counts.named(around.edges)
        entities = counts.entities.filter(pl.col("key").is_in(around.entities))
        labels = dict(entities.select("key", "label").iter_rows())
        self.variables = [*map(labels.__getitem__, around.entities), *map(" ".join, self._edges[list(TRIPLE)].rows())]
        """The name of each variable of `graph`."""
        self._numbers = {text: around.entities.index(key) for key, text in counts.spellings(entities).iter_rows()}
        self._numbers |= {name: number for number, name in reversed(list(enumerate(self.variables)))}
        self._evidence = [literal for text in given for literal in self._parsed(text)]
        self._queries = list(map(self._parsed, query)) or [[(each, True)] for each in range(1, len(self.graph))]
        by_min, by_product = (measures(self.graph, self._queries, self._evidence, is_product=x) for x in (False, True))
        rows = [(self._worded(q), *a, *b) for q, a, b in zip(self._queries, by_min, by_product, strict=True)]
        frame = pl.DataFrame(rows, {"query": pl.String, **dict.fromkeys(_MEASURES, pl.Float64)}, orient="row")
        title = f"Degrees given {self._worded(list(dict.fromkeys([(0, True), *self._evidence])))}"
        super().__init__(frame, title, sources.paths, sources.warnings)

    def degrees(self) -> Listing:
        """The conditional degrees: how possible it is that each variable is true, and that it is false."""
        rows = [(self.variables[own], self._worded(given), *row) for own, given, *row in self.graph.conditionals()]
        frame = pl.DataFrame(rows, ["variable", "given", "possibility_true", "possibility_false"], orient="row")
        return Listing(frame, f"Conditional degrees around {self.variables[0]}", self.paths, self.warnings)

    def base(self) -> Listing:
        """The equivalent possibilistic base: clauses, each with its least necessity."""
        rows = [(self._worded(each.literals, " or "), each.necessity) for each in self.graph.base()]
        frame = pl.DataFrame(rows, ["clause", "necessity"], orient="row")
        return Listing(frame, f"Possibilistic base around {self.variables[0]}", self.paths, self.warnings)

    def draw(self) -> Picture:
        title = f"Possibilistic graph around {self.variables[0]}"
        return draw_relations(title, self.variables[0], self._edges, self._dataset, self.warnings)

    def triples(self) -> pl.DataFrame:
        around, nodes, size = self._around, blanks("v", len(self.graph)), len(self._around.entities)
        conditionals, clauses = list(self.graph.conditionals()), list(self.graph.base())
        rows, base, answers = blanks("c", len(conditionals)), blanks("k", len(clauses)), blanks("a", len(self))
        edges = {SC[role]: iris(around.edges[role]) for role in TRIPLE} | {SC.degree: literals(around.edges["degree"])}
        degrees = {
            SC.variable: nodes.gather([each.variable for each in conditionals]),
            SC.possibilityOfTrue: literals(pl.Series([each.if_true for each in conditionals])),
            SC.possibilityOfFalse: literals(pl.Series([each.if_false for each in conditionals])),
        }
        necessities = literals(pl.Series([each.necessity for each in clauses]))
        figures = {term: literals(self._rows[name]) for name, term in _MEASURES.items()}
        parts = [
            records(nodes, {RDF.type: SC.Variable, RDFS.label: literals(pl.Series(self.variables))}),
            records(nodes[:size], {SC.entity: iris(pl.Series(around.entities))}),
            records(nodes[size:], edges),
            records(rows, {RDF.type: SC.Conditional, **degrees}),
            _links(rows, [each.given for each in conditionals], SC.givenTrue, SC.givenFalse),
            records(base, {RDF.type: SC.Clause, SC.necessity: necessities}),
            _links(base, [each.literals for each in clauses], SC.affirms, SC.denies),
            records(answers, {RDF.type: SC.Answer, RDFS.label: literals(self._rows["query"]), **figures}),
            _links(answers, self._queries, SC.affirms, SC.denies),
            _links(answers, [self._evidence] * len(self), SC.givenTrue, SC.givenFalse),
        ]
        return pl.concat(parts).group_by("subject", maintain_order=True).all().explode("predicate", "object")

    def _parsed(self, text: str) -> list[Literal]:
        """A name may itself have a comma, "and" or "not" in it."""
        whole = tidied(pl.Series([text])).item() or ""
        if found := self._literal(whole):
            return [found]
        if len(parts := re.split(" ?, ?(?:and )?", whole)) > 1 or len(parts := whole.split(" and ")) > 1:
            return [literal for part in parts for literal in self._parsed(part)]
        name = whole.removeprefix("not ")
        message = f"It is not in the graph around {self.variables[0]}.{did_you_mean(name, self.variables)}"
        cure = "Leave out --query and --given to see what is, or raise --depth or --top."
        raise QueryError(Fault("unknown-entity", message, cure, name or '""'))

    def _literal(self, text: str) -> Literal | None:
        for name, value in ((text, True), (text.removeprefix("not "), False)):
            for spelling in (name, re.sub(_FILLERS, "", name)):
                if spelling in self._numbers:
                    return self._numbers[spelling], value
        return None

    def _worded(self, parts: Sequence[Literal], between: str = ", ") -> str:
        return between.join(f"{'' if value else 'not '}{self.variables[each]}" for each, value in parts)


def _links(owners: pl.Series, lists: Sequence[Sequence[Literal]], if_true: str, if_false: str) -> pl.DataFrame:
    pairs = zip(owners, lists, strict=True)
    rows = [(owner, if_true if value else if_false, f"_:v{each}") for owner, parts in pairs for each, value in parts]
    return pl.DataFrame(rows, dict.fromkeys(TRIPLE, pl.String), orient="row")
