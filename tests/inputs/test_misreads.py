"""Inputs that could be misread are refused, and following the advice gives the right result."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import clusterscore as cs

Y, P = [1, 1, 1, 2, 2, 2], [0, 1, 0, 0, 1, 1]


def test_whole_lines_are_not_labels(write, run, run_json):
    files = [
        write("".join(f"point ID={i} 0.{i}5 {x}\n" for i, x in enumerate(labels)), name)
        for labels, name in (("aaabbb", "t"), ("xyxxyy", "p"))
    ]
    assert "--sep space" in run("score", *files)[2]
    by_field = "--sep space --truth 4 --pred 4 --by-order --header none"
    assert run_json("score", *files, *by_field.split())["scores"]["ari"] == pytest.approx(-1 / 9)
    assert run_json("score", *files, "--sep", "none", "--header", "none")["k"] == 6


def test_scores_are_not_labels(write):
    path = write("t,p\n" + "".join(f"{i % 3},0.{i + 101}\n" for i in range(60)))
    with pytest.raises(cs.InputError, match="looks like scores"):
        cs.evaluate("t", "p", data=path)
    assert cs.evaluate("t", "p", data=cs.read(path, similar="keep")).k == 60


def test_formulas_that_were_never_calculated(tmp_path):
    book = openpyxl.Workbook()
    for row in ["t", "p", "double"], [1, 1, "=A2*2"], [2, 2, "=A3*2"]:
        book.active.append(row)
    book.save(path := tmp_path / "labels.xlsx")
    assert cs.evaluate("t", "p", data=path).ari == 1
    with pytest.raises(cs.InputError, match="not been calculated"):
        cs.evaluate("double", "p", data=path)


@pytest.mark.parametrize(
    "call",
    [
        lambda path: cs.evaluate(Y, P, data=pd.DataFrame({"y": Y})),
        lambda path: cs.evaluate(cs.links(["a"], ["b"], [0]), {"a": 1, "b": 1}),
        lambda path: cs.evaluate({"a": 1, "b": 1}, cs.links(["a"], ["b"], [0.01])),
        lambda path: cs.evaluate("a", "b", data=cs.read(path, sheet="second")),
        lambda path: cs.evaluate("a", "b", data=cs.read(path, strip_id="-1")),
        lambda path: cs.evaluate("a", "b", data=cs.read(path, number_from=1)),
        lambda path: cs.evaluate("a", "b", data=cs.read(path, matrix="classes")),
        lambda path: cs.evaluate("c", {"1": 1}, data=cs.read(path, links=True)),
    ],
)
def test_no_argument_is_ignored(write, call):
    with pytest.raises(cs.InputError, match="would be ignored"):
        call(write("a,b,c\n1,2,1\n1,3,0\n"))


def test_infinite_link_scores_are_refused():
    with pytest.raises(cs.InputError, match="finite"):
        cs.links(list("ac"), list("bd"), [np.inf, 1])


def test_nested_lists_that_may_not_be_groups():
    labels = np.arange(30) % 3
    matrix = np.eye(3, dtype=int)[labels]
    per_item = [[x] for x in labels.tolist()]
    with pytest.raises(cs.InputError, match=r"np\.array"):
        cs.overlap(matrix.tolist(), matrix)
    with pytest.raises(cs.InputError, match="enumerate"):
        cs.overlap(per_item, matrix)
    with pytest.raises(cs.InputError, match="transpose"):
        cs.overlap(dict(enumerate(labels)), matrix.T)
    assert cs.overlap(dict(enumerate(per_item)), matrix).omega == 1


@pytest.mark.parametrize("mark", [-100, "Unknown", "unassigned", "UNLABELLED", "None"])
def test_the_usual_names_for_no_label(mark):
    labels = [*map(type(mark), [0, 0, 1, 1]), mark]
    with pytest.raises(cs.InputError, match=f"ignore={mark!r}"):
        cs.evaluate(labels, P[:5])
    assert [cs.evaluate(labels, P[:5], ignore=x).n for x in (mark, None)] == [4, 5]
    assert cs.evaluate(Y[:5], labels, unassigned="drop").n == 4


def test_the_advice_names_every_doubtful_label(write, run, run_json):
    args = "score", write("t,p\na,1\nUnknown,1\nunassigned,2\n"), "--truth", "t", "--pred", "p"
    advice = "--ignore Unknown --ignore unassigned"
    assert advice in run(*args)[2]
    assert run_json(*args, *advice.split())["n"] == 1


def test_na_is_a_name_in_a_file_that_has_nulls(tmp_path):
    frame = pd.DataFrame({"t": [1, 1, 2, 2], "p": [1, 1, 2, 3], "land": ["NA", "NA", "DE", "DE"]})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(cs.InputError, match="na=''"):
        cs.benchmark("t", "p", data=tmp_path / "a.csv", per="land")
    for data in tmp_path / "a.parquet", cs.read(tmp_path / "a.csv", na=""):
        assert cs.benchmark("t", "p", data=data, per="land").datasets == ["DE", "NA"]
