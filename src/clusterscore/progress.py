"""How far long work has got. The library only records it; the command shows it."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Stage:
    title: str
    share: Callable[[], float | None]  # how much is done, where that is known


# The stages under way, outermost first. Whoever wants to watch sets a list here.
STAGES: ContextVar[list[Stage] | None] = ContextVar("stages", default=None)


@contextmanager
def stage(title: str, share: Callable[[], float | None] = lambda: None) -> Iterator[None]:
    stages = STAGES.get()
    own = Stage(title, share)
    if stages is None:
        stages = []
    stages.append(own)
    try:
        yield
    finally:
        stages.remove(own)


def track(items: Collection[T], title: str) -> Iterator[T]:
    done = 0
    with stage(title, lambda: done / max(len(items), 1)):
        for item in items:
            yield item
            done += 1
