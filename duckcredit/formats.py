"""Columns and values as people read them."""

from decimal import Decimal
from typing import Any

_WORDS = {"auc": "AUC", "ks": "KS", "se": "SE", "pd": "PD", "iv": "IV", "woe": "WoE", "df": "df"}
_WORDS |= {
    word: word.upper()
    for word in ("tp", "fp", "tn", "fn", "npv", "f1", "mcc", "psi", "vif", "lgd", "aic", "bic")
}
_TITLES = {
    "n": "Loans",
    "n_excluded": "Left out",
    "observed_to_expected": "Observed / expected",
    "somers_d": "Somers' D",
    "tau_a": "Tau-a",
    "c": "c",
    "z": "z",
}
_NAMES = {"segment", "bin", "grade", "level", "term", "predictor"}  # users' values, shown as they are
_SCORES = {"score", "cutoff", "ks_cutoff", "min_score", "max_score", "lower", "upper"}
_SCORES |= {"estimate", "std_error"}
_COUNTS = {"n", "n_excluded", "events", "tp", "fp", "tn", "fn", "pairs", "concordant", "discordant", "tied"}
_COUNTS |= {"observed_events", "observed_nonevents", "approved", "expected_events", "expected_nonevents"}


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def label(value: object) -> str:
    """A user's value, such as a segment, as text."""
    if isinstance(value, dict):
        return " / ".join(map(label, value.values()))
    return "(missing)" if value is None else str(value)


def title(column: str) -> str:
    """A macro's column as a heading."""
    text = " ".join(_WORDS.get(word, word) for word in column.split("_"))
    text = text.replace("p value", "p-value").replace("chi square", "chi-square")
    return _TITLES.get(column) or (text if text.startswith(("p-", "df")) else text[:1].upper() + text[1:])


def cell(column: str, value: Any) -> str:
    """A value of a macro's column, rounded for reading. What is undefined is a dash."""
    if value is None:
        return label(None) if column in ("segment", "grade") else "-"
    if column in _NAMES or not is_number(value):
        return label(value)
    if column in _SCORES:
        return str(int(value)) if abs(value) < 1e15 and value == int(value) else f"{float(value):.6g}"
    if column.endswith("p_value"):
        return "<0.0001" if value < 0.0001 else f"{value:.4f}"
    if isinstance(value, int) or (column in _COUNTS and value == int(value) and "expected" not in column):
        return f"{int(value):,}"
    if column in _COUNTS or column in ("loss", "profit"):
        return f"{value:,.2f}"
    return f"{value:.2%}" if column.endswith(("share", "_rate")) else f"{value:,.4f}"
