"""A file's bytes as lines of text, in blocks of bounded size."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from clusterscore.errors import InputError, option
from clusterscore.files.file import File

BLOCK = 1 << 18
MAX_LINE = 8 << 20
MAX_GROUP_LINE = 256 << 20
# A wrong guess between two 8-bit code pages changes how a label is spelt, but not the score.
ENCODINGS = ["utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252", "cp1251", "cp932", "gb18030"]
STARTS_BLANK_ROW = np.isin(np.arange(256), list(b' \t,;|"'))
BLANK_ROW = re.compile(rb'\n(?:[ \t,;|]|"")+\r?(?:\n|\Z)')


@dataclass(frozen=True)
class Text:
    source: File
    path: str
    encoding: str
    plain: bool  # UTF-8, one kind of line ending, and no row of bare blanks or separators
    ending: bytes
    odd_quotes: bool = True  # whether some line may leave a quote open

    def blocks(self) -> Iterator[str]:
        """Whole lines that end in a line feed, whatever they ended in before."""
        limit, rest = line_limit(self.source), ""
        try:
            with open(self.path, encoding=self.encoding, newline="") as file:
                more = file.read(BLOCK).removeprefix("\ufeff")
                while more:
                    text = rest + more
                    # Hold back a last carriage return: a line feed may follow it.
                    whole = text.rstrip("\r") if len(text) < limit else text
                    end = max(whole.rfind("\n"), whole.rfind("\r")) + 1
                    if not end and len(text) > limit:
                        raise too_long(self.source)
                    block, rest = text[:end], text[end:]
                    yield _line_feeds(block)
                    more = file.read(max(BLOCK, len(rest)))
        except (UnicodeError, LookupError) as error:
            raise InputError(
                f"{self.source.title} cannot be read as {self.encoding} text ({str(error)[:90]}). "
                f"Name its encoding with {option('encoding')}."
            ) from None
        if rest:
            yield _line_feeds(rest) + "\n" * (not rest.endswith("\r"))

    def lines(self) -> Iterator[str]:
        return (line + "\n" for block in self.blocks() for line in block.split("\n")[:-1])


def _line_feeds(text: str) -> str:
    if "\r" not in text:
        return text
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def line_limit(source: File) -> int:
    return MAX_GROUP_LINE if source.groups else MAX_LINE


def too_long(source: File) -> InputError:
    return InputError(
        f"{source.title} has a line longer than the limit of {line_limit(source) >> 20} MiB."
    )


def byte_blocks(file: IO[bytes], source: File) -> Iterator[bytes]:
    while block := file.read(BLOCK):
        rest = file.readline(line_limit(source))
        if len(rest) == line_limit(source) and b"\r" not in rest:
            raise too_long(source)
        yield block + rest


def survey(source: File, path: str) -> Text:
    """Look over the whole file once, at about the speed of the disk, to see if it needs mending."""
    plain, windows, ending, odd_quotes = True, None, b"", False
    utf8 = codecs.getincrementaldecoder("utf-8")()
    with open(path, "rb") as file:
        for block in byte_blocks(file, source):
            try:
                if not block.isascii():
                    utf8.decode(block, len(block) < BLOCK)
                is_utf8 = block[:64].count(0) < len(block[:64]) // 4 or b"\0" not in block[:8]
            except UnicodeError:
                is_utf8 = False
            if source.encoding or not is_utf8:
                return Text(source, path, source.encoding or _encoding(block, source), False, b"")
            windows = b"\r" in block if windows is None else windows
            plain, ending = plain and _is_plain(block, windows), (ending + block[-4096:])[-4096:]
            odd_quotes = odd_quotes or not plain or has_odd_quotes(block)
    return Text(source, path, "utf-8", plain, ending, odd_quotes)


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


def _encoding(block: bytes, source: File) -> str:
    from charset_normalizer import from_bytes

    sample = block[: len(block) // 4 * 4] if b"\0" in block else block
    if not (best := from_bytes(sample, cp_isolation=ENCODINGS, threshold=0.5).best()):
        raise InputError(
            f"{source.title} is not text, nor any other form that clusterscore reads. "
            f"If it is text, name its encoding with {option('encoding')}."
        )
    return best.encoding
