"""The `ontoprob` command. Each command parses its call, asks the library and prints.

Modules here import the library inside their commands, so that `--help` and a wrong call are answered at once.
"""

import gc
import sys

_INTERRUPTED = 130


def main() -> None:
    """Exits with 0, 1 for a fault in the input, or 2 for a wrong call."""
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _run() -> None:
    gc.set_threshold(50_000)  # start-up makes many objects and few cycles
    from ontoprob.cli.app import app
    from ontoprob.cli.terminal import tell_faults
    from ontoprob.errors import Fault, OntoprobError

    try:
        app(prog_name="ontoprob")
    except OntoprobError as error:
        tell_faults(error.faults, "error")
    except MemoryError:
        cure = "Ask for less with --target and --about, or run where there is more memory."
        tell_faults([Fault("out-of-memory", "The machine ran out of memory.", cure)], "error")
    sys.exit(1)
