"""Notes: what could mislead a reader of a score. These are the ones that the verbs share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clusterscore.display.strings import percent
from clusterscore.errors import counted, examples, option, quoted
from clusterscore.inputs.dataset import Selected


@dataclass(frozen=True, slots=True)
class Note:
    """A warning about a result. Its `message` is for people, and its `code` is stable."""

    code: str
    message: str


def within(name: str, notes: Sequence[Note]) -> list[Note]:
    return [Note(note.code, f"In {quoted(name)}: {note.message}") for note in notes]


def has_default_noise(selection: Selected) -> bool:
    """Whether noise stands as a cluster only because no policy was chosen."""
    return selection.rules.unassigned is None and selection.census.unassigned > 0


def about_options(unmatched: list[tuple[str, object]]) -> Iterator[Note]:
    for keyword, value in unmatched:
        side = "class" if keyword == "ignore" else "cluster"
        yield Note(
            "unmatched_value",
            f"{option(keyword, value)} had no effect, because no {side} has that label.",
        )


def about_dropped(selections: Sequence[Selected]) -> str:
    """What a summary starts with, because dropping the hard items can make any score perfect."""
    dropped = sum(x.census.unassigned for x in selections if x.rules.unassigned == "drop")
    if not dropped:
        return ""
    labelled = sum(x.census.read - x.census.no_truth for x in selections)
    text = (
        f"{dropped:,} of {counted(labelled, 'labelled item')} ({percent(dropped / labelled)}) had "
        f"no cluster and {'was' if dropped == 1 else 'were'} dropped, so the scores describe only "
        "the rest."
    )
    vanished = [x.vanished for x in selections]
    if count := sum(n for n, _ in vanished):
        names = examples(label for _, labels in vanished for label in labels)
        which = "class" if count == 1 else f"{count:,} classes"
        text += f" This removed every item of the {which} {names}."
    return text


def choose() -> str:
    return f"To choose how outliers are scored, use {option('unassigned')}."
