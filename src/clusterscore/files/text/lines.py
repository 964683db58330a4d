"""A file's bytes as lines of text, in blocks of bounded size."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import IO

import numpy as np

from clusterscore.errors import InputError, option
from clusterscore.files.file import File
from clusterscore.table.threads import shares, side_by_side

BLOCK = 1 << 19
MAX_LINE = 8 << 20
MAX_GROUP_LINE = 256 << 20
EVIDENCE = 8 << 20  # bytes from which an encoding is guessed
ENCODINGS = ["utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252", "cp1251", "cp932", "gb18030"]
BLANK_LAST_CELL = re.compile(rb" (?<=[,;|\t] )[ ,;|\t]*\r?\n")
BLANK_ROW = re.compile(rb'\n(?:[ \t,;|]|""|\xc2\xa0|\xe3\x80\x80)+\r?(?:\n|\Z)')

ROW_COUNT = re.compile(r"(?m)^\(\d+ rows?( affected)?\)\s*\Z")  # what SQL clients end with


@dataclass(frozen=True)
class Text:
    file: File
    path: str
    encoding: str
    # Whether DuckDB can read it as it is: UTF-8 with one kind of line ending, and with no blank
    # row, no comment and no second header among the rows.
    plain: bool
    ending: bytes
    odd_quotes: bool = True  # whether some line may leave a quote open
    drops_row_count: bool = False
    bare: bool = False  # whether it is ASCII with no blank or quote, and so has nothing to trim

    @property
    def guessed_encoding(self) -> str | None:
        """A code page, which nothing in the file itself confirms."""
        return None if self.file.encoding or self.encoding.startswith("utf") else self.encoding

    @property
    def how(self) -> list[str]:
        if self.guessed_encoding:
            return [f"guessed to be {self.encoding}"]
        return [] if self.encoding == "utf-8" else [self.encoding]

    @cached_property
    def head(self) -> list[str]:
        """The first lines."""
        lines = []
        size = 0
        for line in islice(self.lines(), 20_000):
            lines.append(line)
            size += len(line)
            if size > MAX_LINE or (size > BLOCK and len(lines) > 100):
                break
        return lines

    def blocks(self) -> Iterator[str]:
        """Whole lines that end in a line feed, whatever they ended in before."""
        limit = line_limit(self.file)
        rest = ""
        try:
            with open(self.path, encoding=self.encoding, newline="") as stream:
                more = stream.read(BLOCK).removeprefix("\ufeff")
                while more:
                    text = rest + more
                    # Hold back a last carriage return: a line feed may follow it.
                    whole = text.rstrip("\r") if len(text) < limit else text
                    end = max(whole.rfind("\n"), whole.rfind("\r")) + 1
                    if not end and len(text) > limit:
                        raise too_long(self.file)
                    block = text[:end]
                    rest = text[end:]
                    yield self._tidied(block)
                    more = stream.read(max(BLOCK, len(rest)))
        except (UnicodeError, LookupError) as error:
            raise InputError(
                f"{self.file.title} cannot be read as {self.encoding} text.",
                f"The decoder reports: {str(error)[:90]}.",
                "Give the encoding that the file was saved in, such as "
                f"{option('encoding', 'cp1252')}.",
            ) from None
        if rest:
            yield self._tidied(rest if rest.endswith("\r") else rest + "\n")

    def lines(self) -> Iterator[str]:
        return lines_in(self.blocks())

    def without_row_count(self) -> "Text":
        if self.plain and not ROW_COUNT.search(self.ending.decode(errors="replace")):
            return self
        return replace(self, plain=False, drops_row_count=True)

    def _tidied(self, block: str) -> str:
        block = _line_feeds(block)
        if self.drops_row_count and (count := ROW_COUNT.search(block, max(len(block) - 99, 0))):
            return block[: count.start()]
        return block


def lines_in(blocks: Iterable[str]) -> Iterator[str]:
    return (line + "\n" for block in blocks for line in block.split("\n")[:-1])


def _line_feeds(text: str) -> str:
    if "\r" not in text:
        return text
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def line_limit(file: File) -> int:
    return (
        MAX_GROUP_LINE
        if file.groups or file.path.lower().endswith((".json", ".json.gz"))
        else MAX_LINE
    )


def too_long(file: File) -> InputError:
    return InputError(
        f"{file.title} has a line longer than the limit of {line_limit(file) >> 20} MiB.",
        ""
        if file.groups
        else f"If each line lists a group's members, use {option('groups', True)}.",
    )


def byte_blocks(stream: IO[bytes], file: File) -> Iterator[bytes]:
    while block := stream.read(BLOCK):
        rest = stream.readline(line_limit(file))
        if len(rest) == line_limit(file) and b"\r" not in rest:
            raise too_long(file)
        yield block + rest


def survey(file: File, path: str) -> Text:
    """Look over the whole file once, at about the speed of the disk, to see if it needs mending."""
    if file.encoding:
        return Text(file, path, file.encoding, False, b"")
    size = os.path.getsize(path)
    with open(path, "rb") as stream:
        first = stream.readline(BLOCK).removeprefix(b"\xef\xbb\xbf")
        parts = shares(size) if size > 64 * BLOCK else [range(size)]
        found = side_by_side(partial(_survey_part, file, path, first), parts)
        if None in found:
            stream.seek(0)
            return Text(file, path, _guess_encoding(byte_blocks(stream, file), file), False, b"")
        stream.seek(max(size - 4096, 0))
        plain, bare, even_quotes = map(all, zip(*found, strict=True))
        return Text(file, path, "utf-8", plain, stream.read(), not even_quotes, bare=bare)


def _survey_part(file: File, path: str, first: bytes, part: range) -> tuple[bool, ...] | None:
    """Whether some lines are plain, bare and evenly quoted. None if they are not UTF-8."""
    plain = bare = even_quotes = True
    windows = first.endswith(b"\r\n")
    is_first = part.start == 0
    with open(path, "rb") as stream:
        stream.seek(part.start)
        if not is_first:
            stream.readline(line_limit(file))  # the part before has it
        for block in byte_blocks(stream, file):
            is_ascii = block.isascii()
            if b"\0" in block[:4] or not (is_ascii or _is_utf8(block)):
                return None
            plain = plain and _is_plain(block, windows, first.rstrip(b"\r\n"), is_first)
            bare = bare and is_ascii and b" " not in block and b'"' not in block
            bare = bare and (b"\t" in first or b"\t" not in block)
            even_quotes = even_quotes and plain and not has_odd_quotes(block)
            is_first = False
            if stream.tell() > part.stop:
                break
    return plain, bare, even_quotes


def _is_utf8(block: bytes) -> bool:
    try:
        return bool(block.decode())
    except UnicodeError:
        return False


def has_odd_quotes(block: bytes) -> bool:
    if b'"' not in block:
        return False
    data = np.frombuffer(block, np.uint8)
    starts = np.append(0, np.flatnonzero(data == ord("\n")))
    return bool(np.bitwise_xor.reduceat((data == ord('"')).view(np.uint8), starts).any())


def _is_plain(block: bytes, windows: bool, first_line: bytes, is_first: bool) -> bool:
    data = np.frombuffer(block, np.uint8)
    is_end = data == ord("\n")
    if windows:
        returns = data == ord("\r")
        if is_end[0] or returns[-1] or (returns[:-1] != is_end[1:]).any():
            return False
    elif b"\r" in block:
        return False
    if b'"' in block and b" " in block and (b' "' in block or b'" ' in block):
        return False
    if b" " in block:  # DuckDB would take a blank beyond the last column for one cell too many
        last_marks = data[np.flatnonzero(is_end) - (2 if windows else 1)].tobytes()
        if any(mark in last_marks for mark in b" ,;|\t") and BLANK_LAST_CELL.search(block):
            return False

    # Searching a block is slow, so first see whether any line starts as the suspects do.
    def any_starts(marks: bytes) -> bool:
        present = (mark for mark in marks if mark in block)
        return any(block[0] == x or (is_end[:-1] & (data[1:] == x)).any() for x in present)

    if any_starts(b"#") or (any_starts(b' \t,;|"\xc2\xe3') and BLANK_ROW.search(b"\n" + block)):
        return False
    if not re.search(b"[A-Za-z]", first_line) or not all(x in block for x in set(first_line)):
        return True
    return block.find(first_line, len(first_line) if is_first else 0) < 0


def _guess_encoding(blocks: Iterable[bytes], file: File) -> str:
    """From the blocks that are more than ASCII: a late name can rule out an early guess."""
    from charset_normalizer import from_bytes

    telling = (block for block in blocks if b"\0" in block or not block.isascii())
    evidence = b"".join(islice(telling, max(EVIDENCE // BLOCK, 1)))
    if b"\0" in evidence:  # a block ends at a line feed's byte, which is part of a wide character
        evidence = evidence[: len(evidence) // 4 * 4]
    if not (best := from_bytes(evidence, cp_isolation=ENCODINGS, threshold=0.5).best()):
        raise InputError(
            f"{file.title} is not text, and is in no other format that clusterscore reads.",
            f"If it is text, name its encoding with {option('encoding')}.",
            "Otherwise save the labels as CSV or Parquet.",
        )
    return best.encoding
