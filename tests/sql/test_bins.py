"""PSI and weight of evidence."""

import math
from collections import Counter
from fractions import Fraction

import duckdb
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from tests.sql import referee
from tests.sql.books import assert_rows, books, column, load, roles, row, rows, segments, table, weight_of

binnings = st.tuples(
    st.sampled_from([2, 5, 10]), st.sampled_from([None, None, [0.5], [0.7, 0.2, 0.25]]), st.booleans()
)


def test_an_empty_bin_is_adjusted(con):
    table(con, "was", v=[1, 1, 2, 2, 3, 3])
    table(con, v=[1, 1, 1, 2, 2, 2])
    assert row(con, "FROM psi('was', 't', v)")["psi"] == pytest.approx(0.671634, abs=1e-6)
    assert column(con, "SELECT adjusted FROM psi_table('was', 't', v)") == [False, False, True]


def test_missing_is_a_bin(con):
    table(con, "was", v=["A", "A", "B", "B", None])
    table(con, v=["A", "B"] + [None] * 5)
    assert row(con, "FROM psi('was', 't', v)")["psi"] == pytest.approx(1.184187, abs=1e-6)
    assert column(con, "SELECT bin FROM psi_table('was', 't', v)") == ["A", "B", "missing"]


def test_woe_of_missing_and_special(con):
    table(con, y=[0, 1] * 3, v=[5, 5, None, None, -999, -999], w=[4, 1, 1, 3, 1, 2])
    call = "'t', y, v, special := [-999], weight := w"
    expected = [
        {"bin": "5", "woe": 1.386294},
        {"bin": "-999", "woe": -0.693147},
        {"bin": "missing", "woe": -1.098612},
    ]
    assert_rows(rows(con, f"FROM woe_table({call})"), expected, abs=1e-6)
    assert_rows(
        rows(con, f"FROM information_value({call})"), [{"n": 12, "bins": 3, "iv": 1.174876}], abs=1e-6
    )


@pytest.mark.parametrize(
    ("value", "labels"),
    [
        ("v > 1", ["false", "true"]),
        ("DATE '2024-01-08' + v::INT", ["2024-01-09", "2024-01-10"]),
        ("['low', 'high'][v]::ENUM('low', 'high')", ["low", "high"]),
        ("(v / 10)::FLOAT", ["0.1", "0.2"]),
        ("v, cuts := [2]", ["(-inf, 2)", "[2, inf)"]),
    ],
)
def test_bins_of_any_type_ascend(con, value, labels):
    table(con, y=[0, 1, 0, 1], v=[2, 2, 1, 1])
    assert column(con, f"SELECT bin FROM woe_table('t', y, {value})") == labels
    assert column(con, f"SELECT bin FROM psi_table('t', 't', {value})") == labels


def options(loans, groups, cuts, has_special):
    special = [x.s for x in loans if x.s is not None and x.s == x.s][:has_special]
    sql = f"groups := {groups}, special := {special}" + (f", cuts := {cuts}" if cuts else "")
    codes = [Fraction(str(code)) for code in special]

    def binner(own):
        ordinary = [x for x in own if x.s is not None and x.s not in codes]
        edges = sorted(Fraction(str(cut)) for cut in cuts) if cuts else referee.bin_cuts(ordinary, groups)
        return lambda x: referee.bin_of(x.s, edges, codes)

    return f"{sql}, {roles(loans)}", binner


def shares(a, b, total_a, total_b):
    extra = 0 if a and b else 0.5
    return (a + extra) / total_a, (b + extra) / total_b


@given(books(), binnings)
def test_woe_against_brute_force(con, loans, binning):
    load(con, loans)
    sql, binner = options(loans, *binning)
    expected, totals = [], []
    for name, own, excluded in segments(loans, needs=("y",)):
        bin_of, first = binner(own), len(expected)
        for group in referee.split(own, lambda x, bin_of=bin_of: bin_of(x)[0]):
            events, others, woe, iv = weight_of(group, 1), weight_of(group, 0), None, None
            if weight_of(own, 0) * weight_of(own, 1):
                good, bad = shares(others, events, weight_of(own, 0), weight_of(own, 1))
                woe = math.log(good / bad)
                woe = 0 if (not events and woe < 0) or (not others and woe > 0) else woe
                iv = (good - bad) * woe
            _, lower, upper = bin_of(group[0])
            expected.append({
                "segment": name, "lower": lower, "upper": upper, "n": events + others, "events": events,
                "woe": woe, "iv": iv, "adjusted": not events * others,
            })  # fmt: skip
        ivs = [bin_row["iv"] for bin_row in expected[first:]]
        total = sum(ivs) if ivs and None not in ivs else None
        totals.append(
            {"segment": name, "n": weight_of(own), "n_excluded": excluded, "bins": len(ivs), "iv": total}
        )
    assert_rows(rows(con, f"FROM woe_table('book', y, s, {sql})"), expected)
    assert_rows(rows(con, f"FROM information_value('book', y, s, {sql})"), totals)


