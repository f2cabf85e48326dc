"""python -m benchmarks.large_book [ROWS]: every table macro on a Parquet file, with 2 GB of memory."""

import sys
import tempfile

import duckcredit
from benchmarks.book import TABLE_MACROS
from benchmarks.harness import best_time

BOOK = """
SELECT (random() < pd)::INTEGER AS y, pd, pd + random() AS rival, (40 * pd)::INTEGER AS grade, month
FROM (SELECT 0.25 * random() ** 3 + 1e-4 AS pd, (i % 36)::INTEGER AS month FROM range({rows}) r(i))
"""
# What DuckDB itself takes to do the two things that the macros spill for.
BARE = {
    "A bare sort": "SELECT max(k) FROM (SELECT y * rank() OVER (ORDER BY pd) AS k FROM book)",
    "A bare stored copy, read twice": "WITH c AS MATERIALIZED (SELECT y, pd FROM book) "
    "SELECT sum(y) FROM c WHERE pd > (SELECT avg(pd) FROM c)",
}


def main(rows):
    sizes = (rows // 10, rows)
    with tempfile.TemporaryDirectory() as folder, duckcredit.connect() as con:
        con.execute(f"SET memory_limit = '2GB'; SET temp_directory = '{folder}'")
        for size in sizes:
            con.execute(f"COPY ({BOOK.format(rows=size)}) TO '{folder}/{size}.parquet'")

        def seconds(query, size):
            con.execute(f"CREATE OR REPLACE VIEW book AS FROM '{folder}/{size}.parquet'")
            return best_time(lambda: sum(len(batch) for batch in con.sql(query).to_arrow_reader()))

        print(f"| Work | {sizes[0]:,} rows, s | {rows:,} rows, s | Growth |\n|---|--:|--:|--:|")
        for name, query in (
            BARE | {f"`{name}`": f"FROM {call}" for name, call in TABLE_MACROS.items()}
        ).items():
            few, many = (seconds(query, size) for size in sizes)
            print(f"| {name} | {few:.2f} | {many:.1f} | {many / few:.0f}x |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000_000)
