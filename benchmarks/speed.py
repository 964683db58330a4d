"""Each workload beside its peer, as a Markdown table. Needs the bench extra.

python benchmarks/speed.py [arrays] [ami] [text] [report] [chance] [command] [choose]
                           [entities] [studies] [overlaps] [matching] [wide] [links] [partial]
"""

import json
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import duckdb
import igraph
import numpy as np
import pandas as pd
from fastami import adjusted_mutual_info_mc as fastami
from genieclust.compare_partitions import adjusted_rand_score as genieclust
from genieclust.compare_partitions import normalized_pivoted_accuracy
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import adjusted_mutual_info_score, pair_confusion_matrix
from sklearn.metrics import adjusted_rand_score as sklearn
from workloads import (
    covers,
    generated,
    labels,
    race,
    records,
    run,
    scored_links,
    seconds,
    write_file,
)

import clusterscore as cs
from clusterscore.chance.purity import expected_misplaced
from clusterscore.metrics import adjusted_mutual_info_score as ami
from clusterscore.metrics import adjusted_rand_score as ari
from clusterscore.metrics import matched_accuracy_score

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
JOIN = """
import sys, duckdb
joined = f"'{sys.argv[1]}' a FULL JOIN '{sys.argv[2]}' b USING (id)"
duckdb.sql(f"SELECT a.truth, b.pred, count(*) FROM {joined} GROUP BY ALL").fetchall()
"""
PAIR_COUNTS = """
WITH cells AS MATERIALIZED (SELECT truth, pred, count(*) AS n FROM '{}' GROUP BY ALL)
SELECT (SELECT sum(n * (n - 1)) FROM cells),
       (SELECT sum(n * (n - 1)) FROM (SELECT sum(n)::BIGINT AS n FROM cells GROUP BY truth)),
       (SELECT sum(n * (n - 1)) FROM (SELECT sum(n)::BIGINT AS n FROM cells GROUP BY pred))
"""
FIVE_CUTS = """
import sys, numpy as np, pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import pair_confusion_matrix
items, links = map(pd.read_parquet, sys.argv[1:])
ids = pd.Index(items.id)
left, right = ids.get_indexer(links.left), ids.get_indexer(links.right)
for x in links.score.quantile([0.1, 0.3, 0.5, 0.7, 0.9]):
    kept = (links.score > x).to_numpy()
    graph = coo_array((np.ones(kept.sum()), (left[kept], right[kept])), (len(ids),) * 2)
    pair_confusion_matrix(items.truth, connected_components(graph, directed=False)[1])
"""


def row(workload, ours, peer_name, peer, target, inputs=()):
    """`target` is the least ratio of the peer's time to ours; None where there is none."""
    mine, theirs = race(partial(ours, *inputs), partial(peer, *inputs))
    cells = workload, seconds(mine), f"{peer_name} {seconds(theirs)}", f"{theirs / mine:.3g}"
    print("|", " | ".join(cells), "|", flush=True)
    if target and theirs / mine < target:
        print(f"The row above misses its target of {target:g}.", file=sys.stderr)


def arrays():
    for groups, target in (10, 3), (100, 3), (1000, 2):
        title = f"ARI, 1e7 int64, {groups:,} groups"
        row(title, ari, "genieclust", genieclust, target, labels(10**7, groups))
    many = labels(5 * 10**6, 10**6, 0.7)
    lists = [x.tolist() for x in many]  # what igraph reads fastest
    peer = partial(igraph.compare_communities, *lists, "adjusted_rand")
    row("ARI, 5e6, 1e6 skewed groups", partial(ari, *many), "igraph", peer, 8)
    pair, ids = labels(10**6, 100), np.random.default_rng(0).integers(2**63, size=100)
    for kind, target, inputs in (
        ("64-bit ids", 3, [ids[x] for x in pair]),
        ("whole floats", 8, [x.astype(float) for x in pair]),
        ("int32 with -1", 20, [x.astype(np.int32) - 1 for x in pair]),
    ):
        row(f"ARI, 1e6 {kind}", ari, "scikit-learn", sklearn, target, inputs)

    row("ARI, 150 rows", ari, "genieclust", genieclust, None, labels(150, 3))


