"""Parquet files."""

import io

import polars as pl

from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Work
from clusterstudio.data.draft import Draft
from clusterstudio.data.limits import check_shape
from clusterstudio.data.typed import draft_of_columns

_PANDAS_INDEX = "__index_level_0__"


def read(data: bytes, reading: Reading) -> Work[Draft]:
    scan = pl.scan_parquet(io.BytesIO(data))
    check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
    frame = pl.read_parquet(io.BytesIO(data))
    roles = {j: "name" for j, name in enumerate(frame.columns) if name == _PANDAS_INDEX}
    return (yield from draft_of_columns(frame.get_columns(), reading, roles))
