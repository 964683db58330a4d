"""Files with one group on each line."""

import re

from clusterscore.files.text.lines import Text
from clusterscore.files.tools.lines import Members, filled_lines


def one_group_a_line(text: Text) -> Members:
    """As MCL, OSLOM and SNAP write them. A group may start with its name and a colon."""
    lines = [line for line in filled_lines(text) if not re.match(r"#( |#|$|\S+\s+[^#\s])", line)]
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
