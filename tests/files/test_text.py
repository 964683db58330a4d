"""The Iris file, saved again as people save it."""

import gzip
from pathlib import Path

import pytest
from oracles import IRIS, cells, codes

import clusterscore as cs
from clusterscore.files.formats import open_file
from clusterscore.files.text import lines
from clusterscore.files.workspace import Workspace

ROWS = [
    line.split(",") for line in Path(IRIS).read_text().replace("setosa", "sétosa #1").splitlines()
]
CLEAN = cs.count([row[1] for row in ROWS[1:]], [row[3] for row in ROWS[1:]])


def saved(sep=",", end="\n", cell="{}", rows=ROWS):
    return "".join(sep.join(cell.format(x) for x in row) + end for row in rows)


HEADER, BODY = saved(rows=ROWS[:1]), saved(rows=ROWS[1:])
SHORT = [ROWS[0][1:], *ROWS[1:]]
VARIANTS = {
    "semicolons": saved(";"),
    "tabs": saved("\t"),
    "bars": saved("|"),
    "crlf": saved(end="\r\n"),
    "cr": saved(end="\r"),
    "cr cr lf": saved(end="\r\r\n"),
    "mixed endings": saved(end="\r\n", rows=ROWS[:50]) + saved(rows=ROWS[50:]),
    "no last ending": saved().rstrip(),
    "quoted": saved(cell='"{}"'),
    "padded": saved(cell=" {} "),
    "padded quotes": saved(cell='   "{}"'),
    "aligned": saved("   ", cell=' "{}"'),
    "bom": saved(cell='"{}"').encode("utf-8-sig"),
    "utf-16": saved("\t", "\r\n").encode("utf-16"),
    "utf-16-be": saved().encode("utf-16-be"),
    "cp1252": saved(";", "\r\n").encode("cp1252"),
    "gzip": gzip.compress(saved().encode(), mtime=0),
    "titles": 'Iris, by "species"\nspecies\n\n' + saved(),
    "padded titles": "species,,,,,,,\n,,,,,,,\n" + saved(),
    "comments": "# made on Monday\n#" + HEADER + saved(),
    "commented header": "# " + saved(),
    "sep line": "sep=;\n" + saved(";"),
    "blank rows": HEADER + "\n  \n,,,,,,,\n" + BODY + ',,,,,,,\n"","",""\n\n',
    "capitals": HEADER.upper().replace(",", " , ") + BODY,
    "unnamed index": saved().removeprefix("flower"),
    "R table": saved(" ", cell='"{}"', rows=SHORT),
    "R tabs": saved("\t", rows=SHORT),
    "R escapes": saved(" ", cell='"{}"', rows=SHORT).replace('\n"1"', '\n"5\\" disk"'),
    "separator after rows": HEADER + saved(end=",\n", rows=ROWS[1:]),
    "separator after all": saved(end=",\n"),
    "quoted newline": HEADER + '"one\n\ntwo, ""three"""' + BODY[1:],
    "row of types": HEADER + "TYPE" + ",group" * 7 + "\n" + BODY,
    "decimal commas": saved(";", rows=[[*ROWS[0], "p"], *([*row, "0,5"] for row in ROWS[1:])]),
}


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
@pytest.mark.parametrize("block", [lines.BLOCK, 64])
def test_variants_give_the_clean_result(write, content, block, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK", block)
    assert cs.count("species", "k3", data=write(content)) == CLEAN


@pytest.mark.parametrize(
    "name",
    [
        name
        for name in VARIANTS
        if name not in ("commented header", "aligned", "R table", "R escapes")
    ],
)
def test_variants_by_column_number(write, name):
    assert cs.count(2, 4, data=write(VARIANTS[name])) == CLEAN


def test_cells_are_text(write):
    path = write("a,b\n007,1.10\n7,1.1\n#x,NA\nO'Neil, None \n")
    path, file = cs.read(path, similar="keep"), path
    assert cells(cs.count("a", "b", data=path)) == {
        ("007", "1.10"): 1,
        ("7", "1.1"): 1,
        ("#x", None): 1,
        ("O'Neil", "None"): 1,
    }
    assert ("#x", "NA") in cells(cs.count("a", "b", data=cs.read(file, na="None", similar="keep")))
    assert "fractions" in codes(cs.evaluate("a", "b", data=path, unassigned="drop"))


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("1\n2\n1\n", ["1", "2", "1"]),
        ("cluster\n1\n2\n1\n", ["1", "2", "1"]),
        ("# run 3\n1\n2\n1\n\n\n", ["1", "2", "1"]),
        ("Run 3\n\ncluster\n1\n2\n1\n", ["1", "2", "1"]),
        ("T cell\nB cell\nT cell\n", ["T cell", "B cell", "T cell"]),
        ("a\na\nb;c\n", ["a", "a", "b;c"]),
        ("#1\n#1\n#2\n", ["#1", "#1", "#2"]),
        ("1\n\n2\n", ["1", None, "2"]),
        ("1\r\r\n2\r\r\n1\r\r\n", ["1", "2", "1"]),
        ("\n1\n2\n", [None, "1", "2"]),
        ("\n1\n2\n1\n", ["1", "2", "1"]),
        ('NA\n1\n""\n', [None, "1", None]),
        ("0\n1\n2\n", ["0", "1", "2"]),
        ("0\n1\n2\n1\n", ["1", "2", "1"]),
        ("0\na\nb\nc\n", ["a", "b", "c"]),
        (",0\n0,5\n1,6\n2,5\n", ["5", "6", "5"]),
        ('"x"\n"1" "a"\n"2" "b"\n"3" "a"\n', ["a", "b", "a"]),
    ],
)
def test_one_column_files(write, content, labels):
    found = cs.count(data=[write("7\n8\n9\n", "truth"), write(content, "pred")])
    assert found == cs.count(["7", "8", "9"], labels)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,2\n1,2\n1,2,3\n", "Line 4 of .* has 3 fields"),
        ('title\n\na,b\n"x\ny",2\n1\n1,2\n1,2\n1,2\n', "Line 6 of .* has 1 field"),
        ("a,b\n" + "1,2\n" * 100_000 + "1\n", "Line 100,002 "),
        ('a,b\n1,2\n1,"2\n1,2\n', "Line 3 of .* quote"),
        ("a,b\n", "header but no rows"),
        ("\n \n", "is empty"),
        ("a,c\n1,2\n", "no column 'b'.*'a', 'c'"),
        ("a,b,b\n1,2,3\n", "'#2' and '#3'"),
        ("a,b\n1,2\na,b\n1,2\n", "header .* occurs again"),
        ("a,b\nx,2\ny,2\nTotal,4\n", "totals"),
        (gzip.compress(saved().encode(), mtime=0)[:-30], "truncated or damaged gzip"),
        (bytes(range(256)) * 9, "not text"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_malformed_files_exit_2_with_the_cause(write, run, content, cause):
    path = write(content)
    with pytest.raises(cs.InputError, match=f"(?s){cause}"):
        cs.evaluate("a", "b", data=path)
    code, out, err = run("score", path, "--truth", "a", "--pred", "b")
    assert (code, out, err[:14]) == (2, "", "clusterscore: ")


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, lambda data: data.decode().encode("utf-16")]
)
def test_a_line_past_the_limit_is_refused(write, pack):
    path = write(pack(b"a,b\n1,2\n1," + b"x" * (lines.MAX_LINE + 2 * lines.BLOCK) + b"\n"))
    with pytest.raises(cs.InputError, match="limit of 8 MiB"):
        cs.count("a", "b", data=path)


