"""The grouping and comparing macros on other shapes of book: ties, segments, categories and weights."""

import pandas as pd
from sklearn import metrics

from benchmarks.book import scored_book
from benchmarks.suites.macros import P, S, evidence, fast_delong, hosmer_lemeshow, race

ROWS = (1_000_000, 10_000_000)


def curve(d, weight=None):
    return metrics.roc_curve(d.y, d.pd, sample_weight=weight, drop_intermediate=False)[1]


def monthly(d):
    return [hosmer_lemeshow(month)[0] for _, month in d.groupby("month")]


def branch_sizes(d):
    deciles = d.groupby("branch").pd.transform(lambda scores: pd.qcut(scores, 10, labels=False))
    return [len(d.groupby([d.branch, deciles]).y.mean())]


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
]  # fmt: skip


def races(rows):
    con = scored_book(rows)
    con.execute("CREATE TABLE levels AS SELECT even, 'level ' || branch % 150 AS level FROM book")
    return (race(con, rows, *job) for job in JOBS)
