"""Every feature on many shapes, and every container and file form, to find what is slow.

python benchmarks/survey.py [features] [verbs] [containers] [files] [matching]
"""

import contextlib
import gzip
import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from sklearn.metrics import adjusted_rand_score as sklearn
from workloads import best_time, labels, run, seconds, table, write_file

import clusterscore as cs
from clusterscore.metrics import adjusted_mutual_info_score as ami
from clusterscore.metrics import adjusted_rand_score as ari


def timed(work, *inputs):
    return seconds(best_time(partial(work, *inputs), 0.3))


def shape(n, groups, skew):
    return f"{n:,} rows, {groups:,}{' skewed' * bool(skew)} groups"


def features():
    works = {
        "scikit-learn ARI": sklearn,
        "ARI": ari,
        "AMI": ami,
        "Printed": lambda *pair: str(cs.evaluate(*pair)),
        "Interval": lambda *pair: cs.evaluate(*pair).interval("ari"),
        "JSON": lambda *pair: json.dumps(cs.evaluate(*pair).to_dict()),
        "HTML": lambda *pair: cs.evaluate(*pair).to_html(),
        "Compare 3": lambda t, p: str(cs.compare(t, [p, p // 2, np.roll(p, 1)])),
    }
    shapes = [
        (10**4, 40, 1),
        (10**4, 3000, 0),
        (10**6, 2, 0),
        (10**6, 300, 1.1),
        (10**6, 30_000, 0.5),
        (10**6, 10**6, 0),
        (10**7, 50, 1),
        (10**7, 10**6, 0.9),
    ]
    inputs = ((shape(*x), labels(*x, seed=1)) for x in shapes)
    table(
        ["Shape", *works],
        ([name, *(timed(work, *pair) for work in works.values())] for name, pair in inputs),
    )


def verbs():
    def calls(n, groups, is_text):
        truth, pred = labels(n, groups, 0.6, seed=2)
        columns = {"truth": truth, "pred": pred, "other": np.minimum(pred, groups - 2)}
        if is_text:
            columns = {name: np.char.add("g", x.astype(str)) for name, x in columns.items()}
        rng = np.random.default_rng(2)
        frame = pd.DataFrame({"id": np.arange(n), "part": np.arange(n) % 10, **columns})
        order = np.argsort(truth)
        links = pd.DataFrame({"left": order[1:], "right": order[:-1], "score": rng.random(n - 1)})
        frame.to_parquet("a.parquet")
        links.to_parquet("links.parquet")
        both = ["pred", "other"]
        scored = "a.parquet --truth truth --pred pred"
        return {
            "score": (lambda: cs.evaluate("truth", "pred", data=frame), scored),
            "compare": (lambda: cs.compare("truth", both, data=frame), f"{scored} --pred other"),
            "sweep": (
                lambda: cs.sweep(frame.truth, cs.links(links.left, links.right, links.score)),
                "a.parquet links.parquet --truth truth --truth-id id --pred score "
                "--pred-id left --pred-id right",
            ),
            "benchmark": (
                lambda: cs.benchmark("truth", both, data=frame, per="part"),
                f"{scored} --pred other --per part",
            ),
            "diff": (
                lambda: cs.diff("truth", "pred", data=frame),
                "a.parquet --old truth --new pred",
            ),
            "overlap": (
                lambda: cs.overlap("truth", "pred", data=frame, id="id"),
                f"{scored} --id id",
            ),
        }

    def times(verb, call, arguments):
        yield timed(lambda: str(call()))
        yield timed(lambda: json.dumps(call().to_dict()))
        yield timed(lambda: call().to_html())
        yield timed(run, "-m", "clusterscore", verb, *arguments.split())

    def rows():
        for n, groups, is_text in (150, 3, True), (10**6, 40, True), (10**6, 300_000, False):
            name = f"{shape(n, groups, 0)}, {'text' if is_text else 'integers'}"
            for verb, (call, arguments) in calls(n, groups, is_text).items():
                yield name, f"`{verb}`", *times(verb, call, arguments)

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        table(["Shape", "Verb", "Printed", "JSON", "Page", "Command"], rows())


def containers():
    ids = np.random.default_rng(0).integers(2**63, size=10**6)
    words = np.array([f"entity-{i:07}" for i in range(10**6)])
    kinds = {
        "Small integers": lambda x: x,
        "Negative integers": lambda x: -3 * x,
        "64-bit integers": lambda x: ids[x],
        "Floats": lambda x: x.astype(float),
        "List of integers": lambda x: x.tolist(),
        "List of floats": lambda x: x.astype(float).tolist(),
        "List of strings": lambda x: words[x].tolist(),
        "`<U` array": lambda x: words[x],
        "Object array": lambda x: words[x].astype(object),
        "pandas strings": lambda x: pd.Series(words[x]),
        "pandas categorical": lambda x: pd.Series(words[x], dtype="category"),
        "Polars strings": lambda x: pl.Series(words[x]),
        "Arrow strings": lambda x: pa.array(words[x]),
    }
    few, many = labels(10**6, 37, 0.5), labels(10**6, 10**6)
    order = np.argsort(few[0])
    shapes = {
        "37 groups": few,
        "37 groups, sorted": [x[order] for x in few],
        "20,000 groups": labels(10**6, 20_000, 0.5),
        "1e6 groups": many,
    }

    def ratio(make, pair):
        pair = [make(x) for x in pair]
        ours, theirs = (best_time(partial(work, *pair), 0.4) for work in (ari, sklearn))
        return f"{seconds(ours)} ({theirs / ours:.1f}x)"

    table(
        ["ARI on 1e6 rows", *shapes],
        ([name, *(ratio(make, pair) for pair in shapes.values())] for name, make in kinds.items()),
    )


def files():
    def forms(folder, n):
        plain = Path(write_file(folder / "a.csv", n))
        text = plain.read_text()
        yield "CSV", plain, {}
        for name, data in {
            "CSV, CRLF": text.replace("\n", "\r\n").encode(),
            "CSV, title rows": f"Results\n\n{text}".encode(),
            "CSV, UTF-16": text.encode("utf-16"),
            "CSV, gzip": gzip.compress(text.encode(), 1),
            "Blank-separated": text.replace(",", "  ").encode(),
        }.items():
            (folder / "other").write_bytes(data)
            yield name, folder / "other", {}
        duckdb.execute(f"COPY (FROM '{plain}') TO '{folder}/b.csv' (FORCE_QUOTE *)")
        yield "CSV, quoted", folder / "b.csv", {}
        yield "JSON Lines", write_file(folder / "a.jsonl", n), {}
        yield "Parquet", write_file(folder / "a.parquet", n), {}
        duckdb.execute(f"COPY (FROM '{plain}' ORDER BY hash(id)) TO '{folder}/b.csv'")
        yield "Two CSVs, by id", [plain, folder / "b.csv"], {"id": "id"}
        yield "Two CSVs, by order", [plain, plain], {"by_order": True}

    with tempfile.TemporaryDirectory() as folder:
        times = [
            {
                name: timed(partial(cs.count, "truth", "pred", data=data, **options))
                for name, data, options in forms(Path(folder), n)
            }
            for n in (10**4, 10**6)
        ]
    table(
        ["Counting a file", "1e4 rows", "1e6 rows"],
        ([name, *(x[name] for x in times)] for name in times[0]),
    )


def matching():
    def rows():
        for size in (10**4, 100, 0), (10**6, 10**5, 0), (10**6, 10**5, 0.7):
            truth, pred = labels(*size)
            for name, other in (
                ("70% right", pred),
                ("random", np.random.default_rng(0).permutation(pred)),
            ):
                yield (
                    f"{shape(*size)}, {name}",
                    timed(cs.metrics.matched_accuracy_score, truth, other),
                )

    table(["Matched accuracy", "Time"], rows())


if __name__ == "__main__":
    for name in sys.argv[1:] or ("features", "verbs", "containers", "files", "matching"):
        globals()[name]()
