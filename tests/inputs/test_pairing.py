from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from oracles import cells

import clusterscore as cs

TRUTH = pd.Series(["a", "a", "b"], index=["x", "y", "z"], name="label")
PRED = pd.Series([2, 1, 1], index=["z", "x", "y"], name="bin")
JOINED, BY_ORDER = {("a", 1): 2, ("b", 2): 1}, {("a", 2): 1, ("a", 1): 1, ("b", 1): 1}


def test_ids_pair_rows():
    groups = cs.from_groups({1: ["x", "y"], 2: ["z"]})
    for truth, pred in [(TRUTH, PRED), (TRUTH.to_dict(), PRED), (TRUTH.to_dict(), groups)]:
        assert cells(cs.count(truth, pred)) == JOINED
    assert cells(cs.count("label", "bin", data=[TRUTH.to_frame(), PRED.to_frame()])) == JOINED
    named = [x.rename_axis("item").to_frame() for x in (TRUTH, PRED)]
    assert cells(cs.count("label", "bin", data=named, id="item")) == JOINED
    assert cells(cs.count("label", groups, data=named[0], id="item")) == JOINED


def test_positions_pair_rows():
    repeats = [x.set_axis([0, 0, 1]) for x in (TRUTH, PRED)]
    assert cells(cs.count(*repeats)) == cells(cs.count(TRUTH, PRED.to_numpy())) == BY_ORDER
    assert cells(cs.count(TRUTH, PRED, by_order=True)) == BY_ORDER
    assert cells(cs.count("label", [2, 1, 1], data=TRUTH.to_frame())) == BY_ORDER


def test_weights_follow_their_ids_or_else_the_truth():
    for weights in ([1, 2, 4], {"z": 4, "y": 2, "x": 1}, pd.Series({"y": 2, "z": 4, "x": 1})):
        assert cells(cs.count(TRUTH, PRED, weights=weights, weights_are="counts")) == {
            ("a", 1): 3,
            ("b", 2): 4,
        }


def test_ids_on_one_side_are_accounted_for():
    report = cs.evaluate({1: "a", 2: "a", 3: "b"}, {2: 0, 3: 1, 4: 1, 5: 1}, unassigned="drop")
    assert report.to_dict()["coverage"] == {
        "read": 5,
        "scored": 2,
        "no_truth": 2,
        "dropped": 1,
        "unassigned": 1,
    }


def test_ids_are_compared_exactly():
    ids = [2**63 + 1, 2**63, 5]
    assert cells(
        cs.count(dict(zip(ids, "abc", strict=True)), dict(zip(ids[::-1], "cba", strict=True)))
    ) == {(x, x): 1 for x in "abc"}
    assert cs.count({"7": 0, "07": 1}, {"07": 1, "7": 0}) == cs.count([0, 1], [0, 1])
    index = pd.MultiIndex.from_tuples([("a", 1), ("a", 2)])
    assert cs.count(pd.Series([0, 1], index), pd.Series([1, 0], index[::-1])) == cs.count(
        [0, 1], [0, 1]
    )


def test_a_frame_joins_a_file_by_the_text_of_its_ids(write):
    frame = pl.DataFrame({"id": [2, 1], "label": ["b", "a"]})
    assert cells(cs.count("label", "bin", data=[frame, write("id,bin\n1,x\n2,y\n")])) == {
        ("a", "x"): 1,
        ("b", "y"): 1,
    }


@pytest.mark.parametrize(
    ("truth", "pred", "options", "cause"),
    [
        (TRUTH.reset_index(drop=True), PRED, {}, "by id or by position.*by_order=True"),
        (TRUTH.to_dict(), [1, 2, 3], {}, "by id or by position"),
        (TRUTH, PRED.set_axis(["x", "x", "y"]), {}, "repeated: 'x'.*overlapping"),
        (TRUTH, PRED.set_axis(["x", None, "y"]), {}, "id is missing in 1 row"),
        ({1: 0}, {"1": 0}, {}, "No id matches.*numbers on one side"),
        (TRUTH, PRED, {"weights": [1, 2]}, "lengths differ"),
        (TRUTH, PRED, {"weights": {"x": 1}}, "2 weights are"),
        ([0, 1], [0, 1], {"weights": [1, -1]}, "1 weight is"),
        ([0, 1], [0, 1], {"weights": [0.5, None]}, "1 weight is"),
        ([0, 1], [0, 1], {"weights": ["1", "2"]}, "2 weights are"),
        ([0, 1], [0, 1], {"weights": [2**53, 1.0]}, r"2\^53"),
        ([0, 1], [0, 1], {"id": "x"}, "data="),
        ("lable", "label", {"data": TRUTH.to_frame()}, "Did you mean 'label'"),
        ("a", "b", {"data": 3}, "value of type int"),
    ],
)
def test_refusals(truth, pred, options, cause):
    with pytest.raises(cs.InputError, match=f"(?s){cause}"):
        cs.evaluate(truth, pred, **options)


