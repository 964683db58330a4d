"""Run the examples of the README and the docs, and write in what they print.

python docs/refresh.py             rewrite every page, and redraw the picture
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

import clusterscore as cs

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
MEASURES = re.compile(r"^\| Measure \| Meaning .*?\n\n", re.DOTALL | re.MULTILINE)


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


def measures():
    lines = ["| Measure | Meaning | Formula | Range | Chance | Fair across k | Source |"]
    lines.append("|---" * 7 + "|")
    for x in cs.MEASURES.values():
        span = f"{x.low:g} to {x.high:g}".replace("inf", "∞")
        chance = {None: "", "zero": "0"}.get(x.chance_from, "exact")
        facts = x.meaning, f"`{x.formula}`", span, chance, "yes" * x.ranks_across_k, x.source
        lines.append(f"| `{x.name}` | {' | '.join(facts)} |")
    return "\n".join(lines) + "\n\n"


def refreshed(page):
    text, names, runners = page.read_text("utf-8"), {}, {"console": console, "pycon": pycon}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(ROOT / "examples", "examples")
        text = BLOCK.sub(lambda x: f"```{x[1]}\n{''.join(runners[x[1]](x[2], names))}```", text)
    return MEASURES.sub(lambda _: measures(), text)


def draw():
    from scipy.cluster.hierarchy import linkage
    from sklearn.datasets import load_iris

    iris = load_iris()
    ax = cs.sweep(iris.target, linkage(iris.data, "average")).plot()
    ax.figure.savefig(ROOT / "docs/purity-against-k.png", dpi=110)


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.stdout.buffer.write(refreshed(Path(sys.argv[1])).encode())
    else:
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
            page.write_text(refreshed(page), "utf-8")
        draw()
