"""The grouping and comparing macros on other shapes of book: ties, skew, segments, categories and weights."""

import pandas as pd
from sklearn import metrics

from benchmarks.book import scored_book
from benchmarks.suites.macros import P, S, area, evidence, fast_delong, hosmer_lemeshow, qcut_stability, race

ROWS = (1_000_000, 10_000_000)


def curve(d, weight=None):
    return metrics.roc_curve(d.y, d.pd, sample_weight=weight, drop_intermediate=False)[1]


def monthly(d):
    return [hosmer_lemeshow(month)[0] for _, month in d.groupby("month")]


def branch_sizes(d):
    deciles = d.groupby("branch").pd.transform(lambda scores: pd.qcut(scores, 10, labels=False))
    return [len(d.groupby([d.branch, deciles]).y.mean())]


def balance(score):
    return f"CASE WHEN {score} > 0.3 THEN 999999999 ELSE 1e6 * {score} * {score} END"


JOBS = [
    ("roc_table, points", "SELECT sensitivity FROM roc_table('book', y, points)",
     S, curve, "y, points AS pd"),
    ("roc_table, weighted", "SELECT sensitivity FROM roc_table('book', y, pd, weight := w)",
     S, lambda d: curve(d, d.w), "y, pd, w"),
    ("compare_auc, points", "SELECT std_error FROM compare_auc('book', y, points, tied_pd)",
     "NumPy DeLong", fast_delong, "y, points AS pd, tied_pd AS rival"),
    ("hosmer_lemeshow, 36 segments",
     "SELECT chi_square FROM hosmer_lemeshow('book', y, pd, method := 'quantile', segment := month)",
     P, monthly, "y, pd, month"),
    ("gains_table, 10,000 segments", "SELECT count(*) FROM gains_table('book', y, pd, segment := branch)",
     P, branch_sizes, "y, pd, branch"),
    ("woe_table, 150 levels", "SELECT woe FROM woe_table('levels', even, level)",
     P, lambda d: evidence(d.groupby("level"))[0], "even, level", "levels"),
    ("psi, FLOAT", "SELECT psi FROM psi('book', 'later', pd::FLOAT)",
     "pandas qcut", qcut_stability, "pd::FLOAT AS pd, later_pd::FLOAT AS later_pd"),
    ("psi, skewed with a code", f"SELECT psi FROM psi('book', 'later', {balance('pd')})",
     "pandas qcut", qcut_stability, f"{balance('pd')} AS pd, {balance('later_pd')} AS later_pd"),
    ("psi, 20 bins", "SELECT psi FROM psi('book', 'later', pd, groups := 20)",
     "pandas qcut", lambda d: qcut_stability(d, 20), "pd, later_pd"),
    ("the aggregate auc, 50% events", "SELECT auc(even, pd) FROM book", S, area, "even AS y, pd",
     "book", 1),
    ("the aggregate auc, 94% events", "SELECT auc(1 - y, pd) FROM book", S, area, "1 - y AS y, pd",
     "book", 1),
]  # fmt: skip


def races(rows):
    con = scored_book(rows)
    con.execute("CREATE TABLE levels AS SELECT even, 'level ' || branch % 150 AS level FROM book")
    return (race(con, rows, *job) for job in JOBS)
