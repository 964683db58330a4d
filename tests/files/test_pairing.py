import numpy as np
import pandas as pd
import pytest
from oracles import cells

import clusterscore as cs

TRUTH, JOINED = "id,label\n1,a\n2,a\n3,b\n", {("a", "1"): 2, ("b", "2"): 1}
CAMI, NAMED = "@Version:0.9.1\n@SampleID:s\n\n@@SEQUENCEID\tBINID\n", "--truth label --pred bin"


@pytest.mark.parametrize(
    ("truth", "pred", "args"),
    [
        (TRUTH, " ID ;bin\n3;2\n 1;1\n2\t;1\n", "--truth label --pred bin"),
        (TRUTH, "id,bin\n3,2\n1,1\n2,1\n", ""),
        (TRUTH, "id,label\n3,2\n1,1\n2,1\n", "--id id"),
        (TRUTH, "key,bin\n3,2\n1,1\n2,1\n", "--truth-id id --pred-id key"),
        (TRUTH, "1\n1\n2\n", "--truth label"),
        (TRUTH, "id,bin\n7,1\n8,1\n9,2\n", "--truth label --pred bin --by-order"),
        (TRUTH, "2 1\r\n\r\n3\r\n", "--truth-id id --pred-format groups"),
        ("x\ta\ny\ta\nz\tb\n", "2\tz\n1\tx\n1\ty\n", "--header none --truth-id 1 --pred-id 2"),
        ("s,n,label\nx,1,a\nx,2,a\ny,1,b\n", "n,s,bin\n1,y,2\n2,x,1\n1,x,1\n", "--id s --id n"),
        ("id,label,w\n1,a,2.0\n2,a,0\n3,b,1\n", "id,bin\n3,2\n1,1\n2,1\n", "--weight w"),
        (TRUTH, "id,bin,w\n3,2,1\n1,1,2\n2,1,0\n", "--weight w"),
        ("a\na\nb\n\n", "1\n1\n2\n2\n", ""),  # the last label is missing
        ("a\na\nb\n\n", "1\n1\n2\n", ""),
        ("a\ra\rb\r\r", "1\n1\n2\n2\n", ""),
        ("# label\na\na\nb\n\n", "bin\n1\n1\n2\n", "--header both"),
        ("a\na\nb\n", "Results\nbin\n1\n1\n2\n", "--header pred"),
        ("#version 1.2\na\na\nb\n", "1\n1\n2\n", ""),
        ("label\na\na\nb\n", " bin\nr0 1\nr1 1\nr2 2\n", NAMED),
        ("a\na\nb\n", "0\n1\n1\n2\n", ""),  # pandas' header
        ("x\nc1 a\nc2 a\nc3 b\n", '"","x"\n"c3",2\n"c1",1\n"c2",1\n', "--id 1"),
        (CAMI + "1\ta\n2\ta\n3\tb\n", CAMI + "3\t2\n1\t1\n2\t1\n", "--id 1"),
        (CAMI + "1\ta\n2\ta\n3\tb\n", CAMI + "3\t2\n1\t1\n2\t1\n", "--id SequenceId"),
        ("% sym\n% 3 3\n1 a\n2 a\n3 b\n", "3 2\n1 1\n2 1\n", "--id 1"),
        (TRUTH, "2 1\n3\n", "--truth-id id --pred-format groups --sep ,"),
        ("index,label,x\n1,a,0\n2,a,0\n3,b,0\n", "index,bin,y\n3,2,0\n1,1,0\n2,1,0\n", NAMED),
    ],
)
def test_two_files_pair(write, run_json, truth, pred, args):
    found = run_json("score", write(truth, "t"), write(pred, "p"), *args.split())
    assert {(x["majority"], x["label"]): x["size"] for x in found["clusters"]} == JOINED
    assert found["scores"]["purity"] == 1


