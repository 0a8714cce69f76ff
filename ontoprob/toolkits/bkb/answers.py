"""What `update` and `revise` return."""

from __future__ import annotations

import hashlib
import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import BinaryIO

import numpy as np
import polars as pl

from ontoprob.arrays import Bools, Floats, Ints, run_starts
from ontoprob.formats.bkb.text import as_text
from ontoprob.formats.bkb.triples import BKB, double, terms_of
from ontoprob.formats.imported import DEFAULT_BASE
from ontoprob.formats.statements import Triple
from ontoprob.graph.dataset import Dataset
from ontoprob.graph.spelling import literal
from ontoprob.graph.vocabulary import OP, PROV, RDF, RDFS, WELL_KNOWN_PREFIXES
from ontoprob.results import layout
from ontoprob.results.listing import write_csv, write_json
from ontoprob.results.run import from_logarithm
from ontoprob.results.tabulated import WithTriples, framed
from ontoprob.results.wording import printable
from ontoprob.toolkits.bkb.gaps import Gap
from ontoprob.toolkits.bkb.lookup import Lookup
from ontoprob.toolkits.bkb.outcomes import Findings, Outcomes
from ontoprob.toolkits.bkb.solving import Updated
from ontoprob.toolkits.bkb.tables import NOISE
from ontoprob.version import __version__

_SHOWN_GAPS = 5
_VISIBLE = 5e-4
"""Half of the last digit of a percentage."""


@dataclass(frozen=True)
class Question:
    outcomes: Outcomes
    findings: Findings
    gaps: Callable[[], list[Gap]]
    lookup: Lookup
    inputs: Dataset
    prefixes: Mapping[str, str]


def percentages(values: Floats | Sequence[float]) -> list[str]:
    exact = pl.Series(np.where(np.asarray(values) > 1 - NOISE, 1, values), dtype=pl.Float64)
    return layout.percentages(exact, exact * 0).to_list()


def unassigned_mass(outcomes: Outcomes) -> float:
    mass = -math.expm1(outcomes.log_mass)
    return mass if mass > NOISE else 0.0


