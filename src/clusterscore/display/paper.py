"""Tables for a paper, in Markdown, LaTeX and CSV. Names stay text in each."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from clusterscore.display.strings import amount, visible
from clusterscore.errors import number
from clusterscore.table.labels import NUMBER

Place: TypeAlias = Literal["best", "second", ""]
NOT_WORSE = "not significantly worse"  # shown in italics
WORSE = "significantly worse"  # shown with a dagger
DASH = "\u2013"

LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[]*-`'"},  # or they could join what stands before them
    "\\": r"\textbackslash{}",
    "†": r"\dag{}",
    "±": r"$\pm$",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


@dataclass(frozen=True)
class Style:
    percent: bool = False
    digits: int = 3


@dataclass(frozen=True)
class Entry:
    value: float  # NaN if there is none
    spread: float = math.nan  # the standard deviation over runs
    place: Place = ""
    verdict: str = ""
    unit: str = "share"  # or "count" or "nats"

    def number(self, value: float, style: Style) -> str:
        if self.unit == "count":
            return amount(round(value, 1))
        if self.unit == "share" and style.percent:
            return f"{100 * float(number(value, style.digits + 2)):z.{style.digits}f}"
        return number(value, style.digits + 2 * style.percent)

    def text(self, style: Style, plus_minus: str) -> str:
        if math.isnan(self.value):
            return DASH
        values = [self.value] if math.isnan(self.spread) else [self.value, self.spread]
        return f" {plus_minus} ".join(self.number(value, style) for value in values)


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
    style: Style
    groups: Sequence[str] = ()  # headings that each span an equal run of the columns

    @property
    def full_columns(self) -> list[str]:
        """Each column's heading, after that of its group."""
        span = len(self.columns) // max(len(self.groups), 1)
        return [
            f"{self.groups[i // span]} {x}" if self.groups else x
            for i, x in enumerate(self.columns)
        ]


def markdown(sheet: Sheet) -> str:
    def text(name: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&~$!#:@]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", visible(name))

    def cell(entry: Entry) -> str:
        form = {"best": "**%s**", "second": "<u>%s</u>", "": "%s"}[entry.place]
        outer = {NOT_WORSE: "*%s*", WORSE: "%s†"}.get(entry.verdict, "%s")
        return outer % (form % entry.text(sheet.style, "±"))

    tables = []
    for block in sheet.blocks:
        header = [text(block.title or sheet.corner), *map(text, sheet.full_columns)]
        rows = [[text(x), *map(cell, row)] for x, row in zip(sheet.names, block.rows, strict=True)]
        lines = [header, ["---"] + ["--:"] * len(sheet.columns), *rows]
        tables.append("".join(f"| {' | '.join(line)} |\n" for line in lines))
    return "\n".join([*tables, text(sheet.caption)]) + "\n"


def latex(sheet: Sheet) -> str:
    """A tabular for the booktabs package, after a comment that holds its caption."""

    def text(name: str) -> str:
        return "".join(LATEX.get(char, char) for char in visible(name))

    def cell(entry: Entry) -> str:
        form = {"best": r"\textbf{%s}", "second": r"\underline{%s}", "": "%s"}[entry.place]
        outer = {NOT_WORSE: r"\textit{%s}", WORSE: r"%s\rlap{$^\dagger$}"}.get(entry.verdict, "%s")
        return outer % (
            form % entry.text(sheet.style, r"$\pm$").replace("-", "$-$").replace(DASH, "--")
        )

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    lines = [
        rf"% \caption{{{text(sheet.caption)}}}",
        rf"\begin{{tabular}}{{l{'r' * len(sheet.columns)}}}",
        r"\toprule",
    ]
    if sheet.groups:
        span = len(sheet.columns) // len(sheet.groups)
        lines.append(
            line(["", *(rf"\multicolumn{{{span}}}{{c}}{{{text(x)}}}" for x in sheet.groups)])
        )
        starts = range(2, len(sheet.columns) + 2, span)
        lines.append(" ".join(rf"\cmidrule(lr){{{x}-{x + span - 1}}}" for x in starts))
    for block in sheet.blocks:
        lines += [line(map(text, [block.title or sheet.corner, *sheet.columns])), r"\midrule"]
        for name, row in zip(sheet.names, block.rows, strict=True):
            lines.append(line([text(name), *map(cell, row)]))
        lines.append(r"\bottomrule" if block is sheet.blocks[-1] else r"\midrule")
    return "\n".join([*lines, r"\end{tabular}", ""])


def spreadsheet(sheet: Sheet, is_rounded: bool) -> str:
    """Numbers stay numbers, so spreads, marks and verdicts get columns of their own."""

    def cell(entry: Entry, field: str) -> object:
        value = getattr(entry, field)
        if isinstance(value, str):
            return value
        if math.isnan(value):
            return ""
        return entry.number(value, sheet.style).replace(",", "") if is_rounded else value

    entries = [row for block in sheet.blocks for row in block.rows]
    titles = [[block.title] if block.title else [] for block in sheet.blocks for _ in block.rows]
    header = [*(["measure"] if titles[0] else []), sheet.corner]
    names = [*map(visible, sheet.names)] * len(sheet.blocks)
    rows: list[list[object]] = [[*title, x] for title, x in zip(titles, names, strict=True)]
    for title, column in zip(sheet.full_columns, zip(*entries, strict=True), strict=True):
        for field, suffix in (
            ("value", ""),
            ("spread", " sd"),
            ("place", " mark"),
            ("verdict", " verdict"),
        ):
            values = [cell(entry, field) for entry in column]
            if any(value != "" for value in values):
                header.append(visible(title) + suffix)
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
