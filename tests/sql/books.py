"""Small loan books for the property tests, and helpers to query them."""

import math
from collections import namedtuple
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import strategies as st

Loan = namedtuple("Loan", "y s w g other")

directions = st.sampled_from(["higher", "lower"])
_NUMBERS = (int, float, Fraction, np.float64)
# True is the default weight, and takes the routes for unweighted loans.
_WEIGHTS = [
    [True],
    [True] * 8 + [False, None],
    [0, 1, 2, 3, 7, None],
    [0.0, 0.1, 0.3, 1.0, 2.5, 7.7, None, math.nan],
]
_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


@st.composite
def books(draw, weights=_WEIGHTS, low=0, high=100):
    """Loans with ties, weights, segments and missing values. Scores are hundredths."""
    rng = draw(st.randoms(use_true_random=True))
    scores = [k / 100 for k in rng.sample(range(low, high + 1), draw(st.sampled_from([1, 3, 12, 90])))]
    scores = scores * 12 + [None, math.nan]
    segments = draw(st.sampled_from([["all"], ["a", "all", None]]))
    weight = draw(st.sampled_from(weights))
    outcomes = rng.choice([[0, 1], [0, 0, 0, 1], [0] * 8 + [1] * 6 + [None], [0]])
    return [
        Loan(*map(rng.choice, (outcomes, scores, weight, segments, scores)))
        for _ in range(draw(st.sampled_from([150, 40, 9, 2])))
    ]


def load(con, loans, name="book"):
    """Half of all books start with distinct scores of no weight, so that they take a large book's routes."""
    weight = _TYPES[next((type(loan.w) for loan in loans if loan.w is not None), int)]
    schema = pa.schema(
        zip(Loan._fields, [pa.int8(), pa.float64(), weight, pa.string(), pa.float64()], strict=True)
    )
    book = pa.Table.from_pylist([loan._asdict() for loan in loans], schema)
    scores = np.linspace(0, 1, 8192 * (sum(loan.y == 0 for loan in loans) % 2))
    zeros = np.zeros(scores.size, np.int8)
    padding = pa.table([zeros, scores, zeros, zeros, scores], Loan._fields).cast(schema)
    con.register(name, pa.concat_tables([padding, book]))


def roles(loans):
    """The segment and weight of a call. The default segment has routes of its own."""
    return "weight := w" if all(loan.g == "all" for loan in loans) else "segment := g, weight := w"


def table(con, name="t", **columns):
    con.register(name, pa.table(columns))


def rows(con, query):
    result = con.execute(query)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def row(con, query):
    (only,) = rows(con, query)
    return only


def column(con, query):
    return [value for (value,) in con.execute(query).fetchall()]


def known(value):
    return value is not None and value == value


def exact(value):
    return Fraction(str(+value)) if known(value) else None


def segments(loans, needs=("y", "s")):
    """Each segment in order, with its usable loans in exact arithmetic and how many are left out."""
    present = [loan for loan in loans if loan.w != 0]
    for name in sorted({loan.g for loan in present}, key=lambda g: (g is None, g)):
        own = [loan for loan in present if loan.g == name]
        usable = [loan for loan in own if all(known(getattr(loan, field)) for field in (*needs, "w"))]
        converted = [x._replace(s=exact(x.s), w=exact(x.w), other=exact(x.other)) for x in usable]
        yield name, converted, len(own) - len(usable)


def weight_of(loans, y=None):
    return sum(loan.w for loan in loans if y is None or loan.y == y)


def ratio(above, below):
    return above / below if below else None


def assert_rows(found, expected, rel=1e-9, abs=1e-11):
    """The rows agree, in order, on the columns that `expected` has."""
    assert len(found) == len(expected)
    for got, want in zip(found, expected, strict=True):
        assert {key: got[key] for key in want} == {
            key: pytest.approx(float(value), rel=rel, abs=abs) if type(value) in _NUMBERS else value
            for key, value in want.items()
        }
