import csv
import gzip
import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from oracles import IRIS

import clusterscore as cs
from clusterscore.cli import progress_bar
from clusterscore.cli.options import OPTIONS
from clusterscore.progress import Stage
from clusterscore.rules.rows import Policy, Sample
from clusterscore.rules.spelling import Similar
from clusterscore.table.weights import WeightsAre
from clusterscore.verbs.benchmark.study import Average

COMMAND = [sys.executable, "-m", "clusterscore"]
SCORE = ["score", IRIS, "--truth", "species", "--pred", "k3"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def test_json_is_the_librarys(run_json):
    assert run_json(*SCORE) == cs.evaluate("species", "k3", data=IRIS).to_dict()
    assert (
        run_json("compare", *SCORE[1:], "--pred", "k2")
        == cs.compare("species", ["k3", "k2"], data=IRIS).to_dict()
    )


def test_all_and_top(run):
    out = run(*SCORE, "--all", "--top", "0")[1]
    assert all(
        x.title in out.replace("Accuracy (", "Matched accuracy (") for x in cs.MEASURES.values()
    )
    assert "Most mixed" not in out


def test_row_options(write, run_json):
    path = write("t,p\na,-1.0\na,0\n?,1\nNA,1\nb,x\n")
    options = ["score", path, "--truth", "t", "--pred", "p"]
    found = run_json(
        *options,
        "--na",
        "?",
        "--ignore",
        "b",
        "--noise",
        "-1",
        "--noise",
        "0",
        "--unassigned",
        "drop",
    )
    assert found["coverage"] == {
        "read": 5,
        "scored": 1,
        "no_truth": 2,
        "dropped": 2,
        "unassigned": 2,
    }
    assert run_json(*options, "--noise", "")["coverage"]["unassigned"] == 0


def test_require(run):
    assert run(*SCORE, "--require", "ari>=0.75", "--require", "k == 3")[0] == 0
    code, out, err = run(*SCORE, "--require", "ari>=0.8", "--require", "vi<1")
    assert (code, "Purity" in out, "ari>=0.8" in err, "vi" in err) == (1, True, True, False)
    assert run("compare", IRIS, "--truth", "species", "--require", "purity>0.95")[0] == 1


@pytest.mark.parametrize(
    "extra",
    [
        ["--require", "ari"],
        ["--require", "f>1"],
        ["--top", "-1"],
        ["--nope"],
        ["--pred", "k2"],
        ["--encoding", "nope"],
        ["--sep", "::"],
    ],
)
def test_bad_arguments_exit_2_with_a_message(run, extra):
    code, out, err = run(*SCORE, *extra)
    assert (code, out, err.startswith("clusterscore: "), err.count("\n") < 5) == (2, "", True, True)


def test_misplaced_rows_stay_text_in_a_spreadsheet(write, run, tmp_path):
    path = write("id,t,p\n1,東京,-1\n2,東京,-1\n@3,=1+1,-1\n")
    for extra, header, key in ([], "row", "3"), (["--id", "id"], "id", "'@3"):
        out, columns = tmp_path / "out.csv", ["--truth", "t", "--pred", "p"]
        assert run("score", path, *columns, "--misplaced", out, *extra)[0] == 0
        rows = list(csv.reader(out.read_text("utf-8-sig").splitlines()))
        assert rows == [[header, "class", "cluster", "majority"], [key, "'=1+1", "-1", "東京"]]


@pytest.mark.parametrize("flag", ["--html", "--misplaced"])
def test_an_output_never_replaces_an_input(write, run, tmp_path, flag):
    path = write(Path(IRIS).read_bytes())
    (link := tmp_path / "link").hardlink_to(path)
    for target in (path, link):
        code, _, err = run("score", path, *SCORE[2:], flag, target)
        assert (code, "is an input" in err) == (2, True)
    assert Path(path).read_bytes() == Path(IRIS).read_bytes()


def test_an_output_appears_whole_or_not_at_all(run, tmp_path, monkeypatch):
    page = tmp_path / "page.html"
    assert run(*SCORE, "--html", page)[0] == 0
    whole = page.read_text("utf-8")

    def fill_disk(self, data):
        self.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_disk)
    assert run(*SCORE, "--html", page)[0] == 2
    assert (list(tmp_path.iterdir()), page.read_text("utf-8")) == ([page], whole)


