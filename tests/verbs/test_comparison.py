import numpy as np
import pandas as pd
import pytest
from oracles import IRIS, codes, noisy
from sklearn.metrics import adjusted_rand_score

import clusterscore as cs
from clusterscore.files.workspace import Workspace


def test_iris():
    ranking = cs.compare("species", "k*", data=IRIS)
    assert [row.name for row in ranking.clusterings] == ["k3", "k4", "k6", "k2", "k10", "k30"]
    assert [row.tied for row in ranking.clusterings] == [True, True, False, False, False, None]
    assert "'k30' (k = 30)" in next(
        note.message for note in ranking.notes if note.code == "purity_differs"
    )
    assert "(0.759), but its lead over k4 is not statistically significant" in ranking.summary()
    found = ranking.to_dict()
    assert list(found)[:6] == ["schema", "by", "best", "n", "notes", "clusterings"]
    assert list(found["clusterings"][0]) == [
        "name",
        "k",
        "scores",
        "chance",
        "difference",
        "se",
        "tied",
        "verdict",
    ]


def test_the_error_is_the_jackknife_of_the_difference():
    (truth, first), second = noisy(80, 3, 0.8), noisy(80, 3, 0.4)[1]
    values = [
        adjusted_rand_score(np.delete(truth, i), np.delete(first, i))
        - adjusted_rand_score(np.delete(truth, i), np.delete(second, i))
        for i in range(80)
    ]
    row = cs.compare([*truth, None], {"a": [*first, 0], "b": [*second, 1]}).clusterings[1]
    assert row.se == pytest.approx(np.sqrt(79 * np.var(values)))
    assert row.difference == pytest.approx(
        adjusted_rand_score(truth, second) - adjusted_rand_score(truth, first)
    )


@pytest.mark.parametrize(("methods", "runs"), [(2, 400), (25, 400)])
def test_equal_methods_are_seldom_called_worse(methods, runs):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(runs):
        truth = rng.integers(4, size=500)
        preds = np.where(
            rng.random((methods, 500)) < 0.7, truth, rng.integers(4, size=(methods, 500))
        )
        alarms += not all(row.tied for row in cs.compare(truth, list(preds)).clusterings)
    assert 0.01 <= alarms / runs <= 0.09


@pytest.mark.parametrize("name", cs.MEASURES)
def test_only_fair_measures_rank_across_k(name):
    if cs.MEASURES[name].ranks_across_k:
        assert cs.compare("species", ["k30", "k3"], data=IRIS, by=name).best == "k3"
    else:
        with pytest.raises(cs.InputError, match=r"(?s)different numbers of clusters.*by='ari'"):
            cs.compare("species", ["k30", "k3"], data=IRIS, by=name)
    truth, good = noisy(200, 3, 0.9)
    good = np.where(truth == 0, 0, np.maximum(good, 1))  # one class is found exactly
    assert cs.compare(truth, {"bad": noisy(200, 3, 0.2)[1], "good": good}, by=name).best == "good"


def test_a_note_when_chance_levels_would_change_the_winner():
    truth = np.arange(100) // 20
    equal = np.arange(100) % 10
    equal[[0, 1, 2, 3, 20, 21, 22, 23]], equal[[10, 11, 12, 13, 30, 31, 32, 33]] = 0, 1
    equal[[40, 41, 42, 43, 60, 61, 62, 63]] = [2, 2, 2, 2, 3, 3, 3, 3]
    uneven = np.minimum(np.arange(100), 9)
    ranking = cs.compare(truth, {"equal": equal, "uneven": uneven}, by="purity")
    assert (ranking.best, "chance_differs" in codes(ranking)) == ("equal", True)
    assert ranking.clusterings[1].se is ranking.clusterings[1].tied is None


def test_the_same_partition_is_noticed_and_an_equal_score_is_not():
    truth = [0, 0, 0, 1, 1, 1]
    assert "same_partition" in codes(cs.compare(truth, [[0, 0, 1, 1, 1, 1], list("bbaaaa")]))
    assert "same_partition" not in codes(
        cs.compare(truth, [[0, 0, 1, 1, 1, 1], [1, 0, 0, 1, 1, 1]])
    )


def test_noise_that_changes_the_winner_or_the_rows_is_refused():
    truth = [0] * 6 + [1] * 6
    preds = {"shy": [0] * 6 + [-1] * 6, "bold": [0] * 5 + [2] + [1] * 6}
    with pytest.raises(
        cs.InputError, match=r"(?s)'cluster'.*'shy' wins.*'singletons'.*'bold' wins"
    ):
        cs.compare(truth, preds)
    with pytest.raises(cs.InputError, match=r"(?s)different rows.*6 rows would be dropped"):
        cs.compare(truth, preds, unassigned="drop")
    assert cs.compare(truth, preds, unassigned="singletons").best == "bold"
    assert cs.compare(truth, [preds["shy"], [3] * 6 + [None] * 6], unassigned="drop").n == 6