@given(books(), books(), binnings)
def test_psi_against_brute_force(con, baseline, loans, binning):
    before = [x for _, own, _ in segments(baseline, needs=()) for x in own]
    assume(before)
    load(con, baseline, "was")
    load(con, loans)
    sql, binner = options(loans, *binning)
    bin_of, expected, totals = binner(before), [], []
    for name, own, excluded in segments(loans, needs=()):
        was, now, n, m, psi = Counter(), Counter(), weight_of(own), weight_of(before), 0
        for counts, side in ((was, before), (now, own)):
            for x in side:
                counts[bin_of(x)] += x.w
        keys = sorted(was | now, key=lambda key: key[0])
        for key in keys:
            want = {"segment": name, "lower": key[1], "upper": key[2], "baseline_share": was[key] / m}
            if n:
                a, b = shares(now[key], was[key], n, m)
                want |= {"share": now[key] / n, "contribution": (a - b) * math.log(a / b)}
                psi += want["contribution"]
            expected.append(want | {"adjusted": not was[key] * now[key]})
        p_value = stats.chi2.sf(psi / float(1 / n + 1 / m), len(keys) - 1) if n and len(keys) > 1 else None
        totals.append(
            {"segment": name, "n": n, "n_excluded": excluded, "psi": psi if n else None, "p_value": p_value}
        )
    assert_rows(rows(con, f"FROM psi_table('was', 'book', s, {sql})"), expected)
    assert_rows(rows(con, f"FROM psi('was', 'book', s, {sql})"), totals)


def test_a_struct_is_binned_by_all_of_its_fields(con):
    table(con, y=[0, 1, 1], v=[0.25, 0.5, 0.5])
    found = con.execute("SELECT bin, n FROM woe_table('t', y, {'v': v})").fetchall()
    assert found == [("{'v': 0.25}", 1), ("{'v': 0.5}", 2)]


@pytest.mark.parametrize(("was", "now"), [("numbers", "texts"), ("texts", "numbers")])
def test_psi_refuses_a_number_beside_text(con, was, now):
    table(con, "numbers", v=[1.0, 2.0])
    table(con, "texts", v=["1", "NA"])
    with pytest.raises(duckdb.Error, match="number in one table and not in the other"):
        con.execute(f"SELECT count(*) FROM psi('{was}', '{now}', v)").fetchall()


SHAPES = {
    "skewed": lambda z: np.exp(10 + 2 * z) - 5000,
    "with a code": lambda z: np.where(z > 1.7, 999_999_999, z),
    "crowded at both ends": lambda z: 1 / (1 + np.exp(-6 * z)),
    "far from zero": lambda z: 1e15 + 40 * z,
    "as wide as a DOUBLE": lambda z: 1.7e308 * np.tanh(z),
    "tiny": lambda z: 1e-310 * z,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_quantile_cuts_of_a_large_book(con, shape):
    values = SHAPES[shape](np.random.default_rng(2).normal(size=200_003))
    table(con, y=values > 0, v=values)
    ordered = np.sort(values)
    quantiles = np.quantile(values, np.arange(1, 10) / 10, method="inverted_cdf")
    cuts = ordered[np.searchsorted(ordered, quantiles, side="right")]
    assert column(con, "SELECT lower FROM woe_table('t', y, v)") == [None, *cuts]
    assert column(con, "SELECT n FROM woe_table('t', y, v)") == list(np.bincount(np.digitize(values, cuts)))


@pytest.mark.parametrize("count", [1, 8, 9, 10, 18, 19, 20, 999])
def test_any_number_of_cuts(con, count):
    values = np.random.default_rng(count).integers(0, 2 * count + 2, 20_000) / 2
    cuts = list(range(1, count + 1))
    table(con, y=values > 1, v=values)
    found = column(con, f"SELECT n FROM woe_table('t', y, v, cuts := {cuts})")
    assert found == list(np.bincount(np.digitize(values, cuts)))


@pytest.mark.parametrize(
    "options",
    [
        "groups := 3",
        "groups := 50, special := [0.1, 0.70000001]",
        "cuts := [0.69999999, 0.7, 0.70000001, 0.1, 0.100000001, 0.3]",
        "cuts := [-1e300, -1e-60, 0, 1e-60, 3.4028235e38, 1e39]",
    ],
)
def test_a_float_is_binned_as_it_prints(con, options):
    usual = np.array([-0.3, 0, 0.1, 0.3, 0.7, 1e-40], np.float32)
    largest = np.finfo(np.float32).max
    floats = np.concatenate([usual, np.nextafter(usual, largest), np.nextafter(usual, -largest), [largest]])
    y = np.arange(floats.size) % 2
    table(con, "floats", y=y, v=floats)
    table(con, "printed", y=y, v=[float(str(value)) for value in floats])
    for call in ["woe_table('{}', y, v", "psi_table('{}', 'printed', v", "psi_table('printed', '{}', v"]:
        found, expected = (
            rows(con, f"FROM {call.format(name)}, {options})") for name in ("floats", "printed")
        )
        assert_rows(found, expected, rel=1e-12, abs=0)


@pytest.mark.skipif(duckdb.__version__ < "2", reason="DuckDB 1.5 cannot plan it")
def test_an_option_may_come_from_an_outer_query(con):
    table(con, y=[0, 1] * 50, v=range(100))
    query = "SELECT bins FROM (VALUES (4), (5)) o(k), information_value('t', y, v, groups := k) ORDER BY k"
    assert column(con, query) == [4, 5]