def test_a_long_line_within_the_limit_is_read(write):
    assert cs.count("a", "b", data=write('a,b,text\n1,2,"' + "x " * 2**21 + '"\n1,2,y\n')).n == 2


def test_what_can_be_read_two_ways_is_refused(write):
    with pytest.raises(cs.InputError, match=r"(?s)header or data.*header="):
        cs.count(1, 2, data=(path := write("x,y\na,b\nc,d\n")))
    assert [cs.count(1, 2, data=cs.read(path, header=flag)).n for flag in (True, False)] == [2, 3]
    with pytest.raises(cs.InputError, match="name of column 3 and the number"):
        cs.count("truth", "2", data=(path := write("truth,1,2\na,5,6\n")))
    assert cells(cs.count("truth", "#3", data=path)) == {("a", "6"): 1}
    with pytest.raises(cs.InputError, match="sep="):
        cs.count(1, 2, data=write("1,2;3\n4,5;6\n"))


def test_a_short_first_row_of_data_is_not_taken_for_a_title(write):
    with pytest.raises(cs.InputError, match="Line 1 "):
        cs.count(1, 2, data=write("1\n1,2,3\n1,2,3\n1,2,3\n"))


def test_odd_file_and_column_names_stay_text(write):
    write("a,b\n0,0\n", "run1.csv")
    for name in ("run[1].csv", "run*.csv", 'it\'s "x"; --.csv', "plain.gz"):
        path = write('"a\'); --","[b]*"""\n1,2\n', name)
        assert cells(cs.count("a'); --", '[b]*"', data=cs.read(path, na="');--"))) == {
            ("1", "2"): 1
        }


