"""The check on a join: ids that are left over on both sides must not look like each other."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from clusterscore.errors import InputError, examples, option, quoted
from clusterscore.table.labels import as_number

MOST = 2_000_000  # unmatched ids of a side that an engine hands over
SAMPLED = 24  # ids that are searched for inside the other side's
WORD = re.compile(r"[^\W\d_]+|\d+")
ODD_NUMBER = re.compile(r"(?m)^(?:[-+]?\d+(?:\.\d*(?:[eE][-+]?\d\d?)?|[eE][-+]?\d\d?)|0\d+|\+\d+)$")
CD_HIT_WIDTH = 19


@dataclass(frozen=True)
class Unmatched:
    """The ids that one input has and the other lacks."""

    title: str
    ids: Sequence[object]
    guessed_encoding: str | None = None


@dataclass(frozen=True)
class Likeness:
    how: str
    pair: tuple[str, str]  # an id of each side
    advice: Sequence[str]


def check(first: Unmatched, second: Unmatched, matched: int, are_exact: bool) -> None:
    """Refuse a join that went wrong. `are_exact` is the user's word that the ids are right."""
    _check_encoding(first)
    _check_encoding(second)
    if not first.ids or not second.ids:
        return
    ours = _texts(first.ids)
    theirs = _texts(second.ids)
    if not (are_exact and matched) and (found := _likeness(ours, theirs, matched)):
        problem = "Some ids find no match" if matched else "No id matches"
        raise InputError(
            f"{problem}, but the ids of the two inputs look like each other: {found.how}.",
            f"For example, {first.title} has {quoted(found.pair[0])} and {second.title} has "
            f"{quoted(found.pair[1])}.",
            *found.advice,
            f"If these really are different items, use {option('exact_ids', True)}."
            if matched
            else "",
        )
    if not matched:
        raise InputError(
            f"No id matches between {first.title} and {second.title}.",
            f"The first has ids such as {examples(sorted(ours))}, and the second has "
            f"{examples(sorted(theirs))}.",
            f"Name the columns that identify the same items in both, with {option('id')}.",
        )


def _check_encoding(side: Unmatched) -> None:
    """Under a guessed code page, any unmatched id that is not ASCII may have been misread."""
    if side.guessed_encoding and (doubtful := [x for x in _texts(side.ids) if not x.isascii()]):
        raise InputError(
            f"{side.title} is not UTF-8, and some of its ids may have been misread.",
            f"Read as {side.guessed_encoding}, which is a guess, it has ids that match nothing, "
            f"such as {examples(doubtful)}.",
            f"Name its encoding with {option('encoding')}.",
        )


def _texts(ids: Sequence[object]) -> list[str]:
    return [
        (", ".join(map(str, x)) if type(x) is tuple else str(x)).replace("\n", " ") for x in ids
    ]


def _likeness(ours: list[str], theirs: list[str], matched: int) -> Likeness | None:
    if matched > 1 and sorted([*ours[:2], *theirs[:2]]) == ["0", str(matched + 1)]:
        advice = "Number the items from the same start on both sides."
        return Likeness(
            "one side counts from 0 and the other from 1", (ours[0], theirs[0]), [advice]
        )
    joined = "\n".join(ours), "\n".join(theirs)
    if same := min(set(ours).intersection(theirs), default=None):
        advice = "Convert the ids to one type."
        return Likeness(
            "they are numbers on one side and text on the other", (same, same), [advice]
        )
    for how, respell, advice in _respellings():
        if pair := _equal_when_respelt(ours, theirs, respell(joined[0]), respell(joined[1])):
            return Likeness(how, pair, [advice])
    if len(ours) <= len(theirs):
        return _as_parts(_parts(ours, theirs, joined[1]))
    return _as_parts([(other, own) for own, other in _parts(theirs, ours, joined[0])])


def _respellings() -> list[tuple[str, Callable[[str], str], str]]:
    """Each way in which two spellings of an id can differ, what undoes it, and the fix."""
    encoding = (
        f"If a file was misread, name its encoding with {option('encoding')}. Otherwise spell the "
        "ids alike."
    )
    return [
        (
            "they are equal as numbers",
            lambda ids: ODD_NUMBER.sub(lambda x: f"{as_number(x[0]).normalize():f}", ids),  # type: ignore[union-attr]
            "Write the ids in the same way on both sides. Saving them as text keeps their digits.",
        ),
        ("they differ only in case", str.casefold, "Write the ids in the same case on both sides."),
        ("they differ only in letters outside ASCII", _only_ascii, encoding),
        (
            "they differ only in accents",
            lambda ids: _only_ascii(unicodedata.normalize("NFKD", ids)),
            encoding,
        ),
    ]


