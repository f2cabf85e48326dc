"""The least that SQL can do for three jobs: by hand, with no check, weight, segment or missing value."""

from benchmarks.book import scored_book
from benchmarks.suites import macros

ROWS = (1_000, 10_000_000)

DECILES = "SELECT *, (rank() OVER (ORDER BY pd) - 1) * 10 // count(*) OVER () AS bin FROM book"
QUERIES = {
    "gains_table": f"SELECT avg(y) FROM ({DECILES}) GROUP BY bin ORDER BY bin DESC",
    "psi": f"""
        WITH was AS (SELECT bin, min(pd) AS low, count(*) AS n FROM ({DECILES}) GROUP BY bin),
        cuts AS (SELECT list(low) AS edges FROM was WHERE bin > 0),
        now AS (
            SELECT len(list_filter(edges, lambda e: e <= pd)) AS bin, count(*) AS m
            FROM later, cuts GROUP BY bin)
        SELECT sum(m * ln(m / n)) / sum(m) - sum(n * ln(m / n)) / sum(n) FROM was JOIN now USING (bin)""",
    # Right only where no scores are tied.
    "compare_auc": """
        WITH gaps AS (
            SELECT y, rank() OVER (ORDER BY rival) - rank() OVER (PARTITION BY y ORDER BY rival)
                - rank() OVER (ORDER BY pd) + rank() OVER (PARTITION BY y ORDER BY pd) AS gap
            FROM book),
        classes AS (SELECT var_samp(gap) AS spread, count(*) AS n FROM gaps GROUP BY y)
        SELECT sqrt(sum(spread * n)) / product(n) FROM classes""",
}


def races(rows):
    con = scored_book(rows)
    for job, _, *peer in macros.JOBS:
        if job in QUERIES:
            yield macros.race(con, rows, f"{job}, by hand", QUERIES[job], *peer, target=None)
