"""Run the examples of the README and the docs, and write in what they print.

python docs/refresh.py             rewrite every page, and redraw the pictures
python docs/refresh.py PAGE.md     print one page as it should be; the tests compare this
"""

import contextlib
import doctest
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import generated

import clusterscore as cs

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
GENERATED = re.compile(
    r"^(<!-- generated: (\w+) -->\n).*?^(<!-- end -->)$", re.DOTALL | re.MULTILINE
)


def console(block, _):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    settings = {"shell": True, "text": True, "env": os.environ | {"PATH": path, "COLUMNS": "100"}}
    for command in re.findall(r"^\$ ((?:.*\\\n)*.*)", block, re.MULTILINE):
        done = subprocess.run(command, capture_output=True, **settings)
        errors = re.sub(r"(?m)^[\w ]+\.\.\.\n", "", done.stderr)  # progress, on a slow machine
        yield f"$ {command}\n{done.stdout}{errors}"


def pycon(block, names):
    for example in doctest.DocTestParser().get_examples(block):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(compile(example.source, "example", "single"), names)
        source = example.source.rstrip().replace("\n", "\n... ")
        yield f">>> {source}\n{output.getvalue()}"


def refreshed(page):
    text, names, runners = page.read_text("utf-8"), {}, {"console": console, "pycon": pycon}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(ROOT / "examples", "examples")
        text = BLOCK.sub(lambda x: f"```{x[1]}\n{''.join(runners[x[1]](x[2], names))}```", text)
    return GENERATED.sub(lambda x: f"{x[1]}\n{getattr(generated, x[2])()}\n\n{x[3]}", text)


def draw():
    from playwright.sync_api import sync_playwright
    from scipy.cluster.hierarchy import linkage
    from sklearn.datasets import load_iris

    iris = load_iris()
    ax = cs.sweep(iris.target, linkage(iris.data, "average")).plot()
    ax.figure.savefig(ROOT / "docs/purity-against-k.png", dpi=110)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 860, "height": 1040})
        page.set_content(cs.compare("species", "k*", data=ROOT / "examples/iris.csv").to_html())
        page.screenshot(path=ROOT / "docs/page.png")


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.stdout.buffer.write(refreshed(Path(sys.argv[1])).encode())
    else:
        for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
            page.write_text(refreshed(page), "utf-8")
        draw()
