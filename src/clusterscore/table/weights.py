"""Weights: their checks, and whether they are counts of repeated rows or sizes of items."""

import math
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from clusterscore.errors import InputError, counted, examples, option, quoted
from clusterscore.table.labels import Array, Ints, is_missing

WeightsAre: TypeAlias = Literal["counts", "sizes"]

MAX_TOTAL = 2**53  # floats hold every whole number up to here
MAX_SIZED = 50_000_000  # items with sizes, which must all be in memory to be shuffled


def check_weights_are(weights_are: object) -> None:
    if weights_are not in (None, *get_args(WeightsAre)):
        raise InputError(f"{option('weights_are', weights_are)} is not 'counts' or 'sizes'.")


def numbers(values: Any, noun: str, times: Ints | None = None) -> Array:
    """Numbers from 0, as int64 if all are whole and else as floats.

    `times` is how many rows each value stands for.
    """
    array = np.asarray(values)
    if array.dtype.kind in "biuf":
        bad = ~((array >= 0) & (array < math.inf))
    else:
        bad = np.array([not _is_amount(value) for value in array.ravel().tolist()], bool)
    if bad.any():
        n = int(bad.sum() if times is None else times @ bad)
        raise InputError(
            f"Each {noun} must be a number of 0 or more, but {counted(n, noun)} "
            f"{'is' if n == 1 else 'are'} negative, missing or not a number: "
            f"{examples(sorted(set(map(_shown, array.ravel()[bad.ravel()].tolist())), key=str))}.",
            "Correct those rows, or leave them out.",
        )
    if array.size and array.max(keepdims=True).item() > MAX_TOTAL:
        raise too_many()
    floats = array.astype(float)
    return floats.astype(np.int64) if (floats == np.floor(floats)).all() else floats


def _is_amount(value: Any) -> bool:
    if not isinstance(value, Real | Decimal | np.bool_) or is_missing(value):
        return False
    number: Any = value
    return bool(0 <= number < math.inf)


def _shown(value: Any) -> object:
    """A bad weight, spelt alike whichever container it came in."""
    if is_missing(value):
        return None
    if isinstance(value, Real | Decimal):
        return int(value) if math.isfinite(value) and not value % 1 else float(value)  # type: ignore[arg-type]
    return value if isinstance(value, str) else repr(value)


def as_counts(amounts: Array, noun: str, times: Ints | None = None) -> Ints:
    """Checked numbers as whole counts, multiplied by the rows that each stands for."""
    if amounts.dtype.kind == "f":
        fractions = np.unique(amounts[amounts % 1 > 0])[:4].tolist()
        advice = (
            f"If they are the items' sizes, use {option('weights_are', 'sizes')}."
            if noun == "weight"
            else ""
        )
        raise InputError(
            f"Counts must be whole numbers, but some are fractional: {examples(fractions)}.", advice
        )
    counts = amounts if times is None else amounts * times
    rough = amounts.sum(dtype=float) if times is None else amounts.astype(float) @ times
    if rough > 2 * MAX_TOTAL or counts.sum() > MAX_TOTAL:  # the exact sum may have overflowed
        raise too_many()
    return counts


def too_many() -> InputError:
    return InputError(
        f"The total count is above the limit of 2^53 ({MAX_TOTAL:,}), beyond which counts are not "
        "exact."
    )


def counts_or_sizes(pairs: Sequence[object]) -> InputError:
    return InputError(
        "The weights could be counts or sizes, and the two have different chance levels.",
        "They are whole numbers, like counts. But a table of counts usually has one row for each "
        f"class and cluster, and here the combination {quoted(pairs[0])} is on several rows.",
        "If each row is one item of that size, as with base pairs or seconds, use "
        f"{option('weights_are', 'sizes')}.",
        f"If each row stands for that many separate items, use {option('weights_are', 'counts')}.",
    )
