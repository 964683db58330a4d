"""Tables as SQL clients and Markdown print them: a header, a rule, and rows."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise

from clusterscore.errors import InputError
from clusterscore.files.opened import Opened
from clusterscore.files.text.lines import Text
from clusterscore.files.tools.lines import of_rows

RULE = re.compile(r"(?=.*(--|-:|:-|\|\s*-\s*\||─|━|═))[-=+|:\s\u2500-\u257f]+")
INNER_RULE = re.compile(r"(?=.*(--|==|─|━|═))(?!.*[|│] +[-+:=]+ )[-=+|:\s\u2500-\u257f]+")
BAR = re.compile(r"(?<!\\)[|│┃┆]")
COUNT = re.compile(r"[\s(│|]*(\d[\d,]*) rows?\b[^|│]*[|│]?\s*")
CUT_SHORT = re.compile(r"only showing top|\d+ shown|^[\s│|┆]*[·…][\s│|┆·…]*$")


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
        split = _at_bars(has_frame=bool(BAR.match(header.strip())))
    elif re.fullmatch(r"\s*-+( +-+)+\s*", lines[rule]) or (
        re.fullmatch(r"-+\s*", lines[rule]) and re.search(r"\n\(\d+ rows?", "".join(text.blocks()))
    ):
        split = _at_gaps(lines[rule])
    else:
        return None
    return of_rows(text, "a printed table", split(header), map(split, _rows(text, rule + 1)))


def _at_bars(has_frame: bool) -> Callable[[str], list[str]]:
    def split(line: str) -> list[str]:
        cells = [cell.strip().replace("\\|", "|") for cell in BAR.split(line.strip())]
        return cells[1 : None if cells[-1] else -1] if has_frame else cells

    return split


def _at_gaps(rule: str) -> Callable[[str], list[str]]:
    starts = [0, *[dashes.start() for dashes in re.finditer("-+", rule)][1:]]

    def split(line: str) -> list[str]:
        if any(line[start - 1 : start].strip() for start in starts[1:]):  # it is not aligned
            return line.split()
        return [line[start:stop].strip() for start, stop in pairwise([*starts, len(line)])]

    return split


def _rows(text: Text, first: int) -> Iterator[str]:
    """The table ends at a blank line or at its count of rows. Only prose may follow."""
    title = text.file.title
    has_ended = False
    n = 0
    for line in islice(text.lines(), first, None):
        if CUT_SHORT.search(line):
            raise InputError(f"{title} shows only some of its table's rows. Save them all, as CSV.")
        if count := COUNT.fullmatch(line):
            has_ended = True
            if int(count[1].replace(",", "")) != n:
                raise InputError(f"{title} says that it has {count[1]} rows, but has {n:,}.")
        elif not line.strip():
            has_ended = n > 0 and BAR.search(text.head[first - 2]) is not None
        elif has_ended and (BAR.search(line) or re.fullmatch(r"[-+ ]*-[+ ]+-[-+ ]*\n", line)):
            raise InputError(f"{title} holds more than one table. Keep the one to score.")
        elif not has_ended and not INNER_RULE.fullmatch(line) and not line.startswith("```"):
            n += 1
            yield line
