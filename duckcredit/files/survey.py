"""How each column of text is spelled, from all of its cells."""

from collections.abc import Iterable
from dataclasses import dataclass

import duckdb

from duckcredit.files.spelling import Number, is_label, is_missing, number

# Cells spelled alike share a shape, so that a column of millions comes back as a handful. The first
# branches are short cuts for the usual spellings; none of them takes 1.234, which has two readings.
SHAPE = r"""CASE
    WHEN {0} IN ('0', '1') THEN '1'
    WHEN starts_with({0}, '0.') AND NOT contains({0}, '_') AND TRY_CAST({0} AS DOUBLE) > 0 THEN '0.5'
    WHEN strlen({0}) < 20 AND regexp_full_match({0}, '-?(0|[1-9]\d{{0,17}})') THEN '1'
    WHEN regexp_full_match({0}, '-?(0\.\d*[1-9]\d*|\d+\.\d{{4,}}|\d+\.([1-9]\d?|0[1-9]))') THEN '0.5'
    WHEN regexp_full_match({0}, '-?(0,\d*[1-9]\d*|\d+,\d{{4,}}|\d+,([1-9]\d?|0[1-9]))') THEN '0,5'
    WHEN regexp_full_match({0}, '\d{{4}}-\d\d-\d\d') THEN '2000-01-01'
    ELSE regexp_replace(left({0}, 60), '[2-9]', '1', 'g') END"""
BOOLEANS = {"true", "false"}


@dataclass(frozen=True)
class Column:
    name: str
    cell: str  # its name in the table of text
    shapes: dict[str, int] | None  # how many cells have each shape; None if it is plainly text

    @property
    def values(self) -> list[str]:
        return [shape for shape in self.shapes or () if not is_missing(shape)]

    @property
    def numbers(self) -> set[Number]:
        """The ways in which its cells spell numbers; none unless all of them do."""
        found = {number(shape) for shape in self.values}
        return set() if None in found else {spelled for spelled in found if spelled}

    @property
    def marks(self) -> set[str]:
        """The decimal marks under which every cell is a number."""
        numbers = self.numbers
        return {mark for mark in ".," if numbers and all(mark in spelled.marks for spelled in numbers)}


def survey(con: duckdb.DuckDBPyConnection, table: str, names: dict[str, str]) -> list[Column]:
    """The shapes in each column of `table`. `names` maps its columns to the user's names."""
    head = con.execute(f"SELECT {', '.join(names)} FROM {table} LIMIT 100").fetchall()
    open_cells = [cell for at, cell in enumerate(names) if not _is_mostly_words(row[at] for row in head)]
    counts = ", ".join(f"histogram({SHAPE.format(cell)})" for cell in open_cells)
    found = con.execute(f"SELECT {counts} FROM {table}").fetchall()[0] if open_cells else ()
    shapes = {cell: histogram or {} for cell, histogram in zip(open_cells, found, strict=True)}
    return [Column(name, cell, shapes.get(cell)) for cell, name in names.items()]


def _is_mostly_words(cells: Iterable[str | None]) -> bool:
    values = [cell for cell in cells if cell and not is_missing(cell)]
    words = {value for value in set(values) if is_label(value) and value.lower() not in BOOLEANS}
    return 2 * sum(value in words for value in values) > len(values)
