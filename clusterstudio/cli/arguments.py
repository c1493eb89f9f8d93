"""The flags, made from the options' declarations."""

import argparse
from collections.abc import Mapping
from typing import Any, NoReturn

from clusterstudio.api.examining import PARTS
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
_OF_ROWS = ("distance", "p", "seed")  # the verdict depends on no method
_COMMANDS = {
    "run": ("cluster with no window", _GROUPS),
    "assess": (
        "say whether there are groups, and how many",
        {
            "measuring": {name: _GROUPS["clustering"][name] for name in _OF_ROWS},
            **{title: _GROUPS[title] for title in ("preparing", "reading")},
        },
    ),
    "inspect": ("say how a file is read", {"reading": _GROUPS["reading"]}),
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


def _add_finding_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("saying more")
    group.add_argument(
        "--show",
        metavar="PART",
        action="append",
        default=[],
        choices=[*PARTS, "all"],
        help=f"Add a part to the summary. May be repeated. One of: {', '.join(PARTS)}, all.",
    )
    group.add_argument(
        "--against", metavar="COLUMN", help="Compare the clusters with a known category."
    )


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="clusterstudio",
        usage="clusterstudio [FILE] | {run,assess,inspect} FILE [options]",
        description="Find the groups in a table. With no command, the window opens.",
    )
    top.add_argument("--version", action="version", version=f"Cluster Studio {VERSION}")
    commands = top.add_subparsers(dest="command", required=True, prog="clusterstudio")
    for name, (text, groups) in _COMMANDS.items():
        command = commands.add_parser(
            name, help=text, usage="%(prog)s FILE [options]", allow_abbrev=False
        )
        command.add_argument("file", metavar="FILE")
        command.add_argument("--json", action="store_true", help="print one JSON object")
        if name == "run":
            _add_finding_flags(command)
            add_output_flags(command)
        for title, options in groups.items():
            add_flags(command, title, options)
    return top


def given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    names = {name for options in _GROUPS.values() for name in options}
    return {name: value for name, value in vars(arguments).items() if name in names}
