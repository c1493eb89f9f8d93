"""`run`, `assess` and `inspect`."""

import argparse
import io
import json
import os
import sys
import time
from pathlib import Path
from typing import TypeVar

from clusterstudio.api.examining import PARTS, Examination
from clusterstudio.api.scoring import agreement_with
from clusterstudio.cli.arguments import given_options, parser
from clusterstudio.cli.findings import describe_agreement, describe_part, describe_verdict
from clusterstudio.cli.outputs import write_outputs
from clusterstudio.cli.printing import describe_result, describe_table, note_lines, table_summary
from clusterstudio.core.errors import ClusterStudioError
from clusterstudio.core.result import plain
from clusterstudio.core.steps import Work, finish
from clusterstudio.core.table import Table
from clusterstudio.data.read import read_file
from clusterstudio.pipeline.run import analyse, get_prepared
from clusterstudio.pipeline.settings import Settings, settings_from, split_reading
from clusterstudio.pipeline.verdict import verdict_for

T = TypeVar("T")
REFUSED, INTERRUPTED = 2, 130


def _watch(work: Work[T]) -> T:
    """Runs to the end, with one line of progress where there is a terminal."""
    if not sys.stderr.isatty():
        return finish(work)
    shown = time.monotonic()
    try:
        while True:
            step = next(work)
            if time.monotonic() - shown > 0.1:
                share = "" if step.progress is None else f" {step.progress:.0%}"
                print(f"\r{step.stage + share:<60.60}", end="", file=sys.stderr, flush=True)
                shown = time.monotonic()
    except StopIteration as end:
        return end.value
    finally:
        print(f"\r{'':<60}\r", end="", file=sys.stderr, flush=True)


def _answer(arguments: argparse.Namespace) -> str:
    reading, options = split_reading(given_options(arguments))
    settings = settings_from(options)
    table = _watch(read_file(Path(arguments.file), reading))
    if arguments.command == "inspect":
        return json.dumps(table_summary(table)) if arguments.json else describe_table(table)
    if arguments.command == "assess":
        return _assess(table, settings, arguments)
    return _run(table, settings, arguments)


def _assess(table: Table, settings: Settings, arguments: argparse.Namespace) -> str:
    verdict = _watch(verdict_for(_watch(get_prepared(table, settings)), settings.seed))
    if arguments.json:
        return json.dumps(verdict.summary())
    return "\n".join(describe_verdict(verdict) + note_lines(verdict.notes))


def _run(table: Table, settings: Settings, arguments: argparse.Namespace) -> str:
    run = _watch(analyse(table, settings))
    agreement = agreement_with(run.result, arguments.against) if arguments.against else None
    _watch(write_outputs(run, arguments))
    found = Examination(run, _watch)
    parts = [part for part in PARTS if {part, "all"} & set(arguments.show)]
    if arguments.json:
        return json.dumps(found.summary(parts) | (plain(vars(agreement)) if agreement else {}))
    lines = [line for part in parts for line in describe_part(found, part)]
    lines += describe_agreement(agreement, arguments.against) if agreement else []
    return "\n".join([describe_result(run.result), *lines])


def main(arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console may lack a column name's letters
    try:
        print(_answer(parser().parse_args(arguments)), flush=True)
    except ClusterStudioError as refusal:
        print(refusal, file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # piped into `head`; Python would complain again on its way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