def test_overlapping_groups_are_refused():
    with pytest.raises(cs.InputError, match=r"(?s)repeated: 'b'.*overlapping"):
        cs.from_groups([{"a", "b"}, {"b"}])


def test_labels_with_their_own_ids_join_a_frame_or_file_by_its_id(write):
    table = {"item": [1, 2, 3], "label": ["a", "a", "b"]}
    pred = pd.Series([2, 1, 1], index=[3, 1, 2])
    for data in pd.DataFrame(table), pl.DataFrame(table), write("item,label\n1,a\n2,a\n3,b\n"):
        for given in pred, pred.to_dict():
            assert cells(cs.count("label", given, data=data, id="item")) == JOINED
            found = cs.count("label", given, data=data, id="item", weights=[2, 0, 1])
            assert cells(found) == JOINED
        assert cells(cs.count("label", pred.tolist(), data=data, id="item")) == BY_ORDER


def test_a_dict_beside_a_list_is_not_told_to_pair_by_order():
    with pytest.raises(cs.InputError, match=r"dict\(enumerate") as refusal:
        cs.evaluate([0, 1, 0, 1], cs.from_groups([[0, 2], [1, 3]]))
    assert "by_order" not in str(refusal.value)


def test_a_join_of_frames_is_stated():
    frames = [x.rename_axis("item").reset_index() for x in (TRUTH, PRED)]
    assert "joined on 'item'" in str(cs.evaluate("label", "bin", data=frames))
    assert (
        cells(cs.count("label", "bin", data=[frames[0], pl.from_pandas(frames[1]).lazy()]))
        == JOINED
    )


def test_an_index_that_could_be_rows_or_ids_is_refused_until_it_is_named():
    frame = pd.DataFrame({"id": [2, 0, 1], "label": ["b", "a", "a"], "bin": [2, 1, 1]})
    by_id = pd.Series([1, 1, 2])
    for data, pred in (frame, frame.bin[::-1]), (pl.from_pandas(frame), by_id):
        with pytest.raises(cs.InputError, match="rename_axis"):
            cs.count("label", pred, data=data, id="id")
    for pred in frame.bin, by_id.rename_axis("id"):
        assert cells(cs.count("label", pred, data=frame, id="id")) == JOINED


def test_rows_keep_their_ids_whatever_else_is_given():
    weights, truth = pd.Series([1, 1, 1]), pd.Categorical([1, 1, 2], categories=[1, 2, "unused"])
    assert [row.id for row in cs.misplaced(truth, [0, 0, 0], weights=weights)] == [3]
    fractions = [x.set_axis(x.index.map({"x": 0.5, "y": 1.5, "z": 2.0})) for x in (TRUTH, PRED)]
    assert cells(cs.count(*fractions)) == JOINED


def test_a_repeated_id_is_refused_beside_a_list(write):
    for data in write("id,label\n1,a\n1,b\n"), pd.DataFrame({"id": [1, 1], "label": ["a", "b"]}):
        with pytest.raises(cs.InputError, match="repeated"):
            cs.count("label", [0, 1], data=data, id="id")


def test_a_list_of_masked_values():
    for values in [1, 2, 3], [1.0, 2.0, 3.0], ["a", "b", "c"]:
        masked = np.ma.array(values, mask=[0, 1, 0])
        assert cs.count(list(masked), [0, 0, 0]) == cs.count(masked, [0, 0, 0])


def test_label_maps_are_scored_item_by_item(tmp_path):
    truth, pred = np.random.default_rng(0).integers(3, size=(2, 4, 5, 6))
    for maps in (truth, pred), (truth[0], pred[0]):
        expected, paths = (
            cs.evaluate(*map(np.ravel, maps)).ari,
            [tmp_path / "t.npy", tmp_path / "p.npy"],
        )
        for path, labels in zip(paths, maps, strict=True):
            np.save(path, labels)
        assert cs.evaluate(*maps).ari == cs.evaluate(data=paths).ari == expected


def test_each_message_s_advice_gives_the_right_result():
    truth, sets = [0, 0, 1, 1], [{0, 1}, {2, 3}]
    one_hot, shares = np.eye(2)[truth], np.eye(2)[truth] * 0.8 + 0.1
    for given in (truth, shares), (one_hot, shares), (one_hot, one_hot):
        assert cs.evaluate(*given).ari == 1
    with pytest.raises(cs.InputError, match=r"from_groups\(groups\)"):
        cs.evaluate(truth, sets)
    communities = SimpleNamespace(communities=sets)  # as cdlib returns them
    for given in cs.from_groups(sets), communities:
        with pytest.raises(cs.InputError, match=r"dict\(enumerate"):
            cs.evaluate(truth, given)
        assert cs.evaluate(dict(enumerate(truth)), given).ari == 1
    whole, short = pd.Series(truth), pd.Series([7, 8, 8], index=[0, 2, 3])
    with pytest.raises(cs.InputError, match="to_dict") as refusal:
        cs.evaluate(whole, short)
    assert "by_order" not in str(refusal.value)
    assert cs.evaluate(whole.to_dict(), short.to_dict(), unassigned="drop").ari == 1