class Answer(WithTriples):
    """A row for each of some I-nodes. The columns `variable`, `state` and `probability` come first."""

    def __init__(self, question: Question, nodes: Ints) -> None:
        self._question, self._base, self._nodes = question, question.outcomes.base, nodes
        super().__init__(question.inputs, question.inputs.warnings)
        self._prefixes = {**question.prefixes, **WELL_KNOWN_PREFIXES}
        self.unassigned = unassigned_mass(question.outcomes)
        """1 less the sum of all complete inferences, before any evidence."""

    @property
    def gaps(self) -> list[Gap]:
        """The missing rules that cause the unassigned mass, the heaviest first."""
        return self._question.gaps()

    def __len__(self) -> int:
        return len(self._nodes)

    def notes(self) -> list[str]:
        """The lines under the table: what the answer leaves out, and why."""
        if not (gaps := self.gaps):
            return []
        total, *masses = percentages([self.unassigned, *(gap.mass for gap in gaps[:_SHOWN_GAPS])])
        lines = [f"Unassigned: {total} of the mass is in no complete inference, and is left out. It is lost here:"]
        lines += [printable(f"  {mass:>6}  {gap}") for mass, gap in zip(masses, gaps, strict=False)]
        more = len(gaps) - _SHOWN_GAPS
        return lines + [f"  and in {more:,} more, which `ontoprob bkb check` lists."] * (more > 0)

    def _write(self, out: BinaryIO, format: str) -> None:
        if format == "json":
            write_json(self.to_polars(), out, {"unassigned": self.unassigned, "gaps": [*map(asdict, self.gaps)]})
        elif format == "csv":
            frame = self.to_polars()
            if "sources" in frame.columns:
                share = pl.format("{}={}", pl.element().struct["source"], pl.element().struct["share"])
                frame = frame.with_columns(pl.col("sources").list.eval(share).list.join("; ").replace("", None))
            write_csv(frame, out)
        else:
            super()._write(out, format)

    @abstractmethod
    def _about_run(self) -> Iterator[tuple[str, str]]: ...

    @abstractmethod
    def _about_row(self, row: int, node: str) -> Iterator[Triple]: ...

    def _names(self) -> dict[str, list[str]]:
        base = self._base
        return {
            "variable": [base.variables[owner] for owner in base.owners[self._nodes].tolist()],
            "state": [base.states[node] for node in self._nodes.tolist()],
        }

    def _laid_out(
        self, rows: Ints, bars: Floats | None, figures: list[str], asides: list[str], notes: list[str], colour: bool
    ) -> str:
        """Source variables are shown with what they are the sources of, unless nothing else is asked for."""
        owners = self._base.owners[self._nodes[rows]]
        is_source = np.isin(owners, list(self._base.sources.values()))
        kept = np.flatnonzero(~is_source | is_source.all())
        rows, names = rows[kept], {key: pl.Series(map(printable, own)) for key, own in self._names().items()}
        shown = pl.DataFrame(names)[rows].with_columns(
            individual=pl.lit(None, pl.String),
            name=pl.lit(None, pl.String),
            variable=pl.when(pl.Series(run_starts(owners[kept]))).then("variable"),
            probability=pl.lit(None, pl.Float64) if bars is None else pl.Series(bars[rows]),
            figure=pl.Series(figures).gather(rows),
            error=pl.Series([printable(aside) or None for aside in asides], dtype=pl.String).gather(rows),
        )
        lines = layout.as_text(shown, "", colour=colour).splitlines()
        return layout.noted("".join(line.removeprefix("  ") + "\n" for line in lines), notes)

    def triples(self) -> pl.DataFrame:
        base, findings = self._base, sorted(self._question.findings.items())
        variables, states = terms_of(base, DEFAULT_BASE)
        given = [base.node_text(base.starts[variable] + state) for variable, state in findings]
        digest = hashlib.sha256("\n".join([as_text(base), *variables, *states, *given]).encode()).hexdigest()
        name = "urn:ontoprob:run:" + hashlib.sha256(f"{__version__} {type(self)} {digest}".encode()).hexdigest()[:32]
        about = [(RDF.type, PROV.Activity), (OP.version, literal(__version__)), (OP.method, literal("exact"))]
        about += [(OP.inputHash, literal(f"sha256:{digest}")), (BKB.unassigned, double(self.unassigned))]
        about += [*((BKB.given, literal(each)) for each in given), *self._about_run()]
        about += [(RDFS.comment, literal(f"Unassigned mass {gap.mass:.6g}: {gap}")) for gap in self.gaps]
        triples = [(f"<{name}>", *pair) for pair in about]
        for row, node in enumerate(self._nodes.tolist()):
            result = f"<{name}:{node}>"
            triples += (result, RDF.subject, variables[base.owners[node]]), (result, RDF.predicate, BKB.hasState)
            triples += (result, RDF.object, states[node]), (result, PROV.wasGeneratedBy, f"<{name}>")
            triples += self._about_row(row, result)
        return framed(triples)


