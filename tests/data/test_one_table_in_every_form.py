"""However a table was saved, the same numbers arrive, and so the same clusters."""

import bz2
import gzip
import io
import lzma
import zipfile

import polars as pl
import pyreadstat
import pytest
import xlsxwriter

import clusterstudio
from clusterstudio.core.steps import finish
from clusterstudio.data.read import read_text
from tests.data.tables import CLEAN, MEASURES, PLACES, lines, measured, saved, text, warnings

HEADER, *ROWS = PLAIN = lines()
EUROPEAN = lines(";", ",")
TOTALS = ",".join(str(round(CLEAN[name].sum(), 2)) for name in MEASURES)
TABLE = [CLEAN.columns, *CLEAN.rows()]


def each_row(pattern, header=HEADER):
    return text(header, [pattern.format(*row, i=i) for i, row in enumerate(CLEAN.rows(), 1)])


def aligned(pattern):
    return [pattern.format(*row) for row in TABLE]


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return packed.getvalue()


def workbook(*sheets, corner=(0, 0)):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for i, row in enumerate(rows):
                sheet.write_row(corner[0] + i, corner[1], row)
    return packed.getvalue()


def open_document():
    def cell(value):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        return f'<table:table-cell office:value-type="{kind}"><text:p>{value}</text:p></table:table-cell>'  # noqa: E501

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in TABLE)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": '<office:spreadsheet><table:table table:name="Data">'
            f"{rows}</table:table></office:spreadsheet>",
        }
    )


def parquet():
    packed = io.BytesIO()
    CLEAN.write_parquet(packed)
    return packed.getvalue()


def r_vector(values, **attributes):
    """R's XDR serialisation of text, numbers, or a list of what is serialised already."""

    def whole(*numbers):
        return b"".join(number.to_bytes(4, "big") for number in numbers)

    def chars(word):
        return whole(0x8009, len(word.encode())) + word.encode()

    if isinstance(values[0], bytes):
        kind, body = 19, b"".join(values)
    elif isinstance(values[0], str):
        kind, body = 16, b"".join(map(chars, values))
    else:
        kind, body = 14, pl.Series(values, dtype=float).to_numpy().astype(">f8").tobytes()
    if attributes:
        kind |= 0x200
        for name, value in attributes.items():
            body += whole(0x402, 1) + chars(name.strip("_").replace("_", ".")) + value
        body += whole(254)
    return whole(kind, len(values)) + body


R_START = b"X\n\0\0\0\2\0\4\3\1\0\2\3\0"
R_FRAME = r_vector(
    [r_vector(CLEAN[name].to_list()) for name in MEASURES],
    names=r_vector(MEASURES),
    class_=r_vector(["data.frame"]),
    row_names=r_vector(PLACES),
)

