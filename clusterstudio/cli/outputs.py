"""The files that `run` can write."""

import argparse

from clusterstudio.core.steps import Work
from clusterstudio.pipeline.run import Run


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", help="write the table with its cluster column")


def write_outputs(run: Run, arguments: argparse.Namespace) -> Work[None]:
    yield from ()
