import csv
import gzip
import io
import json
import subprocess
import sys
from datetime import date, datetime
from pathlib import Path

import duckdb
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckcredit import DatabaseError, InputError
from duckcredit.files.load import load_file

HEADER = ["code", "region", "opened", "amount", "rate", "bad"]
ROWS = [
    ("001", "NA", date(2024, 1, 31), 1200.5, 0.135, 0),
    ("002", "Süd", date(2024, 2, 15), 25000.0, None, 1),
    ("003", "West", date(2024, 3, 1), 800.0, 0.07, 0),
]
CLEAN = """code,region,opened,amount,rate,bad
001,NA,2024-01-31,1200.5,0.135,0
002,Süd,2024-02-15,25000,,1
003,West,2024-03-01,800,0.07,0
"""
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def load(tmp_path):
    """Loads text, bytes or a path, and gives the rows; `load.notes` and `load.columns` tell the rest."""

    def run(content, name="loans.csv", **options):
        path = content if isinstance(content, Path) else tmp_path / name
        if not isinstance(content, Path):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        before = path.read_bytes()
        with duckdb.connect() as con:
            run.notes = load_file(con, path, "t", **options)
            run.columns = {name: kind for name, kind, *_ in con.execute("DESCRIBE t").fetchall()}
            assert con.execute("SELECT table_name FROM information_schema.tables").fetchall() == [("t",)]
            assert path.read_bytes() == before
            return con.execute("FROM t").fetchall()

    return run


def column(load, *cells, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("id", "x"), *enumerate(cells)])
    return [x for _, x in load(text.getvalue(), **options)]


SAVED = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200").replace("25000", "25.000"),
    "thousands spaces": GERMAN.replace("1200", "1\u00a0200").replace("25000", "25 000 €"),
    "empty rows": CLEAN.replace("002", "\n   \n,,,,,\n002") + "\n,,\n",
    "spaces": CLEAN.replace(",", " , "),
    "tab padding": CLEAN.replace(",", "\t,"),
    "nul padding": CLEAN.replace("West", "West\0\0"),
    "last separator": CLEAN.replace("\n", ",\n"),
    "offset": "\n" + "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "percent": CLEAN.replace("0.135", "13.5%").replace("0.07", "7 %"),
    "money": CLEAN.replace("1200.5", '"$1,200.50"').replace("25000", '"$25,000"'),
    "decomposed accent": CLEAN.replace("ü", "u\u0308"),
    "whole with a point": CLEAN.replace(",0\n", ",0.0\n"),
    **{gap: CLEAN.replace(",,", f",{gap},") for gap in ["NA", "N/A", ".", "#N/A", "NULL", "NaN", ".B"]},
}


@pytest.mark.parametrize("way", SAVED)
def test_any_way_of_saving_gives_the_clean_table(load, way):
    assert load(SAVED[way]) == ROWS
    assert load.columns == dict(
        zip(HEADER, ["VARCHAR", "VARCHAR", "DATE", "DOUBLE", "DOUBLE", "BIGINT"], strict=True)
    )
    assert load.notes == []


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("Loan book, Q1 2024\n\n" + CLEAN, "Loan book"),
        ("Loan book,,,,,\nRows,3,,,,\n,,,,,\n" + CLEAN, "2 row(s)"),
        ("sep=;\n" + GERMAN, "sep="),
        ("Loan,,Terms,,,Result\n" + CLEAN, "Loan Terms"),
        (CLEAN + "Total,,,27000.5,,1\n", "Total"),
        (CLEAN + "\n(3 rows affected)\n", "3 rows affected"),
    ],
)
def test_rows_that_are_not_data_are_reported(load, caplog, text, told):
    assert load(text) == ROWS
    assert told in load.notes[0]
    assert caplog.messages == load.notes


def test_details_above_a_table_as_narrow_as_they_are(load):
    assert load("Exported by,Finance\nSystem,Core\n\nbad,pd\n1,0.5\n") == [(1, 0.5)]


def test_total_may_be_an_ordinary_value(load):
    assert len(load("cover,bad\nTotal,1\nPartial,0\nTotal,0\n")) == 3


