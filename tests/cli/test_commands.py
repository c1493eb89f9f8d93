import json
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.metrics import adjusted_rand_score

import clusterstudio
from clusterstudio.api.examining import PARTS
from clusterstudio.cli.arguments import _GROUPS
from clusterstudio.cli.commands import main
from tests.support import REFERENCE

IRIS, LINE = (str(REFERENCE / "data" / name) for name in ("iris.csv", "post_example1.csv"))


@pytest.fixture
def said(capsys):
    def printed(*arguments):
        assert main(list(arguments)) == 0
        out, errors = capsys.readouterr()
        assert not errors
        return json.loads(out) if "--json" in arguments else out

    return printed


def test_the_worked_example(said):
    flags = ("--method", "kmeans", "-k", "2", "--start", "first", "--scale", "none")
    summary = said("run", LINE, *flags, "--json")
    assert summary["labels"] == [1, 1, 1, 2, 2, 2]
    assert [center[0] for center in summary["centers"]] == [2, 8]
    text = said("run", LINE, *flags)
    assert "2 clusters from 6 of 6 rows" in text and "Variance explained: 93.1%" in text


def test_flags_are_the_keywords_of_the_api(said):
    columns = clusterstudio.read_table(IRIS).features[:2]
    flags = [part for name in columns for part in ("--column", name)]
    expected = clusterstudio.examine(IRIS, k=3, columns=columns, min_size=5, seed=4).summary()
    flags += ["-k", "3", "--min-size", "5", "--seed", "4", "--show", "all"]
    assert said("run", IRIS, *flags, "--json") == expected
    assert set(PARTS) < expected.keys()


@pytest.mark.parametrize(
    ("flag", "spelling", "ours"),
    [
        ("--distance", "maximum", "chebyshev"),
        ("--linkage", "mcquitty", "weighted"),
        ("--linkage", "ward.D", "ward-d"),
        ("--linkage", "ward.D2", "ward"),
    ],
)
def test_the_spellings_of_r(said, flag, spelling, ours):
    assert said("run", IRIS, flag, spelling, "--json")["settings"][flag[2:]] == ours


def test_inspect(said):
    summary = said("inspect", IRIS, "--json")
    assert summary["rows"] == 150 and len(summary["features"]) == 4
    assert "150 rows, 5 columns" in said("inspect", IRIS)


def test_assess(said):
    assert said("assess", IRIS, "--json") == clusterstudio.assess(IRIS).summary()
    assert said("assess", IRIS).startswith("2 clear groups.")
    assert said("assess", str(REFERENCE / "data" / "uniform.csv")).startswith("No natural groups.")


def test_every_part_is_printed(said):
    text = said("run", IRIS, "-k", "3", "--show", "all", "--against", "Species")
    for words in ("2 clear groups", "Gap statistic", "Use 2 clusters", "is low", "mean silhouette"):
        assert words in text
    assert "k-medoids" in text and "versicolor" in text
    assert "Gap statistic" not in said("run", IRIS, "--show", "cards")


def test_against_a_known_category(said):
    summary = said("run", IRIS, "-k", "3", "--against", "Species", "--json")
    species = clusterstudio.read_table(IRIS).frame["Species"].to_list()
    assert summary["adjusted_rand"] == pytest.approx(
        adjusted_rand_score(species, summary["labels"])
    )
    assert [sum(line.values()) for line in summary["cross_table"].values()] == summary["sizes"]


def test_a_cell_cannot_steer_the_terminal(said, tmp_path):
    rows = [f'"n\x1b[2J{at}",{at * 1.1},{at % 3 * 0.7},"k\x1b{at % 2}"' for at in range(12)]
    (path := tmp_path / "a.csv").write_text("\n".join(["name,x\x1b[31m,y,kind", *rows]))
    text = said("run", str(path), "--show", "all", "--against", "kind")
    assert "[31m" in text and "\x1b" not in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "absent.csv"], "absent.csv"),
        (["inspect", "absent.csv", "--json"], "absent.csv"),
        (["run"], "FILE"),
        (["run", IRIS, "--distance", "pearson"], "cosine or correlation"),
        (["assess", IRIS, "--distance", "pearson"], "cosine or correlation"),
        (["run", IRIS, "-k", "500"], "at most"),
        (["run", IRIS, "-k", "two"], "two"),
        (["run", IRIS, "--method", "kmean"], "kmeans"),
        (["run", IRIS, "--method", "kmeans", "--linkage", "single"], "not of kmeans"),
        (["run", IRIS, "--column", "Weight"], "Weight"),
        (["run", IRIS, "--against", "Kind"], "no column named Kind"),
        (["run", IRIS, "--show", "more"], "verdict"),
        (["run", IRIS, "--colour"], "--colour"),
    ],
)
def test_a_refusal_is_one_line_that_names_the_cause(capsys, arguments, cause):
    assert main(arguments) == 2
    out, errors = capsys.readouterr()
    assert not out and cause in errors and errors.count("\n") == 1


def test_the_real_command_imports_no_qt_and_passes_its_status_on():
    script = f"""
import sys
from clusterstudio.__main__ import main
for command in ("inspect", "assess", "run"):
    sys.argv[1:] = [command, {LINE!r}]
    assert main() == 0
assert not {{"PySide6", "pyqtgraph"}} & sys.modules.keys()
sys.argv[1:] = ["run", "absent.csv"]
sys.exit(main())
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ended.returncode == 2 and "Traceback" not in ended.stderr


def test_the_manual_names_every_option():
    manual = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text("utf-8")
    names = [*PARTS, *(name for options in _GROUPS.values() for name in options)]
    assert [name for name in names if f"`{name}`" not in manual] == []
