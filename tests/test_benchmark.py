"""The benchmark of every feature runs. Its times are not judged."""

import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark needs Linux")
def test_a_feature_is_timed_through_each_interface(capsys):
    from benchmarks.everything.__main__ import main

    assert main(["--shape", "hierarchy", "--feature", "query", "--scale", "0.02"]) == 0
    summary = capsys.readouterr().out
    assert [way for way in ("python", "command", "http") if f"| hierarchy | {way} | query, " not in summary] == []
    assert "Of 3 cases" in summary
