"""Time and peak memory of whole processes, on inputs far larger than that memory. For Linux.

python benchmarks/scale.py [files] [engines] [entities] [studies] [batches]
"""

import sys
import tempfile

import duckdb
from workloads import best_time, cost, generated, labels, records, seconds, table, write_file

import clusterscore as cs

HEADERS = ["Job", "Rows", "Time", "Peak memory"]
SCORE = "-m", "clusterscore", "score", "--truth", "truth", "--pred", "pred"
ENGINES = {
    "Polars, Parquet": "import polars; data = polars.scan_parquet(path)",
    "DuckDB, Parquet": "import duckdb; data = duckdb.read_parquet(path)",
    "Dask, Parquet": """
import dask.dataframe, distributed
cluster = distributed.LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None)
client = distributed.Client(cluster)
data = dask.dataframe.read_parquet(path, blocksize="64MB", split_row_groups="adaptive")""",
    "Spark, Parquet": """
import os; os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
data = spark.read.parquet(path)""",
}
STUDY = """
import sys, numpy as np, clusterscore as cs
n, rng = int(sys.argv[1]), np.random.default_rng(0)
truth = rng.integers(4, size=n)
preds = {x: np.where(rng.random(n) < x, truth, rng.integers(4, size=n)) for x in (0.6, 0.7)}
sizes = rng.lognormal(size=n) if sys.argv[2] == "sizes" else None
study = cs.benchmark(truth, preds, per=np.arange(n) // 50, weights=sizes)
print(f"{study['n'][0].sum():,.0f} items", study)
"""


def row(job, n, *args):
    output, time, megabytes = cost(*args)
    assert any(f"{n:,} items".encode() in line for line in output), output
    return job, f"{n:,}", seconds(time), f"{megabytes:,.0f} MB"


def files(folder):
    for n in 10**7, 10**8:
        path = write_file(f"{folder}/a.csv", n)
        if n > 10**7:  # speed.py times the smaller file
            yield row("The command, one CSV file", n, *SCORE, path)
        duckdb.execute(f"COPY (FROM ({generated(n)}) ORDER BY hash(id)) TO '{folder}/b.csv'")
        yield row("The command, two joined by id", n, *SCORE, "--id", "id", path, f"{folder}/b.csv")


def engines(folder):
    def scoring(name, n, setup):
        work = "import clusterscore\nprint(clusterscore.evaluate('truth', 'pred', data=data))"
        return row(name, n, "-c", f"path = '{folder}/a.parquet'\n{setup}\n{work}")

    for n in 10**7, 10**8:
        write_file(f"{folder}/a.parquet", n)
        yield from (scoring(name, n, setup) for name, setup in ENGINES.items())
    for n in 10**7, 10**8, 10**9:
        yield scoring("DuckDB, generated", n, f"import duckdb; data = duckdb.sql({generated(n)!r})")


def entities(folder):
    for n in 10**7, 10**8:
        duckdb.execute(f"COPY ({records(n)}) TO '{folder}/a.parquet'")
        job = "The command, Parquet, a third as many entities"
        yield row(job, n, *SCORE, f"{folder}/a.parquet")


def studies(_):
    for datasets, weights in (3000, "sizes"), (100_000, "no weights"):
        job = f"`benchmark` with {weights}, printed, 2 methods on {datasets:,} datasets"
        yield row(job, 50 * datasets, "-c", STUDY, str(50 * datasets), weights)


def batches(_):
    for groups in 10, 1000:
        total, batch = cs.count(*labels(50_000, groups)), labels(256, groups, seed=1)
        time = best_time(lambda total=total, batch=batch: total + cs.count(*batch), 1)
        job = f"Count a batch and add it to {len(total.counts):,} cells"
        yield job, "256", seconds(time), ""


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        parts = sys.argv[1:] or ("files", "engines", "entities", "studies", "batches")
        table(HEADERS, (line for name in parts for line in globals()[name](folder)))
