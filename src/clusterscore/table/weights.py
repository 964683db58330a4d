"""Checks on weights and counts."""

import math
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from clusterscore.errors import InputError, counted, examples, option
from clusterscore.table.labels import Ints, is_missing

MAX_TOTAL = 2**53  # floats hold every whole number up to here


def whole_counts(values: Any, noun: str) -> Ints:
    """Weights or counts as int64; refused unless they are whole, from 0 and within the limit."""
    array = np.asarray(values)
    if array.dtype.kind in "biuf":
        bad = ~(array >= 0)
        if array.dtype.kind == "f":
            bad |= array != np.floor(array)
    else:
        bad = np.array([not _is_count(value) for value in array.ravel().tolist()], bool)
    if bad.any():
        raise bad_counts(noun, int(bad.sum()), array.ravel()[bad.ravel()][:4].tolist())
    rough = array.sum(dtype=object if array.dtype == object else float)  # it cannot overflow
    if rough > 2 * MAX_TOTAL or array.astype(np.int64).sum() > MAX_TOTAL:
        raise too_many()
    return array.astype(np.int64)


def _is_count(value: Any) -> bool:
    if not isinstance(value, Real | Decimal | np.bool_) or is_missing(value):
        return False
    number: Any = value
    return bool(0 <= number < math.inf and number == int(number))


def bad_counts(noun: str, n: int, sample: list[Any]) -> InputError:
    advice = f" {option('weights')} stands for repeated rows." if noun == "weight" else ""
    return InputError(
        f"Each {noun} must be a whole number from 0, but {counted(n, noun)} "
        f"{'is' if n == 1 else 'are'} negative, fractional, missing or not a number: "
        f"{examples(sample)}.{advice}"
    )


def too_many() -> InputError:
    return InputError(f"The total count is above 2^53 ({MAX_TOTAL:,}), the most that is exact.")
