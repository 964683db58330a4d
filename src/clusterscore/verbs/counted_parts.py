"""What a group is made of, in phrases whose counts add up to its size."""

from collections.abc import Sequence
from dataclasses import dataclass

from clusterscore.display.strings import amount, name, shortened
from clusterscore.display.views import Grid, Heading
from clusterscore.errors import counted
from clusterscore.table.worst import Holding

SHOWN = 3  # parts of a group, until its row is opened


@dataclass(frozen=True)
class Wording:
    named: str  # as in "3 in cluster 6"
    nameless: str
    rest: str
    noun: str


OF_CLASSES = Wording("{} of class {}", "", "{} from {}", "class")
IN_CLUSTERS = Wording("{} in cluster {}", "{} unassigned", "{} in {}", "cluster")
TO_CLUSTERS = Wording("{} to cluster {}", "{} became unassigned", "{} to {}", "cluster")
FROM_CLUSTERS = Wording("{} from cluster {}", "{} had been unassigned", "{} from {}", "cluster")


def phrases(
    groups: Sequence[Holding], wording: Wording, most: int | None, width: int
) -> list[list[tuple[str, str]]]:
    """For each group, the name and the phrase of its `most` largest parts, and one for the rest."""
    labels = list({name(part.label) for group in groups for part in group.parts})
    short = dict(zip(labels, shortened(labels, width), strict=True))
    form = wording.named
    if wording is OF_CLASSES and all(label[:1].isalpha() for label in labels):
        form = "{} {}"  # as in "50 versicolor"
    found = []
    for group in groups:
        parts = group.parts[:most]
        own = []
        for part in parts:
            text = (wording.nameless if part.label is None else form).format(
                amount(part.amount), short[name(part.label)]
            )
            own.append((name(part.label), text))
        if others := group.spans - sum(part.groups for part in parts):
            rest = group.size - sum(part.amount for part in parts)
            which = counted(others, f"other {wording.noun}")
            if others == 1:
                which = f"another {wording.noun}"
            own.append(("", wording.rest.format(amount(rest), which)))
        found.append(own)
    return found


def grid(
    columns: list[Heading],
    rows: list[list[str]],
    groups: Sequence[Holding],
    wording: Wording,
    on_page: bool,
) -> Grid:
    """A table whose rows get each group's name before them, and its parts after them."""
    width = 80 if on_page else 30
    names = [name(group.label) for group in groups]
    brief = (", ".join(text for _, text in own) for own in phrases(groups, wording, SHOWN, width))
    rows = [
        [x, *row, last] for x, row, last in zip(shortened(names, 200), rows, brief, strict=True)
    ]
    return Grid(columns, rows, parts=phrases(groups, wording, None, width) if on_page else ())