class Beliefs(Answer):
    """`beliefs["tempo"]` is the probability of each state, among the complete inferences that hold the evidence."""

    def __init__(self, question: Question, found: Updated) -> None:
        super().__init__(question, found.nodes)
        self._found = found

    def __getitem__(self, variable: str) -> dict[str, float]:
        return {state: float(self._found.probabilities[row]) for state, row in self._rows(variable).items()}

    def bounds(self, variable: str) -> dict[str, tuple[float, float]]:
        """What each probability lies between, whichever rules are added to make the base complete."""
        found, rows = self._found, self._rows(variable)
        return {state: (float(found.lower[row]), float(found.upper[row])) for state, row in rows.items()}

    def sources(self, variable: str) -> dict[str, dict[str, float]]:
        """In a fusion: how much of each state's probability comes through the rules of each source."""
        return {state: self._shares(row) for state, row in self._rows(variable).items()}

    def to_polars(self) -> pl.DataFrame:
        """The columns `variable`, `state`, `probability`, `lower` and `upper`, and for a fusion `sources`."""
        found = self._found
        frame = pl.DataFrame(self._names() | {"probability": found.probabilities, "lower": found.lower})
        frame = frame.with_columns(upper=found.upper)
        if not self._base.sources:
            return frame
        rows = [[{"source": k, "share": v} for k, v in self._shares(row).items()] for row in range(len(self))]
        kind = pl.List(pl.Struct({"source": pl.String, "share": pl.Float64}))
        return frame.with_columns(sources=pl.Series(rows, dtype=kind))

    def table(self, *, colour: bool = False) -> str:
        found, asides = self._found, [""] * len(self)
        if self.gaps:
            marks = np.where(self._is_outside, "*", " ")
            bounds = zip(marks, percentages(found.lower), percentages(found.upper), strict=True)
            asides = [f"{mark}{lower:>6} to {upper:<6}  " for mark, lower, upper in bounds]
        for row, shares in enumerate(map(self._shares, range(len(self) if found.shares else 0))):
            told = [f"{name} {share}" for name, share in zip(shares, percentages([*shares.values()]), strict=True)]
            asides[row] += ", ".join(told if len(told) > 1 else shares)
        rows = np.lexsort((-found.probabilities.round(12), self._base.owners[self._nodes]))
        bars = None if found.shares else found.probabilities
        asides = [aside.removesuffix("  ") for aside in asides]
        return self._laid_out(rows, bars, percentages(found.probabilities), asides, self.notes(), colour)

    def notes(self) -> list[str]:
        if not self.gaps:
            return []
        lines = [*super().notes(), "The bounds hold whichever rules are added."]
        outside = "* Leaving that mass out has moved this probability outside them."
        return lines + [outside] * bool(self._is_outside.any())

    @cached_property
    def _is_outside(self) -> Bools:
        found = self._found
        return np.maximum(found.lower - found.probabilities, found.probabilities - found.upper) > _VISIBLE

    def _rows(self, variable: str) -> dict[str, int]:
        rows = np.flatnonzero(self._base.owners[self._nodes] == self._question.lookup.variable(variable))
        if not len(rows):
            raise KeyError(f"{variable} was not among the targets.")
        return {self._base.states[self._nodes[row]]: row for row in rows.tolist()}

    def _shares(self, row: int) -> dict[str, float]:
        shares = self._found.shares.get(int(self._nodes[row]), {})
        return {self._base.author(source): share for source, share in sorted(shares.items(), key=lambda x: -x[1])}

    def _about_run(self) -> Iterator[tuple[str, str]]:
        yield from ()

    def _about_row(self, row: int, node: str) -> Iterator[Triple]:
        found = self._found
        yield node, RDF.type, OP.Posterior
        for name, column in (
            (OP.probability, found.probabilities),
            (BKB.lowerBound, found.lower),
            (BKB.upperBound, found.upper),
        ):
            yield node, name, double(min(1.0, column[row]))
        shares = {f"{node[:-1]}:{n}>": pair for n, pair in enumerate(self._shares(row).items(), 1)}
        yield from ((node, BKB.carriedBy, part) for part in shares)
        for part, (source, share) in shares.items():
            yield part, BKB.source, literal(source)
            yield part, BKB.share, double(share)


class Inference(Answer):
    """The likeliest complete inference that holds the evidence. `inference["tempo"]` is a state."""

    def __init__(self, question: Question, rules: Ints, log_probability: float) -> None:
        base = question.outcomes.base
        super().__init__(question, base.heads[rules])
        self._rules, self.log_probability = rules, log_probability
        self.probability = math.exp(log_probability)
        """Among the complete inferences that hold the evidence."""
        self.log_weight = float(np.log(base.probabilities[rules]).sum())
        self.weight = math.exp(self.log_weight)
        """The product of its rules."""

    def __getitem__(self, variable: str) -> str:
        return self._base.states[int(self._nodes[self._question.lookup.variable(variable)])]

    def to_polars(self) -> pl.DataFrame:
        """`variable`, `state`, the `probability` of the whole inference, and the `rule` with its `rule_probability`."""
        return pl.DataFrame(self._names()).with_columns(
            probability=self.probability,
            rule=pl.Series(map(self._base.rule_text, self._rules.tolist())),
            rule_probability=self._base.probabilities[self._rules],
        )

    def table(self, *, colour: bool = False) -> str:
        base, asides = self._base, []
        for variable, rule in enumerate(self._rules.tolist()):
            conditions, author = base.split_tail(variable, base.tail(rule))
            told = " and ".join(map(base.node_text, conditions))
            asides.append(", ".join(filter(None, [told and f"if {told}", author and f"says {author}"])))
        figures = [f"{probability:.4g}" for probability in base.probabilities[self._rules]]
        return self._laid_out(np.arange(len(self)), None, figures, asides, self.notes(), colour)

    def notes(self) -> list[str]:
        weight, share = from_logarithm(self.log_weight), from_logarithm(self.log_probability)
        among = f"Among the complete inferences that fit, its probability is {share}."
        rules = "Its rules and sources" if self._base.sources else "Its rules"
        return [f"{rules} multiply to {weight}. {among}", *super().notes()]

    def _about_run(self) -> Iterator[tuple[str, str]]:
        yield OP.jointProbability, double(self.probability)
        yield OP.logJointProbability, double(self.log_probability)

    def _about_row(self, row: int, node: str) -> Iterator[Triple]:
        yield node, RDF.type, OP.Choice
        yield node, RDFS.comment, literal(self._base.rule_text(self._rules[row]))
