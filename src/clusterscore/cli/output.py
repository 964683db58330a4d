"""The files that the command writes. Each appears whole or not at all, and never over an input."""

import io
import os
import re
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from clusterscore.display.strings import visible
from clusterscore.errors import InputError, examples


def check_targets(targets: Sequence[str], inputs: Sequence[str]) -> None:
    """Refuse before the work is done, not after."""
    paths = [Path(os.path.realpath(target)) for target in targets]
    if len(set(paths)) < len(paths):
        raise InputError(
            f"Two outputs name the same file: {examples(targets)}.",
            "Give each output its own file.",
        )
    for target, path in zip(targets, paths, strict=True):
        if target == "-" or path.is_dir() or not path.parent.is_dir():
            raise InputError(f"{target!r} cannot be written: name a file in a folder that exists.")
        if path.is_symlink():
            raise InputError(f"{target} cannot be written: it is a link that leads back to itself.")
        for source in inputs:
            with suppress(OSError):  # one of the two does not exist
                same = os.path.samestat(path.stat(), os.stat(0 if source == "-" else source))
                if same or Path(os.path.realpath(source)) in path.parents:
                    raise InputError(
                        f"{target} is an input, and would be replaced.",
                        "Name another file for the output.",
                    )


def save(target: str, text: str) -> None:
    data = text.encode(errors="backslashreplace")
    path = Path(os.path.realpath(target))
    draft = path.with_name(f".clusterscore-{os.urandom(6).hex()}")
    try:
        if (descriptor := _open_descriptor(target)) is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
            return
        if os.path.exists(target) and not os.path.isfile(target):  # a device or a pipe
            Path(target).write_bytes(data)
            return
        draft.write_bytes(data)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _open_descriptor(target: str) -> int | None:
    """The shell's own stream, if that is the target. It may be a log, which must be kept."""
    if number := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", target):
        return int(number[1])
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.stat(target), os.fstat(descriptor)):
                return descriptor
    return None


def for_excel(csv: str) -> str:
    """Without the mark, Excel reads UTF-8 as its own code page."""
    return csv if csv.isascii() else "\ufeff" + csv


def to_stdout(text: str) -> None:
    if sys.stdout is None:
        raise InputError("Standard output is closed.")
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except OSError as error:  # Python would try to write it again on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # that only means the reader has had enough
            raise InputError(f"Standard output cannot be written: {error.strerror}.") from None


def csv_to_stdout(csv: str) -> None:
    """A file gets every character as UTF-8. A terminal must not get control characters."""
    text = csv.replace("\r\n", "\n").removesuffix("\n")
    if sys.stdout is not None and sys.stdout.isatty():
        text = "\n".join(map(visible, text.split("\n")))
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    to_stdout(text)


def to_stderr(text: str) -> None:
    if sys.stderr is not None:
        with suppress(OSError):
            print(text, end="", file=sys.stderr, flush=True)
