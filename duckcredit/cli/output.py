"""Printing results: as tables for people, and as strict JSON or inert CSV for programs."""

import csv
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any

from rich.cells import cell_len

from duckcredit.formats import cell, is_number, title
from duckcredit.tables import Table

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def tell(*notes: str) -> None:
    """Notes and errors go to stderr, which leaves stdout to the results."""
    sys.stdout.flush()
    for note in notes:
        print(inert(note), file=sys.stderr)


def inert(text: str) -> str:
    """With its control codes spelled out, so that a file's values cannot drive the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def in_options(message: str) -> str:
    """With a remedy that names a keyword of the Python API, such as firth=True, as the command's option."""
    message = re.sub(r"\b(firth|event_is_bad)=True", lambda match: "--" + match[1].replace("_", "-"), message)
    return re.sub(r"\b(binning|outcome|prefix)=(?=')", r"--\1 ", message)


def heading(text: str) -> None:
    text = inert(text)
    print(f"\n\x1b[1m{text}\x1b[0m" if sys.stdout.isatty() else f"\n{text}")


def print_exhibit(name: str, table: Table, sql: bool = False) -> None:
    """A macro's table under a heading, rounded for reading."""
    heading(name)
    if sql:
        print(f"  {inert(table.sql)};\n")
    print_grid(table, table.shown_columns(), title, cell)


def print_grid(
    table: Table, columns: list[str], head: Callable[[str], str], show: Callable[[str, Any], str]
) -> None:
    """Aligned columns. They are never squeezed to the terminal's width, which would cut digits off."""
    lines = [list(map(head, columns)), *([show(name, row[name]) for name in columns] for row in table.rows)]
    lines = [[inert(text).replace("\n", "\\n").replace("\t", "\\t") for text in line] for line in lines]
    widths = [max(map(cell_len, texts)) for texts in zip(*lines, strict=True)]
    lines.insert(1, ["─" * width for width in widths])
    numeric = table.numeric_columns()
    for line in lines:
        gaps = [" " * (width - cell_len(text)) for width, text in zip(widths, line, strict=True)]
        cells = [
            g + text if name in numeric else text + g
            for name, text, g in zip(columns, line, gaps, strict=True)
        ]
        print(f"  {'  '.join(cells)}".rstrip())


def print_json(value: object) -> None:
    print(json.dumps(_strict(value), indent=2, allow_nan=False, ensure_ascii=False))


def print_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_csv_cell, header))
    writer.writerows(map(_csv_cell, row) for row in rows)


def _strict(value: Any) -> object:
    if isinstance(value, dict):
        return {str(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def _csv_cell(value: object) -> object:
    if value is None or is_number(value):
        return value
    text = (
        json.dumps(_strict(value), ensure_ascii=False)
        if isinstance(value, dict | list | bool)
        else str(value)
    )
    # A spreadsheet runs text that opens like a formula. An apostrophe before it keeps it text.
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(tuple("=+-@")) else text
