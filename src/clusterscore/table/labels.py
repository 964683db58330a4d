"""What a label is, when two are equal, and the order in which they stand."""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import count
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clusterscore.errors import InputError, examples, quoted

Array: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Label: TypeAlias = int | str | None  # None is a missing label

# Both patterns can match in only one way, so a long run of digits takes linear time.
NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,4})?")
FRACTION = re.compile(r"[-+]?(\d*[.,]0*[1-9]\d*|\d(\.\d+)?[eE]-\d+)")
# What R, pandas, SQL clients and spreadsheets write for a missing value.
MISSING_TEXTS = (
    *("NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "<NA>", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
)


@dataclass(frozen=True, slots=True)
class Coded:
    """A column in which row r holds `labels[codes[r] - offset]`. Labels may be unused."""

    codes: Array
    labels: Array
    offset: int = 0
    guessed: bool = False  # whether the range of the codes is still to be checked

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Array) -> "Coded":
        return Coded(self.codes[rows], self.labels, self.offset)

    @property
    def used(self) -> Mask:
        """Which labels some row holds."""
        used = np.zeros(len(self.labels), bool)
        used[self.index] = True
        return used

    @property
    def values(self) -> Array:
        return self.labels[self.index]

    @property
    def index(self) -> Ints:
        codes = self.codes.astype(np.int64, copy=False)
        return codes - self.offset if self.offset else codes

    @classmethod
    def of(cls, values: Collection[Any]) -> "Coded":
        """Code Python objects by equality, in one pass through a dict."""
        seen: defaultdict[Any, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(seen.__getitem__, values), np.int64, len(values))
        return cls(codes, objects(seen))

    @classmethod
    def nullable(cls, codes: Array, labels: Iterable[Any]) -> "Coded":
        """Codes as dataframes keep them, with -1 for a missing label."""
        return cls(codes, objects([None, *labels]), -1)


def objects(values: Collection[Any]) -> Array:
    return np.fromiter(values, object, len(values))


def hashes(values: Collection[Any]) -> Ints:
    return np.fromiter(map(hash, values), np.int64, len(values))


def is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    if value is None or value is np.ma.masked or (pandas and value is pandas.NA):
        return True
    return bool(value != value)  # NaN and NaT


def plain(value: Any) -> Label:
    """One label as a built-in whole number, text or None."""
    if isinstance(value, tuple | frozenset):
        raise not_flat(value)
    if is_missing(value):
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, Real | Decimal) and not isinstance(value, np.timedelta64):
        number: Any = value
        if abs(number) == float("inf") or number != int(number):
            raise not_whole([float(number)])
        return int(number)
    if isinstance(value, np.datetime64) or (isinstance(value, datetime) and not value.tzinfo):
        moment = np.datetime64(getattr(value, "asm8", value))  # pandas' keeps its nanoseconds
        return str(np.datetime_as_string(moment, "auto"))  # the same text in any unit
    if hasattr(value, "__dlpack__"):  # a tensor in a list hashes by identity
        raise not_flat(value)
    kind: Any = type(value)
    if isinstance(value, complex) or kind.__repr__ is object.__repr__:
        raise InputError(f"Labels must be whole numbers or text, not {kind.__name__}.")
    return str(value)  # dates, UUIDs and enum members


def not_flat(item: object) -> InputError:
    return InputError(
        "Labels must be one-dimensional, with one plain value for each item.",
        f"They include the nested value {quoted(item)}.",
        "If each entry lists a group's members, pass clusterscore.from_groups(groups).",
        "If items can be in several groups, use clusterscore.overlap.",
        "If a label spans several columns, pass the table as data= and a list of those names.",
    )


def not_whole(values: Iterable[object]) -> InputError:
    return InputError(
        "Labels must be whole numbers or text, but these are fractional, like scores.",
        f"They include {examples(values)}.",
        "If each value does name a group, convert the labels to text.",
    )


def tidy(labels: Array) -> tuple[Array, Ints | None]:
    """Distinct, plain labels; and the new place of each old one, if any were merged."""
    if labels.dtype.kind == "i":
        return labels, None
    values = labels.tolist()
    kinds = set(map(type, values)) - {type(None)}
    if kinds - {str} and kinds != {int}:
        values = [plain(value) for value in values]
        text = [value for value in values if isinstance(value, str)]
        numbers = [value for value in values if isinstance(value, int)]
        if text and numbers:
            raise InputError(
                "The labels mix numbers with text, so it is unclear whether 1 and '1' are the "
                "same group.",
                f"The numbers include {examples(numbers)}, and the texts include {examples(text)}.",
                "Convert all the labels to one type.",
            )
        if any(type(value) is int for value in numbers):  # True is 1 among other numbers
            values = [None if value is None else int(value) for value in values]
    if np.diff(np.sort(hashes(values))).all():  # far quicker than a large set
        return objects(values), None
    merged = Coded.of(values)
    return merged.labels, merged.codes


def label_order(labels: Array) -> Ints:
    """Whole numbers by value, also when written as text; other text by code point; missing last."""
    if labels.dtype != object:
        return np.argsort(labels, kind="stable")
    missing = is_none(labels)
    present = np.flatnonzero(~missing)
    values = labels[present].tolist()
    try:
        numbers = np.fromiter(map(int, values), np.int64, len(values))
        by_value = np.argsort(numbers)
        if np.diff(numbers[by_value]).all():  # '7' beside '007' is plain text
            return np.concatenate([present[by_value], np.flatnonzero(missing)])
    except (ValueError, OverflowError):
        pass
    by_text = sorted(range(len(values)), key=values.__getitem__)
    return np.concatenate([present[by_text], np.flatnonzero(missing)])


def ranks(order: Ints) -> Ints:
    """The place of each item in an order."""
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return rank


def is_none(labels: Array) -> Mask:
    if labels.dtype != object:
        return np.zeros(len(labels), bool)
    missing: Mask = np.equal(labels, np.array(None))
    return missing


def positions(ordered: Array, wanted: Array) -> Ints:
    """Where each wanted integer stands among ordered ones; -1 where it does not."""
    found = np.searchsorted(ordered[:-1], wanted)
    return np.where(ordered[found] == wanted, found, -1)


def places(labels: Array, column: Coded) -> Ints:
    """Where each label of a column stands among a table's labels; -1 where it does not."""
    if labels.dtype.kind == column.labels.dtype.kind == "i":
        return positions(labels, column.labels)
    used = column.used  # an unused category need not be a valid label
    wanted, merged = tidy(column.labels[used].astype(object))
    place = dict(zip(labels.tolist(), count()))
    found = np.array([place.get(label, -1) for label in wanted.tolist()], np.int64)
    result = np.full(len(used), -1)
    result[used] = found if merged is None else found[merged]
    return result


def as_number(label: object) -> Decimal | None:
    """A label's exact value if it reads as a number, so that -1 can find '-1.0'."""
    text = str(label).strip().replace("\u2212", "-")
    return Decimal(text) if NUMBER.fullmatch(text) else None


def mostly_fractions(texts: Collection[object]) -> bool:
    """Whether text reads as a column of scores, not of labels."""
    return 2 * sum(bool(FRACTION.fullmatch(str(text))) for text in texts) > len(texts)
