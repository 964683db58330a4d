"""A sign of life on standard error, for work that takes over a second."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from clusterscore import progress
from clusterscore.cli.output import to_stderr
from clusterscore.progress import Stage

CELLS = 20


def _line(stages: list[Stage], seconds: int) -> str:
    """The outermost stage that knows its share, as that is the share of the most work."""
    for stage in stages:
        with suppress(Exception):  # the stage may have ended, and its connection with it
            if (share := stage.share()) is not None:
                return f"{stage.title} [{'#' * int(CELLS * share):{CELLS}}] {share:.0%} {seconds} s"
    return f"{stages[-1].title}... {seconds} s"


def _report(stages: list[Stage], done: threading.Event) -> None:
    """A terminal gets one line, rewritten and then erased. A log gets a line for each stage."""
    start = time.monotonic()
    shown = set()
    live = sys.stderr is not None and sys.stderr.isatty()
    while not done.wait(0.25):
        if (seconds := int(time.monotonic() - start)) and (now := stages.copy()):
            if live:
                to_stderr(f"\r{_line(now, seconds)}\x1b[K")
            elif now[-1].title not in shown:
                to_stderr(f"{now[-1].title}...\n")
            shown.add(now[-1].title)
    if live and shown:
        to_stderr("\r\x1b[K")


@contextmanager
def shown() -> Iterator[None]:
    stages: list[Stage] = []
    done = threading.Event()
    token = progress.STAGES.set(stages)
    thread = threading.Thread(target=_report, args=(stages, done), daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        progress.STAGES.reset(token)
