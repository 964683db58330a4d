"""Tables for a paper, in Markdown, LaTeX and CSV. Names stay text in each."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from clusterscore.display.strings import amount, visible
from clusterscore.errors import number
from clusterscore.table.labels import NUMBER

Mark: TypeAlias = Literal["best", "tied", ""]

LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[]*-`'"},  # or they could join what stands before them
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


@dataclass(frozen=True)
class Entry:
    value: float
    spread: float | None = None  # the standard deviation over runs
    mark: Mark = ""
    is_count: bool = False

    def text(self, plus_minus: str) -> str:
        spell = (lambda x: amount(round(x, 1))) if self.is_count else number
        if self.spread is None:
            return spell(self.value)
        return f"{spell(self.value)} {plus_minus} {spell(self.spread)}"


@dataclass(frozen=True)
class Block:
    title: str  # what its entries measure, if the columns do not say
    rows: Sequence[Sequence[Entry]]


@dataclass(frozen=True)
class Sheet:
    corner: str
    columns: Sequence[str]
    names: Sequence[str]  # of each block's rows
    blocks: Sequence[Block]
    caption: str


def markdown(sheet: Sheet) -> str:
    def text(name: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&~$!#:@]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", visible(name))

    def cell(entry: Entry) -> str:
        stars = {"best": "**", "tied": "*", "": ""}[entry.mark]
        return stars + entry.text("±") + stars

    tables = []
    for block in sheet.blocks:
        header = [text(block.title or sheet.corner), *map(text, sheet.columns)]
        rows = [[text(x), *map(cell, row)] for x, row in zip(sheet.names, block.rows, strict=True)]
        lines = [header, ["---"] + ["--:"] * len(sheet.columns), *rows]
        tables.append("".join(f"| {' | '.join(line)} |\n" for line in lines))
    return "\n".join([*tables, text(sheet.caption)]) + "\n"


def latex(sheet: Sheet) -> str:
    """A tabular, for the booktabs package."""

    def text(name: str) -> str:
        return "".join(LATEX.get(char, char) for char in visible(name))

    def cell(entry: Entry) -> str:
        form = {"best": r"\textbf{%s}", "tied": r"\textit{%s}", "": "%s"}[entry.mark]
        return form % entry.text(r"$\pm$").replace("-", "$-$")

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    lines = [f"% {visible(sheet.caption)}", rf"\begin{{tabular}}{{l{'r' * len(sheet.columns)}}}"]
    for block in sheet.blocks:
        lines.append(r"\toprule" if block is sheet.blocks[0] else r"\midrule")
        lines += [line(map(text, [block.title or sheet.corner, *sheet.columns])), r"\midrule"]
        for name, row in zip(sheet.names, block.rows, strict=True):
            lines.append(line([text(name), *map(cell, row)]))
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def spreadsheet(sheet: Sheet) -> str:
    """Numbers stay whole numbers or floats, so spreads and marks get columns of their own."""
    entries = [row for block in sheet.blocks for row in block.rows]
    titles = [[block.title] if block.title else [] for block in sheet.blocks for _ in block.rows]
    header = [*(["measure"] if titles[0] else []), sheet.corner]
    names = list(sheet.names) * len(sheet.blocks)
    rows: list[list[object]] = [[*title, x] for title, x in zip(titles, names, strict=True)]
    for title, column in zip(sheet.columns, zip(*entries, strict=True), strict=True):
        for field, suffix in ("value", ""), ("spread", " sd"), ("mark", " mark"):
            values = [getattr(entry, field) for entry in column]
            if any(value not in (None, "") for value in values):
                header.append(title + suffix)
                for row, value in zip(rows, values, strict=True):
                    row.append(value)
    return as_csv([header, *rows])


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) and not NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
