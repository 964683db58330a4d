"""The files that clustering tools write. Each form is known by its content, and read whole."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from clusterscore.files.columns import named, position
from clusterscore.files.file import ColumnName
from clusterscore.files.opened import Opened
from clusterscore.files.text.lines import Text
from clusterscore.files.tools.groups import one_group_a_line
from clusterscore.files.tools.lines import Members, fields_of, filled_lines
from clusterscore.files.tools.tables import open_arff, open_sipu


def _cd_hit(text: Text) -> Members:
    cluster = None
    for line in filled_lines(text):
        if line.startswith(">"):
            cluster = line.split()[-1]
        else:
            yield fields_of(r"\d+\s+\d+\w*, >(.*?)\.\.\. ", line, text)[0], cluster


def _uclust(text: Text) -> Members:
    """A seed (S) or a hit (H) is in the cluster of field 2, and N in none. C only sums up."""
    for line in filled_lines(text):
        if not line.startswith(("C", "#")):
            kind, cluster, query = fields_of(r"([SHN])\t(\S+)(?:\t[^\t]*){6}\t([^\t]+)", line, text)
            yield query, None if kind == "N" else cluster


def _orthofinder(text: Text) -> Members:
    """A row for each group, and a column of genes for each species."""
    sep = next(mark for mark in "\t;," if mark in text.head[0])  # a spreadsheet may have saved it
    header, *rows = csv.reader(filled_lines(text), delimiter=sep, skipinitialspace=True)
    first = 3 if header[0].strip() == "HOG" else 1
    for row in rows:
        genes = (gene.strip() for cell in row[first:] for gene in cell.split(","))
        yield from ((gene, row[0]) for gene in genes if gene)


def _infomap_modules(text: Text) -> Members:
    for line in filled_lines(text):
        if not line.startswith(("#", "*")):
            node, module = fields_of(r"(\d+)\s+(\d+)", line, text)
            yield node, module


def _infomap_tree(text: Text) -> Members:
    """A path, a flow, a name and an id. The path starts with the top module."""
    for line in filled_lines(text):
        if line.startswith("*"):  # the links follow
            return
        if not line.startswith("#"):
            module, node = fields_of(r"(\d+):.*\s(\d+)$", line, text)
            yield node, module


# Each form's name, what its first lines hold, and its reader.
MEMBER_FORMS: list[tuple[str, str, Callable[[Text], Members]]] = [
    ("CD-HIT clusters", r"\A\s*>Cluster \d+\s*\n", _cd_hit),
    ("UCLUST records", r"\A(#.*\n|\s*\n)*[SHN]\t(\d+|\*)\t(\d+|\*)(\t[^\t\n]*){7}\n", _uclust),
    (
        "OrthoFinder groups",
        r'(?i)\A[ "]*(Orthogroup|HOG|)[ "]*[\t,;](?!.*Total"?\n).*\n'
        r'[ "]*(N\d+\.H)?OG\d+[ "]*[\t,;]',
        _orthofinder,
    ),
    ("OrthoFinder groups", r"\AOG\d+: ", one_group_a_line),
    ("OSLOM modules", r"\A\s*#module \d+ size:", one_group_a_line),
    ("Infomap modules", r"\A(#.*\n)*# node(_id)? (module|cluster) flow:?\s*\n", _infomap_modules),
    ("Infomap tree", r"\A(#.*\n)*# path flow name node(_id)?:?\s*\n", _infomap_tree),
]


def open_tool_output(text: Text, wanted: Sequence[ColumnName]) -> Opened | None:
    """None if it is in no such form, or if the columns that are asked for show it to be a table."""
    start = "".join(text.head[:100])
    for form, pattern, members in MEMBER_FORMS:
        if re.match(pattern, start):
            names = ["node", "module"] if form.startswith("Infomap") else ["member", "group"]
            is_table = any(position(x) or not named(names, x) for x in wanted)
            if members in (_cd_hit, one_group_a_line) or text.file.groups or not is_table:
                return replace(_of_members(text, form, members), names=names)
    if text.file.groups:
        return _of_members(text, "one group a line", one_group_a_line)
    if re.match(r"\s*VQ PARTITIONING", start):
        return open_sipu(text)
    if re.search(r"(?im)^\s*@relation\b", "".join(text.head)[:100_000]):
        return open_arff(text)
    return None


def _of_members(text: Text, form: str, members: Callable[[Text], Members]) -> Opened:
    pairs = list(members(text))
    ids = [id for id, _ in pairs]
    groups = [group for _, group in pairs]
    opened = Opened.of_members(text.file, ", ".join([form, *text.how]), ids, groups)
    return replace(opened, guessed_encoding=text.guessed_encoding)
