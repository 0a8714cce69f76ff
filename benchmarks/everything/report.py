"""The figures as lines, and as a summary in Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass

MOST_GROWTH = 12


@dataclass(frozen=True)
class Figure:
    shape: str
    feature: str
    interface: str
    small: float = 0
    large: float = 0
    reading: float = 0
    """Of the large input."""
    failure: str = ""

    @property
    def growth(self) -> float:
        return self.large / max(self.small, 1e-5)

    @property
    def is_flagged(self) -> bool:
        return bool(self.failure) or self.growth > MOST_GROWTH

    def __str__(self) -> str:
        case = f"{self.shape:<10}{self.feature:<14}{self.interface:<8}"
        if self.failure:
            return f"{case}FAILED: {self.failure}"
        times = f"{self.small:8.3f} s{self.large:8.3f} s{self.growth:7.1f}×{self.large / self.reading:9.1f}× reading"
        return case + times + f"  OVER {MOST_GROWTH}×" * self.is_flagged

    def cell(self) -> str:
        text = "failed" if self.failure else f"{seconds(self.large)} ({self.growth:.0f}×)"
        return f"**{text}**" if self.is_flagged else text


def seconds(value: float) -> str:
    return f"{value:.1f}" if value >= 1 else f"{value:.2f}" if value >= 0.01 else f"{value:.3f}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def summary(figures: Sequence[Figure], shapes: Sequence[str]) -> str:
    """Each feature in Python on each of the `shapes`; each input's worst by interface; and all that is flagged."""
    calls = {
        (each.feature, each.shape): each for each in figures if each.interface == "python" and each.shape in shapes
    }
    features, columns = (list(dict.fromkeys(key[place] for key in calls)) for place in (0, 1))
    grid = [[name, *(calls[name, shape].cell() for shape in columns)] for name in features]
    parts = [table(["Python: seconds (growth)", *columns], grid)] if calls else []

    worst = []
    for shape, interface in dict.fromkeys((each.shape, each.interface) for each in figures):
        if own := [each for each in figures if (each.shape, each.interface, each.failure) == (shape, interface, "")]:
            slow, steep = max(own, key=lambda each: each.large), max(own, key=lambda each: each.growth)
            cells = f"{slow.feature}, {seconds(slow.large)} s", f"{slow.large / slow.reading:,.0f}×"
            worst.append([shape, interface, *cells, f"{steep.feature}, {steep.growth:.1f}×"])
    parts.append(table(["Input", "Through", "Slowest", "Against reading", "Steepest"], worst))

    flagged = [each for each in figures if each.is_flagged]
    names = [
        f"- {each.feature} on {each.shape}, {each.interface}: {each.failure or f'{each.growth:.0f}×'}"
        for each in flagged
    ]
    parts.append(f"Of {len(figures)} cases, {len(flagged)} fail or grow over {MOST_GROWTH}×.")
    return "\n\n".join([*parts, "\n".join(names)]).rstrip()
