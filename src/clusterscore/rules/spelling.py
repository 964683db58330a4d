"""Labels that are nearly the same, and cells that list several labels."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, TypeAlias

from clusterscore.errors import FLAGS, InputError, option, quoted
from clusterscore.table.labels import as_number

Similar: TypeAlias = Literal["merge", "keep"]

LIST_MARK = re.compile(r"[ ;|,]")
# A number that could be written more plainly. Among many labels, 1e5 is likelier to be a hash.
SPELT_NUMBER = re.compile(r"^(?:[-+]?\d*\.\d*|[-+]?0\d+|\+\d+|-0)$", re.MULTILINE)
FEW = 10_000


def similar(texts: Sequence[str]) -> list[list[str]]:
    """The sets of labels that differ only in case, spacing, width, a last full stop or the
    spelling of a number. One long string is the quickest to work on.
    """
    joined = unicodedata.normalize("NFKC", "\0".join(texts) + "\0")
    # Blanks between digits are kept: '1 2' is not '12'.
    joined = re.sub(r"(?<=\d)\s+(?=\d)", "\1", joined) if " " in joined else joined
    stripped = "".join(joined.casefold().split()).replace(".\0", "\0")
    keys = stripped.split("\0")[:-1]
    if len(keys) != len(texts):  # a label holds a NUL
        return []
    spelt = keys if len(keys) <= FEW else SPELT_NUMBER.findall(stripped.replace("\0", "\n"))
    numbers = {
        key: number for key in spelt if len(key) < 40 and (number := as_number(key)) is not None
    }
    plainest = {
        key: str(int(x)) if x == x.to_integral() and abs(x) < 1e40 else str(x.normalize())
        for key, x in numbers.items()
    }
    keys = [plainest.get(key, key) for key in keys] if plainest else keys
    if len(set(keys)) == len(keys):
        return []
    sets: dict[str, list[str]] = {}
    for key, text in zip(keys, texts, strict=True):
        sets.setdefault(key, []).append(text)
    return sorted(sorted(alike) for alike in sets.values() if len(alike) > 1)


def spelt_apart(alike: Sequence[str]) -> str:
    """Two similar labels, written so that their difference can be seen."""
    one, other = alike[:2]
    look_the_same = unicodedata.normalize("NFC", one) == unicodedata.normalize("NFC", other)
    spell = ascii if look_the_same else quoted
    return f"{spell(one[:60])} and {spell(other[:60])}"


def settled(
    labels: list[str | None], title: str, policy: Similar | None, typed: Sequence[object]
) -> list[str | None] | None:
    """A file's distinct labels with the similar ones merged; None if there is none to merge.

    Of similar labels, one that the user `typed` in an option names the rest.
    """
    if policy == "keep":
        return None
    texts = list(filter(None, labels))
    if cell := min(_lists(texts), default=None):
        overlap = "'clusterscore overlap'" if FLAGS.get() else "clusterscore.overlap()"
        raise InputError(
            f"In {title}, the cell {quoted(cell)} seems to list several labels, which would put "
            "one item in several groups.",
            f"If the groups do overlap, score them with {overlap} instead.",
            f"If the cell is a single label, use {option('similar', 'keep')}, which takes every "
            "label exactly as it is written.",
        )
    if not (sets := similar(texts)):
        return None
    if policy is None:
        raise InputError(
            f"In {title}, some labels differ only in case, spacing or the spelling of a number.",
            f"For example, it has both {spelt_apart(sets[0])}.",
            f"If they mean the same group, use {option('similar', 'merge')}.",
            f"If they are different groups, use {option('similar', 'keep')}.",
        )
    preferred = set(map(str, typed))
    names: dict[str, str] = {}
    for alike in sets:
        name = max(alike, key=lambda text: (text in preferred, -len(text), text))
        names |= dict.fromkeys(alike, name)
    return [names.get(label, label) if label else None for label in labels]


def _listed(text: str, labels: set[str], are_numbers: bool) -> list[str] | None:
    """A cell's parts, if they are labels in their own right, or whole numbers among such."""
    for mark in ";|, ":
        parts = [part.strip() for part in text.split(mark) if part.strip()]
        if len(set(parts)) < 2 or re.fullmatch(r"\d+,\d+", text):  # that may be a decimal comma
            continue
        if labels.issuperset(parts) or (are_numbers and all(map(str.isdecimal, parts))):
            return parts
    return None


def _lists(texts: Sequence[str]) -> dict[str, list[str]]:
    if not LIST_MARK.search("".join(texts)):
        return {}
    labels = set(texts)
    marked = [text for text in texts if LIST_MARK.search(text)]
    are_numbers = len(marked) < len(texts) == len(marked) + sum(map(str.isdecimal, texts))
    return {text: parts for text in marked if (parts := _listed(text, labels, are_numbers))}


def split_lists(labels: list[str | None], policy: Similar | None) -> list[Sequence[str | None]]:
    """Each cell as the labels that it lists, where groups are known to overlap."""
    if policy == "keep":
        return [[label] for label in labels]
    texts = list(filter(None, labels))
    lists = {
        x: re.split(r"\s*[;|]\s*" if re.search("[;|]", x) else "[, ]+", x)
        for x in texts
        if re.search(r"[;|]|^\d+([, ]+\d+)+$", x)
    }
    lists |= _lists(texts)
    return [lists.get(label or "", [label]) for label in labels]
