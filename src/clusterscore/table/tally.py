"""Counting pairs of integer codes: the inner loop of every score."""

import os
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from clusterscore.errors import InputError, counted, examples, option
from clusterscore.table.labels import Array, Coded, Ints, is_missing

T = TypeVar("T")

MAX_TOTAL = 2**53  # floats hold every whole number up to here
BLOCK = 1 << 17  # rows: few enough to stay in cache, enough to release the GIL for a while
DENSE = 1 << 16  # the most cells that are quicker to count in place than to sort


def in_threads(work: Callable[[range], T], n: int, least: int = BLOCK) -> list[T]:
    """Run `work` on equal shares of range(n), each of at `least` that length, a thread for each."""
    shares = n >= 2 * least and min(os.cpu_count() or 1, 8, n // least)
    if shares < 2:
        return [work(range(n))]
    from concurrent.futures import ThreadPoolExecutor

    first, *rest = (range(n * i // shares, n * (i + 1) // shares) for i in range(shares))
    with ThreadPoolExecutor(shares - 1) as pool:
        others = pool.map(work, rest)
        return [work(first), *others]


def blocks(rows: range) -> Iterator[slice]:
    return (slice(start, min(start + BLOCK, rows.stop)) for start in rows[::BLOCK])


def combined(major: Array, minor: Array, width: int, shift: int, out: Array) -> Array:
    """major * width + minor - shift. Overflow wraps round, and so cancels."""
    kind = out.dtype
    np.multiply(major, width, out=out, dtype=kind, casting="unsafe")
    np.add(out, minor, out=out, dtype=kind, casting="unsafe")
    if shift:
        out -= np.uint64(shift % 2**64).astype(kind)
    return out


def run_starts(ordered: Array) -> Ints:
    changed = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changed[1:])
    return changed.nonzero()[0]


def sum_by(index: Ints, counts: Ints, size: int) -> Ints:
    return np.bincount(index, counts, size).astype(np.int64)  # exact up to MAX_TOTAL


def tally(major: Coded, minor: Coded, weights: Ints | None = None) -> tuple[Ints, Ints, Ints]:
    """The label places and count of each pair that occurs, ordered by `major`, then `minor`."""
    n, width = len(major), len(minor.labels) or 1
    size, shift = len(major.labels) * width, major.offset * width + minor.offset
    dense = size <= min(DENSE, 16 * n)
    keys = np.empty(n, np.uint32 if size <= 2**32 and not dense else np.int64)

    def fill(rows: range) -> None:
        for block in blocks(rows):
            combined(major.codes[block], minor.codes[block], width, shift, keys[block])

    in_threads(fill, n)
    if dense:
        totals = np.bincount(keys, weights)
        cells = totals.nonzero()[0]
        counts = totals[cells].astype(np.int64)
    elif weights is None:
        cells, counts = _sorted_runs(keys)
    else:
        order = np.argsort(keys)
        starts = run_starts(keys[order])
        counts = np.add.reduceat(weights[order], starts)
        cells, counts = keys[order[starts]][counts > 0], counts[counts > 0]
    first = cells // width
    return np.asarray(first, np.int64), np.asarray(cells - first * width, np.int64), counts


def _sorted_runs(keys: Array) -> tuple[Array, Ints]:
    shares = in_threads(lambda rows: rows, len(keys))
    if len(shares) > 1:  # so that each thread can sort its share alone
        keys.partition([rows.start for rows in shares[1:]])
    in_threads(lambda rows: keys[rows.start : rows.stop].sort(), len(keys))
    starts = run_starts(keys)
    return keys[starts], np.diff(starts, append=len(keys))


def precount(major: Array, minor: Array) -> tuple[Ints, Ints, Ints] | None:
    """Shrink long columns of small integers to weighted pairs, reading memory only once.

    Each block finds its own range while it is in cache. None if a range is too wide.
    """

    def count(rows: range) -> dict[tuple[int, int, int, int], Ints] | None:
        tables: dict[tuple[int, int, int, int], Ints] = {}
        keys = np.empty(BLOCK, np.int64)
        for block in blocks(rows):
            a, b = major[block], minor[block]
            (low_a, height), (low_b, width) = _bounds(a), _bounds(b)
            if height * width > DENSE:
                return None
            pairs = combined(a, b, width, low_a * width + low_b, keys[: len(a)])
            table = np.bincount(pairs, minlength=height * width)
            if (known := tables.setdefault((low_a, low_b, height, width), table)) is not table:
                known += table
        return tables

    found = []
    for tables in in_threads(count, len(major)):
        if tables is None:
            return None
        for (low_a, low_b, _, width), table in tables.items():
            cells = table.nonzero()[0]
            found.append((cells // width + low_a, cells % width + low_b, table[cells]))
    first, second, counts = map(np.concatenate, zip(*found, strict=True))
    return first, second, counts


def _bounds(block: Array) -> tuple[int, int]:
    """The start and length of a range that holds the block."""
    bits = int(np.bitwise_or.reduce(block))  # one pass settles the usual case
    if 0 <= bits < 256:
        return 0, bits + 1
    low = int(block.min())
    return low, int(block.max()) - low + 1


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
    is_number = hasattr(value, "__floor__") and not is_missing(value)
    return is_number and value >= 0 and value % 1 == 0


def bad_counts(noun: str, n: int, sample: list[Any]) -> InputError:
    advice = f" {option('weights')} stands for repeated rows." if noun == "weight" else ""
    return InputError(
        f"Each {noun} must be a whole number from 0, but {counted(n, noun)} "
        f"{'is' if n == 1 else 'are'} negative, fractional or missing: {examples(sample)}.{advice}"
    )


def too_many() -> InputError:
    return InputError(f"The total count is above 2^53 ({MAX_TOTAL:,}), the most that is exact.")
