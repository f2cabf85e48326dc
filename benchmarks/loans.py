"""Training data in the shapes that fits are timed on."""

import numpy as np
import pandas as pd

import duckcredit

LARGE = 1_000_000  # rows, from which targets apply


def width(numbers, rows):
    """As many of these columns as a peer, which copies them several times, can hold in 12 GB."""
    return min(numbers, 300_000_000 // rows)


def target(ratio, rows):
    return ratio if rows >= LARGE else None


def loans(rows, numbers, categories=0, levels=150, intercept=None, order="", path=":memory:"):
    """A connection with the table `loans`: y, w, correlated numbers x0, x1, ... and categories c0, c1, ...

    The first 20 numbers tell of the outcome, with alternating signs. Unless `intercept` says otherwise, about
    6% of a large book are events, and 30% of a small one.
    """
    random = np.random.default_rng(rows + numbers)
    common = random.standard_normal(rows)
    usual = -3.0 if rows >= 100_000 else -1.0
    columns, log_odds = {}, np.full(rows, usual if intercept is None else float(intercept))
    for i in range(numbers):
        x = random.standard_normal(rows) + 0.5 * common
        log_odds += (i < 20) * (-1) ** i * (0.4 / (1 + i / 3)) * x
        columns[f"x{i}"] = x * 10.0 ** (i % 4)
    for i in range(categories):
        codes = random.integers(levels, size=rows)
        log_odds += 0.3 * random.standard_normal(levels)[codes]
        columns[f"c{i}"] = pd.Categorical.from_codes(codes, [f"level {k:03}" for k in range(levels)])
    columns["y"] = (random.logistic(size=rows) < log_odds).astype(np.int32)
    columns["w"] = random.integers(1, 5, rows)
    con = duckcredit.connect(path)
    con.register("frame", pd.DataFrame(columns, copy=False))
    text = "".join(f", CAST(c{i} AS VARCHAR) AS c{i}" for i in range(categories))
    con.execute(f"CREATE TABLE loans AS SELECT * REPLACE (y AS y{text}) FROM frame {order}")
    con.unregister("frame")
    return con
