"""The files that clustering tools write. Each form is known by its content, and read whole."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from clusterscore.files.columns import named, position
from clusterscore.files.file import ColumnName
from clusterscore.files.opened import Opened
from clusterscore.files.text.dialect import allow_long_cells
from clusterscore.files.text.lines import Text
from clusterscore.files.tools.groups import one_group_a_line
from clusterscore.files.tools.lines import Members, fields_of, filled_lines, misfit
from clusterscore.files.tools.tables import open_arff, open_cami_samples, open_sipu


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
    allow_long_cells()
    header, *rows = csv.reader(filled_lines(text), delimiter=sep, skipinitialspace=True)
    first = 3 if header[0].strip() == "HOG" else 1
    for row in rows:
        genes = (gene.strip() for cell in row[first:] for gene in cell.split(","))
        yield from ((gene, row[0]) for gene in genes if gene)


def _infomap(text: Text) -> Members:
    """A comment names the fields. In a tree, a node's path starts with its top module."""
    names: list[str] = []
    for line in filled_lines(text):
        if line.startswith("#"):
            names = line.strip("#: ").split() if " flow" in line else names
        elif line.startswith("*"):
            if "path" in names:  # the links follow
                return
        else:
            fields = re.findall(r'".*"|\S+', line)
            if len(fields) != len(names):
                raise misfit(line, text)
            row = dict(zip(names, fields, strict=True))
            module = fields[0].partition(":")[0] if "path" in row else fields[1]
            yield row.get("node_id") or row["node"], module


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
    ("Infomap modules", r"\A(#.*\n)*# (node|node_id|state_id) (module|cluster) flow\b", _infomap),
    ("Infomap tree", r"\A(#.*\n)*# path flow name (state_id )?node", _infomap),
    ("CNL groups", r"\A# Clusters: ?\d+, Nodes", one_group_a_line),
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
    if re.search(r"(?m)^@@", start) and (samples := open_cami_samples(text)):
        return samples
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
