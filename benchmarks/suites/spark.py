"""An AUC of loans that live in Spark, beside Spark's own evaluator."""

import os
import tempfile

from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.sql import SparkSession

import duckcredit
from benchmarks.harness import Race

ROWS = (1_000_000, 20_000_000)


def races(rows):
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.memory": "8g",
    }
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    con = duckcredit.connect()

    def ours():
        summary = duckcredit.summarize(spark, "book", "y", "pd")
        con.register("summary", summary)
        print(f"<!-- {len(summary):,} rows reached the driver; {summary.attrs} -->")
        return con.sql("SELECT auc FROM roc_summary('summary', outcome, score, weight := weight)").fetchall()[
            0
        ][0]

    def peer():
        return BinaryClassificationEvaluator(rawPredictionCol="pd", labelCol="y").evaluate(
            spark.table("book")
        )

    with tempfile.TemporaryDirectory() as folder:
        scores = f"SELECT 1 / (1 + exp(3.1 - randn(1))) AS pd FROM range({rows})"
        spark.sql(f"SELECT CAST(rand(2) < pd AS DOUBLE) AS y, pd FROM ({scores})").write.parquet(
            f"{folder}/book"
        )
        spark.read.parquet(f"{folder}/book").createOrReplaceTempView("book")
        # Both sides coarsen: the evaluator to 1,000 bins.
        yield Race("summarize, then roc_summary", ours, "BinaryClassificationEvaluator", peer, 2, 1e-4)