def test_types_come_from_the_whole_file(load):
    assert column(load, *["0"] * 30_000, "0.4", "NA", "0.6")[-3:] == [0.4, None, 0.6]
    assert column(load, *["7"] * 30_000, "007")[-2:] == ["7", "007"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,200", "1,200,000"], [1200, 1200000]),
        (["1,200", "0,5"], [1.2, 0.5]),
        (["1,200", "3.5"], [1200, 3.5]),
        (["$1,200", "($30)", "-$4"], [1200, -30, -4]),
        (["12,34,567", "1'000.5"], [1234567, 1000.5]),
        (["1.200", "3"], [1.2, 3]),
        (["1,250%", "0"], [0.0125, 0]),
        (["1e-3", ".5", "+2", "\u22123", "inf"], [0.001, 0.5, 2, -3, float("inf")]),
        (["9007199254740993", "1.0"], [9007199254740993, 1]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["13/01/2024", "01/02/2024"], [date(2024, 1, 13), date(2024, 2, 1)]),
        (["1/13/2024", "01/02/2024"], [date(2024, 1, 13), date(2024, 1, 2)]),
        (["31JAN2024", "1 Feb 2024", "01.03.2024"], [date(2024, 1, 31), date(2024, 2, 1), date(2024, 3, 1)]),
        (["2024-01-31 10:30:00", "2024-02-01"], [datetime(2024, 1, 31, 10, 30), datetime(2024, 2, 1)]),
    ],
)
def test_spellings(load, cells, values):
    assert column(load, *cells) == values


@pytest.mark.parametrize(
    "cells",
    [
        ["12345678901234567890", "1"],
        ["0x1F", "1_000"],
        ["yes", "no"],
        ["NA", "NA"],
        ["01/02/24"],
        ["2024-02-30"],
    ],
)
def test_what_only_looks_like_a_number_or_date_stays_text(load, cells):
    assert column(load, *cells) == cells


@pytest.mark.parametrize(
    ("cells", "told"),
    [
        (["0.1", "about 0.3", "0.2"], "'about 0.3'"),
        (["13.5%", "12"], "mixes units"),
        (["$5", "€5"], "mixes units"),
        (["0.5", "0,5"], "decimal commas"),
        (["West", "west."], "'West' and 'west.'"),
    ],
)
def test_doubtful_text_is_kept_and_explained(load, cells, told):
    assert column(load, *cells) == cells
    assert told in load.notes[0]


def test_an_ambiguous_mark_is_settled_by_another_column_or_by_the_user(load):
    assert load('amount,pd\n"1,200",0.5\n') == [(1200, 0.5)]
    assert load("amount;pd\n1.200;0,5\n") == [(1200, 0.5)]
    for cell, delimiter in [("1,200", ","), ("1,200", ";"), ("1.200", ";")]:
        with pytest.raises(InputError, match=f"'x' holds '{cell}'.*--decimal"):
            column(load, cell, "950", delimiter=delimiter)
    assert column(load, "1,200", decimal=".") == [1200]
    assert column(load, "1,200", decimal=",") == [1.2]


def test_an_ambiguous_date_is_settled_by_the_user(load):
    with pytest.raises(InputError, match=r"'01/02/2024'.*--date-order"):
        column(load, "01/02/2024")
    assert column(load, "01/02/2024", date_order="mdy") == [date(2024, 1, 2)]
    assert column(load, "01.02.2024", date_order="mdy") == [date(2024, 1, 2)]
    assert column(load, "01.02.2024") == [date(2024, 2, 1)]


