"""A query's rows."""

from dataclasses import dataclass, replace
from typing import Any

import duckdb

from duckcredit.files.header import unused_name
from duckcredit.formats import is_number, label

Row = dict[str, Any]

MARGINS = ["Predicted event", "Predicted non-event", "Total"]
"""The columns of a confusion matrix that is laid out two by two."""


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]
    sql: str = ""  # what reproduces it

    def select(self, columns: str) -> "Table":
        return replace(self, columns=columns.split())

    def by_segment(self) -> dict[str, list[Row]]:
        groups: dict[str, list[Row]] = {}
        for row in self.rows:
            groups.setdefault(label(row["segment"]), []).append(row)
        return groups

    def shown_columns(self) -> list[str]:
        """Without `segment` where there is none."""
        unsegmented = all(row.get("segment") == "all" for row in self.rows)
        return [column for column in self.columns if column != "segment" or not unsegmented]

    def numeric_columns(self) -> list[str]:
        """Those to align on the right. A matrix's cells are text, but numbers to the reader."""
        return [
            column
            for column in self.columns
            if column in MARGINS or all(is_number(row[column]) or row[column] is None for row in self.rows)
        ]

    def has_loans(self) -> bool:
        return any(row["n"] for row in self.rows)

    def has_groups(self) -> bool:
        """Whether a segment or a predictor has several rows."""
        key = self.columns[0]
        groups = {label(row[key]) for row in self.rows}
        return key in ("segment", "predictor") and len(groups) < len(self.rows)


def fetch(con: duckdb.DuckDBPyConnection, query: str, shown: str | None = None) -> Table:
    """Not through a relation unless need be: that would bind the query twice, and a macro is slow to bind."""
    sql, described = query if shown is None else shown, con.execute(query).description
    if any("TIME ZONE" in str(kind) for _, kind, *_ in described):
        con.execute("SELECT 1").fetchall()  # closes the unread result
        return from_relation(con.sql(query), sql)
    columns = [name for name, *_ in described]
    return Table(columns, [dict(zip(columns, row, strict=True)) for row in con.fetchall()], sql)


def from_relation(relation: duckdb.DuckDBPyRelation, sql: str = "", most: int | None = None) -> Table:
    """The relation's rows, or its first `most`."""
    taken: set[str] = set()
    columns = [unused_name(name, taken) for name in relation.columns]
    zoned = ["TIME ZONE" in str(kind) for kind in relation.types]
    if any(zoned):  # as text, since DuckDB hands these to Python only through pytz
        cells = [f"CAST(#{at} AS VARCHAR)" if is_zoned else f"#{at}" for at, is_zoned in enumerate(zoned, 1)]
        relation = relation.project(", ".join(cells))
    rows = (relation if most is None else relation.limit(most)).fetchall()
    return Table(columns, [dict(zip(columns, row, strict=True)) for row in rows], sql)


def from_frame(frame: Any, sql: str = "") -> Table:
    return Table(list(frame.columns), frame.astype(object).where(frame.notna(), None).to_dict("records"), sql)
