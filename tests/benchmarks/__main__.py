"""python -m tests.benchmarks [NAME ...]: the rows whose names match, or all of them.

A name is a beginning such as `ward`, or a pattern such as `*ratings`. Where R is not installed,
its times are quoted and its answers go unchecked.
"""

import argparse
import importlib
import os
import sys
from fnmatch import fnmatch
from pathlib import Path

# They slow the peers, and are read when numpy is first imported.
for variable in [name for name in os.environ if name.startswith("OPENBLAS_")]:
    del os.environ[variable]

from tests.benchmarks.harness import run, version_of  # noqa: E402
from tests.benchmarks.limits import LIMITS  # noqa: E402

RACE_HEADINGS = ("Name", "Work", "Peer", "Peer's time", "Ours", "Ratio", "Target")
RACE_HEADINGS += ("Peer's peak MB", "Our peak MB", "Our time at 10x the rows")


def races():
    for path in sorted(Path(__file__).parent.glob("race_*.py")):
        yield from importlib.import_module(f"tests.benchmarks.{path.stem}").RACES


def show(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def show_headings(*headings):
    show(*headings)
    show(*["---"] * len(headings))


def cell(number, form):
    return "" if number is None else form.format(number)


def show_race(race, alone):
    version = None if alone else version_of(race.peer)
    ours, theirs, growth = run(race, with_peer=bool(version))
    ratio = theirs.seconds and theirs.seconds / ours.seconds
    show(
        race.name,
        race.work,
        f"{race.peer} {version or ('(quoted)' if race.quoted else '(not run)')}",
        cell(theirs.seconds, "{:.3g} s"),
        cell(ours.seconds, "{:.3g} s"),
        cell(ratio, "{:.2f}x"),
        f"{race.target:.3g}x" + (" (missed)" if ratio and ratio < race.target else ""),
        cell(theirs.megabytes, "{:,.0f}"),
        cell(ours.megabytes, "{:,.0f}"),
        cell(growth, "{:.0f}x"),
    )


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", default=["*"])
    parser.add_argument("--list", action="store_true", help="name the rows, and run nothing")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    asked = parser.parse_args()
    chosen, limits = (
        [one for one in rows if any(fnmatch(one.name, f"{name}*") for name in asked.names)]
        for rows in (races(), LIMITS)
    )
    if not chosen and not limits:
        parser.error("no row has such a name; --list shows them")
    if asked.list:
        print(*(f"{one.name}: {one.work}" for one in chosen + limits), sep="\n")
        return 0
    failures = 0
    if chosen:
        show_headings(*RACE_HEADINGS)
    for race in chosen:
        try:
            show_race(race, asked.alone)
        except Exception as error:  # the other rows are still worth their minutes
            show(race.name, race.work, f"**failed: {error}**", *[""] * (len(RACE_HEADINGS) - 3))
            failures += 1
    if limits:
        print()
        show_headings("Name", "Work", "Figure", "Measured", "Target")
    for limit in limits:
        for figure in limit.measure():
            target = figure.target + ("" if figure.is_met else " (missed)")
            show(limit.name, limit.work, figure.what, figure.found, target)
    return failures


if __name__ == "__main__":
    sys.exit(main())
