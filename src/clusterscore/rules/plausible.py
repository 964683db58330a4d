"""The check on labels: what was taken for a column of labels must look like one."""

import re
from collections.abc import Sequence

from clusterscore.errors import InputError, examples, option, quoted
from clusterscore.table.labels import mostly_fractions

FEWEST = 10  # with fewer rows, labels may all differ by chance
FIELD_GAP = re.compile(r"[\s,;|]+")
UNCALCULATED = "(formula with no value)"  # what a workbook's reader puts in such a cell


def check(cells: Sequence[str], title: str, are_whole_lines: bool) -> None:
    """Judge a file's first labels. `title` names their column."""
    filled = [cell for cell in cells if cell.strip()]
    distinct = dict.fromkeys(filled)
    if UNCALCULATED in distinct:
        raise InputError(
            f"{title} holds formulas that have not been calculated, so it has no labels yet.",
            "Open the workbook in a spreadsheet program, and save it again.",
        )
    if len(filled) >= FEWEST and len(distinct) > len(filled) / 2 and mostly_fractions(distinct):
        raise InputError(
            f"{title} looks like scores, not labels: its values are fractions that seldom recur.",
            f"It starts with {examples(filled)}.",
            "Name a column of labels, or turn the scores into labels with a threshold.",
            f"If each value does name a group, use {option('similar', 'keep')}.",
        )
    if are_whole_lines and len(filled) > 1 and len(distinct) > 0.9 * len(filled):
        fewest_fields = 2 if len(filled) >= FEWEST else 3
        lines = [line for line in filled if len(FIELD_GAP.split(line.strip())) >= fewest_fields]
        if len(lines) > len(filled) / 2:
            raise InputError(
                f"The lines of {title} do not look like labels: each has several fields, and they "
                "do not recur.",
                f"One line reads {quoted(lines[0])}.",
                f"If one field is the label, split the lines with {option('sep', 'space')}, and "
                "give that column's number.",
                f"If each line lists a group's members, use {option('groups', True)}.",
                f"If each whole line is a label, use {option('sep', 'none')}.",
            )
