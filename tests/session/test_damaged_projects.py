"""Whatever a project's document holds, it opens as work that can be used, or is refused."""

import copy
import os
import random

import pytest

from clusterstudio.core.errors import ClusterStudioError
from clusterstudio.core.steps import finish
from clusterstudio.session.exporting import Choices, as_text
from clusterstudio.session.project import open_project
from clusterstudio.session.state import State
from tests.session.test_project import rewrite, saved

ROUNDS = 2 * int(os.environ.get("CLUSTERSTUDIO_FUZZ_ROUNDS", "25"))
VALUES = [None, True, -1, 0, 10**9, 0.5, "", "x", [], [1], ["x"], {}, {"a": 1}, {"$": "?"}]


def places(value):
    """Every container with each of its keys; of a long list, the first."""
    keys = list(value) if isinstance(value, dict) else [0] * bool(value)
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def use(project):
    document, run = project.document, project.run
    state = State(document, run=run, colors=project.colors, prepared=run and run.prepared)
    texts = [project.table.name, document.about, *vars(document.look).values()]
    texts += [*project.table.notes, *(column.reason for column in project.table.columns)]
    texts += [pin.title + pin.title_of(1) for pin in document.pins]
    if state.is_current:
        texts += [str(run.result), state.title_of(1), state.color_of(1)]
        texts += [finish(as_text(state, what, Choices())) for what in ("labels", "centers")]
    assert all(isinstance(text, str) for text in texts)


@pytest.mark.parametrize("method", ["agglomerative", "mixture"])
def test_a_document_with_one_wrong_value(tmp_path, method):
    rng, (_, path) = random.Random(method), saved(tmp_path, method=method, k=3, exclude="4")
    whole, slips, faults = path.read_bytes(), [], []

    def slip(document, members):
        holder, key = rng.choice(every := list(places(document)))
        other, its_key = rng.choice(every)
        wrong = rng.choice([*VALUES, *[other[its_key]] * 4])
        slips.append((key, repr(wrong)[:60]))
        if rng.random() < 0.1:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(wrong)

    for _ in range(ROUNDS):
        path.write_bytes(whole)
        rewrite(path, slip)
        try:
            use(finish(open_project(path)))
        except ClusterStudioError as refusal:
            assert len(str(refusal)) > 20
        except Exception as fault:
            faults.append((*slips[-1], repr(fault)[:90]))
    assert not faults, "\n".join(map(str, faults))
