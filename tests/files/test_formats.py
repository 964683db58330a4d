import bz2
import csv
import json
import lzma
import tempfile
from contextlib import nullcontext
from types import SimpleNamespace

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import cells

import clusterscore as cs
from clusterscore.files.workspace import Workspace
from clusterscore.table.labels import MISSING_TEXTS as NA


def delimited(sep, encoding="utf-8"):
    def save(path, rows):
        with open(path, "w", newline="", encoding=encoding) as file:
            csv.writer(file, delimiter=sep).writerows([("truth", "pred"), *rows])

    return save


def parquet(path, rows):
    pq.write_table(pa.table(list(zip(*rows, strict=True)), names=["truth", "pred"]), path)


def json_lines(path, rows):
    path.write_text("".join(json.dumps({"truth": t, "pred": p}) + "\n" for t, p in rows))


def workbook(path, rows, sheets=("Sheet",)):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active.append(["Read me first"])
    for name in sheets:
        sheet = book.create_sheet(name)
        for row in [("A title",), (), ("truth", "pred"), *rows]:
            sheet.append([None, *row])
    book.save(path)


def npy(path, rows):
    with open(path, "wb") as file:
        np.save(file, np.rec.fromrecords(rows, names="truth,pred"))


def h5ad(path, rows):
    truth, pred = zip(*rows, strict=True)
    with h5py.File(path, "w") as file:
        obs = file.create_group("obs")
        obs.attrs.update({"_index": "_index", "column-order": ["truth", "pred"]})
        obs["_index/values"], obs["_index/mask"] = (
            [f"c{i}" for i in range(len(rows))],
            [False] * len(rows),
        )
        obs["truth/categories"] = categories = sorted(set(truth))
        obs["truth/codes"], obs["pred"] = [categories.index(x) for x in truth], pred


FORMS = {
    "csv": delimited(","),
    "tsv": delimited("\t", "utf-16"),
    "ssv": delimited(" "),
    "parquet": parquet,
    "jsonl": json_lines,
    "xlsx": workbook,
    "npy": npy,
    "h5ad": h5ad,
}
TEXT = st.text("ab ,;|\"'\\#é東0.\n-", max_size=5) | st.sampled_from(
    ["NA", "007", "1.10", "1e3", "None"]
)


@pytest.mark.parametrize("save", FORMS.values(), ids=FORMS)
@settings(max_examples=30)
@given(st.lists(st.tuples(TEXT, TEXT), max_size=8), st.booleans())
def test_labels_come_back_as_the_same_table_or_are_refused(tmp_path, save, rows, numbers):
    rows = [("x", "y"), *rows]
    rows = [(len(t) * 10**11, -len(p)) for t, p in rows] if numbers else rows
    save(path := tmp_path / "no extension", rows)
    texts = [[str(x).strip() for x in row] for row in rows]
    expected = cs.count(
        *zip(*([None if x in ("", *NA) else x for x in row] for row in texts), strict=True)
    )
    try:
        found = cs.count("truth", "pred", data=cs.read(path, similar="keep", na=NA))
    except cs.InputError:
        assert not numbers
        assert save is FORMS["ssv"]  # blanks cannot hold an empty cell
    else:
        assert cells(found) | {(None, None): 0} == cells(expected) | {(None, None): 0}


def test_typed_columns_read_as_they_would_be_saved(tmp_path):
    frame = pd.DataFrame(
        {"id": [1.0, 2.0, 3.0], "a": [1.0, np.nan, 0.5], "b": pd.Categorical(["x", "y", None])}
    )
    frame.to_parquet(path := tmp_path / "typed.parquet")
    (other := tmp_path / "other.csv").write_text("id,c\n3,r\n2,q\n1,p\n")
    assert cells(cs.count("a", "b", data=path)) == {("1", "x"): 1, (None, "y"): 1, ("0.5", None): 1}
    assert cells(cs.count("b", "c", data=[path, other])) == {
        ("x", "p"): 1,
        ("y", "q"): 1,
        (None, "r"): 1,
    }


def test_a_parquet_folder_with_partitions(tmp_path):
    pq.write_to_dataset(
        pa.table({"a": ["007", "7", "7"], "b": [1, 2, 2]}), folder := tmp_path / "run[1]", ["a"]
    )
    (folder / "_SUCCESS").touch()
    assert cells(cs.count("a", "b", data=cs.read(folder, similar="keep"))) == {
        ("007", "1"): 1,
        ("7", "2"): 2,
    }


