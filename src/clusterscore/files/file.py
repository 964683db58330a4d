"""A file, with the user's word on how to read it."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from clusterscore.errors import InputError, examples, option
from clusterscore.files.workspace import Workspace, literal
from clusterscore.rules.cells import SPACES, are_spelt, spelt
from clusterscore.rules.rows import as_list
from clusterscore.table.labels import MISSING_TEXTS

ColumnName: TypeAlias = str | int  # a name, or a number from 1

Tables: TypeAlias = tuple[str, str] | Literal["one"] | None  # that the ids of pairs are from

BLANKS, UNSPLIT = " ", "\x1f"  # separators: any run of blanks, and one that no file holds
SEPARATORS = {"tab": "\t", "\\t": "\t", "space": BLANKS, "blank": BLANKS, "none": UNSPLIT}
CHOICES = {"similar": ("merge", "keep"), "number_from": (0, 1), "matrix": ("classes", "clusters")}


@dataclass(frozen=True)
class File:
    """What `read` returns. The file is opened when it is scored."""

    path: str
    id: tuple[ColumnName, ...] = ()
    header: bool | None = None
    sep: str | None = None
    encoding: str | None = None
    sheet: ColumnName | None = None
    na: tuple[str, ...] = MISSING_TEXTS
    groups: bool = False
    quotes: bool = True
    links: bool = False
    matrix: Literal["classes", "clusters"] | None = None
    similar: Literal["merge", "keep"] | None = None
    number_from: int | None = None
    strip_id: str | None = None
    tables: Tables = None
    has_own_na: bool = False  # whether the user set `na`
    has_guarded_ids: bool = False  # whether a leading apostrophe only guards an id
    # A pipe can be read only once, so its copy is kept here, and lasts as long as this does.
    copies: list[tuple[str, Workspace]] = field(default_factory=list, repr=False, compare=False)

    @property
    def title(self) -> str:
        return "standard input" if self.path == "-" else self.path

    def with_own_nulls(self) -> "File":
        """In a format that can store a null, a text such as NA is a label."""
        return self if self.has_own_na else replace(self, na=())

    def label(self, cell: object) -> str | None:
        """A cell as the text that it would be in a CSV file; None if it is missing."""
        text = spelt(cell)
        return None if not text or text in self.na else text

    def are_labels(self, cells: list[object]) -> bool:
        """Whether `label` would surely leave every cell as it is."""
        return are_spelt(cells) and {"", *self.na}.isdisjoint(cells)

    def stripped(self, id: str | None) -> str | None:
        if id and self.has_guarded_ids:
            id = id.removeprefix("'")
        if id is None or not self.strip_id:
            return id
        if id.endswith(self.strip_id):
            return id.removesuffix(self.strip_id)
        return id.removeprefix(self.strip_id)

    def label_sql(self, cell: str, kind: str, is_trimmed: bool = False) -> str:
        """The SQL for a cell as a label. Finding the few cells to trim is quicker than trimming."""
        text = text_sql(cell, kind)
        trimmed = f"nfc_normalize(trim({text}, {literal(SPACES)}))"
        missing = ", ".join(map(literal, ("", *self.na)))
        if is_trimmed:
            return f"if({text} IN ({missing}), NULL, {text})"
        is_plain = [
            f"strlen({text}) = length({text})",
            f"ascii({text}) > 32",
            f"{text} NOT IN ({missing})",
        ]
        is_plain += [f"NOT suffix({text}, chr({space}))" for space in b" \t\n"]
        cases = f"WHEN {' AND '.join(is_plain)} THEN {text}"
        return f"CASE {cases} WHEN {trimmed} NOT IN ({missing}) THEN {trimmed} END"

    def id_sql(self, cell: str, kind: str, is_trimmed: bool = False) -> str:
        """The SQL for a cell as an id: its label, without the affix in `strip_id`."""
        text = f"({self.label_sql(cell, kind, is_trimmed)})"
        if self.has_guarded_ids:
            text = f"regexp_replace({text}, '^' || chr(39), '')"
        if not self.strip_id:
            return text
        affix = literal(self.strip_id)
        n = len(self.strip_id)
        otherwise = f"if(starts_with({text}, {affix}), {text}[{n + 1}:], {text})"
        return f"if(ends_with({text}, {affix}), left({text}, -{n}), {otherwise})"


def text_sql(cell: str, kind: str) -> str:
    """The SQL for a cell of any type as the text that `as_text` gives."""
    if kind in ("FLOAT", "DOUBLE"):
        whole = f"TRY_CAST({cell} AS HUGEINT)::VARCHAR"
        return f"if({cell} = trunc({cell}), {whole}, {cell}::VARCHAR)"
    if kind == "BOOLEAN":
        return f"(['False', 'True'][{cell}::INT + 1])"
    return cell if kind == "VARCHAR" else f"({cell}::VARCHAR)"


def read(
    path: str | os.PathLike[str],
    *,
    id: ColumnName | Sequence[ColumnName] | None = None,
    header: bool | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: ColumnName | None = None,
    na: str | Iterable[str] | None = None,
    groups: bool = False,
    quotes: bool = True,
    links: bool = False,
    matrix: Literal["classes", "clusters"] | None = None,
    similar: Literal["merge", "keep"] | None = None,
    number_from: int | None = None,
    strip_id: str | None = None,
    tables: Tables = None,
) -> File:
    """Name a file to score, with options for what cannot be seen from the file itself.

    Args:
        path: A file, a folder of parts, or "-" for standard input.
        id: This file's id column or columns, by name or by number from 1.
        header: Whether the first row names the columns.
        sep: The separator: one character, "tab", "space" (any run of blanks) or "none".
        encoding: The text encoding, by its Python name.
        sheet: A workbook's sheet, by name or by number from 1.
        na: The texts that mean a missing value, in place of the usual list.
        groups: Whether each line lists one group's members.
        quotes: Whether a cell can be quoted. If not, a quote mark is text like any other.
        links: Whether each row is a pair of ids, in the first two columns or in those of `id`.
        matrix: Read a contingency table, whose rows are the "classes" or the "clusters".
        similar: Whether to "merge" or "keep" labels that differ only in case, spacing or form.
        number_from: For a file with no ids, the number of its first item, which is 0 or 1.
        strip_id: A suffix or prefix to drop from its ids.
        tables: For a file of links, the two tables that its ids are from, or "one".
    """
    sep = None if sep is None else SEPARATORS.get(sep, sep)
    if sep is not None and (len(sep) != 1 or sep in '"\r\n'):
        raise InputError(f"{option('sep')} takes one character, tab, space or none, not {sep!r}.")
    markers = MISSING_TEXTS if na is None else tuple(str(x).strip() for x in as_list(na))
    file = File(
        os.fspath(path), tuple(as_list(id)), header, sep, encoding, sheet, markers, groups, quotes,
        links, matrix, similar, number_from, strip_id, tables, na is not None,
    )  # fmt: skip
    for name, allowed in CHOICES.items():
        if (value := getattr(file, name)) not in (None, *allowed):
            raise InputError(f"{option(name)} takes {examples(allowed)}, not {value!r}.")
    return file
