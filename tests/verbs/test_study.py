import csv
import io
import itertools
import shutil
import subprocess

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import HOSTILE, noisy
from sklearn.metrics import adjusted_rand_score

import clusterscore as cs
from clusterscore.stats.verdicts import across_datasets


def frame(datasets=3, n=60, seed=0):
    rng, size = np.random.default_rng(seed), datasets * n
    truth = rng.integers(3, size=size)
    follows = {
        "good_1": 0.9,
        "good_2": 0.9,
        "good_3": 0.9,
        "poor_1": 0.3,
        "poor_2": 0.3,
        "poor_3": 0.3,
    }
    runs = {
        x: np.where(rng.random(size) < p, truth, rng.integers(3, size=size))
        for x, p in follows.items()
    }
    return pd.DataFrame({"set": rng.permutation(np.arange(size) % datasets), "truth": truth} | runs)


METHODS = {"poor": "poor_*", "good": "good_*"}
ROWS = st.lists(
    st.tuples(
        st.sampled_from("xyz"),
        st.sampled_from(["a", "b", "c", None]),
        st.sampled_from([0, 1, 2, -1, -2]),
    ),
    max_size=25,
)


@settings(max_examples=30)
@given(
    ROWS,
    st.sampled_from([None, "cluster", "singletons", "drop"]),
    st.sampled_from([None, "counts", "sizes"]),
)
def test_a_stack_equals_scoring_each_data_set(rows, policy, weights_are):
    data = pd.DataFrame([*rows, *((x, "a", 0) for x in "xyz")], columns=["set", "truth", "pred"])
    data["w"] = np.arange(len(data)) % 3 + 1
    options = {
        "unassigned": policy,
        "sample": "rows",
        "weights": weights_are and "w",
        "weights_are": weights_are,
    }
    study = cs.benchmark("truth", "pred", data=data, per="set", **options)
    reports = [cs.evaluate("truth", "pred", data=own, **options) for _, own in data.groupby("set")]
    for name in cs.MEASURES:
        assert study[name][0] == pytest.approx([report[name] for report in reports], abs=1e-12), (
            name
        )
    assert [(x["n"], x["k"]) for x in study.to_rows()] == [(x.n, x.k) for x in reports]
    assert study["chance"][0] == pytest.approx([x.chance() for x in reports], abs=1e-9)


def test_every_way_of_giving_data_sets_agrees(tmp_path):
    data = frame()
    parts = {str(name): own for name, own in data.groupby("set")}
    for name, own in parts.items():
        own.to_csv(tmp_path / f"{name}.csv", index=False)
    nested = {
        x: {m: [own[f"{m}_{i}"].tolist() for i in "123"] for m in METHODS}
        for x, own in parts.items()
    }
    studies = [
        cs.benchmark("truth", METHODS, data=x, per="set")
        for x in (data, pl.from_pandas(data).lazy(), duckdb.from_df(data))
    ]
    studies += [cs.benchmark("truth", METHODS, data=x) for x in (parts, sorted(tmp_path.iterdir()))]
    studies.append(cs.benchmark({x: own.truth.tolist() for x, own in parts.items()}, nested))
    expected = [
        [
            np.mean([adjusted_rand_score(x.truth, x[f"{m}_{i}"]) for i in "123"])
            for x in parts.values()
        ]
        for m in ("good", "poor")
    ]
    stability = np.mean(
        [
            adjusted_rand_score(x[f"good_{i}"], x[f"good_{j}"])
            for x in parts.values()
            for i, j in ("12", "13", "23")
        ]
    )
    for study in studies:
        np.testing.assert_allclose(study["ari"], expected)
        assert (study.best, study.datasets, study.methods[0].wins) == ("good", ["0", "1", "2"], 3)
        assert study.methods[0].stability == pytest.approx(stability)


@pytest.mark.parametrize("methods", [2, 20])
def test_a_method_that_is_among_the_best_is_seldom_called_worse(methods):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(300):
        scores = rng.normal(size=(methods, 9)) * rng.uniform(0.2, 3, (methods, 1))
        alarms += across_datasets(scores)[0] <= 0.05
    assert alarms / 300 <= 0.07


def test_p_values_equal_a_count_over_every_flip():
    scores = np.random.default_rng(0).normal(size=(3, 7)) + np.arange(3)[:, None]

    def statistic(j, signs):
        return max(
            ((x - scores[j]) * signs).sum() / np.linalg.norm(x - scores[j])
            for x in np.delete(scores, j, 0)
        )

    flips = list(itertools.product([1, -1], repeat=7))
    shares = [np.mean([statistic(j, x) >= statistic(j, 1) - 1e-9 for x in flips]) for j in range(3)]
    assert across_datasets(scores) == pytest.approx(np.minimum(2 * np.array(shares), 1))


