"""What the readers of tools' files share."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeAlias

from clusterscore.errors import InputError, counted, quoted
from clusterscore.files.opened import Opened
from clusterscore.files.text.lines import Text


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


def filled_lines(text: Text) -> Iterator[str]:
    return (line.strip(" \n") for line in text.lines() if line.strip())


def fields_of(pattern: str, line: str, text: Text) -> tuple[str, ...]:
    if not (found := re.match(pattern, line)):
        raise InputError(
            f"A line of {text.file.title} is not in the form of the rest: {quoted(line)}."
        )
    return found.groups()


Members: TypeAlias = Iterator[tuple[str, str | None]]  # each id, with its group
