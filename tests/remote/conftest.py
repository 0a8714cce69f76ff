from tests.remote.fixtures import oxigraph, short_pauses, store, virtuoso  # noqa: F401
