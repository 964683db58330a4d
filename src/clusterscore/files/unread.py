"""Formats that are recognised but not read, each with the route that works."""

import re

from clusterscore.errors import InputError
from clusterscore.files.file import File

SAVE = "Save the labels from it as CSV or Parquet."


def _via(call: str) -> str:
    return f"In Python, pass {call} as data=. For the command, save that table as CSV or Parquet."


# What a file starts with, what it is, and what to do.
BINARY = [
    (rb"SQLite format 3", "a SQLite database", _via("pandas.read_sql(query, connection)")),
    (rb".{8}DUCK", "a DuckDB database", _via("duckdb.connect(path).table(name)")),
    (
        rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01\x00",
        "a Stata file",
        _via("pandas.read_stata(path)"),
    ),
    (rb"\$FL[23]", "an SPSS file", _via("pandas.read_spss(path)")),
    (rb"RD[XA][23]\n|X\n\0\0\0", "a file of R objects", "In R, save the labels with write.csv()."),
    (rb"MATLAB 7\.3", "a MATLAB 7.3 file", "In MATLAB, save the labels with save(..., '-v7')."),
    (rb"\x80[\x02-\x05]", "a pickle, which could run code when it is opened", SAVE),
    (rb"BZh\d1AY", "compressed with bzip2", "Unpack it, or compress it with gzip."),
    (rb"\xfd7zXZ", "compressed with xz", "Unpack it, or compress it with gzip."),
    (rb"\x28\xb5\x2f\xfd", "compressed with zstd", "Unpack it, or compress it with gzip."),
]
TEXT = [
    (
        r"(?m)^SPEAKER \S+ \d+ [\d.]+ [\d.]+ <NA> ",
        "an RTTM file of time spans",
        "Score time spans with pyannote.metrics or dscore. If both files have the same turns in "
        "the same order, use --truth 8 --pred 8 --weight 5 --by-order (column 8 is the speaker, "
        "and column 5 is the duration).",
    ),
    (
        r"(?m)^(#begin document|# (sent_id|newdoc)\b|-DOCSTART- )",
        "a CoNLL file",
        "Score coreference with a CoNLL scorer. If both sides have the same mentions or tokens, "
        "save a row for each as CSV, with its id and its label.",
    ),
]


def refuse_binary(start: bytes, file: File) -> None:
    for pattern, form, route in BINARY:
        if re.match(pattern, start, re.DOTALL):
            raise InputError(f"{file.title} is {form}, which clusterscore does not read.", route)


def refuse_text(start: str, file: File) -> None:
    for pattern, form, route in TEXT:
        if re.search(pattern, start):
            raise InputError(f"{file.title} is {form}, which clusterscore does not read.", route)
