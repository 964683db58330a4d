"""Tables of labels in a tool's own syntax."""

import re
from dataclasses import replace

from clusterscore.errors import InputError
from clusterscore.files.opened import Opened
from clusterscore.files.text.lines import Text
from clusterscore.files.tools.lines import filled_lines, misfit, of_rows


def open_sipu(text: Text) -> Opened:
    """A few lines about the partition, a rule, and then a label a line."""
    lines = list(filled_lines(text))
    rule = next((i for i, line in enumerate(lines) if line.startswith("--")), len(lines))
    return of_rows(text, "SIPU partition", ["1"], ([line] for line in lines[rule + 1 :]))


ARFF_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|\{[^}]*\}|[^\s,%{]+""")


def open_arff(text: Text) -> Opened:
    """Weka separates values by commas or blanks. A last value in braces is the row's weight."""
    tokens = ([x for x in ARFF_TOKEN.findall(line) if x[0] != "%"] for line in filled_lines(text))
    lines = filter(None, tokens)
    names = []
    for first, *rest in lines:
        if first.lower() == "@data":
            break
        if first.lower() == "@attribute" and rest:
            names.append(_arff_value(rest[0]))
    rows = list(lines)
    if any(row[0].startswith("{") for row in rows):
        raise InputError(f"{text.file.title} is sparse ARFF.", "Save it as dense ARFF, or as CSV.")
    if any(row[-1].startswith("{") for row in rows):
        names.append("weight")
        rows = [
            [*row[:-1], row[-1].strip("{}")] if row[-1][0] == "{" else [*row, "1"] for row in rows
        ]
    return of_rows(text, "ARFF", names or ["1"], ([*map(_arff_value, row)] for row in rows))


def _arff_value(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", token[1:-1])
    return "" if token == "?" else token


def open_cami_samples(text: Text) -> Opened | None:
    """Several samples, each under its own @SampleID and header. One alone is an ordinary table."""
    if sum(block.upper().count("@SAMPLEID:") for block in text.blocks()) < 2:
        return None
    sample = ""
    names: list[str] = []
    rows = []
    for line in filled_lines(text):
        if line.upper().startswith("@SAMPLEID:"):
            sample = line.partition(":")[2]
        elif line.startswith("@@"):
            header = ["SAMPLEID", *line[2:].split("\t")]
            if names and header != names:
                raise misfit(line, text)
            names = header
        elif not line.startswith(("@", "#")):
            rows.append([sample, *line.split("\t")])
    return replace(of_rows(text, "CAMI samples", names, rows), ids=(0, 1), per=0)
