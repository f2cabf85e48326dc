"""Excel and OpenDocument workbooks as cells."""

import csv
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from duckcredit.errors import InputError
from duckcredit.files.cells import THREE_DECIMALS, Cells, csv_scan
from duckcredit.files.header import TITLE_ROWS, find_header, title_notes
from duckcredit.files.options import ReadOptions, option

if TYPE_CHECKING:
    from python_calamine import CalamineSheet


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
        rows[at], csv_scan(scratch, len(rows[at]), ","), None, at + 2, notes + title_notes(rows[:at])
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
    return text + "0" if re.fullmatch(THREE_DECIMALS, text) else text
