"""Columns of dates, however they are written."""

import duckdb

from duckcredit.errors import InputError
from duckcredit.files.options import option

# Years of two digits have no safe reading, so such columns stay text.
_ORDERS = {
    "dmy": ["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d %b %Y", "%d-%b-%Y", "%d%b%Y", "%Y/%m/%d", "%Y.%m.%d"],
    "mdy": ["%m/%d/%Y", "%m-%d-%Y"],
}
_TIMES = ["", " %H:%M", " %H:%M:%S", ":%H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]


def date_sql(
    con: duckdb.DuckDBPyConnection, table: str, name: str, cell: str, order: str | None
) -> str | None:
    """SQL for the column as dates or timestamps, or None if some cell is neither."""
    iso = "CASE WHEN regexp_matches({0}, '^[0-9]{{4}}-') THEN TRY_CAST({0} AS TIMESTAMP) END"
    readings = {"iso": iso} | {key: _parse(formats) for key, formats in _ORDERS.items()}
    if order == "mdy":  # with full stops the day comes first, unless the user says otherwise
        readings[order] = _parse([*_ORDERS[order], "%m.%d.%Y"])
    distinct = f"(SELECT DISTINCT {cell} AS day FROM {table}) WHERE day IS NOT NULL"

    def holds(condition: str) -> bool:
        return bool(con.execute(f"SELECT bool_and({condition}) FROM {distinct}").fetchall()[0][0])

    if holds(f"{iso.format('day')} IS NOT NULL"):
        if not holds("NOT regexp_matches(day, ':.*[-+][0-9:]+$')"):
            return f"CAST({cell} AS TIMESTAMPTZ)"
        fitting = ["iso"]
    elif holds("regexp_matches(day, '[0-9]{4}')"):
        fitting = [key for key in _ORDERS if holds(f"{readings[key].format('day')} IS NOT NULL")]
    else:
        return None
    if len(fitting) == 2 and order is None:
        differ = f"{readings['dmy']} <> {readings['mdy']}".format("day")
        if example := con.execute(f"SELECT min(day) FROM {distinct} AND {differ}").fetchall()[0][0]:
            raise InputError(
                f"Column {name!r} holds {example!r}, and nothing in it settles whether the day or the month "
                f"comes first. Say which: {option('date_order', 'dmy')} or 'mdy'."
            )
    if not fitting:
        return None
    reading = readings[order if order in fitting else fitting[0]]
    is_day = holds(f"CAST({reading.format('day')} AS TIME) = TIME '00:00:00'")
    return f"CAST({reading.format(cell)} AS {'DATE' if is_day else 'TIMESTAMP'})"


def _parse(formats: list[str]) -> str:
    return f"try_strptime({{0}}, {[day + time for time in _TIMES for day in formats]})"
