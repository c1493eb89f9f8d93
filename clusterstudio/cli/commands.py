"""`run` and `inspect`."""

import argparse
import io
import json
import os
import sys
import time
from pathlib import Path
from typing import TypeVar

from clusterstudio.cli.arguments import given_options, parser
from clusterstudio.cli.outputs import write_outputs
from clusterstudio.cli.printing import describe_result, describe_table, table_summary
from clusterstudio.core.errors import ClusterStudioError
from clusterstudio.core.steps import Work, finish
from clusterstudio.data.read import read_file
from clusterstudio.pipeline.run import analyse
from clusterstudio.pipeline.settings import settings_from, split_reading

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
    run = _watch(analyse(table, settings))
    _watch(write_outputs(run, arguments))
    return json.dumps(run.result.summary()) if arguments.json else describe_result(run.result)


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
