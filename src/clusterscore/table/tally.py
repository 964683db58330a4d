"""Counting pairs of integer codes: the inner loop of every score."""

import os
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from clusterscore.errors import InputError, counted, examples, option
from clusterscore.table.labels import Array, Coded, Ints, is_missing

T = TypeVar("T")

MAX_TOTAL = 2**53  # floats hold every whole number up to here
BLOCK = 1 << 17  # rows: few enough to stay in cache, enough to release the GIL for a while
CACHED, DENSE = 1 << 16, 1 << 21  # cells: up to here, counting in place can beat a sort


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


def run_starts(ordered: Array) -> Ints:
    changed = np.empty(len(ordered), bool)
    changed[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=changed[1:])
    return changed.nonzero()[0]


def sum_by(index: Ints, counts: Ints, size: int) -> Ints:
    totals = np.zeros(size, np.int64)
    np.add.at(totals, index, counts)
    return totals


class WrongGuess(Exception):
    """A code lies outside the range that was guessed for its column."""


def tally(major: Coded, minor: Coded, weights: Ints | None = None) -> tuple[Ints, Ints, Ints]:
    """The label places and count of each pair that occurs, ordered by `major`, then `minor`."""
    n, width = len(major), len(minor.labels) or 1
    size = len(major.labels) * width
    if size <= (16 * n if size <= CACHED else n // 2 if size <= DENSE else 0):
        totals, *others = in_threads(lambda rows: _in_place(major, minor, weights, rows), n)
        for more in others:
            totals += more
        cells = (totals != 0).nonzero()[0]
        counts = totals.take(cells)
    else:
        keys = np.empty(n, np.uint32 if size <= 2**32 else np.int64)
        in_threads(lambda rows: _keys(major, minor, rows, keys[rows.start : rows.stop]), n)
        cells, counts = _sorted_runs(keys) if weights is None else _weighted_runs(keys, weights)
    first = cells // width
    cells -= first * width
    return np.asarray(first, np.int64), np.asarray(cells, np.int64), counts


def _keys(major: Coded, minor: Coded, rows: range, out: Array) -> Array:
    """Number each row's pair of codes. Overflow wraps round, and so cancels."""
    width, kind = len(minor.labels), out.dtype
    shift = major.offset * width + minor.offset
    for block in blocks(rows):
        keys = out[block.start - rows.start : block.stop - rows.start]
        np.multiply(_checked(major, block), width, out=keys, dtype=kind, casting="unsafe")
        np.add(keys, _checked(minor, block), out=keys, dtype=kind, casting="unsafe")
        if shift:
            keys -= np.uint64(shift % 2**64).astype(kind)
    return out[: len(rows)]


def _checked(column: Coded, block: slice) -> Array:
    """A guessed range is checked here, while the block is in cache, so memory is read once."""
    codes = column.codes[block]
    if column.guessed:
        if column.offset:
            low, high = int(codes.min()) - column.offset, int(codes.max()) - column.offset
        else:  # one pass will do: read as unsigned, a negative code is huge
            low, high = 0, int(codes.view(f"u{codes.itemsize}").max())
        if low < 0 or high >= len(column.labels):
            raise WrongGuess
    return codes


def _in_place(major: Coded, minor: Coded, weights: Ints | None, rows: range) -> Array:
    """Count into a dense table, in lots that are long enough to pay for a pass over it."""
    size = len(major.labels) * len(minor.labels)
    keys = np.empty(min(max(BLOCK, 2 * size), len(rows)), np.int64)
    totals = np.zeros(size, np.int64)
    for start in rows[:: len(keys) or 1]:
        lot = range(start, min(start + len(keys), rows.stop))
        if weights is None:
            totals += np.bincount(_keys(major, minor, lot, keys), minlength=size)
        else:
            np.add.at(totals, _keys(major, minor, lot, keys), weights[start : lot.stop])
    return totals


def _weighted_runs(keys: Array, weights: Ints) -> tuple[Array, Ints]:
    order = np.argsort(keys)
    starts = run_starts(keys[order])
    counts = np.add.reduceat(weights[order], starts)
    return keys[order[starts]][counts > 0], counts[counts > 0]


def _sorted_runs(keys: Array) -> tuple[Array, Ints]:
    """The distinct keys and how often each occurs. Sorts them in place."""
    shares = in_threads(lambda rows: rows, len(keys))
    if len(shares) > 1:  # so that each thread can sort its share alone
        keys.partition([rows.start for rows in shares[1:]])

    def runs(rows: range) -> tuple[Array, Ints]:
        share = keys[rows.start : rows.stop]
        share.sort()
        starts = run_starts(share)
        return share.take(starts), np.diff(starts, append=len(share))

    found = in_threads(runs, len(keys))
    for (cells, counts), (later, more) in pairwise(found):
        if cells[-1] == later[0]:  # a run that straddles two shares goes to the later
            more[0] += counts[-1]
            counts[-1] = 0
    whole = [
        (x[:-1], counts[:-1]) if len(x) and not counts[-1] else (x, counts) for x, counts in found
    ]
    cells, counts = map(np.concatenate, zip(*whole, strict=True))
    return cells, counts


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
