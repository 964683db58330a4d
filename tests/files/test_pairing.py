import numpy as np
import pytest
from oracles import cells

import clusterscore as cs

TRUTH, JOINED = "id,label\n1,a\n2,a\n3,b\n", {("a", "1"): 2, ("b", "2"): 1}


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
    ],
)
def test_two_files_pair(write, run_json, truth, pred, args):
    found = run_json("score", write(truth, "t"), write(pred, "p"), *args.split())
    assert {(x["majority"], x["label"]): x["size"] for x in found["clusters"]} == JOINED
    assert found["scores"]["purity"] == 1


@pytest.mark.parametrize(
    ("truth", "pred", "args", "cause"),
    [
        (",label\n0,a\n1,b\n", ",bin\n0,1\n1,2\n", "", "--id, or pair rows with --by-order"),
        (
            "a,b,label\n1,1,x\n",
            "a,b,bin\n1,1,1\n",
            "--truth label --pred bin",
            "the columns 'a', 'b'",
        ),
        (TRUTH, "1\n2\n", "--truth label", "has 3 rows and"),
        (TRUTH, "id,bin\n1,1\n2,1\n", "", "--unassigned singletons"),
        (TRUTH, "id,bin\n01,1\n02,1\n", "", "No id matches"),
        (TRUTH, "id,bin\n1,1\n1,2\n", "", "repeated: '1'"),
        (TRUTH, "id,bin\n1,1\n,2\n", "", "id is missing in 1 row"),
        (TRUTH, "id,a,b\n1,1,1\n", "", "with --pred"),
        (TRUTH, "1 2\n3\n", "--truth label --pred-format groups", "--truth-id"),
        (TRUTH, "1 2\n3 2\n", "--truth-id id --pred-format groups", "overlapping"),
        (
            TRUTH,
            "id,bin,w\n1,1,1\n2,1,x\n3,1,1\n",
            "--weight w",
            "1 weight is negative, fractional or missing: 'x'",
        ),
    ],
)
def test_refusals_name_the_flag(write, run, truth, pred, args, cause):
    code, _, err = run("score", write(truth, "t"), write(pred, "p"), *args.split())
    assert (code, cause in err) == (2, True), err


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
