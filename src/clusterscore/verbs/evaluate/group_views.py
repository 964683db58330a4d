"""Lists of clusters and of classes, with what each one holds."""

import re
from collections.abc import Sequence

from clusterscore.display.strings import amount, name, shortened
from clusterscore.display.views import Grid, Heading
from clusterscore.errors import number
from clusterscore.table.worst import Fault, Holding

SHOWN = 3  # parts of a group, until its row is opened

SIZE = Heading("size", "How many items it has or, where weights are sizes, their total size.")
PURITY = Heading("purity", "The share of the cluster that is of its most common class.")
MISPLACED = Heading("misplaced", "How much of the cluster is of other classes.")
HOLDS = Heading("holds", "Its classes, largest first, and how much of each.", "left")
RECALL = Heading("recall", "The share of the class that is in its main cluster.")
PRECISION = Heading("precision", "The share of its main cluster that is of this class.", spare=True)
F1 = Heading("F1", "How well the class is matched by the cluster that fits it best: 1 is exactly.")
OUTSIDE = Heading("outside", "How much of the class is outside its main cluster.")
SPANS = Heading("clusters", "How many clusters hold some of it.")
GOES_TO = Heading(
    "in clusters", "Its clusters, largest share first, and how much is in each.", "left"
)


def is_faulty(group: Holding, fault: Fault) -> bool:
    main = group.parts[0]
    return group.spans > 1 or (fault == "unmatched" and main.amount < main.size)


def grid(title: str, groups: Sequence[Holding], fault: Fault, on_page: bool = False) -> Grid:
    """A page has room for longer names, for more columns, and for every part."""
    labels = list({name(part.label) for group in groups for part in group.parts})
    names = dict(zip(labels, shortened(labels, 80 if on_page else 30), strict=True))
    ends_in_number = any(re.search(r"\d\W?$", label) for label in labels)
    colon = ":" if ends_in_number else ""  # "CD8 40" misreads

    def parts(group: Holding, first: int, last: int) -> str:
        own = group.parts[first:last]
        texts = [f"{names[name(part.label)]}{colon} {amount(part.amount)}" for part in own]
        if group.spans > len(group.parts[:last]):
            rest = group.size - sum(part.amount for part in group.parts[:last])
            texts.append(f"others{colon} {amount(rest)}")
        return ", ".join(texts)

    cells: list[dict[Heading, str]] = []
    for group in groups:
        main = group.parts[0]
        share = number(main.amount / group.size)
        outside = amount(group.size - main.amount)
        cells.append({
            SIZE: amount(group.size), PURITY: share, RECALL: share, MISPLACED: outside,
            OUTSIDE: outside, PRECISION: number(main.amount / main.size), F1: number(group.f1),
            SPANS: f"{group.spans:,}", HOLDS: parts(group, 0, SHOWN),
            GOES_TO: parts(group, 0, SHOWN),
        })  # fmt: skip
    columns = {
        "mixed": [SIZE, PURITY, MISPLACED, HOLDS],
        "split": [SIZE, RECALL, OUTSIDE, PRECISION, SPANS, GOES_TO],
        "unmatched": [SIZE, F1, RECALL, PRECISION, SPANS, GOES_TO],
    }[fault]
    if not on_page:
        columns = [column for column in columns if column not in (MISPLACED, OUTSIDE, SPANS)]
    own = [name(group.label) for group in groups]
    own = shortened(own, 200) if on_page else own
    rows = [[x, *(row[column] for column in columns)] for x, row in zip(own, cells, strict=True)]
    more = [parts(x, SHOWN, len(x.parts)) if len(x.parts) > SHOWN else "" for x in groups]
    return Grid([Heading(title, align="left"), *columns], rows, more=more if on_page else ())
