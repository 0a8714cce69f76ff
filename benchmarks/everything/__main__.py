"""The CPU time of every feature on a synthetic input, and on ten times as much.

usage: python -m benchmarks.everything [--shape NAME...] [--feature NAME...] [--interface NAME...]

  python   the call alone, with the files loaded and the kernels compiled; a toolkit's call reads its files
  command  the whole process
  http     all processes of the server, for one request

Each case is a line on standard error: both times, the growth, and the larger against just parsing its files. A summary
in Markdown goes to standard output. The status is 1 if a case fails. It needs Linux.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import cache, partial
from pathlib import Path

from benchmarks.everything.features import FEATURES, Feature
from benchmarks.everything.interfaces import CaseError, Python, command, reading, serving
from benchmarks.everything.report import MOST_GROWTH, Figure, summary
from benchmarks.everything.shapes import SHAPES
from benchmarks.everything.toolkits import TOOLKITS

INPUTS, INTERFACES = SHAPES | TOOLKITS, ("python", "command", "http")


def measure(shape: str, folders: list[Path], options: argparse.Namespace, python: Python) -> Iterator[Figure]:
    floor = cache(partial(reading, folders[1]))
    with ExitStack() as stack:

        @cache
        def server(folder: Path) -> Callable[..., float]:
            return stack.enter_context(serving(folder, options.cap))

        def timer(interface: str, name: str, feature: Feature) -> Callable[[Path], float]:
            if interface == "python":
                python(shape, name, folders[0], is_warm_up=True)
                return partial(python, shape, name)
            if interface == "command":
                return lambda folder: command(feature, folder, options.cap)
            return lambda folder: server(folder)(feature.http)

        for interface in options.interface:
            for name, feature in FEATURES[shape].items():
                if getattr(feature, interface) and name in (options.feature or [name]):
                    try:
                        timed = timer(interface, name, feature)
                        small, large = map(timed, folders)
                        if large > MOST_GROWTH * small:  # A busy moment may be to blame.
                            small, large = min(small, timed(folders[0])), min(large, timed(folders[1]))
                        yield Figure(shape, name, interface, small, large, floor(feature.files))
                    except CaseError as error:
                        yield Figure(shape, name, interface, failure=str(error))


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    features = list(dict.fromkeys(name for own in FEATURES.values() for name in own))
    parser.add_argument("--shape", nargs="+", choices=INPUTS, default=list(INPUTS))
    parser.add_argument("--feature", nargs="+", choices=features)
    parser.add_argument("--interface", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--scale", type=float, default=1, help="multiplies both sizes")
    parser.add_argument("--cap", type=float, default=30, help="the most seconds for one case")
    options, figures = parser.parse_args(arguments), []
    with closing(Python(options.cap)) as python:
        for shape in options.shape:
            with tempfile.TemporaryDirectory() as scratch:
                folders, size = [Path(scratch, "small"), Path(scratch, "large")], INPUTS[shape].size * options.scale
                for folder, times in zip(folders, (1, 10), strict=True):
                    folder.mkdir()
                    INPUTS[shape].write(folder, times * round(size))
                for figure in measure(shape, folders, options, python):
                    print(figure, file=sys.stderr, flush=True)
                    figures.append(figure)
    print(summary(figures, list(SHAPES)))
    return int(any(figure.failure for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