def test_the_three_verdicts_are_kept_apart():
    many = cs.benchmark("truth", METHODS, data=frame(8), per="set")
    poor = many.methods[1]
    assert (poor.tied, poor.p_value, poor.losses, poor.rank) == (False, 2 / 2**8, 8, 2)
    assert "†" in many.to_markdown()
    few = cs.benchmark("truth", METHODS, data=frame(2, 3000), per="set")
    assert (few.methods[1].tied, "only to these 2 datasets" in few.summary()) == (False, True)
    once = cs.benchmark("truth", ["good_1", "poor_1"], data=frame(2), per="set")
    assert (once.methods[1].tied, "poor_1 was not tested" in once.summary()) == (None, True)


@pytest.mark.parametrize("by", ["ari", "matched_accuracy"])
def test_one_item_in_a_thousand_is_not_significant(by):
    truth, first = noisy(1000, 4)
    second = first.copy()
    second[np.flatnonzero(first == truth)[0]] ^= 1
    study = cs.benchmark({"d": truth}, {"d": {"a": [first] * 5, "b": [second] * 5}}, by=by)
    assert study.methods[1].verdict == "not significantly worse"


@pytest.mark.parametrize("policy", [None, "cluster", "singletons"])
def test_stability_follows_the_policy_for_noise(policy):
    truth, first = noisy(90, 4)
    second = noisy(90, 4, 0.5)[1]
    study = cs.benchmark(truth, {"m": [first - 2, second - 2]}, unassigned=policy)
    assert study.methods[0].stability == pytest.approx(
        cs.diff(first - 2, second - 2, unassigned=policy).ari
    )


def test_parts_are_scored_separately_and_averaged(write, run, run_json):
    words = {"bank": ("111222", "111222"), "bat": ("111222", "222111"), "seal": ("1122", "1212")}
    rows = [f"{x},{t},{p}\n" for x, both in words.items() for t, p in zip(*both, strict=True)]
    args = (
        "score",
        write("word,t,p\n" + "".join(rows)),
        "--truth",
        "t",
        "--pred",
        "p",
        "--per",
        "word",
    )
    assert [
        run_json(*args, "--average", x)["methods"][0]["mean"] for x in ("datasets", "items")
    ] == [0.5, 0.625]
    code, out, _ = run(*args, "--average", "items", "--require", "ari>=0.6")
    assert (code, "each scored separately" in out, "--segments" in out) == (0, True, True)


def test_the_wide_table_marks_the_best_and_the_second():
    study = cs.benchmark("truth", ["good_1", "good_2", "poor_1"], data=frame(2), per="set")
    rows = list(csv.DictReader(io.StringIO(study.to_csv(["ari", "nmi"], wide=True, percent=True))))
    assert [row["Mean ARI mark"] for row in rows] == ["best", "second", ""]
    assert rows[0]["1 NMI"] == f"{100 * study['nmi'][0, 1]:.1f}"
    latex = study.to_latex(["ari", "nmi"], wide=True)
    assert (latex.count("\\underline"), latex.count("\\multicolumn{2}")) == (6, 3)


def test_control_characters_do_not_reach_a_terminal_in_a_table():
    study = cs.benchmark({"d\x1b": [0, 1]}, {"d\x1b": {"a\x1b[31m": [0, 1]}})
    assert "\x1b" not in study.to_csv() + study.to_markdown() + study.to_latex()


def test_k_means_ties_with_itself():
    from sklearn.cluster import KMeans
    from sklearn.datasets import load_digits

    x, y = load_digits(return_X_y=True)
    runs = [KMeans(10, n_init=1, random_state=seed).fit_predict(x) for seed in range(16)]
    assert cs.benchmark({"digits": y}, {"digits": {"a": runs[:8], "b": runs[8:]}}).methods[1].tied


def test_nothing_is_averaged_in_silently():
    data = frame()
    blank = data.assign(truth=data.truth.where(data.set != 1))
    study = cs.benchmark("truth", METHODS, data=blank, per="set")
    assert (study.datasets, study.left_out, study.notes[0].code) == (["0", "2"], ["1"], "no_truth")
    gaps = data.assign(good_1=data.good_1.where(data.set != 1))
    apart = {"a": data, "b": data.drop(columns="good_1")}
    for inputs in {"data": gaps, "per": "set"}, {"data": apart}:
        study = cs.benchmark("truth", ["good_1", "poor_1"], **inputs)
        assert (study.best, study.methods[1].mean, study.notes[0].code) == (
            "poor_1",
            None,
            "not_ranked",
        )
        assert [x is None for x in study.to_dict()["scores"]["ari"][1][:2]] == [False, True]
        assert "dash" in study.to_markdown()
        assert "not ranked" in study.to_html()


