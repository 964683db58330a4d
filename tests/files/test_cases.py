"""Each kind of file that tools and people write gives the right table, or a refusal."""

import json
from pathlib import Path

import oracles
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import cells

import clusterscore as cs


@pytest.mark.parametrize("case", oracles.cases("files"), ids=lambda case: case["name"])
@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_cases(case, encoding, ending, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in case["files"].items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding, newline=ending)
    code, out, err = run(*case["args"], "--json")
    if code == 0:
        found = json.loads(out)
        assert (found["n"], found["k"], found["scores"]["purity"], found["scores"]["ari"]) == (
            12,
            3,
            0.75,
            0.3125,
        )
    assert code in {"right": [0], "refused": [2], "either": [0, 2]}[case["outcome"]], err


def lines(form, rows, before="", after=""):
    return before + "".join(form.format(*row) + "\n" for row in rows) + after


def by_group(rows):
    return [
        (label, [id for id, own in rows if own == label])
        for label in dict.fromkeys(x for _, x in rows)
    ]


def numbered(rows):
    return [(id, i) for i, (_, ids) in enumerate(by_group(rows)) for id in ids]


def members(rows, sep):
    return enumerate(sep.join(ids) for _, ids in by_group(rows))


def cd_hit(rows):
    clusters = enumerate(zip(ids) for _, ids in by_group(rows))
    return "".join(lines("0\t9nt, >{0}... at +/99%", x, f">Cluster {i}\n") for i, x in clusters)


# A row of an id and a label, what stands before and after the rows, and the name of the id.
TABLES = {
    "pandas": ("{0},{1}", ",label\n", "", "#1"),
    "R": ('"{0}" "{1}"', '"label"\n', "", "#1"),
    "NumPy": ("{0} {1}", "# id label\n", "", "id"),
    "bare": ("{0}\t{1}", "", "", "#1"),
    "CAMI": ("{0}\t{1}", "@Version:0.9\n\n@@ID\tBINID\n", "", "id"),
    "QIIME": ("{0}\t{1}", "id\tlabel\n#q2:types\tcategorical\n", "", "#1"),
    "psql": (" {0:>4} | {1}", "  id  | label\n------+------\n", "({} rows)\n", "id"),
    "MySQL": ("| {0} | {1} |", "+--+--+\n| id | x |\n+--+--+\n", "+--+--+\n{} rows in set\n", "id"),
    "DuckDB": ("│ {0} │ {1} │", "┌─┬─┐\n│ id │ x │\n│ int32 │ varchar │\n├─┼─┤\n", "└─┴─┘\n", "id"),
    "SQLite": ("{0:<5} {1}", "id    label\n----- -----\n", "", "#1"),
    "sqlcmd": ("{0},{1}", "id,label\n--,-----\n", "", "#1"),
    "Markdown": ("| {0} | {1} |", "# Results\n\n| id | x |\n|:-|-:|\n", "\nThat is all.\n", "id"),
    "ARFF": ("{0},'{1}'", "@relation r\n@attribute id real\n@attribute 'a b' x\n@data\n", "", "id"),
}
TOOLS = {
    "JSON": lambda x: json.dumps(dict(x)),
    "CD-HIT": cd_hit,
    "UCLUST": lambda x: lines("H\t{1}\t9\t99.0\t+\t0\t0\t=\t{0}\tq", numbered(x)),
    "OrthoFinder": lambda x: lines("OG{0}\t{1}\t", members(x, ", "), "Orthogroup\ta\tb\n"),
    "OSLOM": lambda x: lines("#module {0} size: 9 bs: 0.1\n{1} ", members(x, " ")),
    "Infomap": lambda x: lines('{1}:1 0.1 "n {0}" {0}', numbered(x), "# path flow name node_id\n"),
}


@pytest.mark.parametrize("writer", [*TABLES, *TOOLS])
@settings(max_examples=15)
@given(
    st.sampled_from([["1", "2", "30"], ["cat", "dog", "émeu"], ["c1", "c2", "x"]]).flatmap(
        lambda x: st.lists(st.sampled_from(x), min_size=2, max_size=9)
    ),
    st.randoms(),
)
def test_a_round_trip_gives_the_right_table_or_a_refusal(write, writer, labels, random):
    rows = list(zip(map(str, random.sample(range(100), len(labels))), labels, strict=True))
    if writer in TOOLS:
        text, id = TOOLS[writer](rows), None
    else:
        form, before, after, id = TABLES[writer]
        text = lines(form, rows, before, after.format(len(rows)))
    try:
        report = cs.evaluate(dict(rows), data=cs.read(write(text, "out"), id=id))
    except cs.InputError as refusal:
        assert (writer, "header or data" in str(refusal)) == ("bare", True), refusal
    else:
        assert (report.coverage.read, report.n, report.ari) == (len(rows), len(rows), 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",0,1\na,3,1\nb,0,2\n", None),
        ("class,0,1,All\na,3,1,4\nb,,2,2\nAll,3,3,6\n", None),
        ('"0" "1"\n"a" 3 1\n"b" 0 2\n', None),
        ("3 1\n0 2\n", {("1", "1"): 3, ("1", "2"): 1, ("2", "2"): 2}),
    ],
)
def test_tables_of_counts(write, text, expected):
    expected = expected or {("a", "0"): 3, ("a", "1"): 1, ("b", "1"): 2}
    assert cells(cs.count(data=cs.read(write(text), matrix="classes"))) == expected
    assert cells(cs.count(data=cs.read(write(text), matrix="clusters"))) == {
        x[::-1]: n for x, n in expected.items()
    }


