"""A file's bytes as lines of text, in blocks of bounded size."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import IO

import numpy as np

from clusterscore.errors import InputError, option
from clusterscore.files.file import File

BLOCK = 1 << 18
MAX_LINE = 8 << 20
MAX_GROUP_LINE = 256 << 20
EVIDENCE = 8 << 20  # bytes from which an encoding is guessed
ENCODINGS = ["utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252", "cp1251", "cp932", "gb18030"]
STARTS_BLANK_ROW = np.isin(np.arange(256), list(b' \t,;|"'))
BLANK_ROW = re.compile(rb'\n(?:[ \t,;|]|"")+\r?(?:\n|\Z)')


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
        lines, size = [], 0
        for line in islice(self.lines(), 20_000):
            lines.append(line)
            size += len(line)
            if size > MAX_LINE or (size > BLOCK and len(lines) > 100):
                break
        return lines

    def blocks(self) -> Iterator[str]:
        """Whole lines that end in a line feed, whatever they ended in before."""
        limit, rest = line_limit(self.file), ""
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
                    block, rest = text[:end], text[end:]
                    yield _line_feeds(block)
                    more = stream.read(max(BLOCK, len(rest)))
        except (UnicodeError, LookupError) as error:
            raise InputError(
                f"{self.file.title} cannot be read as {self.encoding} text ({str(error)[:90]}). "
                f"Name its encoding with {option('encoding')}."
            ) from None
        if rest:
            yield _line_feeds(rest if rest.endswith("\r") else rest + "\n")

    def lines(self) -> Iterator[str]:
        return lines_in(self.blocks())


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
        f"{file.title} has a line longer than the limit of {line_limit(file) >> 20} MiB."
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
    plain, ending, odd_quotes = True, b"", False
    with open(path, "rb") as stream:
        first = stream.readline(BLOCK).removeprefix(b"\xef\xbb\xbf")
        windows, first = first.endswith(b"\r\n"), first.rstrip(b"\r\n")
        stream.seek(0)
        blocks = byte_blocks(stream, file)
        for block in blocks:
            if not _is_utf8(block):
                return Text(file, path, _guess_encoding(chain([block], blocks), file), False, b"")
            rows = block if ending else block[len(first) :]
            plain = plain and _is_plain(block, windows) and not _may_hold_headings(rows, first)
            ending = (ending + block[-4096:])[-4096:]
            odd_quotes = odd_quotes or not plain or has_odd_quotes(block)
    return Text(file, path, "utf-8", plain, ending, odd_quotes)


def _is_utf8(block: bytes) -> bool:
    try:
        return b"\0" not in block[:4] and bool(block.isascii() or block.decode())
    except UnicodeError:
        return False


def _may_hold_headings(rows: bytes, first_line: bytes) -> bool:
    """Whether a comment or the first line may stand among the rows."""
    if b"#" in rows and (b"\n#" in rows or rows.startswith(b"#")):
        return True
    return bool(re.search(b"[A-Za-z]", first_line)) and first_line in rows


def has_odd_quotes(block: bytes) -> bool:
    if b'"' not in block:
        return False
    data = np.frombuffer(block, np.uint8)
    starts = np.append(0, np.flatnonzero(data == ord("\n")))
    return bool(np.bitwise_xor.reduceat((data == ord('"')).view(np.uint8), starts).any())


def _is_plain(block: bytes, windows: bool) -> bool:
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data == ord("\n"))
    if windows:
        returns = data == ord("\r")
        if np.count_nonzero(returns) != len(ends) or not returns[ends - 1].all():
            return False
    elif b"\r" in block:
        return False
    if b'"' in block and b" " in block and b'  "' in block:
        return False
    starts = data.take(np.append(0, ends + 1), mode="clip")
    return not (STARTS_BLANK_ROW.take(starts).any() and BLANK_ROW.search(b"\n" + block))


def _guess_encoding(blocks: Iterable[bytes], file: File) -> str:
    """From the blocks that are more than ASCII: a late name can rule out an early guess."""
    from charset_normalizer import from_bytes

    telling = (block for block in blocks if b"\0" in block or not block.isascii())
    evidence = b"".join(islice(telling, EVIDENCE // BLOCK))
    if b"\0" in evidence:  # a block ends at a line feed's byte, which is part of a wide character
        evidence = evidence[: len(evidence) // 4 * 4]
    if not (best := from_bytes(evidence, cp_isolation=ENCODINGS, threshold=0.5).best()):
        raise InputError(
            f"{file.title} is not text, nor any other form that clusterscore reads. "
            f"If it is text, name its encoding with {option('encoding')}."
        )
    return best.encoding
