"""`clusterstudio [FILE]` opens the window; with a command first, no Qt is imported."""

import sys

_WITHOUT_WINDOW = ("run", "inspect", "-h", "--help", "--version")


def main() -> int:
    arguments = sys.argv[1:]
    if arguments and arguments[0] in _WITHOUT_WINDOW:
        from clusterstudio.cli import commands

        return commands.main(arguments)
    from clusterstudio.ui import app

    return app.main(arguments)


if __name__ == "__main__":
    sys.exit(main())
