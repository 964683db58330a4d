"""Notes: what could mislead a reader of a score. These are the ones that the verbs share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clusterscore.errors import quoted
from clusterscore.inputs.dataset import Selected

CHOOSE = "Choose with --unassigned (in Python, unassigned=)."


@dataclass(frozen=True, slots=True)
class Note:
    code: str  # stable, for programs
    message: str


def within(name: str, notes: Sequence[Note]) -> list[Note]:
    return [Note(note.code, f"In {quoted(name)}: {note.message}") for note in notes]


def has_default_noise(selection: Selected) -> bool:
    """Whether noise stands as a cluster only because no policy was chosen."""
    return selection.rules.unassigned is None and selection.census.unassigned > 0


def about_options(unmatched: list[tuple[str, object]]) -> Iterator[Note]:
    for keyword, value in unmatched:
        side = "class" if keyword == "ignore" else "cluster"
        yield Note("unmatched_value", f"The {keyword} value {quoted(value)} matches no {side}.")
