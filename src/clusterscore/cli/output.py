"""The files that the command writes. Each appears whole or not at all, and never over an input."""

import csv
import io
import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from clusterscore.errors import InputError
from clusterscore.results.misplaced import Misplaced
from clusterscore.table.labels import NUMBER


def check_targets(targets: Sequence[str], inputs: Sequence[str]) -> None:
    """Refuse before the work is done, not after."""
    paths = [Path(target).resolve() for target in targets]
    if len(set(paths)) < len(paths):
        raise InputError("--html and --misplaced name the same file.")
    for target, path in zip(targets, paths, strict=True):
        if target == "-" or path.is_dir() or not path.parent.is_dir():
            raise InputError(f"{target!r} cannot be written: name a file in a folder that exists.")
        for source in inputs:
            with suppress(OSError):  # one of the two does not exist
                same = os.path.samestat(path.stat(), os.stat(0 if source == "-" else source))
                if same or Path(source).resolve() in path.parents:
                    raise InputError(f"{target} is an input, and would be replaced. Name another.")


def save(target: str, text: str) -> None:
    data = text.encode(errors="backslashreplace")
    path = Path(target).resolve()
    draft = path.with_name(f".clusterscore-{os.urandom(6).hex()}")
    try:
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


def misplaced_csv(rows: Iterable[Misplaced], id_names: Sequence[str]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, [*id_names, "class", "cluster", "majority"]))
    for row in rows:
        ids = row.id if isinstance(row.id, tuple) else (row.id,)
        writer.writerow(map(_inert, (*ids, row.truth, row.pred, row.majority)))
    # Without the mark, Excel reads UTF-8 as its own code page.
    return text.getvalue() if text.getvalue().isascii() else "\ufeff" + text.getvalue()


def _inert(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) and not NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
