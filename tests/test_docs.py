import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import clusterscore as cs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def python(*args):
    return subprocess.check_output([sys.executable, *args], encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_page_says(page, need):
    text = page.read_text("utf-8")
    if "import SparkSession" in text:
        need(shutil.which("java"), "Java, which Spark needs,")
    assert python(ROOT / "docs/refresh.py", page) == text


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            assert f"# {heading.replace('-', ' ')}\n" in target.read_text("utf-8").lower()


def test_every_public_name_and_note_code_is_documented():
    docs = "".join(page.read_text("utf-8") for page in PAGES)
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("src/**/*.py"))
    codes = re.findall(r'Note\(\s*"(\w+)"', source)
    assert [x for x in [*cs.__all__, *cs.metrics.__all__, *codes] if f"`{x}" not in docs] == []


def test_the_iris_example_runs():
    output = python(ROOT / "examples/score_iris.py")
    assert re.search(r"Purity +0\.667", output)
    assert re.search(r"\(ARI\) +0\.568", output)
