"""Tables as SQL clients and Markdown print them: a header, a rule, and rows."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise

from clusterscore.errors import InputError, counted, quoted
from clusterscore.files.opened import Opened
from clusterscore.files.text.lines import Text
from clusterscore.files.tools.lines import of_rows

RULE = re.compile(r"(?=.*(--|-:|:-|\|\s*-\s*\||─|━|═))[-=+|:\s\u2500-\u257f]+")
INNER_RULE = re.compile(r"(?=.*(--|==|─|━|═))(?!.*[|│] +[-+:=]+ )[-=+|:\s\u2500-\u257f]+")
BAR = re.compile(r"(?<!\\)[|│┃┆]")
COUNT = re.compile(r"[\s(│|]*(\d[\d,]*) rows?\b[^|│]*[|│]?\s*")
CUT_SHORT = re.compile(r"only showing top|\d+ shown|^[\s│|┆]*[·…][\s│|┆·…]*$")

SPARK_WIDTH = 20  # characters to which show() cuts a cell


def open_printed(text: Text) -> Opened | None:
    """None unless a header stands above a rule that marks out its columns."""
    lines = text.head[:100]
    rules = [i for i, line in enumerate(lines) if RULE.fullmatch(line)]
    rule = next((i for i in rules if i and lines[i - 1].strip() and i - 1 not in rules), None)
    if rule is None:
        return None
    # In a box, the types may stand between the names and the rule.
    top = next((i for i in rules if rule - 5 < i < rule and lines[i].startswith("┌")), rule - 2)
    header = lines[top + 1]
    if (
        top >= 0
        and top not in rules
        and len(BAR.findall(lines[top])) == len(BAR.findall(header)) > 0
    ):
        return None  # rows stand above it, so it is a row of dashes for missing values
    if BAR.search(header):
        split = _at_bars(header)
    elif re.fullmatch(r"\s*-+( +-+)+\s*", lines[rule]) or (
        re.fullmatch(r"-+\s*", lines[rule]) and re.search(r"\n\(\d+ rows?", "".join(text.blocks()))
    ):
        split = _at_gaps(lines[rule])
    else:
        return None
    names = split(header)
    rows = list(_rows(text, rule + 1, is_boxed=top in rules))
    _refuse_cut_cells(text, header, rows, split)
    return of_rows(text, "a printed table", names, map(split, rows))


def _at_bars(header: str) -> Callable[[str], list[str]]:
    has_frame = BAR.match(header.strip())
    places = [bar.start() for bar in BAR.finditer(header)]

    def split(line: str) -> list[str]:
        cells = BAR.split(line)
        if len(cells) > len(places) + 1 and all(BAR.match(line, place) for place in places):
            cells = [line[start + 1 : end] for start, end in pairwise([-1, *places, len(line)])]
        cells = [cell.strip().replace("\\|", "|") for cell in cells]
        return cells[1 : None if cells[-1] else -1] if has_frame else cells

    return split


def _refuse_cut_cells(
    text: Text, header: str, lines: list[str], split: Callable[[str], list[str]]
) -> None:
    """To fit a screen, programs cut a long cell short or carry it over to the next line."""
    ends_in_bar = BAR.match(header.strip()[-1])
    above: list[str] = []
    for line in lines:
        cells = split(line)
        filled = [i for i, cell in enumerate(cells) if cell]
        is_cut = any(
            x.endswith("…") or (len(x) == SPARK_WIDTH and x.endswith("...")) for x in cells
        )
        fills_one_column = len(filled) == 1 and len(cells) > 1 and len(cells) == len(above)
        is_carried_over = fills_one_column and len(above[filled[0]]) >= SPARK_WIDTH
        if is_cut or is_carried_over or (ends_in_bar and not BAR.match(line.strip()[-1])):
            raise _incomplete(text, f"a row that was cut short or wrapped: {quoted(line.strip())}")
        above = cells


def _incomplete(text: Text, fault: str) -> InputError:
    return InputError(
        f"{text.file.title} is a printed table that is not complete.",
        f"It has {fault}.",
        "Export the whole table as CSV or Parquet.",
    )


def _at_gaps(rule: str) -> Callable[[str], list[str]]:
    starts = [0, *[dashes.start() for dashes in re.finditer("-+", rule)][1:]]

    def split(line: str) -> list[str]:
        if any(line[start - 1 : start].strip() for start in starts[1:]):  # it is not aligned
            return line.split()
        return [line[start:stop].strip() for start, stop in pairwise([*starts, len(line)])]

    return split


def _rows(text: Text, first: int, is_boxed: bool) -> Iterator[str]:
    """The table ends at a blank line or at its count of rows. Only prose may follow."""
    has_ended = False
    is_closed = False
    n = 0
    for line in islice(text.lines(), first, None):
        if CUT_SHORT.search(line):
            raise _incomplete(text, "only some of its rows")
        if count := COUNT.fullmatch(line):
            has_ended = True
            if int(count[1].replace(",", "")) != n:
                raise _incomplete(text, f"{counted(n, 'row')}, but says that it has {count[1]}")
        elif not line.strip():
            has_ended = n > 0 and BAR.search(text.head[first - 2]) is not None
        elif has_ended and (BAR.search(line) or re.fullmatch(r"[-+ ]*-[+ ]+-[-+ ]*\n", line)):
            raise InputError(
                f"{text.file.title} holds more than one table.", "Keep only the one to score."
            )
        elif INNER_RULE.fullmatch(line):
            is_closed = True
        elif not has_ended and not line.startswith("```"):
            is_closed = False
            n += 1
            yield line
    if is_boxed and not is_closed:
        raise _incomplete(text, "no bottom border, so its last rows may be missing")
