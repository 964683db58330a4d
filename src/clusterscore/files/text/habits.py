"""The ways in which programs mark a header. Each is a test on one row of a file's head."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from clusterscore.files.file import BLANKS
from clusterscore.files.text.dialect import Head
from clusterscore.table.labels import as_number


@dataclass(frozen=True)
class Habit:
    shown_by: Callable[[Head, int], bool]
    proves_header: bool = True
    lacks_first_name: bool = False
    lines_below: int = 0  # that are part of the header


def _is_one_name_short(head: Head, i: int) -> bool:
    row, rest = head.rows[i], [row for row in head.rows[i + 1 :] if any(row)]
    if len(row) != head.width - 1 or not all(row) or not rest:
        return False
    if len({other[0] for other in rest}) < len(rest):  # row names are distinct
        return False
    if head.width > 2 or head.line(i).startswith('"') or head.sep == "\t" or row == ["x"]:
        return True
    # One word above two columns could also be a title, or a label above labels of two words.
    labels = Counter(other[-1] for other in rest if len(other) == head.width)
    numbers = all(as_number(label) is not None for label in labels)
    is_labelled = labels.total() == len(rest) > len(labels) and (numbers or len(rest) >= 20)
    return is_labelled or all(other[0].isdigit() for other in rest)


def _has_unnamed_index(head: Head, i: int) -> bool:
    first, *others = head.rows[i]
    is_indexed = head.has_row_names and all(row[0] for row in head.body)
    return not first and len(others) > 0 and all(others) and is_indexed


def is_numbered(head: Head, i: int) -> bool:
    return head.rows[i] == [str(j) for j in range(len(head.rows[i]))]


def _is_numbered_above_other_values(head: Head, i: int) -> bool:
    columns = (head.below(i, j) for j in range(len(head.rows[i])))
    return is_numbered(head, i) and any(
        cells and not any(cell.lstrip("-").isdigit() for cell in cells) for cells in columns
    )


def _above(pattern: str) -> Callable[[Head, int], bool]:
    def test(head: Head, i: int) -> bool:
        return any(re.fullmatch(pattern, "\t".join(row)) for row in head.rows[i + 1 : i + 2])

    return test


HABITS = [
    # R's write.table
    Habit(_is_one_name_short, proves_header=False, lacks_first_name=True),
    # pandas and R's write.csv
    Habit(_has_unnamed_index),
    # pandas, with no names
    Habit(_is_numbered_above_other_values),
    # CAMI
    Habit(lambda head, i: head.rows[i][0].startswith("@@")),
    # QIIME
    Habit(_above(r"#q2:types\t.*"), lines_below=1),
    # the Single Cell Portal
    Habit(_above(r"TYPE(\t(group|numeric))+"), lines_below=1),
    # SQL clients
    Habit(_above(r"-{3,}|-+(\t-+)+"), lines_below=1),
]


def shown(head: Head, i: int) -> list[Habit]:
    return [habit for habit in HABITS if habit.shown_by(head, i)]


def is_comment(head: Head, i: int) -> bool:
    line = head.line(i).lstrip()
    row = head.rows[i]
    if line.startswith(("# ", "#\t", "#\n", "##", "// ")):
        return True
    if head.cells == 1 or head.sep == BLANKS:  # a row's width says nothing
        if line.startswith("% ") and head.sep == BLANKS:
            return True
        if re.match(r"#(?!N/A)\S* \S", line):
            return not any(cell.startswith("#") for cell in head.below(i, 0)[-len(head.body) :])
    return line.startswith(("#", "%", "@")) and len(row) != head.cells and line[:2] != "@@"


def names_in(head: Head, i: int) -> list[str]:
    """A row as names. NumPy's savetxt and Infomap write theirs as a comment."""
    first, *others = head.rows[i]
    if not is_comment(head, i):
        return [first.removeprefix("@@"), *others]
    first = first.lstrip("#/% ")
    return [first, *others] if first or head.sep != BLANKS else others