@pytest.mark.parametrize("sep", ["\t", ",", " "])
def test_quote_marks_that_are_text_swallow_no_rows(write, sep):
    path = write('word t p\n" mark 0\nHi word 1\n" mark 0\n'.replace(" ", sep))
    with pytest.raises(cs.InputError, match=r"(?s)Line 2 .* quotes=False"):
        cs.count("t", "p", data=path)
    expected = {('"', "0"): 2, ("Hi", "1"): 1}
    assert cells(cs.count("word", "p", data=cs.read(path, quotes=False))) == expected


@pytest.mark.parametrize(
    "content",
    [
        "a,0\na,0\nb,1\n\nb,noise\nb,1\n",
        "a,noise\na,0\nb,1\nb,1\n",
        "a,\nb,\n\na,0\na,0\nb,1\nb,1\n",
    ],
)
def test_a_row_whose_label_recurs_is_neither_header_nor_title(write, content):
    assert cs.count(1, 2, data=write(content)).n == len(content.split())


def test_a_header_with_numbers_for_names_is_not_taken_for_data(write):
    with pytest.raises(cs.InputError, match="header or data"):
        cs.count("#1", "#2", data=write("species,2,3\na,0,0\na,0,1\nb,1,2\nb,1,2\n"))


@pytest.mark.parametrize("odd", ["T cell", "CD4, naive", "a;b"])
def test_one_column_by_name_with_a_separator_in_a_few_labels(write, odd):
    paths = [write(f"type\nNK\n{odd}\nNK\nNK\n", "t"), write("c\n1\n2\n1\n1\n", "p")]
    assert cells(cs.count("type", "c", data=paths)) == {("NK", "1"): 3, (odd, "2"): 1}


@pytest.mark.parametrize(
    ("content", "header"),
    [
        ("Table 2. Labels, by cell\nid,t,p\nr0,a,1\nr1,a,1\nr2,b,2\n", None),
        ("id,t,p\nr0,3,x\nr1,4a,z\nr2,3,y\n", True),
        ("# id,t,p\nr0,a,x\nr1,b,y\nr2,a,x\n", True),
        ("0,1,2\n1.0,1.0,5.0\n2.0,1.0,5.0\n3.0,2.0,6.0\n", None),
    ],
)
def test_the_header_is_found_by_column_number(write, content, header):
    assert cs.count("#2", "#3", data=cs.read(write(content), header=header)).n == 3


def test_blanks_inside_a_quoted_label_are_kept(write):
    assert (
        cs.evaluate(
            "t", "p", data=cs.read(write('t,p\na,"x,  ""y"""\na,"x,""y"""\n'), similar="keep")
        ).k
        == 2
    )


def test_a_footer_or_a_second_marked_header_is_not_scored(write):
    with pytest.raises(cs.InputError, match="looks like a comment"):
        cs.count(data=[write("1\n2\n# end\n")] * 2)
    with pytest.raises(cs.InputError, match="occurs again"):
        cs.count("t", "p", data=write("\ufefft,p\na,1\n\ufefft,p\nb,2\n"))


def test_a_quoted_line_break_may_fall_between_blocks(write, monkeypatch):
    path = write("t,p\n" + "a,1\n" * 9 + 'b,"two\nlines"\n')
    for block in range(8, 60):
        monkeypatch.setattr(lines, "BLOCK", block)
        assert cells(cs.count("t", "p", data=path)) == {("a", "1"): 9, ("b", "two\nlines"): 1}


@pytest.mark.parametrize(("row", "is_trimmed"), [("a,1", True), ("a ,1", False), ("é,1", False)])
def test_only_bare_text_skips_the_trimming_of_its_ids(write, row, is_trimmed):
    with Workspace() as space:
        assert open_file(cs.read(write(f"id,p\n{row}\n")), ["id"], space).is_trimmed == is_trimmed
