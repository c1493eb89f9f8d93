"""Whatever the bytes, the outcome is a table or a refusal in words."""

import os
import random

import pytest

import clusterstudio
from clusterstudio.core.preparation import Preparation
from clusterstudio.core.steps import finish
from clusterstudio.data.prepare import prepare
from tests.data.tables import saved
from tests.data.test_matrices import NAMED
from tests.data.test_one_table_in_every_form import PACKED, STATISTICS, TEXTS, saved_as

ROUNDS = int(os.environ.get("CLUSTERSTUDIO_FUZZ_ROUNDS", "25"))
PIECES = [
    *"01259,,;;\t |\n\n\r\"'.-#%()€äe\0\ufeff\u00a0\u2028\x1f",
    *("NA", "1,5", "2.216", "1e400", "9" * 30, "Total", "31/02/2024", "12:30", "sep=", "EWEIGHT"),
    *("0,0", "x,y\n", "1,2\n", "\n\n", "5 kg", "^a$", "*", '=""', "id", "cluster", "-999", "٣"),
]
OPTIONS = [
    *[{}] * 12,
    *({"header": False}, {"header": True}, {"matrix": True}, {"skip_lines": 2}, {"skip_footer": 3}),
    *({"separator": name} for name in ("spaces", "tab", "none")),
    *({"decimal": ","}, {"thousands": "."}, {"missing_marks": ["0"]}, {"skip_under_header": 99}),
]


def check(folder, contents, **options):
    try:
        table = clusterstudio.read_table(saved(folder, contents), **options)
        assert table.frame.shape == table.cells.shape == (table.n_rows, len(table.columns))
        assert table.frame.columns == table.cells.columns == [c.name for c in table.columns]
        finish(prepare(table, Preparation(scale="z")))
    except clusterstudio.ClusterStudioError as refusal:
        assert len(str(refusal)) > 20
    except BaseException as fault:
        fault.add_note(f"{contents[:2000]!r} with {options}")
        raise


@pytest.mark.parametrize("seed", range(4))
def test_random_text(tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(ROUNDS):
        check(tmp_path, "".join(rng.choices(PIECES, k=rng.randint(1, 40))), **rng.choice(OPTIONS))


@pytest.mark.parametrize("seed", range(4))
def test_tables_with_slips(tmp_path, seed):
    rng = random.Random(seed)
    texts = [*TEXTS.values(), *[form for form in NAMED.values() if isinstance(form, str)] * 3]
    for _ in range(ROUNDS):
        contents = rng.choice(texts)[: rng.choice([80, 200, 2000])]
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(contents) + 1)
            contents = contents[:at] + rng.choice(PIECES) + contents[at + rng.randint(0, 6) :]
        check(tmp_path, contents, **rng.choice(OPTIONS))


@pytest.mark.parametrize("form", [*PACKED, *STATISTICS, "ARFF"])
def test_a_file_cut_short(tmp_path, form):
    whole = saved_as(form, tmp_path).read_bytes()
    rng = random.Random(form)
    for length in (5, len(whole) - 1, *(rng.randrange(len(whole)) for _ in range(ROUNDS // 8))):
        check(tmp_path, whole[:length])
