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
                f"table has {len(names):,}.",
                f"Its fields are {quoted(row)}.",
                "Correct that row, or save the table as CSV.",
            )
        for column, cell in zip(columns, row, strict=True):
            column.append(cell)
    opened = Opened.of_columns(text.file, ", ".join([form, *text.how]), names, columns)
    return replace(opened, guessed_encoding=text.guessed_encoding)


def filled_lines(text: Text) -> Iterator[str]:
    return (line.strip(" \n") for line in text.lines() if line.strip())


def fields_of(pattern: str, line: str, text: Text) -> tuple[str, ...]:
    if not (found := re.match(pattern, line)):
        raise misfit(line, text)
    return found.groups()


def misfit(line: str, text: Text) -> InputError:
    return InputError(
        f"A line of {text.file.title} is not in the format of the other lines.",
        f"It reads {quoted(line)}.",
        "Use the file as its program wrote it, or save the labels as CSV.",
    )


Members: TypeAlias = Iterator[tuple[str, str | None]]  # each id, with its group
