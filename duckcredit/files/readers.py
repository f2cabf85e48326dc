"""Delimited text, Excel and JSON Lines as cells of text, not yet typed."""

import csv
import gzip
import re
import shutil
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import duckdb

from duckcredit.errors import InputError
from duckcredit.expressions import literal
from duckcredit.files.header import TITLE_ROWS, find_header, title_notes
from duckcredit.files.options import ReadOptions, option

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_BOM = "\ufeff"
# A stored number that could be taken for 1234 gets a fourth decimal, which leaves one reading.
_THREE_DECIMALS = r"-?[1-9][0-9]{0,2}\.[0-9]{3}"


@dataclass(frozen=True)
class Cells:
    """A table of text."""

    header: list[str]
    scan: str  # SQL for a FROM clause, with the columns c0, c1, ...
    delimiter: str | None = None  # None where the format stores numbers as numbers
    first_line: int = 1
    notes: list[str] = field(default_factory=list)


def read_delimited(path: Path, options: ReadOptions, scratch: Path) -> Cells:
    with _open_text(path, options) as text:
        lines = [
            text.readline().removeprefix(_BOM),
            *islice(text, (options.header_row or 0) + 4 * TITLE_ROWS),
        ]
        if "\0" in lines[0]:
            raise UnicodeError("the first line holds NUL bytes")
        delimiter = options.delimiter or _delimiter(lines)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")
        rows, ends = [], []
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
        at = find_header(rows, options.header_row)
        # DuckDB gets the rows alone, in UTF-8 and with one kind of line end.
        with scratch.open("w", encoding="utf-8", newline="") as body:
            body.writelines(lines[ends[at] :])
            shutil.copyfileobj(text, body, 1 << 18)
    scan = _csv_scan(scratch, len(rows[at]), delimiter)
    return Cells(rows[at], scan, delimiter, ends[at] + 1, title_notes(rows[:at]))


def read_excel(path: Path, options: ReadOptions, scratch: Path) -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if options.sheet is not None and options.sheet not in book.sheet_names:
            raise InputError(f"There is no sheet {options.sheet!r}. The sheets are {book.sheet_names}.")
        names = book.sheet_names if options.sheet is None else [options.sheet]
        merges = path.suffix.lower() != ".ods"
        sheets = {n: _sheet_rows(book.get_sheet_by_name(n, load_merged_cells=merges), merges) for n in names}
    except CalamineError as error:
        raise InputError(f"It is not a workbook that can be read ({error}). Export it again.") from error
    sheets = {name: rows for name, rows in sheets.items() if rows} or sheets
    tables = [name for name, rows in sheets.items() if _holds_numbers(rows)] or list(sheets)
    if len(tables) > 1:
        raise InputError(
            f"The sheets {tables} each hold a table. Choose, as with {option('sheet', tables[0])}."
        )
    rows = [[_cell_text(cell) for cell in row] for row in sheets[tables[0]]]
    at = find_header(rows[: (options.header_row or 0) + TITLE_ROWS + 1], options.header_row)
    with scratch.open("w", encoding="utf-8", newline="") as body:
        csv.writer(body, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows[at + 1 :])
    notes = [f"Read the sheet {tables[0]!r}; the others hold no table of numbers."] if len(sheets) > 1 else []
    return Cells(
        rows[at], _csv_scan(scratch, len(rows[at]), ","), None, at + 2, notes + title_notes(rows[:at])
    )


def read_json(path: Path, options: ReadOptions, scratch: Path) -> Cells:
    with _open_text(path, options) as text, scratch.open("w", encoding="utf-8", newline="") as body:
        body.write(text.read(1).removeprefix(_BOM))
        shutil.copyfileobj(text, body, 1 << 18)
    objects = f"read_json_objects({literal(str(scratch))}, format := 'auto')"
    try:
        with duckdb.connect() as con:
            keys = con.execute(f"SELECT DISTINCT json_keys(json) FROM {objects}").fetchall()
            first = con.execute(f"SELECT json_keys(json) FROM {objects} LIMIT 1").fetchall()
    except duckdb.InvalidInputException as error:
        fault = str(error).partition("\n")[0].split(f'{scratch}", ')[-1].strip()
        raise InputError(
            f"It is not valid JSON Lines ({fault}). Each line must be one JSON object."
        ) from error
    header = list(dict.fromkeys(key for (listed,) in first + sorted(keys) for key in listed))
    if not header or ([],) in keys:
        raise InputError(
            "The file is empty, or not all its lines are JSON objects with keys. Export it again."
        )
    pointers = [literal("/" + key.replace("~", "~0").replace("/", "~1")) for key in header]
    cells = ", ".join(
        f"CASE WHEN regexp_full_match(found[{i + 1}], '{_THREE_DECIMALS}') THEN found[{i + 1}] || '0' "
        f"ELSE found[{i + 1}] ->> '$' END AS c{i}"
        for i in range(len(header))
    )
    return Cells(
        header, f"(SELECT {cells} FROM (SELECT json -> [{', '.join(pointers)}] AS found FROM {objects}))"
    )


def _open_text(path: Path, options: ReadOptions) -> TextIO:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        return opener(path, "rt", encoding=options.encoding or "utf-8")
    except LookupError:
        raise InputError(
            f"There is no encoding {options.encoding!r}. Try 'cp1252', 'latin-1' or 'utf-16'."
        ) from None


def _delimiter(lines: list[str]) -> str:
    """The character that splits the most lines into one same number of fields."""

    def regularity(delimiter: str) -> tuple[int, int]:
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max(",;\t|", key=regularity)


def _csv_scan(path: Path, width: int, delimiter: str) -> str:
    columns = ", ".join(f"'c{index}': 'VARCHAR'" for index in range(width))
    return (
        f"read_csv({literal(str(path))}, columns := {{{columns}}}, delim := {literal(delimiter)}, "
        "quote := '\"', escape := '\"', new_line := '\\n', header := false, auto_detect := false, "
        "hive_partitioning := false, rejects_table := '_dc_rejects', rejects_scan := '_dc_reject_scans')"
    )


def _sheet_rows(sheet: "CalamineSheet", merges: bool) -> list[list[Any]]:
    """A cell merged down several rows is the value of each."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = rows[top][left]
    return rows


def _holds_numbers(rows: list[list[Any]]) -> bool:
    return sum(any(isinstance(cell, int | float) for cell in row) for row in rows[:200]) > 1


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    return text + "0" if re.fullmatch(_THREE_DECIMALS, text) else text
