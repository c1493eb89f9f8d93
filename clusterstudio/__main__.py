"""`clusterstudio [FILE]` opens the window; with a command first, no Qt is imported."""

import atexit
import gc
import os
import sys

_WITHOUT_WINDOW = ("run", "assess", "inspect", "-h", "--help", "--version")


def main() -> int:
    # The cores are shared out by our own pool; beside it, these threads spin and hold up Stop.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # imports make many objects and little garbage
    atexit.register(gc.freeze)  # spares the last collections, which free nothing that matters
    arguments = sys.argv[1:]
    if arguments and arguments[0] in _WITHOUT_WINDOW:
        from clusterstudio.cli import commands

        return commands.main(arguments)
    if arguments == ["warm-up"]:
        from clusterstudio.session.warming import warm_up

        return warm_up()
    try:
        from clusterstudio.ui import app
    except ImportError as error:
        advice = "On Linux, install Qt's system libraries: “Installing” in the manual lists them."
        print(f"Cluster Studio cannot open its window: {error}. {advice}", file=sys.stderr)
        return 2
    return app.main(arguments)


if __name__ == "__main__":
    sys.exit(main())
