"""python -m benchmarks.small_book: each macro on 1,000 rows, where planning is nearly all of the time."""

from sklearn.metrics import roc_auc_score

from benchmarks.book import TABLE_MACROS, scored_book
from benchmarks.harness import best_time


def main():
    con = scored_book(1000)

    def milliseconds(run, query):
        return f"{1000 * best_time(lambda: run(query).fetchnumpy()):.1f}"

    yardstick = best_time(lambda: roc_auc_score(*con.sql("SELECT y, pd FROM book").fetchnumpy().values()))
    print(f"Reading the table and calling roc_auc_score takes {1000 * yardstick:.1f} ms.\n")
    print("| Macro | `con.sql`, ms | `con.execute`, ms | Of which planning |\n|---|--:|--:|--:|")
    for name, call in TABLE_MACROS.items():
        query = f"FROM {call}"
        ways = [(con.sql, query), (con.execute, query), (con.execute, f"PREPARE planned AS {query}")]
        print(f"| `{name}` | {' | '.join(milliseconds(*way) for way in ways)} |", flush=True)


if __name__ == "__main__":
    main()