def test_tags_that_include_a_quote_mark(write):
    tags, clusters = ["NN", '"', "VB", "NN", '"', "NN", "VB"], [0, 1, 2, 0, 1, 0, 2]
    report = cs.evaluate(
        data=[write("\n".join(map(str, x)), name) for name, x in (("t", tags), ("p", clusters))]
    )
    assert (report.n, report.ari) == (7, 1)
    with pytest.raises(cs.InputError, match="quotes=False"):
        cs.count(data=[write('1\n"a\n1\nb"\n1\n')] * 2)


def test_a_guessed_code_page_never_changes_a_score(write):
    rows = ["Peña,a", *(f"n{i},b" for i in range(60_000)), "José,a"]
    truth = write("\n".join(["id,t", *rows]), "utf8")
    pred = write("\n".join(["id,p", *rows]).encode("cp1252"), "western")
    assert cs.evaluate("id", "p", data=pred).n == 60_002
    for encoding in "cp1252", "cp1250", "mac_roman":
        path = write("id,p\nDvořák,a\nŠárka,a\nx,b\n".encode(encoding, "replace"), "other")
        truth = write(
            "id,t\nDvořák,a\nŠárka,a\nx,b\n".encode(encoding, "replace").decode(encoding), "utf8"
        )
        assert cs.evaluate("t", "p", data=[truth, cs.read(path, encoding=encoding)]).n == 3
        try:
            assert cs.evaluate("t", "p", data=[truth, path], unassigned="drop").n == 3
        except cs.InputError as refusal:
            assert "encoding=" in str(refusal)
    with pytest.raises(cs.InputError, match="encoding="):
        cs.evaluate("id", "p", data=pred, ignore="José")


@pytest.mark.parametrize(
    "pair",
    [
        ("Setosa", "setosa"),
        ("T cell", "Tcell"),
        ("\uff41", "a"),
        ("x.", "x"),
        ("1.0", "1"),
        ("01", "1"),
    ],
)
def test_similar_labels_need_a_choice(write, pair):
    path = write("t,p\n{},0\n{},0\n".format(*pair))
    with pytest.raises(cs.InputError, match="similar='merge'"):
        cs.count("t", "p", data=path)
    assert [
        cs.evaluate("t", "p", data=cs.read(path, similar=x)).n_classes for x in ("merge", "keep")
    ] == [1, 2]
    with pytest.raises(cs.InputError, match="Nothing is left"):
        cs.evaluate("t", "p", data=cs.read(path, similar="merge"), ignore=pair[0])


def test_shuffled_numbers_are_not_paired_by_order(write, run, run_json):
    args = (
        "score",
        write("a\na\nb\nb\n", "t"),
        write("node,c\n2,y\n0,x\n3,y\n1,x\n", "p"),
        "--pred",
        "c",
    )
    assert "--number-from 0" in run(*args)[2]
    assert [
        run_json(*args, *x)["scores"]["ari"] for x in (["--number-from", "0"], ["--by-order"])
    ] == [1, -0.5]
    assert "cannot pair" in run(*args[:3], "--pred-format", "groups", "--by-order")[2]


def test_a_repeated_header_is_refused_beside_an_array(write):
    for truth, path in (
        ("t", write("t\n1\nt\n2\n")),
        (2, cs.read(write(",t\n0,1\n,t\n1,2\n", "unnamed"), header=True)),
    ):
        with pytest.raises(cs.InputError, match="occurs again"):
            cs.count(truth, [0, 0, 1], data=path)


def test_long_digits_wide_tables_and_blank_lines_are_read(write):
    assert (
        cs.evaluate("t", "p", data=write(f"t,p\n{'1' * 30_000}x,1\n0.{'0' * 30_000}x,2\n")).n == 2
    )
    wide = "\n".join(",".join(f"{x}{i}" for i in range(5000)) for x in "cab")
    assert cells(cs.count("c1", "c4999", data=write(wide))) == {
        ("a1", "a4999"): 1,
        ("b1", "b4999"): 1,
    }
    assert cs.count("t", "p", data=write("t,p\n1,2\n" + "\n" * 2_000_000)).n == 1


@pytest.mark.parametrize(
    "text", ["species,a,b\n1,2,0\n2,0,2\n3,1,1\n", "cat,0,1\ndog,5,0\n", "0,1,2\n5,0,0\n"]
)
def test_a_table_of_counts_that_reads_two_ways_is_refused(write, text):
    with pytest.raises(cs.InputError, match="names or counts"):
        cs.count(data=cs.read(write(text), matrix="classes"))


def test_rows_of_dashes_and_of_noise_are_rows(write):
    assert (
        cs.count("t", "p", data=write("| t | p |\n|--|--|\n| + | - |\n| - | - |\n| -- | + |\n")).n
        == 3
    )
    assert (
        cs.count(
            "#1",
            "#2",
            data=cs.read(write("t|p|q\na|1|1\nb|1|1\n-|-|-\nb|2|2\nc|2|2\n"), header=True),
        ).n
        == 5
    )
    with pytest.raises(cs.InputError, match="header or data"):
        cs.count(data=[write("noise\n1\n1\n2\n2\n")] * 2)


def test_a_series_indexed_by_a_file_s_row_names(write):
    path, pred = (
        write(",t\nc1,a\nc2,a\nc3,b\nc4,b\n"),
        pd.Series([1, 2, 1, 2], ["c1", "c3", "c2", "c4"]),
    )
    with pytest.raises(cs.InputError, match="id=1"):
        cs.evaluate("t", pred, data=path)
    assert (
        cs.evaluate("t", pred, data=path, id=1).ari
        == cs.evaluate("t", pred.sort_index(), data=path).ari
        == 1
    )
