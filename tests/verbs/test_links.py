"""Links as a clustering or a truth, and a sweep over their scores."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import clusterscore as cs

LINKS = st.lists(
    st.tuples(st.integers(0, 11), st.integers(0, 11), st.sampled_from([0, 0.2, 0.5, 0.9, -3])),
    min_size=1,
    max_size=16,
)
TRUTHS = st.lists(st.sampled_from(["a", "b", "c", None]), min_size=9, max_size=9).map(
    lambda x: dict(enumerate(["a", *x]))
)


def components(truth, links):
    graph = nx.Graph([link[:2] for link in links])
    graph.add_nodes_from(truth)
    return cs.from_groups(nx.connected_components(graph))


@given(TRUTHS, LINKS, st.sampled_from([int, str]))
def test_links_are_their_connected_components(truth, links, spell):
    assume(any(end in truth for link in links for end in link[:2]))
    groups, given_links = (
        components(truth, links),
        cs.links(*([spell(x[i]) for x in links] for i in (0, 1))),
    )
    spelt = {spell(id): label for id, label in truth.items()}
    found, expected = (
        cs.evaluate(spelt, given_links, sample="rows"),
        cs.evaluate(truth, groups, sample="rows"),
    )
    assert (found.ari, found.k, found.coverage) == (expected.ari, expected.k, expected.coverage)
    options = {"unassigned": "singletons"}
    assert (
        cs.evaluate(given_links, spelt, **options).ari == cs.evaluate(groups, truth, **options).ari
    )


@given(TRUTHS, LINKS, st.sampled_from(["rows", "classes", "classes_by_size"]))
def test_a_sweep_equals_scoring_each_threshold(truth, links, sample):
    assume(any(a != b for a, b, _ in links) and any(end in truth for x in links for end in x[:2]))
    curve = cs.sweep(truth, cs.links(*zip(*links, strict=True)), sample=sample)
    ids = {*truth, *(end for link in links for end in link[:2])}
    cuts = {x: components(ids, [link for link in links if link[2] >= x]) for *_, x in links}
    assert curve.k.tolist() == sorted(
        {len(set(cut.values())) for cut in cuts.values()} - {len(ids)}
    )
    for i, threshold in enumerate(curve.threshold):
        report = cs.evaluate(truth, cuts[threshold], sample=sample)
        assert cs.evaluate(cuts[threshold], curve.cut(curve.k[i])).ari == 1
        assert {x: y[i] for x, y in curve.scores.items()} == pytest.approx(
            {x: report[x] for x in curve.scores}, abs=1e-12
        )
    assert curve["pair_f1"][curve.threshold == curve.best_threshold] == curve["pair_f1"].max()


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (([1, None, 2], [2, 3, None]), "2 ids are missing"),
        (([1, 2], [2, 3], [0.5, np.nan]), "score is missing .* for 1 link"),
        (([1, 2], [2]), "lengths differ"),
    ],
)
def test_bad_links_are_refused_with_their_count(columns, cause):
    with pytest.raises(cs.InputError, match=f"(?s){cause}"):
        cs.links(*columns)


def test_links_need_ids_that_cannot_be_mistaken():
    assert cs.evaluate(["a", "a", "b"], cs.links([0], [1])).ari == 1
    assert cs.evaluate({1: "a", 2: "b"}, cs.links([], [])).k == 2
    with pytest.raises(cs.InputError, match="numbered from 0 to 2"):
        cs.evaluate(["a", "b", "b"], cs.links([2], [3]))
    frame = pd.DataFrame({"id": [2, 1, 0], "entity": ["a", "a", "b"]})
    with pytest.raises(cs.InputError, match="no id column"):
        cs.evaluate("entity", cs.links([1], [2]), data=frame)
    assert cs.evaluate("entity", cs.links([1], [2]), data=frame, id="id").ari == 1


def test_the_commands(write, run, run_json, tmp_path):
    truth = write("id,entity\nr1,a\nr2,a\nr3,a\nr4,b\nr5,c\n", "truth.csv")
    links = write("id_l,id_r,p\nr1,r2,0.9\nr3,r2,0.123456\nr3,r4,0.12341\n", "links.csv")
    args = "sweep", truth, links, "--truth", "entity", "--truth-id", "id", "--pred", "p"
    found = run_json(*args, "--pred-id", "id_l", "--pred-id", "id_r")
    assert (found["best_k"], found["best_threshold"], found["k"]) == (3, 0.123456, [2, 3, 4])
    code, out, _ = run(*args, "--require", "pair_f1>=1", "--html", tmp_path / "page.html")
    assert (code, "threshold 0.12345," in out) == (0, True)  # 0.1235 and 0.1234 are other cuts
    found = run_json(
        "score", links, truth, "--truth-format", "links", "--pred", "entity", "--pred-id", "id"
    )
    assert (found["n_classes"], found["scores"]["pair_recall"]) == (2, 0.5)


def test_a_sweep_refuses_an_unstated_sample():
    links = cs.links(range(0, 40, 2), range(1, 40, 2), np.linspace(0, 1, 20))
    with pytest.raises(cs.InputError, match="looks like a sample"):
        cs.sweep({0: "a", 2: "b", 3: "b"}, links)


def test_other_inputs_beside_links_keep_their_own_pairing():
    links, pred = cs.links(["d", "b"], ["c", "a"]), {"a": 1, "b": 1, "c": 1, "d": 2}
    weights = {"a": 1, "b": 1, "c": 1, "d": 9.5}
    assert (
        cs.evaluate(links, pred, weights=[*weights.values()]).ari
        == cs.evaluate(links, pred, weights=weights).ari
    )
    with pytest.raises(cs.InputError, match="has none"):
        cs.compare(pd.Series([0, 1], [1, 0]), {"array": [0, 1], "links": cs.links([0], [1])})
    assert cs.overlap({"a": 0, "b": 0, "c": 1}, cs.links(["a"], ["b"])).onmi == 1


@pytest.mark.parametrize("odd", [-1, "-1", (0, 1), 0.5])
def test_any_id_can_be_linked(odd):
    links = cs.links([odd, 6], [5, 7])
    assert cs.evaluate({odd: "a", 5: "a", 6: "b", 7: "b"}, links, unassigned="singletons").ari == 1


def test_two_tables_whose_ids_collide(write, run, run_json):
    left, right = np.arange(500), np.random.default_rng(0).permutation(500)
    with pytest.raises(cs.InputError, match=r"tables=\('a', 'b'\)"):
        cs.evaluate(cs.links(left, right), cs.links(left[:480], right[:480]))
    rows = [f"{x},{y}\n" for x, y in zip(left, right, strict=True)]
    files = [write("l,r\n" + "".join(rows[:n]), str(n)) for n in (500, 480)]
    args = "score", *files, "--truth-format", "links", "--pred-format", "links"
    assert "--tables a,b" in run(*args)[2]
    found = run_json(*args, "--tables", "a,b")
    assert (found["n_classes"], found["scores"]["pair_recall"]) == (500, 0.96)
    assert run_json(*args, "--tables", "one")["n_classes"] < 20


def test_ids_of_several_columns_are_those_of_two_tables():
    frame = pd.DataFrame({"s_l": "a", "id_l": [1, 3], "s_r": "b", "id_r": [2, 4]})
    gold = cs.links(["s_l", "id_l"], ["s_r", "id_r"], data=frame)
    assert cs.evaluate(gold, cs.links([1, 4], [2, 3], tables=("a", "b"))).pair_recall == 0.5
    found = pd.DataFrame({"source": list("abab"), "id": [1, 2, 3, 4], "cluster": [0, 0, 1, 1]})
    assert cs.evaluate(gold, "cluster", data=found, id=["source", "id"]).ari == 1


def test_the_best_recall_at_a_precision(write, run, run_json):
    truth = write("id,t\na,0\nb,0\nc,1\nd,1\ne,1\nf,1\ng,2\n", "t")
    links = write("l,r,s\na,b,0.9\nc,d,0.8\ng,a,0.7\nd,e,0.6\ne,f,0.5\n", "l")
    curve = cs.sweep(truth, links, by="pair_recall", at_least={"pair_precision": 0.99})
    assert (cs.sweep(truth, links).best_threshold, curve.best_threshold) == (0.5, 0.8)
    assert [len(set(curve.cut(threshold=x).values())) for x in (1, 0.8, 0.75, 0)] == [7, 5, 5, 2]
    table = pd.read_csv(io.StringIO(run("sweep", truth, links, "--table", "csv")[1]))
    assert table["pair_recall"].tolist() == pytest.approx(curve["pair_recall"])
    code, _, advice = run("sweep", truth, links, "--require", "pair_precision>=0.99")
    assert (code, "threshold 0.8" in advice, "--at-least pair_precision=0.99" in advice) == (
        1,
        True,
        True,
    )
    assert (
        run_json("sweep", truth, links, "--at-least", "pair_precision=0.99")["best_threshold"]
        == 0.8
    )
    with pytest.raises(cs.InputError, match="alone cannot choose"):
        cs.sweep(truth, links, by="pair_recall")
    with pytest.raises(cs.InputError, match="No cut meets"):
        cs.sweep(truth, links, at_least={"pair_precision": 1, "pair_recall": 1})


def test_splink_links_between_two_tables_are_not_read_as_one():
    frame = pd.DataFrame(
        {"source_dataset_l": "a", "id_l": [1, 2], "source_dataset_r": "b", "id_r": [2, 3]}
    )
    with pytest.raises(cs.InputError, match="The id 2 occurs in both the tables 'a' and 'b'"):
        cs.links("id_l", "id_r", data=frame)
    found = cs.links(["source_dataset_l", "id_l"], ["source_dataset_r", "id_r"], data=frame)
    assert cs.evaluate(cs.links([1, 2], [2, 3], tables=("a", "b")), found).ari == 1
    assert len(cs.links("id_l", "id_r", data=frame.assign(id_r=[7, 8])).ids) == 4


def test_judged_matches_that_chain_are_refused():
    left = np.arange(100)
    with pytest.raises(cs.InputError, match="two tables"):
        cs.evaluate(cs.judged(left, np.roll(left, 1), [1] * 100), left)


def test_scores_and_weights_may_have_decimal_commas(write):
    scored = cs.links("a", "b", "score", data=write("a;b;score\nx;y;0,125\ny;z;1\n"))
    assert scored.scores.tolist() == [0.125, 1]
    with pytest.raises(cs.InputError, match="1,250"):  # it could mark thousands
        cs.count("t", "p", weights="w", data=write("t;p;w\na;1;1,250\nb;2;3\n"))