def test_json_keys_may_come_late_and_in_an_array(write):
    records = [{"a/b": 1}] * 3000 + [{"a/b": "x", "C": 2**70}]
    for text in ("\n".join(map(json.dumps, records)), json.dumps(records, indent=1)):
        assert cells(cs.count("a/b", "c", data=write(text, "x.json"))) == {
            ("1", None): 3000,
            ("x", str(2**70)): 1,
        }


def test_two_sheets_that_fit_need_a_choice(tmp_path):
    workbook(path := tmp_path / "book.xlsx", [("a", 1)], ["First", "Second"])
    with pytest.raises(cs.InputError, match=r"(?s)'First', 'Second'.*sheet="):
        cs.count("truth", "pred", data=path)
    for sheet in ("second", 2):
        assert cs.count("truth", "pred", data=cs.read(path, sheet=sheet)).n == 1


@pytest.mark.parametrize("form", ["parquet", "xlsx", "npy", "h5ad", "jsonl"])
def test_a_truncated_file_exits_2(tmp_path, run, form):
    FORMS[form](path := tmp_path / f"labels.{form}", [(i, i) for i in range(3000)])
    path.write_bytes(path.read_bytes()[:-9] if form != "xlsx" else path.read_bytes()[:900])
    code, _, err = run("score", path, "--truth", "truth", "--pred", "pred")
    assert (code, f"labels.{form} cannot be read as" in err, len(err) < 500) == (2, True, True)


def test_pickles_folders_and_missing_files_exit_2(tmp_path, run):
    np.save(pickled := tmp_path / "objects.npy", np.array([{}, {}]))
    for path, cause in [
        (pickled, "pickled"),
        (tmp_path, "folder"),
        ("https://example.invalid/a.csv", "no file"),
    ]:
        code, _, err = run("score", path, path)
        assert (code, cause in err) == (2, True)


def test_duckdb_cannot_fetch_extensions():
    with Workspace() as space:
        names = ("autoinstall_known_extensions", "autoload_known_extensions")
        assert [
            space.connection.sql(f"SELECT current_setting('{x}')").fetchall()[0] for x in names
        ] == [(False,)] * 2


@pytest.mark.parametrize("error", [None, KeyboardInterrupt, ZeroDivisionError])
def test_spill_goes_to_the_temporary_folder_and_is_removed(tmp_path, monkeypatch, error):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def work():
        with Workspace() as space:
            space.connection.execute("SET threads = 1; SET memory_limit = '40MB'")
            space.hold(space.connection.sql("SELECT hash(range) FROM range(10_000_000)"))
            assert list(tmp_path.glob("clusterscore-*/spill/*"))
            if error:
                raise error

    with pytest.raises(error) if error else nullcontext():
        work()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "content", ['{"t":{"0":"a"},"p":{"0":1}}', '{"t": ["a"], "p": [1], "n": 1}']
)
def test_json_of_whole_columns_is_not_one_item(write, content):
    with pytest.raises(cs.InputError, match="orient='records'"):
        cs.count("t", "p", data=write(content))


@pytest.mark.parametrize(("pack", "cause"), [(bz2.compress, "bzip2"), (lzma.compress, "xz")])
def test_other_packings_are_named(write, pack, cause):
    with pytest.raises(cs.InputError, match=f"compressed with {cause}"):
        cs.count("t", "p", data=write(pack(b"t,p\n1,2\n")))


def test_parquet_columns_that_differ_in_case(tmp_path):
    pq.write_table(pa.table({"topic": [0, 0, 1, 1], "Topic": [0, 1, 0, 1]}), path := tmp_path / "x")
    assert cs.evaluate("topic", "Topic", data=path).ari == -0.5


def save_part(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


def test_only_folders_inside_a_data_set_name_its_columns(tmp_path):
    save_part(tmp_path / "k=2/out/day=1/a.parquet", k=[5, 6])
    save_part(tmp_path / "elsewhere/a.parquet", k=[7])
    (tmp_path / "k=2/out/day=2").symlink_to(tmp_path / "elsewhere")
    found = cs.count("k", "day", data=tmp_path / "k=2/out")
    assert cells(found) == {("5", "1"): 1, ("6", "1"): 1, ("7", "2"): 1}


def test_a_path_through_a_link_opens_what_the_system_would(tmp_path):
    (tmp_path / "deep/er").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "deep/er")
    (tmp_path / "deep/x.csv").write_text("t,p\nright,1\n")
    (tmp_path / "x.csv").write_text("t,p\nwrong,1\n")
    assert cells(cs.count("t", "p", data=f"{tmp_path}/link/../x.csv")) == {("right", "1"): 1}


def test_a_delta_table_is_refused(tmp_path):
    save_part(tmp_path / "day=1/a.parquet", t=[1])
    (tmp_path / "_delta_log").mkdir()
    for folder in tmp_path, tmp_path / "day=1":
        with pytest.raises(cs.InputError, match=r"(?s)Delta table.*data="):
            cs.count("t", "t", data=folder)


