"""Files with one group on each line, as MCL, OSLOM, SNAP and xmeasures write them."""

import re

from clusterscore.errors import InputError, quoted
from clusterscore.files.file import BLANKS
from clusterscore.files.text.lines import Text
from clusterscore.files.tools.lines import Members, filled_lines

COMMENT = re.compile(r"#( |#|$|\S+\s+[^#\s])")
OSLOM_HEADING = re.compile(r"#module (\d+) ")
NAME = re.compile(r"(?:([^\s:]+(?: \d+)?):|(\d+)>)(?:\s|$)")  # as in 'OG1: a b' and '0> 1 2'
SHARE = re.compile(r"(.+):(1|[01]?\.\d+)")  # of a fuzzy member in CNL


def one_group_a_line(text: Text) -> Members:
    names, lists = _named_lines(text)
    sep = _separator(text, lists)
    is_cnl = text.head[0].startswith("# Clusters:") or ".cnl" in text.file.path.lower()
    for name, line in zip(names, lists, strict=True):
        for member in filter(None, map(str.strip, line.split(sep))):
            yield _whole_member(member, text) if is_cnl else member, name


def _named_lines(text: Text) -> tuple[list[str], list[str]]:
    """Each group's name, which is its number from 1 if its tool gave it none, and its members."""
    names: list[str] = []
    lines = []
    heading = None
    for line in filled_lines(text):
        if COMMENT.match(line):
            heading = OSLOM_HEADING.match(line)
        else:
            names.append(heading[1] if heading else str(len(names) + 1))
            lines.append(line)
            heading = None
    starts = [start for line in lines if (start := NAME.match(line))]
    if len(starts) < len(lines):
        return names, lines
    return [start[1] or start[2] for start in starts], [x.string[x.end() :] for x in starts]


def _separator(text: Text, lines: list[str]) -> str | None:
    """One separator for the whole file, so that a name may hold blanks. None is any blank."""
    if text.file.sep == BLANKS:
        return None
    # The user's separator may be meant for the other file.
    marks = [text.file.sep or "\t", "\t", ";", ","]
    return next((mark for mark in marks if any(mark in line.strip() for line in lines)), None)


def _whole_member(member: str, text: Text) -> str:
    if not (fuzzy := SHARE.fullmatch(member)):
        return member
    if float(fuzzy[2]) != 1:
        raise InputError(
            f"{text.file.title} has fuzzy memberships, but an item must be either in a group or "
            "not.",
            f"One member is {quoted(member)}.",
            "Keep the members whose share is above a threshold, and list them without their "
            "shares.",
        )
    return fuzzy[1]
