"""Each workload beside its peer, as a Markdown table. Needs the bench extra.

python benchmarks/speed.py [arrays] [ami] [text] [report] [chance] [command] [choose]
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
from fastami import adjusted_mutual_info_mc as fastami
from genieclust.compare_partitions import adjusted_rand_score as genieclust
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score as sklearn
from workloads import labels, race, run, seconds, write_file

import clusterscore as cs
from clusterscore.chance.purity import expected_misplaced
from clusterscore.metrics import adjusted_mutual_info_score as ami
from clusterscore.metrics import adjusted_rand_score as ari

SCRIPT = """
import sys, pandas as pd
from sklearn import metrics as m
d = pd.read_csv(sys.argv[1])
c = m.cluster.contingency_matrix(d.truth, d.pred)
print(c.max(axis=0).sum() / c.sum(), m.adjusted_rand_score(d.truth, d.pred),
      m.adjusted_mutual_info_score(d.truth, d.pred), m.v_measure_score(d.truth, d.pred))
"""
GROUP_BY = """
import sys, duckdb
duckdb.sql(f"SELECT truth, pred, count(*) FROM '{sys.argv[1]}' GROUP BY ALL").fetchall()
"""


def row(workload, ours, peer_name, peer, target, inputs=()):
    """`target` is the least ratio of the peer's time to ours; None where there is none."""
    mine, theirs = race(partial(ours, *inputs), partial(peer, *inputs))
    goal = "" if target is None else f"{target:g}" + " (missed)" * bool(theirs / mine < target)
    cells = workload, seconds(mine), f"{peer_name} {seconds(theirs)}", f"{theirs / mine:.3g}", goal
    print("|", " | ".join(cells), "|", flush=True)


def arrays():
    for groups, target in (10, 2.5), (100, 2.5), (1000, 2):
        title = f"ARI, 1e7 int64, {groups:,} groups"
        row(title, ari, "genieclust", genieclust, target, labels(10**7, groups))
    many = labels(5 * 10**6, 10**6, 0.7)
    lists = [x.tolist() for x in many]  # what igraph reads fastest
    peer = partial(igraph.compare_communities, *lists, "adjusted_rand")
    row("ARI, 5e6, 1e6 skewed groups", partial(ari, *many), "igraph", peer, 4)
    pair, ids = labels(10**6, 100), np.random.default_rng(0).integers(2**63, size=100)
    for kind, target, inputs in (
        ("64-bit ids", 3, [ids[x] for x in pair]),
        ("whole floats", 8, [x.astype(float) for x in pair]),
        ("int32 with -1", 20, [x.astype(np.int32) - 1 for x in pair]),
    ):
        row(f"ARI, 1e6 {kind}", ari, "scikit-learn", sklearn, target, inputs)
    row("ARI, 150 rows", ari, "scikit-learn", sklearn, 10, labels(150, 3))
    row("ARI, 150 rows", ari, "genieclust", genieclust, None, labels(150, 3))


def information():
    for groups, target in (1000, 2), (100, 4):
        title = f"Exact AMI, 1e6, {groups:,} skewed groups"
        row(title, ami, "FastAMI (sampled)", fastami, target, labels(10**6, groups, 0.7))


def text():
    names = np.array([f"cell_type_{i}" for i in range(100)])
    truth, pred = (names[x] for x in labels(2 * 10**6, 100))
    frame = pd.DataFrame({"truth": truth, "pred": pred})

    def group_by(*_):
        frame.groupby(["truth", "pred"]).size()

    row("ARI, 2e6 pandas strings", ari, "bare group-by", group_by, 0.8, (frame.truth, frame.pred))
    for kind, pair in ("lists", (truth.tolist(), pred.tolist())), ("`<U` arrays", (truth, pred)):
        row(f"ARI, 2e6 strings in {kind}", ari, "scikit-learn", sklearn, 8, pair)


def report():
    def printed(truth, pred):
        return str(cs.evaluate(truth, pred))

    shapes = (1, 10, 0), (1, 100, 0.7), (1, 1000, 0.7), (10, 1000, 0), (5, 10**6, 0.7)
    for millions, groups, skew in shapes:
        title = f"Printed report, {millions}e6, {groups:,}{' skewed' * bool(skew)} groups"
        inputs = labels(millions * 10**6, groups, skew)
        row(title.replace("10e6", "1e7"), printed, "scikit-learn's ARI", sklearn, 0.5, inputs)


def chance():
    cases = json.loads((Path(__file__).parents[1] / "tests/data/chance.json").read_text())
    keys = "cluster_sizes", "class_sizes"
    works = [partial(expected_misplaced, *(tuple(np.array(x[k]).T) for k in keys)) for x in cases]
    slowest = works[np.argmax(race(*works, rounds=1))]
    title = f"Chance purity, the slowest of {len(works)} shapes"
    row(title, slowest, "scikit-learn's ARI on 1e6", partial(sklearn, *labels(10**6, 100)), 1)


def command():
    def ours(path):
        run("-m", "clusterscore", "score", path, "--truth", "truth", "--pred", "pred")

    with tempfile.TemporaryDirectory() as folder:
        for n, name, script, target in (
            (150, "pandas + scikit-learn", SCRIPT, 3),
            (10**6, "pandas + scikit-learn", SCRIPT, 20),
            (10**7, "bare DuckDB", GROUP_BY, 0.5),
        ):
            path = write_file(Path(folder, "labels.csv"), n)
            title = f"The whole command, CSV of {n:,} rows"
            row(title, ours, name, partial(run, "-c", script), target, [path])


def choose():
    truth, rng = labels(10**6, 20, 0.7)[0], np.random.default_rng(1)
    preds = {
        f"k{k}": np.where(rng.random(10**6) < 0.7, truth % k, rng.integers(k, size=10**6))
        for k in range(8, 33)
    }
    row(
        "`compare`, 25 columns of 1e6, printed",
        lambda: str(cs.compare(truth, preds)),
        "a loop of scikit-learn's ARI",
        lambda: [sklearn(truth, pred) for pred in preds.values()],
        3,
    )
    leaves = labels(20_000, 10)[0]
    tree = linkage(rng.normal(size=(10, 4))[leaves] * 2 + rng.normal(size=(20_000, 4)), "ward")
    row(
        "Every cut of a 20,000-leaf tree",
        lambda: cs.sweep(leaves, tree),
        "100 cuts by `fcluster` + ARI",
        lambda: [sklearn(leaves, fcluster(tree, k, "maxclust")) for k in range(1, 101)],
        1,
    )


if __name__ == "__main__":
    parts = {
        "arrays": arrays,
        "ami": information,
        "text": text,
        "report": report,
        "chance": chance,
        "command": command,
        "choose": choose,
    }
    print("| Workload | clusterscore | Peer | Ratio | Target |\n|---|--:|--:|--:|--:|")
    for name in sys.argv[1:] or parts:
        parts[name]()
