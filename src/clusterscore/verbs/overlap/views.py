"""What the scores of overlapping groups say: in a sentence, on a screen and on a page."""

import numpy as np

from clusterscore.display.figures import Figure, HeatMap
from clusterscore.display.strings import name, percent, shortened
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import counted, number
from clusterscore.measures.overlapping import OVERLAP_MEASURES
from clusterscore.table.worst import largest_first
from clusterscore.verbs import presenting
from clusterscore.verbs.evaluate import views as report_views
from clusterscore.verbs.evaluate.figures import MOST, USUAL
from clusterscore.verbs.evaluate.views import LISTED, TOP, ZERO
from clusterscore.verbs.overlap.covers import Covers, Match


@presenting.summary.register(Covers)
def summary(covers: Covers) -> str:
    f1 = covers._cover.classes.largest(covers._cover.f1)
    exact = int((f1 == 1).sum())
    missed = int((f1 < 0.5).sum())
    text = (
        f"{percent(covers.purity)} of the clusters' members are in the class that their cluster "
        f"fits best (k = {covers.k:,}). Random clusters of the same shape reach about "
        f"{percent(covers.chance('purity') or 0)}. {exact:,} of "
        f"{counted(covers.n_classes, 'class')} {'is' if exact == 1 else 'are'} found exactly"
    )
    if not missed:
        return f"{text}."
    return f"{text}, and no cluster matches {missed:,} of them even by half."


def _scores(covers: Covers, on_page: bool) -> Grid:
    rows = []
    for x, score in covers.all_scores().items():
        if score is not None:
            chance = ZERO if covers.chance(x) == 0 else number(covers.chance(x))
            remark = f"one cluster of everything: {number(covers.floor)}" if x == "purity" else ""
            measure = OVERLAP_MEASURES[x]
            rows.append(
                [measure.title, number(score), chance, measure.meaning if on_page else remark]
            )
    columns = [
        Heading("", align="left"),
        Heading("score", "1 is perfect."),
        Heading("chance", "The mean score when each item's clusters are dealt to another."),
    ]
    caption = f"Chance is sampled, from {len(covers.shuffles['purity']):,} shuffles of the items."
    return Grid(
        [*columns, Heading("what it means" if on_page else "", align="left")], rows, caption=caption
    )


def _matches(title: str, matches: "list[Match]") -> Grid:
    own, others = (
        shortened([*map(name, x)], 80)
        for x in ([x.label for x in matches], [x.match for x in matches])
    )
    rows = [
        [
            label,
            f"{x.size:,}",
            number(x.f1),
            f"{x.shared:,}",
            f"{x.match_size:,}",
            other if x.shared else "(none)",
        ]
        for x, label, other in zip(matches, own, others, strict=True)
    ]
    columns = [
        Heading(title, align="left"),
        Heading("size", "How many members it has."),
        Heading(
            "F1",
            "How well it is matched by the group of the other side that fits it best: 1 is "
            "exactly.",
        ),
        Heading("shared", "The members that the two have in common."),
        Heading("match's size", "How many members that group has.", spare=True),
        Heading("best match", "The name of that group.", "left"),
    ]
    return Grid(columns, rows)


@presenting.view.register(Covers)
def view(covers: Covers, everything: bool, top: int | None) -> View:
    details = report_views.what_was_read(covers.origin)
    for side, noun in ("truth", "classes"), ("pred", "clusters"):
        several, none = covers.memberships[side].values()
        details.append(f"{counted(several, 'item')} in several {noun}, and {none:,} in none.")
    grids = [_scores(covers, on_page=False)]
    for noun in "classes", "clusters":
        if worst := [
            x for x in covers._worst(noun == "clusters", TOP if top is None else top) if x.f1 < 1
        ]:
            grids.append(_matches(f"Worst matched {noun}", worst))
    headline = (
        f"{counted(covers.n, 'item')}, {counted(covers.n_classes, 'class')}, k = "
        f"{counted(covers.k, 'cluster')}"
    )
    return View(headline, details, grids, covers.summary(), [note.message for note in covers.notes])


def heat_map(covers: Covers, top: int | None) -> HeatMap:
    """The largest classes, the clusters that fit them best, and then the largest clusters."""
    cover = covers._cover
    most = min(top or USUAL, MOST)
    classes = largest_first(cover.classes.sizes, most)
    cells = cover.classes.first_largest(cover.f1)[classes]
    matches = cover.clusters.of_cell[cells[cells < len(cover.f1)]].tolist()
    clusters = list(dict.fromkeys([*matches, *largest_first(cover.clusters.sizes, most).tolist()]))[
        :most
    ]
    amounts = (
        cover.truth.members[:, classes].T @ cover.pred.members[:, np.array(clusters)]
    ).toarray()
    down, across = (
        [*map(name, x.tolist())]
        for x in (cover.classes.labels[classes], cover.clusters.labels[clusters])
    )
    title = (
        f"Purity {number(covers.purity)} at k = {covers.k:,} (sampled chance "
        f"{number(covers.chance('purity'))})"
    )
    if len(down) < covers.n_classes or len(across) < covers.k:
        title += f"; {len(down):,} classes and {len(across):,} clusters shown"
    description = (
        "How many members each class (a row) shares with each cluster (a column). Darker cells "
        "hold more. As groups overlap, even a perfect result has some cells off the diagonal."
    )
    return HeatMap(title, description, down, across, amounts, (len(down), len(across)))


@presenting.sections.register(Covers)
def sections(covers: Covers, top: int | None) -> list[Section]:
    found = [Section("Scores", grid=_scores(covers, on_page=True), figures=[heat_map(covers, top)])]
    for title, noun, count in (
        ("Classes", "class", covers.n_classes),
        ("Clusters", "cluster", covers.k),
    ):
        matches = covers._worst(noun == "cluster", LISTED)
        text = "Those with the lowest F1 come first."
        if count > len(matches):
            text += f" {len(matches):,} are listed, and {count - len(matches):,} are left out."
        found.append(Section(title, [text], _matches(noun, matches)))
    return found


@presenting.figure.register(Covers)
def figure(result: Covers, kind: str, top: int | None) -> Figure:
    return heat_map(result, top)