def test_colour_only_on_a_terminal(run, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b" not in run(*SCORE)[1]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\x1b[1m" in run(*SCORE)[1]
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in run(*SCORE)[1]


def test_version_and_help():
    assert subprocess.check_output([*COMMAND, "--version"], text=True).split() == [
        "clusterscore",
        cs.__version__,
    ]
    assert "examples:" in subprocess.check_output([*COMMAND, "compare", "--help"], text=True)


def test_standard_input():
    done = subprocess.run(
        [*COMMAND, "score", "-", *SCORE[2:], "--json"],
        input=gzip.compress(Path(IRIS).read_bytes()),
        capture_output=True,
    )
    assert json.loads(done.stdout)["n"] == 150


@posix
def test_a_closed_pipe_is_quiet():
    with subprocess.Popen([*COMMAND, *SCORE], **PIPES) as process:
        process.stdout.close()
        assert (b"Error" in process.stderr.read(), process.wait()) == (False, 0)


@posix
@pytest.mark.parametrize("ending", ["SIGINT", "SIGHUP"])
def test_progress_then_a_signal_leaves_nothing_behind(tmp_path, ending):
    environment = os.environ | {"TMPDIR": str(tmp_path)}

    def as_in_a_terminal():
        signal.signal(getattr(signal, ending), signal.SIG_DFL)

    with subprocess.Popen(
        [*COMMAND, "score", "-", *SCORE[2:]], env=environment, preexec_fn=as_in_a_terminal, **PIPES
    ) as process:
        process.stdin.write(b"species,k3\n")
        process.stdin.flush()
        assert process.stderr.readline() == b"Reading and counting...\n"
        assert list(tmp_path.iterdir())
        process.send_signal(getattr(signal, ending))
        assert (process.wait(), process.stderr.read(), list(tmp_path.iterdir())) == (130, b"", [])


def shell(line, **options):
    command = line.replace("SCORE", shlex.join([*COMMAND, *SCORE]))
    return subprocess.run(command, shell=True, capture_output=True, text=True, **options)


@posix
def test_a_log_is_added_to_and_not_replaced(tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    assert shell(f"SCORE --misplaced /dev/stdout >> {log}").returncode == 0
    assert log.read_text().startswith("earlier\nrow,class") and "Purity" in log.read_text()


@posix
def test_closed_streams_and_looping_links_exit_2(tmp_path):
    (loop := tmp_path / "loop").symlink_to(loop)
    from_stdin = shlex.join([*COMMAND, "score", "-"])
    for line in (
        "SCORE >&-",
        f"{from_stdin} <&-",
        f"SCORE --html {loop}",
        f"SCORE {loop}",
        "SCORE >/dev/full",
    ):
        done = shell(line)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr


def test_a_full_temporary_folder_is_named(write, run, monkeypatch):
    def fill(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("clusterscore.files.formats.byte_blocks", fill)
    assert "Set TMPDIR" in run("score", write(gzip.compress(b"t,p\n1,1\n")))[2]


def test_rows_can_be_listed_from_standard_input(tmp_path):
    command = [
        *COMMAND,
        "compare",
        "-",
        *SCORE[2:],
        "--pred",
        "k2",
        "--misplaced",
        tmp_path / "rows",
    ]
    subprocess.run(command, input=Path(IRIS).read_bytes(), capture_output=True, check=True)
    assert len((tmp_path / "rows").read_text().splitlines()) == 15


def test_nothing_heavy_loads_before_ctrl_c_is_handled():
    script = "import sys, clusterscore.cli; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_a_bar_shows_the_share_that_is_done():
    stages = [Stage("Scoring", lambda: None), Stage("Shuffling", lambda: 0.25)]
    assert progress_bar._line(stages, 3) == "Shuffling [#####               ] 25% 3 s"


def test_the_choices_of_options_are_those_of_the_library():
    """The command spells them out, because importing the library would slow its start."""
    choices = {x.name: x.takes for options in OPTIONS.values() for x in options}
    kinds = {
        "unassigned": Policy,
        "sample": Sample,
        "weights_are": WeightsAre,
        "similar": Similar,
        "average": Average,
    }
    for name, kind in kinds.items():
        assert set(choices[name]) == set(get_args(kind))
