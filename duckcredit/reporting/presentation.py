"""Which columns of each macro people are shown, and under what title, in the terminal and the report."""

from collections.abc import Sequence
from dataclasses import replace

from duckcredit.formats import cell
from duckcredit.reporting.findings import fit_p_value
from duckcredit.tables import MARGINS, Row, Table

_SHOWN = {
    "roc_summary": ("AUC and KS", "n n_excluded events auc auc_lower auc_upper gini ks ks_cutoff"),
    "sample_gap": ("Against the training sample", "training_auc auc z p_value"),
    "compare_auc": (
        "Against the challenger",
        "auc challenger_auc difference difference_lower difference_upper z p_value",
    ),
    "concordance": ("Pairs", "pairs concordant_share discordant_share tied_share somers_d gamma tau_a c"),
    "largest_tie": ("Largest block of equal scores", "score n share"),
    "gains_table": ("Gains", "bin min_score max_score n events event_rate cumulative_event_share lift"),
    "classification_metrics": (
        "Classification",
        "cutoff accuracy baseline_accuracy sensitivity specificity precision npv f1 mcc",
    ),
    "best_cutoff": ("Best cutoffs", "criterion cutoff value sensitivity specificity tp fp tn fn"),
    "hosmer_lemeshow": ("Hosmer-Lemeshow test", "groups chi_square sample df p_value observed_to_expected"),
    "hosmer_lemeshow_table": (
        "Hosmer-Lemeshow groups",
        "bin min_score max_score n observed_events expected_events observed_rate expected_rate",
    ),
    "calibration_summary": ("Calibration", "event_rate mean_score brier log_loss spiegelhalter_z p_value"),
    "grade_backtest": ("Grades", "grade n events event_rate mean_score binomial_p_value jeffreys_p_value"),
    "strategy_table": ("Strategy", "cutoff approval_rate approved bad_rate"),
    "monitor": ("Status by period", "test n value p_value status"),
}
TITLES = {name: title for name, (title, _) in _SHOWN.items()}
COLUMNS = {name: f"segment {columns}" for name, (_, columns) in _SHOWN.items()}


def fit_table(table: Table, training: bool) -> Table:
    """`hosmer_lemeshow` with the one p-value that is right for each row."""

    def chosen(row: Row) -> Row:
        column = fit_p_value(row, training)
        df = row["df" if column == "training_p_value" else "groups"]
        return row | {"sample": column.removesuffix("_p_value"), "df": df, "p_value": row[column]}

    return replace(table, rows=list(map(chosen, table.rows))).select(COLUMNS["hosmer_lemeshow"])


def monitor_grid(table: Table) -> Table:
    """`monitor` with a row for each segment, and each test's value and status side by side."""
    rows = []
    for tests in table.by_segment().values():
        row = {"segment": tests[0]["segment"], "n": max(test["n"] or 0 for test in tests)}
        for test in tests:
            row |= {test["test"]: test["value"], f"{test['test']}_status": test["status"]}
        rows.append(row)
    names = dict.fromkeys(name for row in rows for name in row)
    return Table(list(names), [names | row for row in rows], table.sql)


def matrix(cells: Sequence[Row]) -> Table:
    """One segment's `confusion_matrix` laid out two by two, with margins, as counts and shares."""
    margins = {"Event": (1,), "Non-event": (0,), "Total": (0, 1)}

    def entry(actual: tuple[int, ...], predicted: tuple[int, ...]) -> str:
        chosen = [row for row in cells if row["actual"] in actual and row["predicted"] in predicted]
        count = cell("n", sum(row["n"] or 0 for row in chosen))
        return f"{count} ({sum(row['share'] or 0 for row in chosen):.1%})"

    rows = [
        {"Actual": name} | {h: entry(actual, p) for h, p in zip(MARGINS, margins.values(), strict=True)}
        for name, actual in margins.items()
    ]
    return Table(["Actual", *MARGINS], rows)