def information():
    for groups, target in (1000, 10), (100, 10):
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
        row(title.replace("10e6", "1e7"), printed, "scikit-learn's ARI", sklearn, 2, inputs)
    inputs, sizes = labels(10**6, 100, 0.7), np.random.default_rng(0).lognormal(0, 1.5, 10**6)
    row(
        "Printed report with sizes, 1e6, 100 skewed groups",
        lambda *pair: str(cs.evaluate(*pair, weights=sizes)),
        "scikit-learn's AMI",
        adjusted_mutual_info_score,
        2,
        inputs,
    )


def chance():
    cases = json.loads((Path(__file__).parents[1] / "tests/data/chance.json").read_text())
    keys = "cluster_sizes", "class_sizes"
    works = [partial(expected_misplaced, *(tuple(np.array(x[k]).T) for k in keys)) for x in cases]
    for n, k, power in product((10**5, 10**6, 10**7), (24, 60), (0.7, 1.2)):  # two equal classes
        sizes = np.bincount(labels(n, k, power)[0])
        halves = np.array([n // 2]), np.array([2])
        works.append(partial(expected_misplaced, np.unique(sizes, return_counts=True), halves))
    slowest = works[np.argmax(race(*works, rounds=1))]
    title = f"Chance purity, the slowest of {len(works)} shapes"
    row(title, slowest, "scikit-learn's ARI on 1e6", partial(sklearn, *labels(10**6, 100)), 1)


def command():
    def ours(*args):
        run("-m", "clusterscore", "score", *args, "--truth", "truth", "--pred", "pred")

    with tempfile.TemporaryDirectory() as folder:
        for n, name, script, target in (
            (150, "pandas + scikit-learn", SCRIPT, 3),
            (10**6, "pandas + scikit-learn", SCRIPT, 20),
            (10**7, "bare DuckDB", GROUP_BY, 0.5),
        ):
            path = write_file(Path(folder, "labels.csv"), n)
            title = f"The whole command, CSV of {n:,} rows"
            row(title, ours, name, partial(run, "-c", script), target, [path])
        first, second = write_file(f"{folder}/a.csv", 5 * 10**6), f"{folder}/b.csv"
        shuffled = f"FROM ({generated(5 * 10**6)}) ORDER BY hash(id)"
        duckdb.execute(f"COPY ({shuffled}) TO '{second}'")
        title = "The whole command, two CSVs of 5e6 rows joined on a text id"
        row(
            title,
            partial(ours, "--id", "id"),
            "bare DuckDB",
            partial(run, "-c", JOIN),
            0.6,
            [first, second],
        )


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
    for groups, skew in (2, 0), (300, 0.7), (30_000, 0.7), (10**6, 0):
        truth = labels(10**6, groups, skew)[0]
        three = [
            np.where(rng.random(10**6) < p, truth, rng.permutation(truth)) for p in (0.7, 0.69, 0.5)
        ]
        row(
            f"`compare`, 3 columns of 1e6, {groups:,} groups, printed",
            lambda *pair: str(cs.compare(*pair)),
            "3 of scikit-learn's ARI",
            lambda truth, preds: [sklearn(truth, pred) for pred in preds],
            2,
            (truth, three),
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


def entities():
    from er_evaluation.estimators import pairwise_precision_estimator

    with tempfile.TemporaryDirectory() as folder:
        duckdb.execute(f"COPY ({records(10**7)}) TO '{folder}/a.parquet'")
        row(
            "Printed report, Parquet of 1e7 rows in 3.3e6 classes",
            lambda path: str(cs.evaluate("truth", "pred", data=path)),
            "pair counts in SQL",
            lambda path: duckdb.connect().sql(PAIR_COUNTS.format(path)).fetchall(),
            0.5,
            [f"{folder}/a.parquet"],
        )
    n, rng = 10**6, np.random.default_rng(0)
    truth, left, right, scores = scored_links(n)

    def five_cuts():
        for kept in (scores > x for x in np.quantile(scores, [0.1, 0.3, 0.5, 0.7, 0.9])):
            graph = coo_array((np.ones(kept.sum()), (left[kept], right[kept])), (n, n))
            pair_confusion_matrix(truth, connected_components(graph, directed=False)[1])

    row(
        "Every threshold of 1e6 links on 1e6 ids",
        lambda: cs.sweep(truth, cs.links(left, right, scores)).best_threshold,
        "5 cuts by SciPy and scikit-learn",
        five_cuts,
        1,
    )
    pred = pd.Series(np.where(rng.random(n) < 0.9, truth, rng.permutation(truth)))
    sample = pd.Series(truth)[np.isin(truth, rng.choice(n // 3, 400, replace=False))]
    column = sample.reindex(pred.index)
    row(
        "Sampled truth, 1e6 rows, 400 classes, six estimates",
        lambda: cs.evaluate(column, pred, sample="classes").to_metrics(),
        "ER-Evaluation's pair precision",
        lambda: pairwise_precision_estimator(pred, sample, weights="uniform"),
        10,
    )


def studies():
    n, rng = 10_000 * 150, np.random.default_rng(0)
    truth, pred = labels(n, 3)
    frame = pd.DataFrame(
        {"set": rng.permutation(np.arange(n) // 150), "truth": truth, "pred": pred}
    )
    study = partial(cs.benchmark, "truth", "pred", data=frame, per="set")
    row(
        '`benchmark(...)["ari"]`, 10,000 datasets of 150 rows',
        lambda: study()["ari"],
        "genieclust by group",
        lambda: [genieclust(truth[i], pred[i]) for i in frame.groupby("set").indices.values()],
        3,
    )
    row(
        "The same, printed with chance purity",
        lambda: str(study()),
        "scikit-learn's ARI by group",
        lambda: frame.groupby("set").apply(lambda x: sklearn(x.truth, x.pred)),
        2,
    )


def overlaps():
    import networkit
    from clusim import clustering, sim

    def clusim(*sides):
        return sim.omega_index(*(clustering.Clustering().from_cluster_list(x) for x in sides))

    row(
        "Omega, 1e4 items in lists",
        lambda *x: cs.overlap(*x).omega,
        "clusim",
        clusim,
        20,
        covers(10**4),
    )
    sides, graph = covers(10**5), networkit.Graph(10**5)

    def built(groups):
        cover = networkit.Cover(10**5)
        cover.setUpperBound(len(groups))
        for i, group in enumerate(groups):
            for member in group:
                cover.addToSubset(i, member)
        return cover

    distance = networkit.community.OverlappingNMIDistance().getDissimilarity
    peer = partial(distance, graph, *map(built, sides))
    row(
        "Overlapping NMI, 1e5 items in lists",
        lambda: cs.overlap(*sides).onmi,
        "NetworKit, covers built",
        peer,
        5,
    )


def matching():
    for n, groups, right, target in (
        (50_000, 100, 0.4, 1),
        (10**6, 10, 0.7, 2),
        (10**6, 1000, 0.2, 1.5),
        (10**6, 1000, 0, 1),
    ):
        title = f"Matched accuracy, {n:,} rows, {groups:,} groups, {right:.0%} follow their class"
        inputs = labels(n, groups, follow=right)
        row(
            title, matched_accuracy_score, "genieclust", normalized_pivoted_accuracy, target, inputs
        )


def wide():
    truth = labels(3000, 12)[0]
    rng = np.random.default_rng(1)
    columns = {
        f"m{i % 4}_{i}": np.where(rng.random(3000) < 0.7, truth, rng.integers(12, size=3000))
        for i in range(200)
    }
    frame = pd.DataFrame({"truth": truth, **columns})
    methods = {f"m{i}": [name for name in columns if name[1] == str(i)][:10] for i in range(4)}

    def loop(read, path):
        table = read(path)
        return [sklearn(table.truth, table[name]) for name in columns]

    def study(data):
        return str(cs.benchmark("truth", methods, data=data))

    with tempfile.TemporaryDirectory() as folder:
        frame.to_parquet(f"{folder}/Parquet")
        frame.to_csv(f"{folder}/CSV", index=False)
        for form, read in ("Parquet", pd.read_parquet), ("CSV", pd.read_csv):
            path = f"{folder}/{form}"
            row(
                f"`compare`, printed, 200 columns of 3,000 rows in {form}",
                lambda path: str(cs.compare("truth", "m*", data=path)),
                "pandas and a loop of scikit-learn's ARI",
                partial(loop, read),
                2,
                [path],
            )
            title = f"`benchmark`, printed, 40 runs from that {form} file"
            row(title, partial(study, path), "our time from pandas", partial(study, frame), 0.5)


def links():
    truth, left, right, scores = scored_links(10**6)
    ids = np.char.add("record", np.arange(10**6).astype(str))
    with tempfile.TemporaryDirectory() as folder:
        paths = f"{folder}/items.parquet", f"{folder}/links.parquet"
        pd.DataFrame({"id": ids, "truth": truth}).to_parquet(paths[0])
        pd.DataFrame({"left": ids[left], "right": ids[right], "score": scores}).to_parquet(paths[1])
        options = "--truth truth --truth-id id --pred score --pred-id left --pred-id right"
        row(
            "The `sweep` command, 1e6 links with text ids in Parquet",
            partial(run, "-m", "clusterscore", "sweep", *options.split()),
            "pandas, and 5 cuts by SciPy and scikit-learn",
            partial(run, "-c", FIVE_CUTS),
            2,
            paths,
        )
        scored = write_file(f"{folder}/a.parquet", 10**6), "--truth", "truth", "--pred", "pred"
        row(
            "The `overlap` command, 1e6 rows",
            partial(run, "-m", "clusterscore", "overlap", "--id", "id"),
            "our `score` command",
            partial(run, "-m", "clusterscore", "score"),
            0.4,
            scored,
        )
    row(
        "JSON, 3e6 rows in 1e6 groups",
        lambda *pair: cs.evaluate(*pair).to_dict(),
        "scikit-learn's ARI",
        sklearn,
        1,
        labels(3 * 10**6, 10**6),
    )


def partial_truth():
    truth, pred = labels(10**7, 1000, 0.7)

    def audit():
        sheet = {x.id: truth[x.id] for x in cs.to_label(pred, 500, rng=0)}
        return str(cs.evaluate(sheet, pred, sample="within_clusters"))

    title = "`to_label` and the estimate from its sheet, 1e7 rows"
    row(title, audit, "our report on the whole truth", lambda: str(cs.evaluate(truth, pred)), 0.5)
    segments = np.random.default_rng(1).integers(50, size=10**6)
    row(
        "Printed report with 50 segments, 1e6 rows",
        lambda *pair: str(cs.evaluate(*pair, segments=segments)),
        "our report without them",
        lambda *pair: str(cs.evaluate(*pair)),
        0.3,
        labels(10**6, 100, 0.7),
    )
    entity, left, right, scores = scored_links(10**6)
    judged = left[: 10**5], right[: 10**5], (entity[left] == entity[right])[: 10**5]
    row(
        "`sweep` against 1e5 judged pairs, 1e6 links",
        lambda: str(cs.sweep(cs.judged(*judged), cs.links(left, right, scores))),
        "our sweep against a whole truth",
        lambda: str(cs.sweep(entity, cs.links(left, right, scores))),
        0.7,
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
        "entities": entities,
        "studies": studies,
        "overlaps": overlaps,
        "matching": matching,
        "wide": wide,
        "links": links,
        "partial": partial_truth,
    }
    print("| Workload | clusterscore | Peer | Ratio |\n|---|--:|--:|--:|")
    for name in sys.argv[1:] or parts:
        parts[name]()
