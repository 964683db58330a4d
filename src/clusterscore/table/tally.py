"""Counting rows of integer codes: the inner loop of every score."""

import math
from collections.abc import Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from clusterscore.table.labels import Array, Coded, Ints
from clusterscore.table.threads import BLOCK, blocks, in_threads, shares

SAMPLE = 1 << 13  # rows that a guess is made from; every guess is checked
CACHED, DENSE = 1 << 16, 3 << 19  # cells: up to here, counting in place can beat a sort


def run_starts(ordered: Array) -> Ints:
    changed = np.empty(len(ordered), bool)
    changed[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=changed[1:])
    return changed.nonzero()[0]


def sum_by(index: Ints, amounts: Array, size: int) -> Array:
    totals = np.zeros(size, amounts.dtype)
    np.add.at(totals, index, amounts)
    return totals


class WrongGuess(Exception):
    """A code lies outside the range that was guessed for its column."""


def dense(*columns: Coded, weights: Ints | None = None, rows_per_entry: float = 2) -> Array | None:
    """The count of every combination of labels, if they are few enough to be counted in place."""
    n = len(columns[0])
    size = math.prod([len(column.labels) for column in columns])
    fits_cache = size <= min(CACHED, 16 * n)
    if not fits_cache and size > min(DENSE, n / rows_per_entry):
        return None
    wide = np.uint32 if weights is None and n < 2**32 else np.int64
    tables = in_threads(lambda rows: _in_place(columns, weights, rows, size, wide), n)
    return reduce(partial(np.add, dtype=wide), tables)


def tally(*columns: Coded, weights: Ints | None = None) -> list[Ints]:
    """For each distinct row, in order: its label's place in each column, and last its count."""
    if (totals := dense(*columns, weights=weights)) is not None:
        cells = (totals != 0).nonzero()[0]
        counts = totals.take(cells)
    else:
        n = len(columns[0])
        size = math.prod([len(column.labels) for column in columns])
        keys = np.empty(n, np.uint32 if size <= 2**32 else np.int64)
        in_threads(lambda rows: [_keys(columns, b, keys[b]) for b in blocks(rows)], n)
        cells, counts = _sorted_runs(keys) if weights is None else _weighted_runs(keys, weights)
    found = [counts]
    for column in columns[:0:-1]:
        width = len(column.labels) or 1
        rest = cells // width  # far quicker than divmod
        found.append(np.subtract(cells, rest * width, out=cells))
        cells = rest
    return [np.asarray(x, np.int64) for x in (cells, *reversed(found))]


def _keys(columns: Sequence[Coded], block: slice, out: Array) -> Array:
    """Number each row by its codes, as if they were digits. Overflow wraps round, and cancels."""
    keys = _checked(columns[0], block)
    shift = columns[0].offset
    kind = out.dtype
    for column in columns[1:]:
        keys = np.multiply(keys, len(column.labels), out[: len(keys)], dtype=kind, casting="unsafe")
        np.add(keys, _checked(column, block), keys, dtype=kind, casting="unsafe")
        shift = shift * len(column.labels) + column.offset
    if shift:
        keys -= np.uint64(shift % 2**64).astype(kind)
    return keys


def _checked(column: Coded, block: slice) -> Array:
    """A guessed range is checked here, while the block is in cache, so memory is read once."""
    codes = column.codes[block]
    if column.guessed:
        if column.offset:
            low = int(codes.min()) - column.offset
            high = int(codes.max()) - column.offset
        else:  # one pass will do: read as unsigned, a negative code is huge
            low = 0
            high = int(codes.view(f"u{codes.itemsize}").max())
        if low < 0 or high >= len(column.labels):
            raise WrongGuess
    return codes


def _in_place(
    columns: Sequence[Coded], weights: Ints | None, rows: range, size: int, wide: Any
) -> Array:
    """Count into a dense table. Short counters keep a large one in cache, if they do not wrap."""
    buffer = np.empty(min(BLOCK, len(rows)), np.int64)

    def count(kind: Any) -> Array:
        totals = np.zeros(size, kind)
        for block in blocks(rows):
            amounts = kind(1) if weights is None else weights[block]
            np.add.at(totals, _keys(columns, block, buffer), amounts)
        return totals

    if size > CACHED and weights is None:
        sample = _keys(columns, slice(rows.start, rows.start + SAMPLE), buffer)
        busiest = np.unique(sample, return_counts=True)[1].max() / SAMPLE * len(rows)
        if busiest < 2**15 and (totals := count(np.uint16)).sum(dtype=wide) == len(rows):
            return totals
    return count(wide)


def _weighted_runs(keys: Array, weights: Ints) -> tuple[Array, Ints]:
    order = np.argsort(keys)
    starts = run_starts(keys[order])
    counts = np.add.reduceat(weights[order], starts)
    return keys[order[starts]][counts > 0], counts[counts > 0]


def _sorted_runs(keys: Array) -> tuple[Array, Ints]:
    """The distinct keys and how often each occurs. Sorts them in place."""
    if later := shares(len(keys))[1:]:  # so that each thread can sort its share alone
        keys.partition([rows.start for rows in later])

    def runs(rows: range) -> tuple[Array, Ints]:
        share = keys[rows.start : rows.stop]
        share.sort()
        starts = run_starts(share)
        return share.take(starts), np.diff(starts, append=len(share))

    found = in_threads(runs, len(keys))
    for (cells, counts), (following, more) in pairwise(found):
        if cells[-1] == following[0]:  # a run that straddles two shares goes to the later
            more[0] += counts[-1]
            counts[-1] = 0
    whole = [(x[:-1], n[:-1]) if len(x) and not n[-1] else (x, n) for x, n in found]
    cells, counts = map(np.concatenate, zip(*whole, strict=True))
    return cells, counts
