from tests.contract.conftest import write  # noqa: F401
from tests.remote.fixtures import oxigraph, short_pauses, store, virtuoso  # noqa: F401
