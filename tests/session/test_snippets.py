"""Both snippets are run as a user would run them."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from clusterstudio.cli.commands import main
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import finish
from clusterstudio.data.examples import EXAMPLES
from clusterstudio.data.read import read_text
from clusterstudio.session import snippets
from clusterstudio.session.snippets import Call, as_command, as_python, call_on_copy, call_on_source
from tests.export.states import ARRESTS, IRIS, state_of
from tests.support import blobs

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="the command is run in bash")
NASTY = ["-x", "a b=c", 'it\'s "so"', "$(touch hit)`touch hit`", "é\\n;&|>hit*!!", "two\tparts"]


def in_bash(command):
    root = Path(__file__).parents[2]
    return subprocess.run(["bash", "-c", command], cwd=root, capture_output=True, check=True).stdout


@pytest.fixture
def labels_by_both(monkeypatch, capsys):
    """The shell splits the words; the program is then called here, which saves its start-up."""
    monkeypatch.setattr(snippets, "_program", lambda: ["printf", r"%s\0"])

    def run_both(call):
        words = in_bash(as_command(call, for_powershell=False)).decode().split("\0")[:-1]
        assert main([*words, "--json"]) == 0
        by_command, script = json.loads(capsys.readouterr().out)["labels"], {}
        exec(as_python(call), script)
        assert script["result"].labels.tolist() == by_command
        return by_command

    return run_both


def source_call(state):
    return finish(call_on_source(state.document, state.run))


def test_the_command_runs_as_it_is_copied(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    state = state_of(ARRESTS, k=4, linkage="average")
    printed = in_bash(as_command(source_call(state), for_powershell=False) + " --json")
    assert json.loads(printed)["labels"] == state.result.labels.tolist()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"height": 1 / 3, "linkage": "complete", "distance": "minkowski", "p": 1.5},
        {"method": "kmeans", "k": 6, "start": "random", "seed": 2**32 - 1, "max_iter": 2},
        {"method": "kmeans", "start": [[-1e-9, 3, 1, 0], [6, 3, 5, 2]], "scale": "none"},
        {"k": 3, "exclude": "3,10-12", "where": ["Sepal.Width >= 2.5"], "inside": ["2:3"]},
        {
            "k": 3,
            "roles": {"Species": "ordered"},
            "levels": {"Species": "virginica<setosa<versicolor"},
        },
        {"k": 2, "transpose": True, "distance": "correlation", "skip_footer": 9, "header": True},
        {"k": 3, "missing_marks": ["0.2"], "missing_codes": ["-1", "Sepal.Width=3"]},
    ],
    ids=str,
)
def test_both_snippets_give_the_labels_on_screen(labels_by_both, options):
    state = state_of(IRIS, **options)
    assert labels_by_both(source_call(state)) == state.result.labels.tolist()


def test_users_text_stays_text(labels_by_both, tmp_path):
    path = tmp_path / "$(touch hit) 'a'.parquet"
    pl.from_numpy(blobs(40, 6, 3)[0], NASTY).write_parquet(path)
    names = state_of(path).table.features
    state = state_of(path, k=3, columns=names, weights=dict(zip(names, range(1, 7), strict=True)))
    assert labels_by_both(call := source_call(state)) == state.result.labels.tolist()
    assert as_command(Call(path, {"columns": ("a\tb\n",)}), False).isprintable()
    assert '"`$(touch hit)``touch hit``"' in as_command(call, for_powershell=True)


@pytest.mark.parametrize("name", ["iris", "rings"])
def test_examples_repeat_whether_or_not_they_have_a_file(labels_by_both, tmp_path, name):
    state = state_of(finish(EXAMPLES[name].read()), **EXAMPLES[name].options)
    call = source_call(state) or finish(
        call_on_copy(state.document, state.run, tmp_path / "t.parquet")
    )
    assert labels_by_both(call) == state.result.labels.tolist()


def test_a_pasted_table_is_saved_and_read_the_way_it_was(labels_by_both, tmp_path):
    text = "größe\tb\n1,100\t2\n1,900\t3\n850\t2\n9,100\t9\n800\t8\n"
    state = state_of(finish(read_text(text, reading=Reading(decimal="comma"))), k=2)
    document = replace(state.document, pasted=text, reading={"decimal": "comma"})
    assert source_call(state) is None
    call = finish(call_on_copy(document, state.run, tmp_path / "t.txt"))
    assert labels_by_both(call) == state.result.labels.tolist()


def test_a_source_that_has_changed_is_not_named(labels_by_both, tmp_path):
    shutil.copy(IRIS, path := tmp_path / "iris.csv")
    state = state_of(path, k=3)
    path.write_text(path.read_text().replace("5.1", "7.1"))
    assert source_call(state) is None
    call = finish(call_on_copy(state.document, state.run, tmp_path / "t.parquet"))
    assert np.array_equal(labels_by_both(call), state.result.labels)
