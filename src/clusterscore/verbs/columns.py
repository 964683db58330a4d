"""Columns of values as the records that users get."""

from collections.abc import Callable
from dataclasses import fields
from typing import TypeVar

from clusterscore.table.labels import Array
from clusterscore.verbs.result import Json

Record = TypeVar("Record")


def as_dicts(record: type, columns: list[Array]) -> list[Json]:
    """Filling copies of one dict takes a third of the time of building each from its pairs."""
    empty = dict.fromkeys(x.name for x in fields(record))
    rows: list[Json] = [empty.copy() for _ in range(len(columns[0]))]
    for name, column in zip(empty, columns, strict=True):
        for row, value in zip(rows, column.tolist(), strict=True):
            row[name] = value
    return rows


def as_records(record: Callable[..., Record], columns: list[Array]) -> list[Record]:
    return list(map(record, *(column.tolist() for column in columns)))
