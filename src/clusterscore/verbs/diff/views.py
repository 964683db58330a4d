"""How a change is shown: its lists of clusters, and its picture."""

from dataclasses import replace

import numpy as np

from clusterscore.display.figures import BLUE, GREEN, GREY, ORANGE, PALE, PURPLE, RED, Figure, Flow
from clusterscore.display.strings import amount, brief, name
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import number
from clusterscore.table.worst import largest_first
from clusterscore.verbs import counted_parts, presenting
from clusterscore.verbs.diff import sentences
from clusterscore.verbs.diff.change import SAME, Change

TOP = 8  # clusters that are printed
LISTED = 2_000  # clusters on a page
LISTED_PARTS = 25_000
PLOTTED = 30  # clusters on a side of the picture
COLOURS = {
    "same": GREY,
    "split": BLUE,
    "merged": ORANGE,
    "regrouped": GREEN,
    "dissolved": RED,
    "gathered": PURPLE,
    "small moves": PALE,
}
CHANGE = Heading(
    "change",
    "A split turns one cluster into several, a merge turns several into one, and a regrouping "
    "does both. A cluster dissolved if most of its items scattered, and was gathered if most of "
    "them came from scattered places. Parts under a tenth of both clusters do not count as a "
    "split or a merge.",
    "left",
)


def clusters(change: Change, of_new: bool, top: int, on_page: bool) -> Grid:
    """A page lists every cluster, and a terminal only those that changed."""
    k = change.k_new if of_new else change.k_old
    parts = LISTED_PARTS // min(k, LISTED) if on_page else counted_parts.SHOWN
    found = change._most_changed(of_new, top, parts)
    if not on_page:
        found = [(group, kind) for group, kind in found if group.spans > 1]
    columns = [
        Heading("New cluster" if of_new else "Old cluster", align="left"),
        Heading("size", "How many items it has, or their total size if the weights are sizes."),
        CHANGE,
        Heading("where its items came from" if of_new else "where its items went", align="left"),
    ]
    rows = [[amount(group.size), kind] for group, kind in found]
    wording = counted_parts.FROM_CLUSTERS if of_new else counted_parts.TO_CLUSTERS
    grid = counted_parts.grid(columns, rows, [group for group, _ in found], wording, on_page)
    if len(found) == top < k:
        return replace(
            grid, caption=f"These are the {top:,} of {k:,} clusters with the most items that moved."
        )
    return grid


@presenting.view.register(Change)
def view(change: Change, everything: bool, top: int | None) -> View:
    top = (LISTED if everything else TOP) if top is None else top
    grids = [clusters(change, of_new, top, everything) for of_new in (False, True)]
    messages = [note.message for note in change.notes]
    return View(
        sentences.headline(change),
        sentences.details(change),
        [x for x in grids if x.rows],
        change.summary(),
        messages,
    )


@presenting.sections.register(Change)
def sections(change: Change, top: int | None) -> list[Section]:
    return [
        Section("Old clusters", grid=clusters(change, False, LISTED, True)),
        Section("New clusters", grid=clusters(change, True, LISTED, True)),
        Section("The flow", figures=[flow(change, top)]),
    ]


def flow(change: Change, top: int | None) -> Flow:
    """The clusters of the largest events, those that changed first."""
    table = change._table
    most = top or PLOTTED
    rank = np.full(len(change._items), len(change._items))
    ordered = largest_first(change._items)
    ordered = ordered[np.argsort(change._kinds[ordered] == SAME, kind="stable")]
    rank[ordered] = np.arange(len(ordered))
    links = np.flatnonzero(change._is_link)
    old_of = table.classes.of_cell
    new_of = table.clusters.of_cell
    links = links[np.lexsort((-table.amounts[links], rank[change._event_of_old[old_of[links]]]))]
    old: dict[int, int] = {}
    new: dict[int, int] = {}
    for i, j in zip(
        old_of[links[: most**2]].tolist(), new_of[links[: most**2]].tolist(), strict=True
    ):
        if (i in old or len(old) < most) and (j in new or len(new) < most):
            old.setdefault(i, len(old))
            new.setdefault(j, len(new))
    if not old:  # every move is small
        old, new = (
            {int(x): i for i, x in enumerate(largest_first(side.sizes, most))}
            for side in (table.classes, table.clusters)
        )
    kinds = list(COLOURS)
    bands = []
    for cell in np.flatnonzero(np.isin(old_of, list(old)) & np.isin(new_of, list(new))).tolist():
        kind = (
            kinds[change._kinds[change._event_of_old[old_of[cell]]]]
            if change._is_link[cell]
            else "small moves"
        )
        bands.append(
            (old[old_of[cell]], new[new_of[cell]], float(table.amounts[cell]), COLOURS[kind])
        )
    title = f"From k = {change.k_old:,} to {change.k_new:,}, ARI {number(change.ari)}"
    if len(old) < change.k_old or len(new) < change.k_new:
        title += f"; {len(old):,} old and {len(new):,} new clusters shown"
    description = (
        "Where the items of each old cluster, on the left, went. Sizes are in brackets. A band's "
        "width is its share of the items shown."
    )
    legend = [
        (kind, colour)
        for kind, colour in COLOURS.items()
        if any(band[3] == colour for band in bands)
    ]
    old_names, new_names = (
        [f"{name(side.labels[i])} ({brief(side.sizes[i])})" for i in own]
        for side, own in ((table.classes, old), (table.clusters, new))
    )
    return Flow(title, description, old_names, new_names, bands, legend)


@presenting.figure.register(Change)
def figure(result: Change, kind: str, top: int | None) -> Figure:
    return flow(result, top)