def test_the_rules_on_k_and_on_noise_hold():
    data = frame().assign(fine=np.arange(180), one=0)
    with pytest.raises(cs.InputError, match="different numbers of clusters"):
        cs.benchmark("truth", ["good_1", "fine"], data=data, per="set", by="homogeneity")
    for by in "pair_f1", "matched_accuracy":
        with pytest.raises(cs.InputError, match="one big cluster"):
            cs.benchmark("truth", ["one", "fine"], data=data, per="set", by=by)
    shy = {"shy": [0] * 6 + [-1] * 6, "bold": [0] * 5 + [2] + [1] * 6}
    with pytest.raises(cs.InputError, match="depends on how outliers"):
        cs.benchmark({"a": [0] * 6 + [1] * 6}, {"a": shy})


def hostile():
    truth, pred = noisy(60, 3)
    runs = {
        name: [pred, np.roll(pred, i)] for i, name in enumerate([*HOSTILE[:4], "a|b & 5% \\x_{~}"])
    }
    return cs.benchmark({"#1": truth, "[b]": truth}, {"#1": runs, "[b]": runs})


def test_names_stay_text_in_a_table():
    study = hostile()
    rows = list(csv.DictReader(io.StringIO(study.to_csv(["ari", "purity"]))))
    assert {row["measure"] for row in rows} == {"ARI", "Purity", "Purity by chance", "k"}
    assert "'=1+1" in {row["Method"] for row in rows}
    assert (float(rows[0]["#1"]), rows[0]["Mean mark"]) == (study["ari"][0, 0], "best")
    assert all(x in study.to_markdown() for x in ("\\<b\\>x", "a\\|b", "**0.", " ± "))
    assert "\\$5\\_to\\_\\$10" in study.to_latex()


def test_the_latex_compiles(tmp_path, need):
    need(shutil.which("pdflatex"), "pdflatex")
    document = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n%s\\end{document}"
    (tmp_path / "paper.tex").write_text(
        document % "".join(hostile().to_latex(["ari", "nmi"], wide=x) for x in (False, True))
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


def test_the_commands(run, run_json, tmp_path):
    frame().to_csv(path := tmp_path / "runs.csv", index=False)
    args = (
        "benchmark",
        path,
        "--truth",
        "truth",
        "--per",
        "set",
        "--method",
        "good",
        "good_*",
        "--pred",
        "poor_1",
    )
    found = run_json(*args, "--show", "nmi")
    assert ([x["name"] for x in found["methods"]], list(found["scores"]), len(found["runs"])) == (
        ["good", "poor_1"],
        ["ari", "nmi"],
        12,
    )
    assert [run(*args, "--require", f"ari>{x}")[0] for x in (0.5, 0.99)] == [0, 1]
    table = run(
        "compare", path, "--truth", "truth", "--pred", "*_1", "--show", "nmi", "--table", "markdown"
    )[1]
    assert table.startswith("| Clustering | k | NMI |")


def test_no_run_weight_or_data_set_is_lost():
    data = frame().assign(fine=np.arange(180))
    assert "Skipped the column 'fine'" in str(cs.benchmark("truth", data=data, per="set"))
    weighted = cs.benchmark(
        "truth", METHODS, data=data.assign(w=data.set > 0), per="set", weights="w"
    )
    assert weighted.left_out == ["0"]
    for methods in {"m": ["good_1", 4]}, ["good_1", {"good_1": "good_2"}]:
        with pytest.raises(cs.InputError, match=r"matches 4|Two methods"):
            cs.benchmark("truth", methods, data=data)
    with pytest.raises(cs.InputError, match="an entry for each dataset"):
        cs.benchmark({"a": [0, 1]}, {"a": {"m": [0, 1]}}, weights={"b": [1, 1]})


def test_of_equal_methods_the_one_with_fewer_clusters_is_best():
    methods = {"apart": [0, 1, 2, 3], "together": [0, 0, 0, 0]}  # both have an ARI of 0
    assert cs.benchmark({"d": [0, 0, 1, 1]}, {"d": methods}).best == "together"


def test_among_many_equal_methods_with_seeds_none_is_called_worse():
    rng = np.random.default_rng(0)
    alarms = 0
    for _ in range(12):
        truth = rng.integers(3, size=200)
        runs = np.where(rng.random((15, 6, 200)) < 0.7, truth, rng.integers(3, size=(15, 6, 200)))
        study = cs.benchmark({"d": truth}, {"d": dict(enumerate(runs))})
        alarms += any(method.tied is False for method in study.methods)
    assert alarms <= 1
