"""The files that clustering tools write. Each form is known by its content, and read whole."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from clusterscore.errors import InputError, counted, quoted
from clusterscore.files.columns import named, position
from clusterscore.files.file import ColumnName
from clusterscore.files.opened import Opened
from clusterscore.files.text.lines import Text

Members: TypeAlias = Iterator[tuple[str, str | None]]  # each id, with its group


def _cd_hit(text: Text) -> Members:
    cluster = None
    for line in _filled(text):
        if line.startswith(">"):
            cluster = line.split()[-1]
        else:
            yield _parts(r"\d+\s+\d+\w*, >(.*?)\.\.\. ", line, text)[0], cluster


def _uclust(text: Text) -> Members:
    """A seed (S) or a hit (H) is in the cluster of field 2, and N in none. C only sums up."""
    for line in _filled(text):
        if not line.startswith(("C", "#")):
            kind, cluster, query = _parts(r"([SHN])\t(\S+)(?:\t[^\t]*){6}\t([^\t]+)", line, text)
            yield query, None if kind == "N" else cluster


def _orthofinder(text: Text) -> Members:
    """A row for each group, and a column of genes for each species."""
    sep = next(mark for mark in "\t;," if mark in text.head[0])  # a spreadsheet may have saved it
    header, *rows = csv.reader(_filled(text), delimiter=sep, skipinitialspace=True)
    first = 3 if header[0].strip() == "HOG" else 1
    for row in rows:
        genes = (gene.strip() for cell in row[first:] for gene in cell.split(","))
        yield from ((gene, row[0]) for gene in genes if gene)


def _infomap_modules(text: Text) -> Members:
    for line in _filled(text):
        if not line.startswith(("#", "*")):
            node, module = _parts(r"(\d+)\s+(\d+)", line, text)
            yield node, module


def _infomap_tree(text: Text) -> Members:
    """A path, a flow, a name and an id. The path starts with the top module."""
    for line in _filled(text):
        if line.startswith("*"):  # the links follow
            return
        if not line.startswith("#"):
            module, node = _parts(r"(\d+):.*\s(\d+)$", line, text)
            yield node, module


def _one_group_a_line(text: Text) -> Members:
    """As MCL, OSLOM and SNAP write them. A group may start with its name and a colon."""
    lines = [line for line in _filled(text) if not re.match(r"#( |#|$|\S+\s+[^#\s])", line)]
    sep = text.file.sep if text.file.sep != " " else None
    if sep and not any(sep in line for line in lines):  # it is meant for the other file
        sep = None
    are_named = all(re.match(r"[^\s:]+( \d+)?:(\s|$)", line) for line in lines)
    has_blanks = any(re.search(r"[^,]\s", line) for line in lines)
    if sep is None and (not has_blanks or any(", " in line for line in lines)):
        lines = [line.replace(",", " ") for line in lines]
    for number, line in enumerate(lines, 1):
        name, members = line.split(":", 1) if are_named else (str(number), line)
        yield from ((x, name) for x in map(str.strip, members.split(sep)) if x)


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
    ("OrthoFinder groups", r"\AOG\d+: ", _one_group_a_line),
    ("OSLOM modules", r"\A\s*#module \d+ size:", _one_group_a_line),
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
            if members in (_cd_hit, _one_group_a_line) or text.file.groups or not is_table:
                return replace(_of_members(text, form, members), names=names)
    if text.file.groups:
        return _of_members(text, "one group a line", _one_group_a_line)
    if re.match(r"\s*VQ PARTITIONING", start):
        return _sipu(text)
    if re.search(r"(?im)^\s*@relation\b", "".join(text.head)[:100_000]):
        return _arff(text)
    return None


def _of_members(text: Text, form: str, members: Callable[[Text], Members]) -> Opened:
    pairs = list(members(text))
    ids = [id for id, _ in pairs]
    groups = [group for _, group in pairs]
    opened = Opened.of_members(text.file, ", ".join([form, *text.how]), ids, groups)
    return replace(opened, guessed_encoding=text.guessed_encoding)


def of_rows(text: Text, form: str, names: list[str], rows: Iterable[list[str]]) -> Opened:
    columns: list[list[str]] = [[] for _ in names]
    for row in rows:
        if len(row) != len(names):
            raise InputError(
                f"A row of {text.file.title} ({form}) has {counted(len(row), 'field')} where the "
                f"table has {len(names):,}: {quoted(row)}."
            )
        for column, cell in zip(columns, row, strict=True):
            column.append(cell)
    opened = Opened.of_columns(text.file, ", ".join([form, *text.how]), names, columns)
    return replace(opened, guessed_encoding=text.guessed_encoding)


def _sipu(text: Text) -> Opened:
    """A few lines about the partition, a rule, and then a label a line."""
    lines = list(_filled(text))
    rule = next((i for i, line in enumerate(lines) if line.startswith("--")), len(lines))
    return of_rows(text, "SIPU partition", ["1"], ([line] for line in lines[rule + 1 :]))


def _arff(text: Text) -> Opened:
    lines = (line for line in _filled(text) if not line.startswith("%"))
    names = []
    for line in lines:
        if line.lower().startswith("@data"):
            break
        if found := re.match(r"""(?i)@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))""", line):
            names.append(found[found.lastindex or 0])

    def cells(line: str) -> list[str]:
        if line.startswith("{"):
            raise InputError(f"{text.file.title} is sparse ARFF. Save it dense, or as CSV.")
        quote = "'" if "'" in line and not re.search(r'(^|,)\s*"', line) else '"'
        sep = "," if "," in line or len(names) == 1 else " "
        dialect = {"quotechar": quote, "escapechar": "\\", "delimiter": sep}
        [row] = csv.reader([line.expandtabs(1)], skipinitialspace=True, **dialect)  # type: ignore[arg-type]
        return ["" if cell.strip() == "?" else cell for cell in row]

    return of_rows(text, "ARFF", names or ["1"], map(cells, lines))


def _filled(text: Text) -> Iterator[str]:
    return (line.strip(" \n") for line in text.lines() if line.strip())


def _parts(pattern: str, line: str, text: Text) -> tuple[str, ...]:
    if not (found := re.match(pattern, line)):
        raise InputError(
            f"A line of {text.file.title} is not in the form of the rest: {quoted(line)}."
        )
    return found.groups()