TEXTS = {
    "commas": text(PLAIN),
    "semicolons and decimal commas": text(EUROPEAN, end="\r\n"),
    "tabs and decimal commas": text(lines("\t", ",")),
    "bars": text(lines("|")),
    "spaces after commas": text(lines(", ")),
    "spaces around semicolons": text(lines(" ; ", ",")),
    "quoted decimal commas": text(lines(",", ",")),
    "quoted thousands commas": text(lines(",", ".", ",")),
    "thousands points": text(lines(";", ",", ".")),
    "thousands spaces": text(lines(";", ",", " ")),
    "narrow thousands spaces": text(lines("\t", ",", "\u202f")),
    "Swiss apostrophes": text(lines(";", ".", "’")),
    "all quoted": each_row('"{}","{}","{}","{}"', '"place","income","depth","visits"'),
    "single quotes": text(lines(quote="'")),
    "each line quoted whole": text([f'"{line}"' for line in PLAIN]),
    "Excel's text formulas": each_row('="{}",="{}",{},{}'),
    "currency and units": each_row("{},${},{} cm,{}"),
    "euros and per cent": each_row("{};{} €;{} %;{}", EUROPEAN[0]).replace(".", ","),
    "unlisted units": each_row("{},{} mg/L,{} mmHg,{}"),
    "flagged values": each_row("{},{}*,{} p,{} (e)"),
    "exponents": each_row("{},{:.8E},{:e},{}"),
    "Fortran's exponents": each_row("{},{:.8E},{},{}").replace("E+", "D+"),
    "typographic minus": text(PLAIN).replace("-", "−"),
    "plus signs": each_row("{},{:+},{:+},{}"),
    "old Mac line ends": text(PLAIN, end="\r"),
    "doubled line ends": text(PLAIN, end="\r\r\n"),
    "no last line end": text(PLAIN).strip(),
    "end-of-file mark": text(PLAIN) + "\x1a",
    "empty rows": text("", HEADER, ",,,", ROWS[:5], "", "  ", ROWS[5:], ",,,", ""),
    "empty columns around": text([f",{line},," for line in PLAIN]),
    "separator after the data only": text(HEADER, [f"{row}," for row in ROWS]),
    "separator after the header only": text(f"{HEADER},", ROWS),
    "sep line": text("sep=;", EUROPEAN),
    "title": text("Survey of places, 2024", "", PLAIN),
    "title with no blank line": text("Table 3;;;", EUROPEAN),
    "details": text("Report:,Places", "Date:,2024-01-31", "Rows:,18", "", PLAIN),
    "an instrument's preamble": text("[Setup]", "gain,2.5", "rate,100", "[Data]", PLAIN),
    "comments": text("# made by a script, v2", "# a;b;c", HEADER, ROWS[:4], "# new day", ROWS[4:]),
    "commented header": text(f"# {HEADER}", ROWS),
    "units row": text(HEADER, ",EUR,m,n", ROWS),
    "dashes for units": text(HEADER, ",-,-,-", ROWS),
    "group headings": text(",Money,Site,", PLAIN),
    "question texts": text(HEADER, "Where?,What do you earn?,How deep?,How often?", ROWS),
    "footnotes": text(PLAIN, "", "Source: own survey", "* provisional, see notes"),
    "totals": text(PLAIN, f"Total,{TOTALS}"),
    "unlabelled totals": text(PLAIN, f",{TOTALS}"),
    "totals first": text(HEADER, f"Total,{TOTALS}", ROWS),
    "country total first": text(HEADER, f"WHOLE COUNTRY,{TOTALS}", ROWS),
    "mean and deviation below": text(PLAIN, "Mean,3001.2,-0.3,1140", "SD,1760.1,2.4,590"),
    "summary block": text(PLAIN, "", "Min,650,-3,400", "Max,5400,4,1890", "Count,18,18,18"),
    "subtotals": text(HEADER, ROWS[:9], "Subtotal,1,2,3", ROWS[9:], "Subtotal,4,5,6"),
    "another table below": text(PLAIN, "", "Table 2", "town,a,b,c", ROWS[:4]),
    "joined files": text(HEADER, ROWS[:9], HEADER, ROWS[9:]),
    "joined files with marks": text(f"\ufeff{HEADER}", ROWS[:9], f"\ufeff{HEADER}", ROWS[9:]),
    "no header": text(ROWS),
    "repeated and empty headings": text("place,x,x,", ROWS),
    "years as headings": text("place,2021,2022,2023", ROWS),
    "R's write.table": text('"income" "depth" "visits"', lines(" ", quote='"', header=False)),
    "R's write.csv": each_row('"{i}","{}",{},{},{}', '"","place","income","depth","visits"'),
    "pandas' index twice": each_row("{i},{i},{},{},{},{}", f",Unnamed: 0,{HEADER}"),
    "printed with row numbers": text(
        [f"{i or '':<3}{line}" for i, line in enumerate(aligned("{:>16} {:>8} {:>6} {:>6}"))]
    ),
    "aligned": text(aligned("{:<18}{:>9}{:>7}{:>8}")),
    "aligned under a rule": text(
        "Places",
        "",
        aligned("{:<18}{:>9}{:>7}{:>8}")[0],
        "-" * 42,
        aligned("{:<18}{:>9}{:>7}{:>8}")[1:],
    ),
    "single spaces": text(lines(" ")),
    "doubled tabs": text(lines("\t")).replace("Bay\t", "Bay\t\t"),
    "Markdown": text(
        f"| {lines(' | ')[0]} |", "|:--|--:|--:|--:|", [f"| {row} |" for row in lines(" | ")[1:]]
    ),
    "psql": text(
        aligned(" {:<16} | {:>8} | {:>5} | {:>6}")[0],
        "------------------+----------+-------+-------",
        aligned(" {:<16} | {:>8} | {:>5} | {:>6}")[1:],
        "(18 rows)",
    ),
    "MySQL": text("+---+---+", [f"| {line} |" for line in lines(" | ")], "+---+---+"),
    "code fence": text("```csv", PLAIN, "```"),
    "Cluster 3.0": text(
        "UID\tNAME\tGWEIGHT\tincome\tdepth\tvisits",
        "EWEIGHT\t\t\t1\t1\t1",
        each_row("G{i}\t{}\t1\t{}\t{}\t{}").splitlines()[1:],
    ),
    "ARFF": text(
        "% places",
        "@RELATION places",
        "@attribute place string",
        [f"@attribute {name} numeric" for name in MEASURES],
        "@data",
        lines(quote="'", header=False),
    ),
}
PACKED = {
    "UTF-8 with a mark": text(PLAIN).encode("utf-8-sig"),
    "UTF-16": text(lines("\t"), end="\r\n").encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + text(PLAIN)).encode("utf-16-be"),
    "Windows-1252": text(EUROPEAN).encode("cp1252"),
    "gzip": gzip.compress(text(PLAIN).encode()),
    "bzip2": bz2.compress(text(PLAIN).encode()),
    "xz": lzma.compress(text(PLAIN).encode()),
    "zip": zipped({"readme.txt": "Places.", "places.csv": text(PLAIN)}),
    "xlsx": workbook(TABLE),
    "xlsx with a title, away from the corner": workbook([["Places"], [], *TABLE], corner=(2, 1)),
    "xlsx behind a cover sheet": workbook([["About"], ["A survey of places"]], TABLE),
    "xlsx with typed numbers": workbook([line.split(";") for line in lines(";", ",", ".")]),
    "xlsx with a CSV in its first column": workbook([[line] for line in PLAIN]),
    "ods": open_document(),
    "Parquet": parquet(),
    "RDS": gzip.compress(R_START + R_FRAME),
    "RData": b"RDX2\n"
    + R_START
    + b"\0\0\4\2\0\0\0\1\0\0\x80\x09\0\0\0\1d"
    + R_FRAME
    + b"\0\0\0\xfe",
}
STATISTICS = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta}
FORMS = [*TEXTS, *PACKED, *STATISTICS]


def saved_as(form, folder):
    if form not in STATISTICS:
        return saved(folder, (TEXTS | PACKED)[form])
    STATISTICS[form](CLEAN, str(folder / "table"))
    return folder / "table"


@pytest.mark.parametrize("form", FORMS)
def test_the_same_numbers_and_clusters(form, tmp_path):
    path = saved_as(form, tmp_path)
    table = clusterstudio.read_table(path)
    assert measured(table) == [list(row) for row in CLEAN[MEASURES].rows()]
    assert [table.row_name(row).strip("'") for row in range(18)] == PLACES
    assert bool(warnings(table)) == (form == "another table below")
    labels = clusterstudio.cluster(CLEAN[MEASURES].to_numpy(), k=3).labels
    assert clusterstudio.cluster(table, k=3).labels.tolist() == labels.tolist()

    # The guesses, given back as options, change nothing.
    again = clusterstudio.read_table(table.path, **vars(table.reading))
    assert again.frame.equals(table.frame) and again.columns == table.columns


def test_pasted_cells():
    table = finish(read_text(text(lines("\t", ",", "\u00a0"), end="\r\n")))
    assert table.frame.equals(CLEAN)
