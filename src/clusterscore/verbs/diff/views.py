"""What a change says: its sentence, its events and its picture."""

import numpy as np

from clusterscore.display.figures import BLUE, GREEN, GREY, ORANGE, PALE, Figure, Flow
from clusterscore.display.strings import listed, name, shortened
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import counted, number, quoted
from clusterscore.table.labels import Label
from clusterscore.table.worst import largest_first
from clusterscore.verbs import presenting
from clusterscore.verbs.diff.change import MERGED, SAME, Change
from clusterscore.verbs.evaluate.views import FATES
from clusterscore.verbs.notes import Note, about_options, choose

TOP, LISTED, PLOTTED = 10, 2_000, 30  # events printed, events on a page, clusters a side in a plot
COLOURS = {"same": GREY, "split": BLUE, "merged": ORANGE, "regrouped": GREEN, "strays": PALE}
COLUMNS = [
    Heading(
        "Event",
        "same is one cluster to one, split is one to several, merged is several to one, and "
        "regrouped is several to several.",
        "left",
    ),
    Heading("items", "How many items it concerns, not counting strays."),
    Heading(
        "old to new",
        "The old clusters, and the new ones that hold a tenth of them or are a tenth made of them.",
        "left",
    ),
]


@presenting.summary.register(Change)
def summary(change: Change) -> str:
    split = change._count("split")
    merged = change._count("merged")
    regrouped = change._count("regrouped")
    clusters = counted(change.k_old, "cluster")
    strays = (
        f"{counted(change.strays, 'other item')} moved" if change.strays else "no other item moved"
    )
    if split or merged or regrouped:
        into = int((change._kinds == MERGED).sum())
        parts = [f"{split:,} of {clusters} split" if split else f"None of {clusters} split"]
        parts.append(f"{merged:,} merged into {into:,}" if merged else "none merged")
        parts += [f"{regrouped:,} were regrouped"] if regrouped else []
        text = f"{', '.join(parts)}, and {strays}."
    else:
        text = f"None of {clusters} split or merged, and {strays.replace('other ', '')}."
    ids = [
        f"{counted(n, 'item')} {'was' if n == 1 else 'were'} {what}"
        for n, what in ((change.added, "added"), (change.removed, "removed"))
        if n
    ]
    return f"{text} {listed(ids)}." if ids else text


@presenting.notes.register(Change)
def notes(change: Change) -> list[Note]:
    found = list(about_options(change._unmatched))
    if change._rules.unassigned is None and change._shared.noisy:
        noise = f"Noise, on some side for {counted(change._shared.noisy, 'item')},"
        found.append(Note("noise", f"{noise} is compared as a cluster like any other. {choose()}"))
    return found


def events(change: Change, top: int, changed: bool, most: int = 60) -> Grid:
    """The largest events, with at most so many labels a side."""

    def names(labels: list[Label]) -> str:
        return listed(
            shortened([name(label) for label in labels[:most]], 40) + [""] * len(labels[most:]),
            most,
        )

    shown = change._described(change._largest(top, changed=changed))
    rows = [[x.kind, f"{x.items:,}", f"{names(x.old)} -> {names(x.new)}"] for x in shown]
    hidden = len(change._largest(changed=changed)) - len(shown)
    return Grid(
        COLUMNS, rows, caption=f"{counted(hidden, 'smaller event')} left out." if hidden else ""
    )


@presenting.view.register(Change)
def view(change: Change, everything: bool, top: int | None) -> View:
    origin = change.origin
    details = []
    if origin.truth and origin.pred:
        details.append(f"From {quoted(origin.truth)} to {quoted(origin.pred)}.")
    details = [" ".join([*details, origin.reading or ""]).strip()]
    if change._shared.noisy and change._rules.unassigned:
        details.append(
            f"{counted(change._shared.noisy, 'item')} with noise: "
            f"{FATES[change._rules.unassigned]}."
        )
    if change._shared.left_out:
        details.append(
            f"{counted(change._shared.left_out, 'item')} left out: dropped, ignored or on neither "
            "side."
        )
    headline = (
        f"{counted(change.n, 'shared item')}, from k = {change.k_old:,} to {change.k_new:,}, ARI "
        f"{number(change.ari)}"
    )
    grid = events(change, TOP if top is None else top, changed=not everything, most=8)
    messages = [note.message for note in change.notes]
    return View(
        headline,
        list(filter(None, details)),
        [grid] if grid.rows else [],
        change.summary(),
        messages,
    )


def flow(change: Change, top: int | None) -> Flow:
    """The clusters of the largest events, those that changed first."""
    table = change._table
    most = top or PLOTTED
    rank = np.full(len(change._items), len(change._items))
    ordered = change._largest()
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
    if not old:  # nothing but strays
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
            else "strays"
        )
        bands.append(
            (old[old_of[cell]], new[new_of[cell]], float(table.amounts[cell]), COLOURS[kind])
        )
    title = f"From k = {change.k_old:,} to {change.k_new:,}, ARI {number(change.ari)}"
    if len(old) < change.k_old or len(new) < change.k_new:
        title += f"; {len(old):,} old and {len(new):,} new clusters shown"
    description = (
        "Where the items of each old cluster, on the left, went. A band's width is its share of "
        "the items shown."
    )
    legend = [
        (kind, colour)
        for kind, colour in COLOURS.items()
        if any(band[3] == colour for band in bands)
    ]
    old_names, new_names = (
        [*map(name, side.labels[list(own)].tolist())]
        for side, own in ((table.classes, old), (table.clusters, new))
    )
    return Flow(title, description, old_names, new_names, bands, legend)


@presenting.sections.register(Change)
def sections(change: Change, top: int | None) -> list[Section]:
    strays = (
        f"Strays ({change.strays:,}) went to a cluster with under a tenth of their old one, and "
        "are under a tenth of the new. ARI is the agreement on pairs of items: 0 by chance, 1 if "
        "nothing changed."
    )
    changed = events(change, LISTED, changed=True, most=20)
    found = [
        Section("The flow", figures=[flow(change, top)]),
        Section("What changed", [strays], changed),
    ]
    same = np.flatnonzero(change._kinds == SAME)
    shown = change._described(same[largest_first(change._items[same], LISTED)])
    rows = [[*shortened([name(x.old[0]), name(x.new[0])], 100), f"{x.items:,}"] for x in shown]
    columns = [
        Heading("old", "Its name in the old clustering.", "left"),
        Heading("new", "Its name in the new clustering.", "left"),
        COLUMNS[1],
    ]
    text = f"{counted(len(same), 'cluster')} stayed whole, but for strays."
    if len(same) > len(rows):
        text += f" The largest {len(rows):,} are listed."
    return [*found, Section("What stayed", [text], Grid(columns, rows))]


@presenting.figure.register(Change)
def figure(result: Change, kind: str, top: int | None) -> Figure:
    return flow(result, top)
