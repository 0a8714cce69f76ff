"""Seeded mutation of valid input. Whatever a reader is given, it answers or raises `OntoprobError`, and soon.

`ONTOPROB_FUZZ=5000` sets the number of cases of each test, and `ONTOPROB_FUZZ_SEED=7` gives other cases.
"""

import os
import random
import re
import signal
import traceback
from collections import Counter
from contextlib import contextmanager

from ontoprob.errors import OntoprobError

HANG_SECONDS = 20
"""Of CPU time, for one small case. Far above any honest cost, since the first call of a kernel may compile it."""

_TOKEN = re.compile(rb"[\w\x80-\xff]+|\s+|.", re.DOTALL)
_NUMBER = re.compile(rb"\d+(?:\.\d+)?")
_NUMBERS = [b"0", b"-1", b"1", b"2", b"0.5", b"1e999", b"1e-999", b"NaN", b"inf", b"4294967296", b"9" * 30, b"9" * 5000]
_ODD = [
    *(bytes([byte]) for byte in b"\x00\t\n\r\x0b\x0c\x1c\x7f\x80\xff \"'\\<>()[]{}#%&*+,-./:;=?@^_|~$!"),
    *(character.encode() for character in "é²٣İß\x85\xa0\u2028\ufeff\uffff\U0001f483"),
    b"\r\n",
    b"\xed\xa0\x80",
]


class Hang(BaseException):
    """Not an `Exception`, so that no handler in the code under test takes it for a fault of the input."""


def mutate(data, rng, others=(), words=()):
    """`data`, bytes or text, after a few random edits. They may splice in parts of `others`, and any of `words`."""
    is_text = isinstance(data, str)
    data, others, words = _bytes(data), [*map(_bytes, others)], [*map(_bytes, words)]
    for _ in range(rng.choice((1, 1, 1, 2, 2, 3, 6))):
        data = _edit(data, rng, rng.choice([data, *others]), words)
    return data.decode(errors="replace") if is_text else data


def fuzz(run, samples, cases, *, words=(), change=mutate):
    """Calls `run` on each of `samples`, which it must accept, and on `cases` mutations of them.

    Fails with the shortest input for each place that raised anything but `OntoprobError`, or hung. `run` may assert
    more of its own. `change` has the arguments of `mutate`, for input that has more structure than text.
    Returns how often each error code came, with the accepted cases under None.
    """
    samples = list(samples)
    for sample in samples:
        run(sample)
    seed, outcomes, failures = os.environ.get("ONTOPROB_FUZZ_SEED", "0"), Counter(), {}
    for number in range(int(os.environ.get("ONTOPROB_FUZZ", cases))):
        rng = random.Random(f"{seed} {number}")
        case = change(rng.choice(samples), rng, samples, words)
        try:
            with _limit(HANG_SECONDS):
                run(case)
            outcomes[None] += 1
        except OntoprobError as error:
            str(error)
            outcomes[error.code] += 1
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # A panic in a library written in Rust is no `Exception` either.
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if f"{os.sep}ontoprob{os.sep}" in frame.filename] or frames
            place = f"{type(error).__name__} at {ours[-1].filename}:{ours[-1].lineno}"
            report = f"{place}, case {number} of seed {seed}: {str(error)[:300]}\n{case!r}"
            failures[place] = min(failures.get(place, report), report, key=len)
    assert not failures, "\n\n".join(report[:4000] for report in failures.values())
    return outcomes


def _bytes(data):
    return data.encode() if isinstance(data, str) else data


def _edit(data, rng, other, words):
    """One edit of bytes, tokens or lines."""
    kind = rng.random()
    if kind < 0.1 and (numbers := list(_NUMBER.finditer(data))):
        number = rng.choice(numbers)
        return data[: number.start()] + rng.choice(_NUMBERS) + data[number.end() :]
    split = _each_byte if kind < 0.3 else _TOKEN.findall if kind < 0.8 else _each_line
    parts, foreign = split(data), split(other)
    start, source = rng.randint(0, len(parts)), rng.randint(0, len(foreign))
    end = start + rng.choice((1, 1, 1, 2, 3, 8))
    chosen, borrowed = parts[start:end], foreign[source : source + rng.choice((1, 1, 2, 5))]
    new = [rng.choice(words if words and rng.random() < 0.7 else _ODD)]
    if rng.random() < 0.03:
        return b"".join(parts[:start])
    parts[start:end] = rng.choice(
        (
            [],
            new,
            new + chosen,
            new + chosen,
            borrowed,
            borrowed + chosen,
            chosen[::-1],
            chosen * rng.choice((2, 2, 3, 40)),
            [part.swapcase() for part in chosen],
        )
    )
    return b"".join(parts)


def _each_byte(data):
    return [data[index : index + 1] for index in range(len(data))]


def _each_line(data):
    return data.splitlines(keepends=True)


@contextmanager
def _limit(seconds):
    def stop(*_):
        raise Hang(f"no answer in {seconds} s")

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