@pytest.mark.parametrize("cell", ["(-5)", "-$-5", "0.5_1", "0.5e", "0.5.1", "0.5-"])
def test_a_malformed_number_is_not_given_a_value(load, cell):
    assert column(load, "0.25", "0.75", cell) == ["0.25", "0.75", cell]
    assert repr(cell) in load.notes[0]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(load, encoding):
    with pytest.raises(InputError, match="--encoding"):
        load(CLEAN.encode(encoding))
    assert load(CLEAN.encode(encoding), encoding=encoding) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "UTF_8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_is_no_part_of_a_name(load, encoding):
    for name, text in [("a.csv", '"bad",pd\n1,0.5\n'), ("a.jsonl", '{"bad": 1, "pd": 0.5}')]:
        assert load(f"\ufeff{text}".encode(encoding), name, encoding=encoding) == [(1, 0.5)]
        assert list(load.columns) == ["bad", "pd"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "1,0.5\n0,0.2\n", "column names"),
        ("a.csv", "Title\n" + CLEAN + "004,West,2024", "Line 6 has fewer fields"),
        ("a.csv", CLEAN.replace("25000", "25,000"), "Line 3 has more fields"),
        ("a.csv", CLEAN.replace("Süd", '"Süd'), "Line 3 has a stray quote"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "JSON"),
        ("a.jsonl", '{"a": 1}\n7\n', "JSON objects"),
        ("a.xlsx", CLEAN, "not a workbook"),
        ("a.parquet", CLEAN, "a.parquet"),
        ("a.sas7bdat", CLEAN, "not a SAS data set"),
    ],
)
def test_a_damaged_file_is_refused(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load(content, name)


def test_names(load):
    load('"", Loan  Amount ,pd,PD,"a""b\n<c>"\n1,2,3,4,5\n')
    assert list(load.columns) == ["column0", "Loan Amount", "pd", "PD_2", 'a"b <c>']
    assert "PD_2" in load.notes[0]
    assert load("2023,2024\n1,2\n", header_row=1) == [(1, 2)]


def test_gzip(load):
    assert load(gzip.compress(CLEAN.replace(",", "\t").encode()), "LOANS.TSV.GZ") == ROWS


def test_json_lines(load):
    records = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    records[1]["rate"] = "NA"
    assert load("\n".join(json.dumps(record, default=str) for record in records), "a.jsonl") == ROWS
    assert load('{"a/b": 1.234}\n' * 30_000 + '{"late": "x"}', "a.jsonl")[-2:] == [(1.234, None), (None, "x")]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_excel(load, tmp_path):
    path = workbook(tmp_path / "a.xlsx", notes=[["Read me"]], loans=[["Title"], [], HEADER, *ROWS])
    assert load(path) == ROWS
    path = workbook(
        tmp_path / "b.xlsx", old=[HEADER, *ROWS], new=[["x", "y"], [1.234, "0,5"], [2.345, "#N/A"]]
    )
    with pytest.raises(InputError, match="--sheet"):
        load(path)
    with pytest.raises(InputError, match="'old', 'new'"):
        load(path, sheet="other")
    assert load(path, sheet="new") == [(1.234, 0.5), (2.345, None)]


def test_a_merged_cell_is_the_value_of_each_of_its_rows(load, tmp_path):
    book = openpyxl.Workbook()
    for row in [["region", "bad"], ["West", 1], [None, 0], [None, 1]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    assert load(tmp_path / "a.xlsx") == [("West", 1), ("West", 0), (None, 1)]


def test_sas(load):
    assert load(Path(__file__).with_name("loans.sas7bdat")) == [
        ("001", "Süd", 1200.5, 0, date(2024, 1, 31)),
        ("002", None, None, 1, date(2024, 2, 15)),
        ("003", "West", 800.0, 0, None),
    ]
    assert load.columns["bad"] == "BIGINT"


def test_parquet_is_read_in_place_whatever_its_path(tmp_path):
    folder = tmp_path / "bad=7"
    folder.mkdir()
    con = duckdb.connect()
    for name, value in [("it's [1].parquet", 1), ("it's 1.parquet", 0)]:
        con.sql(f"SELECT {value} AS bad").write_parquet(str(folder / name))
    load_file(con, folder / "it's [1].parquet", "t")
    assert con.execute("FROM t").fetchall() == [(1,)]
    assert con.execute("SELECT table_type FROM information_schema.tables").fetchall() == [("VIEW",)]


def test_a_table_is_replaced_only_on_request_and_only_by_a_good_file(tmp_path):
    good, bad = tmp_path / "good.csv", tmp_path / "bad.csv"
    good.write_text("x\n1\n")
    bad.write_text("x,y\n1\n")
    con = duckdb.connect()
    con.execute('CREATE TABLE "My loans" AS SELECT 7 AS x')
    with pytest.raises(DatabaseError, match="replace=True"):
        load_file(con, good, "my loans")
    with pytest.raises(InputError):
        load_file(con, bad, "my loans", replace=True)
    assert con.execute('FROM "My loans"').fetchall() == [(7,)]
    load_file(con, good, "my loans", replace=True)
    assert con.execute('FROM "My loans"').fetchall() == [(1,)]


def test_csv_and_parquet_load_without_pandas(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN, encoding="utf-8")
    duckdb.sql("SELECT 1 AS x").write_parquet(str(tmp_path / "a.parquet"))
    script = f"""
import sys, duckdb
from duckcredit.files.load import load_file
for name in ("a.csv", "a.parquet"):
    load_file(duckdb.connect(), {str(tmp_path)!r} + "/" + name, "t")
assert "pandas" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True)


@given(
    cents=st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=8),
    floats=st.floats(allow_nan=False, allow_infinity=False),
    spelling=st.sampled_from(
        [(",", ".", ""), (",", ".", ","), (";", ",", "."), (";", ",", " "), ("\t", ",", "")]
    ),
)
def test_numbers_survive_any_spelling(tmp_path_factory, cents, floats, spelling):
    delimiter, mark, group = spelling
    spell = str.maketrans({",": group, ".": mark})
    path = tmp_path_factory.mktemp("numbers") / "a.csv"
    with path.open("w", newline="") as file:
        rows = [(f"{cent / 100:,.2f}".translate(spell), repr(floats).translate(spell)) for cent in cents]
        csv.writer(file, delimiter=delimiter).writerows([("a", "b"), *rows])
    con = duckdb.connect()
    load_file(con, path, "t")
    assert con.execute("FROM t").fetchall() == [(cent / 100, floats) for cent in cents]