def test_parquet_values_stay_exact(tmp_path):
    save_part(
        tmp_path / "parts/0.parquet", t=[2**60, 2**60 + 1], p=pa.array([0, 1], pa.timestamp("ns"))
    )
    save_part(tmp_path / "parts/1.parquet", p=pa.array([2], pa.timestamp("ns")), t=[3.0])
    report = cs.evaluate("t", "p", data=tmp_path / "parts")
    assert ({x.label for x in report.classes}, report.k) == ({str(2**60), str(2**60 + 1), "3"}, 3)


def test_a_stale_range_of_ids_is_not_used(tmp_path):
    table = pa.Table.from_pandas(pd.DataFrame({"t": [0, 1, 2]}, pd.RangeIndex(3, name="id")))
    pq.write_table(table.slice(1), path := tmp_path / "x")
    with pytest.raises(cs.InputError, match="no column 'id'"):
        cs.count("t", "id", data=path)


def test_a_folder_of_runs_is_not_taken_for_parts(tmp_path):
    for name in "run1.csv", "run2.csv":
        (tmp_path / name).write_text("t,p\n1,1\n")
    with pytest.raises(cs.InputError, match="Name a file"):
        cs.count("t", "p", data=tmp_path)


def test_the_rest_of_a_workbook_does_not_matter(tmp_path):
    book = openpyxl.Workbook()
    for row in ("truth", "pred", "x"), (1e-10, 1, "#SPILL!"), (2e-10, 1, 0), ("#DIV/0!", 2, 0):
        book.active.append([None, *row])
    book.active["D2"].data_type = "e"
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.create_sheet("far").append(["notes"])
    book["far"]["XFD1048576"] = "stray"
    book.save(path := tmp_path / "book.xlsx")
    for data, columns in (path, ("truth", "pred")), (cs.read(path, sheet=1, header=True), (2, 3)):
        assert cells(cs.count(*columns, data=data)) == {
            ("1e-10", "1"): 1,
            ("2e-10", "1"): 1,
            (None, "2"): 1,
        }
    with pytest.raises(cs.InputError, match=r"(?s)limit.*XFD"):
        cs.count(1, 1, data=cs.read(path, sheet="far"))


def old_h5ad(path):
    with h5py.File(path, "w") as file:
        file["obs"] = np.rec.fromrecords(
            [(b"c0", 0, 1), (b"c1", 0, 1), (b"c2", 1, 1)], names="index,truth,pred"
        )
        file["uns/truth_categories"] = [b"a", b"b"]


def fill_obs(obs, put, spell=str):
    obs.attrs.update({"_index": spell("cell"), "column-order": [spell("truth"), spell("pred")]})
    for name, values in {
        "cell": ["c0", "c1", "c2"],
        "truth/codes": [0, 0, 1],
        "truth/categories": ["a", "b"],
        "pred": [1, 1, 1],
    }.items():
        put(obs, name, np.array(values))


def h5mu(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        fill_obs(
            file.create_group("obs"),
            lambda obs, x, y: obs.create_dataset(x, data=y.tolist()),
            np.bytes_,
        )
    with open(path, "r+b") as file:
        file.write(b"MuData (format-version=0.1.0)")


def zarr_store(path):
    import zarr

    obs = zarr.open_group(path, mode="w", zarr_format=2).create_group("obs")
    fill_obs(obs, lambda obs, x, y: obs.__setitem__(x, y))


@pytest.mark.parametrize("save", [old_h5ad, h5mu, zarr_store])
def test_anndata_stores_list_their_barcodes(tmp_path, save):
    save(path := tmp_path / "cells")
    [row] = cs.misplaced("truth", "pred", data=path)
    assert (row.id, row.truth, row.majority) == ("c2", "b", "a")


def test_an_anndata_object_stands_for_its_obs():
    obs = pd.DataFrame({"truth": list("aab"), "pred": [1, 1, 1]}, ["c0", "c1", "c2"])
    adata = SimpleNamespace(obs=obs, obs_names=obs.index)
    assert [row.id for row in cs.misplaced("truth", "pred", data=adata)] == ["c2"]


def test_an_integer_in_parquet_can_stand_for_a_missing_label(tmp_path):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"truth": [1, 1, 2, -99], "pred": [5, 5, 6, 6]}), path)
    assert cs.count("truth", "pred", data=cs.read(path, na=["-99"])).to_rows() == [
        ("1", "5", 2),
        ("2", "6", 1),
        (None, "6", 1),
    ]
