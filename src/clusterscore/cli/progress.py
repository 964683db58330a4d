"""A sign of life on standard error, for work that takes over a second."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Progress:
    """A terminal gets one line, rewritten and then erased. A log gets a line for each stage."""

    def __init__(self) -> None:
        self.stage = "Reading and counting"
        self._done = threading.Event()

    def _report(self) -> None:
        start, shown, live = time.monotonic(), "", sys.stderr.isatty()
        while not self._done.wait(0.25):
            seconds = int(time.monotonic() - start)
            line = f"\r{self.stage}... {seconds} s\x1b[K" if live else f"{self.stage}...\n"
            if seconds and line != shown:
                print(shown := line, end="", file=sys.stderr, flush=True)
        if live and shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    @contextmanager
    def shown(self) -> Iterator["Progress"]:
        thread = threading.Thread(target=self._report, daemon=True)
        thread.start()
        try:
            yield self
        finally:
            self._done.set()
            thread.join()
