"""Past a limit, a file is refused before it is built."""

import gzip
import subprocess
import sys

import pytest

from clusterstudio.core.errors import ReadError
from clusterstudio.data import limits
from tests.data.tables import read, saved
from tests.data.test_one_table_in_every_form import workbook, zipped

UNDER_A_CAP = """
import resource, sys, clusterstudio
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
for path in sys.argv[1:]:
    try:
        clusterstudio.read_table(path)
    except clusterstudio.ClusterStudioError as refusal:
        print(refusal)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_refusals_fit_in_little_memory_and_time(tmp_path):
    far_apart = workbook([["x"], [1], *[[]] * 1_000_000, [None] * 16_000 + [2]])
    contents = {
        "20,000,000 rows": b"1\n" * (limits.MOST_ROWS + 1),
        "100,000 columns": b"1," * 4_000_000,
        "line of more than 16 MB": b"1," * 10_000_000,
        "cell of more than 1 MB": b"x,y\n1,a\n2," + b"(" * 2**21 + b"\n3,b\n",
        "GB of memory": b"x," * 90_000 + b"x\n" + b"1\n" * 2_000_000,
        "1,000,003 rows of 16,001 columns": far_apart,
        "more than 2 GB": b"",
    }
    paths = [saved(tmp_path, data, f"{i}.csv") for i, data in enumerate(contents.values())]
    with paths[-1].open("wb") as sparse:
        sparse.truncate(limits.MOST_BYTES + 1)
    command = [sys.executable, "-c", UNDER_A_CAP, *paths]
    said = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout
    for cause, refusal in zip(contents, said.splitlines(), strict=True):
        assert cause in refusal


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.csv": data})])
def test_the_size_that_counts_is_the_unpacked_one(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "MOST_BYTES", 10_000)
    with pytest.raises(ReadError, match="the most that can be read"):
        read(tmp_path, pack(b"1,2\n" * 10_000))


def test_fifty_thousand_columns_are_read(tmp_path):
    rows = [",".join(f"g{j}" for j in range(50_000)), "1.5," * 50_000, "2.5," * 50_000]
    table = read(tmp_path, "\n".join(rows))
    assert table.frame.shape == (2, 50_000) and len(table.features) == 50_000
