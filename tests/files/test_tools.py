"""Files as other tools really write them."""

import pytest
from oracles import cells

import clusterscore as cs


def members(write, text, name="out", **options):
    """Each id's group."""
    file = cs.read(write(text, name), **options)
    return dict(cells(cs.count("#1", "#2", data=file)).keys())


@pytest.mark.parametrize("sep", ["\t", ", ", ";", ","])
def test_members_may_hold_blanks(write, sep):
    text = f"New York{sep}Boston\nLos Angeles\n"
    assert members(write, text, groups=True) == {"New York": "1", "Boston": "1", "Los Angeles": "2"}


@pytest.mark.parametrize(
    "text",
    [
        "#module 0 size: 2 bs: 0.01\n7 8\n#module 5 size: 1 bs: 0.01\n9\n",
        "# Clusters: 2, Nodes: 3, Fuzzy: 0, Numbered: 1\n0> 7 8:1\n5> 9\n",
        '# path flow name state_id node_id\n0:1 0.1 "a b" 1 7\n0:2 0.1 "c" 2 8\n5:1 0.1 "d" 3 9\n',
        '# path flow name node_id\n0:1 0.1 "a" 7\n0:2 0.1 "c" 8\n5:1 0.1 "d" 9\n*Links x\n1 2 3\n',
        "# state_id module flow node_id\n1 0 0.1 7\n2 0 0.1 8\n3 5 0.1 9\n",
    ],
)
def test_groups_keep_the_numbers_that_their_tool_gave_them(write, text):
    truth = {"7": "a", "8": "a", "9": "b"}
    assert cells(cs.count(truth, data=write(text))) == {("a", "0"): 2, ("b", "5"): 1}


def test_an_orthogroup_may_be_very_large(write):
    genes = ", ".join(f"TRINITY_DN{i}_c0_g1_i1.p1" for i in range(6000))
    assert cs.count(data=[write(f"Orthogroup\tA\nOG0\t{genes}\n")] * 2).n == 6000


def test_arff_as_weka_reads_it(write):
    head = "@relation r\n@attribute t {a,'c d'}\n\t@attribute p {x,y}\n@data\n"
    path = write(head + "a,x % checked\na,x,\n'c d',\"y\"\n'c d',y,{5}\n")
    assert cells(cs.count("t", "p", data=path)) == {("a", "x"): 2, ("c d", "y"): 2}
    assert cs.count("t", "p", data=path, weights="weight", weights_are="counts").n == 8


@pytest.mark.parametrize(
    "text",
    [
        "t|p\na|1\nb|2\n(2 rows)\n",
        "t,p\n-,-\na,1\nb,2\n\n(2 rows affected)\n",
        "+--+--+--+\n|t |p |x  |\n+--+--+--+\n|a |1 |u|v|\n|b |2 |w  |\n+--+--+--+\n",
    ],
)
def test_what_sql_clients_print(write, text):
    assert cells(cs.count("t", "p", data=write(text))) == {("a", "1"): 1, ("b", "2"): 1}


@pytest.mark.parametrize(
    "rows",
    [
        "|CD4-positive, alp...|0|\n+--+--+\n",
        "|CD4-positive…|0|\n+--+--+\n",
        "|CD4-positive, alpha-beta|0|\n|T cell| |\n+--+--+\n",
        "|a|10|\n|b|1\n",
        "|a|10|\n",
    ],
)
def test_a_printed_table_must_be_whole(write, rows):
    with pytest.raises(cs.InputError, match="not complete"):
        cs.count("t", "p", data=write("+--+--+\n|t|p|\n+--+--+\n" + rows))


def test_a_json_part_may_omit_a_column_of_nulls(write, tmp_path):
    write('{"p": 1}\n{"p": 1}\n', "part-0.json")
    write('{"t": "a", "p": 2}\n{"t": "a", "p": 2}\n', "part-1.json")
    assert cells(cs.count("t", "p", data=tmp_path)) == {(None, "1"): 2, ("a", "2"): 2}


def test_a_json_matrix_of_counts(write):
    assert cs.count(data=cs.read(write("[[4,2],[2,3]]", "a.json"), matrix="classes")).n == 11


def test_each_cami_sample_is_scored_by_itself(write):
    sample = "@Version:0.9\n@SampleID:{}\n@@SEQUENCEID\tBINID\nc1\t{}\nc2\t{}\n"
    truth = write(sample.format("s1", "a", "b") + sample.format("s2", "a", "b"), "t")
    pred = write(sample.format("s1", "x", "y") + sample.format("s2", "y", "x"), "p")
    with pytest.raises(cs.InputError, match="per='SAMPLEID'"):
        cs.evaluate(data=[truth, pred])

    assert cs.evaluate(data=[truth, pred], per="SAMPLEID")["ari"].tolist() == [[1, 1]]
