"""python -m tests.benchmarks [NAME ...]: the races whose names begin so, or all of them."""

import importlib
import sys
from importlib import metadata
from pathlib import Path

from tests.benchmarks.harness import run


def races():
    for path in sorted(Path(__file__).parent.glob("race_*.py")):
        yield from importlib.import_module(f"tests.benchmarks.{path.stem}").RACES


def main(wanted):
    print("| Name | Work | Peer | Peer's time | Ours | Ratio | Target |")
    print("|---|---|---|---|---|---|---|")
    for race in races():
        if wanted and not race.name.startswith(tuple(wanted)):
            continue
        try:
            peer = f"{race.peer} {metadata.version(race.peer)}"
        except metadata.PackageNotFoundError:
            print(f"| {race.name} | {race.work} | {race.peer} is not installed | | | | |")
            continue
        ours, theirs = run(race)
        missed = "" if theirs / ours >= race.target else " (missed)"
        print(
            f"| {race.name} | {race.work} | {peer} | {theirs:.3g} s | {ours:.3g} s "
            f"| {theirs / ours:.3g}x | {race.target:.2g}x{missed} |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
