"""Sharing rows out among threads, in blocks that stay in cache."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from typing import TypeVar

S = TypeVar("S")
T = TypeVar("T")

BLOCK = 1 << 17  # rows: few enough to stay in cache, enough to release the GIL for a while
CORES = min(os.cpu_count() or 1, 8)  # more only wait on memory


def side_by_side(work: Callable[[S], T], items: Sequence[S], worth_it: bool = True) -> list[T]:
    """`work` on each item, in threads: NumPy and the dataframe libraries release the GIL."""
    if not worth_it or (threads := min(len(items), CORES)) < 2:
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:  # this thread takes the first, and is warm
        others = [pool.submit(copy_context().run, work, item) for item in items[1:]]
        return [work(items[0]), *(other.result() for other in others)]


def shares(n: int) -> list[range]:
    """range(n) in equal parts, one for each thread that it can keep busy."""
    parts = max(min(CORES, n // BLOCK), 1)
    return [range(n * i // parts, n * (i + 1) // parts) for i in range(parts)]


def in_threads(work: Callable[[range], T], n: int) -> list[T]:
    return side_by_side(work, shares(n)) if n >= 2 * BLOCK else [work(range(n))]


def blocks(rows: range) -> Iterator[slice]:
    return (slice(start, min(start + BLOCK, rows.stop)) for start in rows[::BLOCK])
