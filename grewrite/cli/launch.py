"""The `grewrite` command's entry point: what makes a short run short."""

import gc
import os
import sys
from contextlib import suppress

INTERRUPTED = 130


def launch() -> None:
    # Importing and parsing make many objects and no garbage, so collecting often is a fifth of a small run.
    gc.set_threshold(1_000_000)
    try:
        from grewrite.cli.command import main

        status = main(sys.argv[1:])
    except KeyboardInterrupt:
        print("\ninterrupted", file=sys.stderr)
        status = INTERRUPTED
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(status)  # every file is closed by now, and tearing numpy down takes longer than the script did
