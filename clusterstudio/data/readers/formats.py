"""Tells a file's format by its contents, since names lie, and hands it to its reader."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from typing import Any

from clusterstudio.core.errors import ClusterStudioError, ReadError
from clusterstudio.core.notes import Fix
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Step, Work
from clusterstudio.data.draft import Draft, preview_of
from clusterstudio.data.limits import check_bytes
from clusterstudio.data.readers.delimited import as_utf8, read_delimited
from clusterstudio.data.readers.sheets import read_one_of

_PACKERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
# How the file starts, its name in words, and the reader, which is imported only when needed.
_FORMATS = (
    (_OLD_OFFICE, "Excel workbook", "workbook.read"),
    (rb"PAR1[\x00-\x1f]", "Parquet file", "parquet.read"),
    (rb"\$FL[23]@", "SPSS file", "statistics.read_spss"),
    (rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "Stata file", "statistics.read_stata"),
    (rb"RD[XAB][23]\r?\n", "R workspace", "r_objects.read"),
    (
        rb"X\n\0\0\0[\2\3]|B\n[\2\3]\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n\d{6}\r?\n",
        "R object",
        "r_objects.read",
    ),
)
_NOT_TABLES = (
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0", "a picture"),
    (rb"%PDF-", "a PDF document"),
    (rb"\{\\rtf", "a text document"),
    (rb"SQLite format", "a database"),
    (
        rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|table|\?xml|svg|meta|head)\b",
        "a web page or XML",
    ),
    (rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"[^"]*"\s*:', "JSON"),
)
_WAY_FORWARD = "Save the data as CSV or as an Excel workbook."


def read_bytes(data: bytes, reading: Reading) -> Work[Draft]:
    for start, unpack in _PACKERS.items():
        if re.match(start, data):
            with _damage_reported("compressed file"):
                data = yield from _unpacked(unpack(io.BytesIO(data)))
    if data.startswith(_ZIP):
        with _damage_reported("workbook or zip file"):
            return (yield from _read_zip(data, reading))
    if data.startswith(_OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise ReadError("It is locked with a password. Save a copy without one.")
    for start, words, reader in _FORMATS:
        if re.match(start, data):
            return (yield from _read_with(reader, words, data, reading))
    for start, words in _NOT_TABLES:
        if re.match(start, data[:1000], re.DOTALL):
            raise ReadError(f"It is {words}, not a table. {_WAY_FORWARD}")
    text, encoding = as_utf8(data, reading.encoding)
    del data
    return (yield from read_any_text(text, replace(reading, encoding=encoding)))


def read_any_text(text: bytes, reading: Reading) -> Work[Draft]:
    """From UTF-8."""
    head = text[:20_000].decode(errors="ignore")
    if not text or text.isspace():
        raise ReadError("It is empty.")
    if len(re.findall(r"[\x01-\x08\x0e-\x19\x1c-\x1e]", head)) > len(head) / 50:
        raise ReadError(f"It is not text, nor a table in a known format. {_WAY_FORWARD}")
    if head.count("\0") > len(head) / 3:
        raise ReadError(
            "It is not text, unless its encoding is UTF-16 (--encoding utf-16-le).",
            [Fix("Read as UTF-16", {"encoding": "utf-16-le"})],
        )
    if re.match(rb"(?i)(?:\s*+%.*+)*+\s*+@relation\b", text):
        draft = yield from _read_with("weka.read", "ARFF file", text, reading)
    else:
        draft = yield from read_delimited(text, replace(reading, sheet=None))
    lines = text[:1_000_000].splitlines()[:30]
    return replace(draft, preview=preview_of(line.decode(errors="ignore") for line in lines))


def _read_with(reader: str, words: str, data: bytes, reading: Reading) -> Work[Draft]:
    module, function = reader.split(".")
    yield Step(f"Opening the {words}", 0.0)
    read = getattr(import_module(f"{__package__}.{module}"), function)
    if module == "workbook":
        reading = replace(reading, encoding=None, separator=None)
    else:
        reading = replace(
            reading,
            separator=None,
            header=None,
            skip_lines=None,
            skip_under_header=None,
            skip_footer=None,
        )
    with _damage_reported(words):
        return replace((yield from read(data, reading)), format=words)


def _read_zip(data: bytes, reading: Reading) -> Work[Draft]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    check_bytes(sum(sizes.values()))
    if any(name.startswith("xl/") for name in sizes):
        return (yield from _read_with("workbook.read", "Excel workbook", data, reading))
    if "mimetype" in sizes and b"spreadsheet" in archive.read("mimetype"):
        return (yield from _read_with("workbook.read", "OpenDocument workbook", data, reading))
    tables = [
        name
        for name in sizes
        if re.fullmatch(r"(?i)(?!__MACOSX).*\.(csv|tsv|txt|dat|data|arff)", name)
    ]
    if not tables:
        raise ReadError(f"It is a document or a zip file with no text table in it. {_WAY_FORWARD}")

    def read_member(name: str) -> Work[Draft]:
        text, encoding = as_utf8((yield from _unpacked(archive.open(name))), reading.encoding)
        return (yield from read_any_text(text, replace(reading, encoding=encoding)))

    largest_first = sorted(tables, key=lambda name: -sizes[name])
    return (yield from read_one_of(largest_first, reading, read_member, "file"))


def _unpacked(stream: Any) -> Work[bytes]:
    unpacked = io.BytesIO()
    with stream:
        while piece := stream.read(1 << 22):
            unpacked.write(piece)
            check_bytes(unpacked.tell())
            yield Step("Unpacking")
    return unpacked.getvalue()


@contextmanager
def _damage_reported(words: str) -> Iterator[None]:
    """Each library fails on a broken file in ways of its own, Rust panics among them."""
    try:
        yield
    except (ClusterStudioError, MemoryError, GeneratorExit, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as fault:
        raise ReadError(
            f"The {words} is damaged or cut short. Save or download it again."
        ) from fault
