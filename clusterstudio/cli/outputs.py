"""The files that `run` can write."""

import argparse

from clusterstudio.core.errors import WriteError
from clusterstudio.core.steps import Work
from clusterstudio.export.atomic import is_same_file
from clusterstudio.export.labels import write_labels
from clusterstudio.pipeline.run import Run


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", help="write the table with its cluster column")
    parser.add_argument(
        "--overwrite-source", action="store_true", help="allow writing over the file that is read"
    )


def write_outputs(run: Run, arguments: argparse.Namespace) -> Work[None]:
    if is_same_file(arguments.out, arguments.file) and not arguments.overwrite_source:
        raise WriteError(
            f"{arguments.out} is the file being clustered. Choose another name, or add "
            "--overwrite-source."
        )
    if arguments.out:
        yield from write_labels(run.result, arguments.out)
