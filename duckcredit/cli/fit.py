"""`duckcredit fit`: from an export to a published model."""

from pathlib import Path
from typing import Annotated

from typer import Option

from duckcredit.cli import options as o

Columns = list[str] | None


def _several(text: str, *names: str) -> object:
    return Option(*names, help=f"{text} Repeat it, or separate with commas.", metavar="COLUMNS")


def _pairs(text: str, value: str) -> object:
    return Option(help=f"{text} May be repeated.", metavar=f"PREDICTOR={value}")


def fit(
    file: o.Loans,
    outcome: o.Outcome,
    database: Annotated[
        Path | None, Option(help="Publish the model, with its loans, in this DuckDB file.", metavar="FILE")
    ] = None,
    name: Annotated[str, Option(help="Of the model and its scoring view.")] = "scored",
    table: Annotated[str | None, Option(help="Of the loans' table; the file's name by default.")] = None,
    replace: Annotated[bool, Option("--replace", help="Replace that table if it holds other rows.")] = False,
    event: o.Event = None,
    predictors: Annotated[
        Columns, _several("Columns or SQL; all columns by default.", "--predictors", "--predictor")
    ] = None,
    exclude: Annotated[Columns, _several("Columns that are not predictors.")] = None,
    categorical: Annotated[Columns, _several("Numbers to treat as categories.")] = None,
    reference: Annotated[Columns, _pairs("A category's reference level.", "LEVEL")] = None,
    weight: o.Weight = None,
    where: Annotated[
        str | None, Option(help="A condition that picks the training rows.", metavar="SQL")
    ] = None,
    missing: Annotated[
        str, Option(help="Give missing values a term, or drop their rows.", metavar="indicator|drop")
    ] = "indicator",
    selection: Annotated[
        str | None, Option(help="Select predictors.", metavar="stepwise|forward|backward")
    ] = None,
    entry: Annotated[float, Option(help="The p-value at which a predictor enters.")] = 0.05,
    stay: Annotated[float, Option(help="The p-value at which it stays.")] = 0.05,
    keep: Annotated[Columns, _several("Predictors that selection must keep.")] = None,
    firth: Annotated[
        bool, Option("--firth", help="Firth's method, for separated or low-default data.")
    ] = False,
    binning: Annotated[str | None, Option(help="Fit a weight-of-evidence scorecard.", metavar="auto")] = None,
    cuts: Annotated[Columns, _pairs("A scorecard with your own bin edges.", "20,35,50")] = None,
    groups: Annotated[Columns, _pairs("A scorecard with your own groups of levels.", "A,B|C")] = None,
    special: Annotated[Columns, _pairs("Codes that each get a bin of their own.", "-999,-1")] = None,
    points: Annotated[
        str | None, Option(help="Points, at these odds, and points to double them.", metavar="600,50,20")
    ] = None,
    reasons: Annotated[bool, Option("--reasons", help="Add reason codes to a plain model's view.")] = False,
    event_is_bad: o.EventIsBad = False,
    cutoff: Annotated[float | None, Option(help="A probability: the view gains `predicted`.")] = None,
    prefix: Annotated[str, Option(help="For the view's new columns.", show_default=False)] = "",
    report: o.Report = None,
    *,
    reading: o.Reading,
) -> None:
    """Fit a logistic model or a scorecard, and publish its view."""
    from duckcredit.cli import inputs, publishing
    from duckcredit.cli.fit_arguments import Names, scale
    from duckcredit.cli.fit_output import save_model_report, show
    from duckcredit.fitting.api import fit
    from duckcredit.model.training import Publication

    read = inputs.if_file(file, database, reading)
    publication = Publication(cutoff, prefix, scale(points), reasons, event_is_bad, name)
    with publishing.workspace(file, read, database, table, name) as loans:
        names = Names(loans.con, loans.source)
        weight = weight and names.one(weight)
        model = fit(
            loans.con,
            loans.source,
            names.outcome(outcome, event),
            names.several(predictors),
            weight=weight,
            where=where,
            exclude=names.several(exclude),
            categorical=names.several(categorical),
            reference=names.pairs("--reference", reference) or None,
            missing=missing,
            selection=selection,
            entry=entry,
            stay=stay,
            keep=names.several(keep),
            firth=firth,
            binning=names.binning(binning, cuts, groups),
            special=names.special(special),
        )
        loans.publish(model, publication, replace)
        show(loans, model, publication)
        if report is not None:
            save_model_report(loans.con, model, publication, report, weight, where)