def test_counts_give_the_ties_of_repeated_rows_and_sizes_give_the_reason_for_none():
    (truth, first), second = noisy(200, 3), noisy(200, 3, 0.5)[1]
    sized = cs.compare(truth, [first, second], weights=[2] * 200, weights_are="sizes")
    assert {row.tied for row in sized.clusterings} == {None}
    assert "weights are sizes" in sized.notes[0].message
    counted = cs.compare(truth, [first, second], weights=[2] * 200, weights_are="counts")
    repeated = cs.compare(truth.repeat(2), [first.repeat(2), second.repeat(2)])
    assert counted.clusterings == repeated.clusterings


def test_several_files_and_default_columns(write, run_json):
    truth = write("id,label\n1,a\n2,a\n3,b\n4,b\n", "truth.csv")
    first = write("id,bin,score\n4,2,0.9\n3,2,0.8\n2,1,0.7\n1,1,0.6\n", "first.csv")
    second = write("id,bin,other\n1,1,1\n2,2,1\n3,2,1\n4,2,1\n5,2,1\n", "second.csv")
    found = run_json("compare", truth, first, second)
    assert [row["name"] for row in found["clusterings"]] == ["first.csv", "other", "second.csv:bin"]
    vectors = [
        write(text, name)
        for name, text in {"t": "1\n1\n2\n", "a": "1\n2\n2\n", "b": "5\n5\n6\n"}.items()
    ]
    assert run_json("compare", *vectors)["best"] == "b"


def test_a_file_is_read_once(monkeypatch):
    monkeypatch.setattr("clusterscore.files.text.delimited.SMALL", 0)
    hold, reads = Workspace.hold, []

    def watch(self, relation):
        reads.append("read_csv" in relation.sql_query())
        return hold(self, relation)

    monkeypatch.setattr(Workspace, "hold", watch)
    cs.compare("species", "k*", data=IRIS)
    assert sum(reads) == 1


def test_names_and_arrays_mix():
    frame = pd.read_csv(IRIS)
    others = frame.drop(columns=["flower", "species"]).assign(w=1)
    for found in (
        cs.compare("species", frame.columns[2:], data=frame),
        cs.compare(frame.species, "k*", data=frame),
        cs.compare("species", ["k*"], data=frame, weights=[1] * 150),
        cs.compare(frame.species, data=others, weights="w"),
    ):
        assert found.clusterings == cs.compare("species", "k*", data=frame).clusterings
    with pytest.raises(cs.InputError, match="read the same"):
        cs.compare(frame.species, {1: frame.k2, "1": frame.k3})


def test_a_loser_s_noise_gets_a_note():
    truth = [0, 0, 0, 1, 1, 1]
    assert "noise" in codes(cs.compare(truth, {"a": truth, "b": [0, 0, -1, 1, 1, -1]}))


def test_nmi_ranks_across_k_if_its_winner_beats_both_trivial_clusterings():
    y = np.arange(1000) % 10
    assert (
        cs.compare(
            y, {"twelve": np.where(np.arange(1000) < 100, 10 + y % 2, y), "ten": y}, by="nmi"
        ).best
        == "ten"
    )
    entities = np.arange(1000) // 2
    with pytest.raises(cs.InputError, match=r"a cluster for each item scores 0\.947"):
        cs.compare(entities, [entities // 4, entities // 8], by="nmi")


@pytest.mark.parametrize("most_kept", [1, 10**6])
def test_a_wide_file_ranks_as_its_frame_does(tmp_path, monkeypatch, most_kept):
    monkeypatch.setattr("clusterscore.files.opened.MOST_KEPT", most_kept)
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=600)
    columns = {
        f"m{i}": np.where(rng.random(600) < 0.7, truth, rng.integers(i + 2, size=600))
        for i in range(12)
    }
    frame = pd.DataFrame({"truth": truth, **columns})
    frame.to_parquet(tmp_path / "wide.parquet")
    found, expected = (
        cs.compare("truth", "m*", data=x, by="pair_f1") for x in (tmp_path / "wide.parquet", frame)
    )
    assert found.to_markdown() == expected.to_markdown()
    assert [x.se for x in found.clusterings] == pytest.approx([x.se for x in expected.clusterings])
    best_by_ami = max(found.reports, key=lambda name: found.reports[name].ami)
    assert any(x.code == "ami_differs" for x in found.notes) == (best_by_ami != found.best)
