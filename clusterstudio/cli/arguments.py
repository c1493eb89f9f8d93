"""The flags, made from the options' declarations."""

import argparse
from collections.abc import Mapping
from typing import Any, NoReturn

from clusterstudio.cli.outputs import add_output_flags
from clusterstudio.core.errors import SettingsError
from clusterstudio.core.options import (
    ByColumn,
    Choice,
    Option,
    Several,
    Switch,
    flag_of,
    options_of,
)
from clusterstudio.core.preparation import Preparation
from clusterstudio.core.reading import Reading
from clusterstudio.core.version import VERSION
from clusterstudio.pipeline.settings import Settings, method_options

_GROUPS = {
    "clustering": options_of(Settings),
    "options of some methods": method_options(),
    "preparing": options_of(Preparation),
    "reading": options_of(Reading),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SettingsError(f"{message[:1].upper()}{message[1:]}. See `{self.prog} --help`.")


def add_flags(parser: argparse.ArgumentParser, title: str, options: Mapping[str, Option]) -> None:
    """Values stay text here; the options' own kinds parse them."""
    group = parser.add_argument_group(title)
    for name, declared in options.items():
        kind, text = declared.kind, declared.help
        how: dict[str, Any] = {"metavar": "NAME=VALUE" if isinstance(kind, ByColumn) else "X"}
        if isinstance(kind, Switch):
            how = {"action": argparse.BooleanOptionalAction}
        elif isinstance(kind, Several | ByColumn):
            how["action"] = "append"
            text += " May be repeated."
        choice = kind.each if isinstance(kind, ByColumn) else kind
        if isinstance(choice, Choice):
            text += f" One of: {', '.join(item.name for item in choice.items)}."
        flags = [f"-{name}"] * (len(name) == 1) + [flag_of(name, declared)]
        group.add_argument(
            *flags, dest=name, default=argparse.SUPPRESS, help=text.replace("%", "%%"), **how
        )


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="clusterstudio",
        usage="clusterstudio [FILE] | run FILE [options] | inspect FILE [options]",
        description="Find the groups in a table. With no command, the window opens.",
    )
    top.add_argument("--version", action="version", version=f"Cluster Studio {VERSION}")
    commands = top.add_subparsers(dest="command", required=True, prog="clusterstudio")
    run = commands.add_parser(
        "run", help="cluster with no window", usage="%(prog)s FILE [options]", allow_abbrev=False
    )
    inspect = commands.add_parser(
        "inspect", help="say how a file is read", usage="%(prog)s FILE [options]"
    )
    for command in (run, inspect):
        command.add_argument("file", metavar="FILE")
        command.add_argument("--json", action="store_true", help="print one JSON object")
    add_output_flags(run)
    for title, options in _GROUPS.items():
        add_flags(run, title, options)
    add_flags(inspect, "reading", _GROUPS["reading"])
    return top


def given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    names = {name for options in _GROUPS.values() for name in options}
    return {name: value for name, value in vars(arguments).items() if name in names}