@pytest.mark.parametrize(
    ("truth", "pred", "args", "cause"),
    [
        (",label\n0,a\n1,b\n", ",bin\n1,1\n0,2\n", "", "To join on column 1, use --id 1"),
        (
            "a,b,label\n1,1,x\n",
            "a,b,bin\n1,1,1\n",
            "--truth label --pred bin",
            "the columns 'a', 'b'",
        ),
        (TRUTH, "1\n2\n", "--truth label", "header on line 1) has 3 rows and"),
        (TRUTH, "id,bin\n1,1\n2,1\n", "", "--unassigned singletons"),
        (TRUTH, "id,bin\n01,1\n02,1\n", "", "No id matches"),
        (TRUTH, "id,bin\n1,1\n1,2\n", "", "repeated: '1'"),
        (TRUTH, "id,bin\n1,1\n,2\n", "", "id is missing in 1 row"),
        (TRUTH, "id,a,b\n1,1,1\n", "", "with --pred"),
        ("a\na\nb\n\n", "0\n0\n1\n1\n", "", "differ in length"),
        (
            "X,cell,label\n1,p,a\n2,q,b\n",
            "X,code,bin\n1,q,1\n2,p,2\n",
            NAMED,
            "no named column of ids",
        ),
        ('"","x"\n"p","a"\n"q","b"\n', '"","x"\n"q",1\n"p",2\n', "", "--id 1"),
        ("sp|P1 a\nsp|P2 a\n", "sp|P1 1\nsp|P2 1\n", "--id 1", "--sep"),
        ("a,b,label\n1,1,x\n", "1 2\n3\n", "--truth label --pred-format groups", "--truth-id"),
        (TRUTH, "1 2\n3 2\n", "--truth-id id --pred-format groups", "overlapping"),
        (
            TRUTH,
            "id,bin,w\n1,1,1\n2,1,x\n3,1,1\n",
            "--weight w",
            "1 weight is negative, missing or not a number: 'x'",
        ),
    ],
)
def test_refusals_name_the_flag(write, run, truth, pred, args, cause):
    code, _, err = run("score", write(truth, "t"), write(pred, "p"), *args.split())
    assert (code, cause in err) == (2, True), err


def test_a_word_under_a_blank_line_is_a_header_only_if_the_labels_below_recur(write):
    pred = write("1\n1\n2\n2\n", "p")
    titled = cs.read(write("Results\n\nlabel\na\na\nb\nb\n", "titled"), header=True)
    assert cells(cs.count(data=[titled, pred])) == {("a", "1"): 2, ("b", "2"): 2}
    gap = cs.read(write("label\n\na\nb\nc\n", "gap"), header=True)
    assert cs.evaluate(data=[gap, pred]).coverage.no_truth == 1


def test_each_file_can_stand_beside_its_options(write, run_json):
    truth, pred = write(TRUTH, "t"), write("id,bin\n3,2\n1,1\n2,1\n", "p")
    assert run_json("score", truth, "--truth", "label", pred, "--pred", "bin")["scores"]["ari"] == 1


def test_parquet_parts_keep_their_numbered_order(write, tmp_path):
    (parts := tmp_path / "parts").mkdir()
    for i in range(12):
        pd.DataFrame({"bin": [i // 4]}).to_parquet(parts / f"part.{i}.parquet")
    assert cs.evaluate(data=[write("a\n" * 4 + "b\n" * 4 + "c\n" * 4), parts]).ari == 1


def test_ids_that_pandas_saved_as_a_range_are_joined(write, tmp_path):
    path = tmp_path / "truth.parquet"
    pd.DataFrame({"label": list("aab")}, pd.RangeIndex(1, 4, name="id")).to_parquet(path)
    assert cells(cs.count("label", "bin", data=[path, write("id,bin\n3,2\n1,1\n2,1\n")])) == JOINED


def test_the_output_says_how_files_were_read(write):
    report = cs.evaluate(data=[write(TRUTH, "t"), write("# x\nid;bin\n1;1\n2;1\n3;1\n", "p")])
    assert "(semicolon-separated, header on line 2), joined on 'id'." in report.reading
    assert report.reading in report.to_text(width=1000)


def test_row_order_holds_through_long_files(write, tmp_path):
    labels = np.random.default_rng(0).integers(50, size=700_000)
    np.save(array := tmp_path / "labels.npy", labels)
    text = write("\n".join(f"{x},{'padding' * 5}" for x in labels.tolist()))
    for data in ([text, text], [array, text]):
        assert all(truth == pred for truth, pred in cells(cs.count(1, 1, data=data, by_order=True)))
