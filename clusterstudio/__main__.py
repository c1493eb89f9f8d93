"""`clusterstudio [FILE]` opens the window; with a command first, no Qt is imported."""

import sys

_WITHOUT_WINDOW = ("run", "inspect", "-h", "--help", "--version")


def main() -> int:
    arguments = sys.argv[1:]
    if arguments and arguments[0] in _WITHOUT_WINDOW:
        from clusterstudio.cli.commands import main as run
    else:
        from clusterstudio.ui.app import main as run
    return run(arguments)


if __name__ == "__main__":
    sys.exit(main())
