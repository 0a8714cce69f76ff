"""Fixtures for any folder of tests, whose conftest.py imports them. Each store starts once in a run."""

import atexit
from functools import cache

import pytest

from ontoprob.remote import connection
from tests.remote.servers import Oxigraph, Virtuoso


@cache
def _started(kind):
    """Not a fixture, as pytest would set that up once for each conftest.py that imports it."""
    server = kind().__enter__()
    atexit.register(server.__exit__)
    return server


def _emptied(kind):
    server = _started(kind)
    server.start()
    server.clear()
    return server


@pytest.fixture
def oxigraph():
    return _emptied(Oxigraph)


@pytest.fixture
def virtuoso():
    return _emptied(Virtuoso)


@pytest.fixture(params=["oxigraph", "virtuoso"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def short_pauses(monkeypatch):
    """As many retries as ever, within a tenth of a second."""
    monkeypatch.setattr(connection, "RETRY", connection.RETRY.new(backoff_max=0.01))
