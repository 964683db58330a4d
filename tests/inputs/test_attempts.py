"""What a newcomer tries first works, where it has one sensible reading."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import clusterscore as cs

Y, P = [1, 1, 1, 2, 2, 2], [0, 1, 0, 0, 1, 1]
ARI = pytest.approx(-1 / 9)


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def test_paths_stand_where_labels_do(write):
    truth = write(lines("label", *Y), "t.csv")
    pred = write(lines("cluster", *P), "p.csv")
    assert [cs.evaluate(*x).ari for x in ((truth, pred), (Y, pred), (truth, P))] == [ARI] * 3
    assert cs.compare(truth, [pred, truth]).clusterings[1].score == ARI
    with pytest.raises(cs.InputError, match="no file"):
        cs.evaluate(truth, "absent.csv")
    with pytest.raises(cs.InputError, match="data="):
        cs.evaluate("label", "cluster")


@pytest.mark.parametrize(
    ("headers", "row"),
    [
        (["id,cluster", "id,cluster"], "r{0},{1}"),
        (["record,entity", "key,match"], "r{0},{1}"),
        (["", ""], "h{0}\t{1}"),
        (["", ""], "{1}\th{0}"),
        (['"","x"', '"","x"'], '"r{0}",{1}'),
    ],
)
def test_two_files_of_an_id_and_a_label(write, run_json, headers, row):
    truth = write(lines(headers[0], *map(row.format, range(6), Y)).lstrip("\n"), "t")
    pred = write(lines(headers[1], *[*map(row.format, range(6), P)][::-1]).lstrip("\n"), "p")
    for verb in "evaluate", "diff":
        assert run_json(verb, truth, pred)["scores"]["ari"] == ARI


def test_two_files_with_the_default_index_of_pandas(tmp_path):
    paths = [tmp_path / name for name in ("t.csv", "p.csv", "shuffled.csv")]
    pd.DataFrame({"label": Y}).to_csv(paths[0])
    pd.DataFrame({"cluster": P}).to_csv(paths[1])
    pd.DataFrame({"cluster": P})[::-1].to_csv(paths[2])
    assert cs.evaluate(*paths[:2]).ari == ARI
    with pytest.raises(cs.InputError, match="id=1"):
        cs.evaluate(paths[0], paths[2])
    assert cs.evaluate(paths[0], paths[2], id=1).ari == ARI


def test_a_file_of_scored_links(write, run_json):
    truth = write(lines("id,entity", "r0,a", "r1,a", "r2,b", "r3,b"), "t")
    links = write(lines("left,right,score", "r0,r1,0.9", "r2,r3,0.8", "r1,r2,0.2"), "l")
    assert run_json("sweep", truth, links)["best_threshold"] == 0.8
    assert cs.sweep(truth, links).best_threshold == 0.8


@pytest.mark.parametrize("sep", [" ", ",", "\t"])
def test_a_row_vector(write, tmp_path, sep):
    np.save(tmp_path / "p.npy", [P])
    assert cs.evaluate(np.array([Y]), P).ari == ARI
    assert cs.evaluate(write(sep.join("aaabbb")), tmp_path / "p.npy").ari == ARI


SHARES = np.array([[0.7, 0.3], [0.2, 0.8], [0.6, 0.4], [0.9, 0.1], [0.35, 0.65], [0.45, 0.55]])


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, pd.DataFrame, np.round])
def test_probabilities_in_memory(form):
    report = cs.evaluate(Y, form(SHARES))
    assert (report.ari, "most likely" in str(report)) == (ARI, True)
    assert cs.evaluate(np.eye(2)[np.array(Y) - 1], form(SHARES)).ari == ARI


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{1} {2}"),
        (",0,1", "{0},{1},{2}"),
        ("a,b", "{1},{2}"),
        ("", "{0}\tfile:/d{0}.txt\t{1}\t{2}"),
    ],
)
def test_probabilities_in_a_file(write, header, row):
    pred = write(lines(header, *map(row.format, range(6), *SHARES.T)).lstrip("\n"), "p")
    report = cs.evaluate(write(lines(*Y), "t"), pred)
    assert (report.ari, "most likely" in report.reading) == (ARI, True)


def test_distances_are_not_probabilities():
    distances = 3 * (1 - SHARES)
    with pytest.raises(cs.InputError, match="argmin"):
        cs.evaluate(Y, distances)
    assert cs.evaluate(Y, distances.argmin(axis=1)).ari == ARI


@pytest.mark.parametrize("route", [pd.DataFrame, duckdb.from_df])
def test_a_label_made_of_several_columns(route):
    frame = pd.DataFrame(
        {"top": list("aaabbbb"), "leaf": [*"xxyxxy", None], "p": [0, 0, 1, 2, 2, -1, 2]}
    )
    report = cs.evaluate(["top", "leaf"], ["top", "p"], data=route(frame), unassigned="drop")
    assert [x.label for x in report.classes] == ["a / x", "a / y", "b / x"]
    assert (report.ari, report.coverage.no_truth, report.coverage.dropped) == (1, 1, 1)


def test_the_command_takes_the_parts_of_a_label(write, run_json):
    path = write(lines("top,leaf,p", "a,x,0", "a,x,0", "b,x,1"))
    assert (
        run_json("score", path, "--truth", "top", "--truth", "leaf", "--pred", "p")["n_classes"]
        == 2
    )


def test_usual_names_are_known_and_slips_get_a_suggestion(write, run):
    report = cs.evaluate(Y, P)
    assert (report["acc"], report["adjusted_rand_score"]) == (report.matched_accuracy, report.ari)
    with pytest.raises(cs.InputError, match="'pair_precision' or 'bcubed_precision'"):
        report["precision"]
    with pytest.raises(TypeError, match="Did you mean 'unassigned'"):
        cs.evaluate(Y, P, unasigned="drop")
    with pytest.raises(TypeError, match="data="):
        cs.evaluate(pd.DataFrame({"y": Y, "p": P}), "y", "p")
    path = write(lines("label,p", "a,1"))
    assert "Did you mean 'label'" in run("score", path, "--truth", "lable")[2]
    assert "Did you mean '--truth'" in run("score", path, "--trut", "label")[2]
    assert run("score", path, "--truth", "label", "--require", "acc>=0.1")[0] == 0
