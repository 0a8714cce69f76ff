"""The reference of these tests is `load`, which has the whole graph and which the contract's tests check."""

import subprocess
import sys

import pytest

from ontoprob import OntoprobError


def rows(result):
    found = {row[:3]: row[3] for row in result.to_polars().rows()}
    assert len(found) == len(result), "a triple is reported twice"
    return found


def outcome(run):
    """The posteriors, or the code of the error."""
    try:
        return rows(run())
    except OntoprobError as error:
        return error.code


def run(*arguments, status=0):
    done = subprocess.run([sys.executable, "-m", "ontoprob", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def same_as(expected):
    return expected if isinstance(expected, str) else pytest.approx(expected, abs=1e-9, rel=0)
