"""The options that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from duckcredit.files.options import ReadOptions
from duckcredit.reporting.target import report_path


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


class Direction(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"


def _column(text: str) -> object:
    return Option(help=text, metavar="COLUMN", show_default=False)


def _named(text: str, metavar: str) -> object:
    return Option(help=text, metavar=metavar)


def _checked_report(path: Path | None) -> Path | None:
    """Before any work is done."""
    return path and report_path(path)


Loans = Annotated[
    str,
    Argument(
        metavar="FILE",
        help="CSV, TSV, Parquet, JSON Lines, Excel or sas7bdat; with --database, also a table or view in it.",
    ),
]
Database = Annotated[Path | None, Option(help="A DuckDB file to read from.", metavar="FILE")]
DatabaseFile = Annotated[Path, Argument(metavar="DATABASE", help="A DuckDB file.")]
OutputFormat = Annotated[Format, Option("--format", help="How to print the results.")]
Report = Annotated[
    Path | None, Option(help="Also write an HTML report here.", metavar="FILE", callback=_checked_report)
]

Outcome = Annotated[str, _column("What happened: 0/1 or true/false, else give --event. A column or SQL.")]
Event = Annotated[str | None, Option(help="The outcome's value that is the event.", metavar="VALUE")]
Weight = Annotated[str | None, _column("How many loans each row stands for.")]
EventIsBad = Annotated[
    bool,
    Option("--event-is-bad", help="Confirm that the event is the bad outcome, though over 60% are events."),
]


@dataclass(frozen=True)
class Scoring:
    """A score, and what it is judged against."""

    outcome: Outcome
    score: Annotated[str, _column("A probability, points or a rating number. A column or SQL.")]
    event: Event = None
    segment: Annotated[list[str] | None, _column("Results for each of its values. May be repeated.")] = None
    weight: Weight = None
    direction: Annotated[Direction, Option(help="Whether a higher or a lower score means the event.")] = (
        Direction.HIGHER
    )


@dataclass(frozen=True)
class Validation(Scoring):
    """The same, with what the further tables take."""

    cutoff: Annotated[
        float | None, Option(help="Flag scores at or beyond it. For a probability, 0.5 by default.")
    ] = None
    challenger: Annotated[str | None, _column("A second score, whose AUC is compared.")] = None
    challenger_direction: Annotated[Direction | None, Option(help="If it differs from --direction.")] = None
    grade: Annotated[str | None, _column("A rating grade: each one's PD is tested.")] = None
    exposure: Annotated[str | None, _column("For the strategy table: the amount at risk.")] = None
    lgd: Annotated[
        str | None, _column("For the strategy table: the share lost on an event, or a number.")
    ] = None
    margin: Annotated[
        str | None, _column("For the strategy table: the share earned otherwise, or a number.")
    ] = None
    event_is_bad: EventIsBad = False


@dataclass(frozen=True)
class Reading(ReadOptions):
    sheet: Annotated[str | None, _named("The sheet of a workbook.", "NAME")] = None
    encoding: Annotated[str | None, _named("If not UTF-8: cp1252, utf-16, ...", "NAME")] = None
    delimiter: Annotated[str | None, _named("What separates fields, if not , ; | or tab.", "CHAR")] = None
    header_row: Annotated[int | None, _named("The row of column names, if it is not found.", "N")] = None
    decimal: Annotated[str | None, _named("The decimal mark, if the file leaves it open.", ".|,")] = None
    date_order: Annotated[str | None, _named("For 01/02/2024, if the file leaves it open.", "dmy|mdy")] = None


def ungrouped(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it: a parameter that is one of the groups above becomes its options."""
    own = signature(command).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    options = [
        option.replace(kind=option.KEYWORD_ONLY)
        for name, parameter in own.items()
        for option in (signature(groups[name]).parameters.values() if name in groups else [parameter])
    ]

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    vars(run)["__signature__"] = signature(command).replace(parameters=options)
    run.__annotations__ = {option.name: option.annotation for option in options}
    return run