def _only_ascii(text: str) -> str:
    return text.encode("ascii", "ignore").decode().replace("?", "")


def _equal_when_respelt(
    ours: list[str], theirs: list[str], our_keys: str, their_keys: str
) -> tuple[str, str] | None:
    """One such pair, if most of the ids that the respelling changed pair up one to one."""
    keys = our_keys.split("\n"), their_keys.split("\n")
    fewer, more = sorted(keys, key=len)
    shared = set(fewer).intersection(more) - {""}
    if not shared:
        return None
    uses = Counter(key for side in keys for key in side if key in shared)
    paired = [key for key, count in uses.items() if count == 2]
    changed = sum(map(str.__ne__, ours + theirs, keys[0] + keys[1]))
    if not paired or 2 * len(paired) < min(changed, len(fewer)):
        return None
    return ours[keys[0].index(min(paired))], theirs[keys[1].index(min(paired))]


def _parts(fewer: list[str], more: list[str], joined: str) -> list[tuple[str, str]]:
    """Pairs in which one id is a part of the other, if most of a sample pair up one to one."""
    sample = sorted(fewer)[:: -(-len(fewer) // SAMPLED)]
    others = set(more)
    own_width = max(map(len, fewer))
    other_width = max(map(len, more))
    pairs = []
    for id in sample:
        shorter = sorted(_pieces(id, other_width) & others, key=lambda x: (-len(x), x))
        longer = _holders(id, joined, own_width)
        if len(longer) == 1 or (shorter and not longer):
            pairs.append((id, (longer or shorter)[0]))
    partners = Counter(other for _, other in pairs)
    pairs = [(own, other) for own, other in pairs if partners[other] == 1 or " " in other]
    return pairs if 2 * len(pairs) >= len(sample) else []


def _pieces(id: str, width: int) -> set[str]:
    """The runs of an id's words and numbers, and its start if it may have been cut to a width.

    So 'r19' is a piece of 'r19-1', but not of 'r190'.
    """
    words = list(WORD.finditer(id))[:20]
    starts = [0, *(word.start() for word in words)]
    ends = [*(word.end() for word in words), len(id)]
    pieces = {id[start:end] for start in starts for end in ends if start < end}
    cuts_a_number = id[width - 1 : width + 1].isdigit()
    if width >= (15 if cuts_a_number else 8):
        pieces.add(id[:width])
    return pieces


def _holders(id: str, joined: str, width: int) -> list[str]:
    """Up to two of the joined ids that have this one as a piece."""
    holders: list[str] = []
    at = -1
    for _ in range(200):
        at = joined.find(id, at + 1)
        if at < 0 or len(holders) == 2:
            break
        start = joined.rfind("\n", 0, at) + 1
        holder = joined[start : at + len(id) + 1000].partition("\n")[0]
        if holder not in holders and id in _pieces(holder, width):
            holders.append(holder)
    return holders


def _as_parts(pairs: list[tuple[str, str]]) -> Likeness | None:
    if not pairs:
        return None
    by_length = [sorted(pair, key=len) for pair in pairs]
    extras = {long.replace(short, "\n", 1) for short, long in by_length}
    short, long = by_length[0]
    affix = min(extras).strip("\n")
    if {len(x) for x, _ in by_length} == {CD_HIT_WIDTH} and long.startswith(short):
        advice = (
            f"CD-HIT cuts ids to {CD_HIT_WIDTH} characters, unless it is run with -d 0. Save the "
            "ids whole."
        )
    elif len(extras) == 1 and "\n" not in affix and (len(pairs) > 1 or " " not in affix):
        advice = f"To drop {affix!r} from a file's ids, use {option('strip_id', affix)}."
    elif " " in long:
        advice = (
            f"If ids were split at their blanks, name the file's separator with {option('sep')}. "
            "Otherwise save the ids whole."
        )
    else:
        advice = "Save the ids whole, and in the same form, on both sides."
    return Likeness("one is a part of the other", pairs[0], [advice])
