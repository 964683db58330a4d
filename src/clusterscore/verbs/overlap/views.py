"""How the scores of overlapping groups are shown."""

import numpy as np

from clusterscore.display.figures import Figure, HeatMap
from clusterscore.display.strings import name, shortened
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import number
from clusterscore.measures.overlapping import OVERLAP_MEASURES
from clusterscore.table.worst import largest_first
from clusterscore.verbs import presenting
from clusterscore.verbs.evaluate.figures import MOST, USUAL
from clusterscore.verbs.evaluate.views import LISTED, TOP, chance_cell
from clusterscore.verbs.overlap import sentences
from clusterscore.verbs.overlap.covers import Covers, Match


def _scores(covers: Covers, on_page: bool) -> Grid:
    rows = []
    for x, score in covers._all_scores().items():
        if score is not None:
            chance = chance_cell(covers.chance(x))

            measure = OVERLAP_MEASURES[x]
            rows.append([measure.title, number(score), chance, measure.meaning if on_page else ""])
    columns = [
        Heading("measure", align="left"),
        Heading("score", "1 is perfect."),
        Heading("chance", "The mean score when memberships are randomly permuted among the items."),
    ]
    caption = (
        f"Chance levels are means over {len(covers._shuffles['purity']):,} random permutations of "
        "the items."
    )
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
    grids = [_scores(covers, on_page=False)]
    for noun in "classes", "clusters":
        if worst := [
            x for x in covers._worst(noun == "clusters", TOP if top is None else top) if x.f1 < 1
        ]:
            grids.append(_matches(f"Worst matched {noun}", worst))
    return View(
        sentences.headline(covers),
        sentences.details(covers),
        grids,
        covers.summary(),
        [note.message for note in covers.notes],
    )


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
        "How many members each class (a row) shares with each cluster (a column). Darker entries "
        "hold more. As groups overlap, even a perfect result has some entries off the diagonal."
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
        text = "The list starts with the lowest F1."
        if count > len(matches):
            text += f" {len(matches):,} are listed, and {count - len(matches):,} are left out."
        found.append(Section(title, [text], _matches(noun, matches)))
    return found


@presenting.figure.register(Covers)
def figure(result: Covers, kind: str, top: int | None) -> Figure:
    return heat_map(result, top)
