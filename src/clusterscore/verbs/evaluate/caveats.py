"""Notes that fire when a score would mislead, and stay quiet when it would not."""

from collections.abc import Iterator

import numpy as np

from clusterscore.display.strings import percent
from clusterscore.errors import counted, examples, number, option, quoted
from clusterscore.inputs.dataset import Selected
from clusterscore.measures.catalogue import MEASURES
from clusterscore.rules import spelling
from clusterscore.rules.rows import Policy
from clusterscore.table.labels import mostly_fractions
from clusterscore.table.scored import Scored
from clusterscore.table.summary import Summary
from clusterscore.verbs import presenting
from clusterscore.verbs.evaluate.complete import CompleteReport
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.notes import Note, about_options, choose, has_default_noise


def about_scores(report: Report) -> Iterator[Note]:
    table = report._selection.summary
    k = report.k
    classes = report.n_classes
    if table.trivial:
        yield Note("convention", _convention(table))
    if table.identical:
        return
    purity = report.purity
    floor = report.floor
    inverse = report.inverse_purity
    whole = "the total size" if table.items else "the items"
    if classes > 1 and purity - floor < 0.1 * (1 - floor):
        yield Note(
            "near_floor",
            f"Purity ({number(purity)}) is little or no better than putting every item in one "
            f"cluster ({number(floor)}).",
        )
    if k > 1 and classes > 1 and report.adjusted_purity < 0.1:
        yield Note(
            "near_chance",
            f"Purity ({number(purity)}) is little or no better than random clusters of the same "
            f"sizes ({number(report.chance('purity'))}).",
        )
    if table.has_tiny_classes:  # then singletons and swallowed classes are only to be expected
        return
    if (alone := _singletons(table)) > k / 2 and alone >= table.n / 4:
        yield Note(
            "singletons",
            f"Purity is inflated by {alone:,} clusters that hold a single item, since such a "
            f"cluster is always pure. They hold {percent(alone / table.n)} of the items.",
        )
    if k >= 2 * classes and inverse <= 0.5 and purity - inverse >= 0.15:
        yield Note(
            "shattered",
            f"The classes are split into many clusters: only {percent(inverse)} of {whole} "
            f"{'is' if table.items else 'are'} in their class's most common cluster. Purity does "
            "not penalise splitting, so use ARI unless you are looking for subgroups.",
        )
    if report._selection.has_all_cells:
        yield from _about_classes(report._selection.scored, floor, whole)


def _singletons(table: Summary) -> int:
    if not table.items:
        return int(table.clusters.total(table.clusters.sizes == 1))
    cells = table.details.whole()
    assert cells.items
    return int((np.bincount(cells.clusters.of_cell[cells.items.cell]) == 1).sum())


def _about_classes(table: Scored, floor: float, whole: str) -> Iterator[Note]:
    classes = table.classes
    if len(classes) > 1 and floor >= 0.75:
        [largest] = classes.labels[[classes.sizes.argmax()]].tolist()
        yield Note(
            "dominant_class",
            f"The class {quoted(largest)} holds {percent(floor)} of {whole}, so purity is high "
            "however the other classes are clustered. The measure macro_f1 weighs all classes "
            "equally.",
        )
    swallowed = np.flatnonzero(table.clusters_led == 0)
    if len(swallowed) and table.cluster_copies.sum() > 1:
        sizes = classes.sizes[swallowed]
        names = classes.labels[swallowed[np.argsort(-sizes, kind="stable")[:4]]].tolist()
        share = f"({percent(sizes.sum() / classes.sizes.sum())} of {whole})"
        message = (
            f"{len(swallowed):,} classes {share} are not the most common class in any "
            f"cluster: {examples(names)}."
        )
        if len(swallowed) == 1:
            message = (
                f"The class {quoted(names[0])} {share} has no cluster of its own: "
                "it is not the most common class in any cluster."
            )
        yield Note("unled_classes", message)


def _convention(table: Summary) -> str:
    if table.identical:
        case = "All items are together" if table.clusters.count == 1 else "Every item is alone"
        return (
            f"{case} in both the ground truth and the clustering. Several measures are 0/0 in that "
            "case, so by convention they are given as 1."
        )
    cases = {
        "Every item is in a cluster of its own": table.clusters.count == table.n,
        "All items are in one cluster": table.clusters.count == 1,
        "All items are of one class": table.classes.count == 1,
        "Every item is of a class of its own": table.classes.count == table.n,
    }
    return (
        f"{next(case for case, holds in cases.items() if holds)}, so random labels would score "
        "exactly the same. Scores that are adjusted for chance are therefore 0."
    )


def about_rows(report: Report) -> Iterator[Note]:
    selection = report._selection
    census = selection.census
    scored = selection.rules.coverage(census).scored
    if has_default_noise(selection):
        labels = selection.noise_labels
        sentences = [
            f"{percent(census.unassigned / scored)} of the items are outliers (labelled "
            f"{examples(labels)}), which were scored as "
            f"{'one cluster' if len(labels) == 1 else 'one cluster for each label'}."
        ]
        if isinstance(report, CompleteReport):
            policies: list[Policy] = ["singletons", "drop"]
            apart, dropped = (number(score_under(selection, x, "ari")) for x in policies)
            sentences.append(
                f"ARI would be {apart} if each outlier had its own cluster, and {dropped} if "
                "outliers were dropped."
            )
        yield Note("noise", " ".join([*sentences, choose()]))
    if (
        selection.rules.sample is None
        and census.hidden
        and census.hidden >= (scored + census.hidden) / 10
    ):
        yield Note(
            "hidden_merges",
            f"The scores ignore {counted(census.hidden, f'unlabelled {census.unit}')} in the same "
            "clusters as the labelled ones. "
            "If you picked the rows to label at random, use "
            f"{option('sample', 'within_clusters')} to estimate the whole clustering. "
            f"If you labelled every member of some classes, use {option('sample', 'classes')} "
            "instead. The unlabelled rows then belong to other classes, so they count as errors.",
        )
    yield from about_options(selection.unmatched)


def score_under(selection: Selected, policy: Policy, name: str) -> float | None:
    """A score if the unassigned rows became something else; None if no row would be left."""
    other = selection.under(policy)
    return (
        MEASURES[name].score(other.summary) if other.rules.coverage(other.census).scored else None
    )


def about_labels(selection: Selected, from_files: bool) -> Iterator[Note]:
    """A file's similar labels were settled when it was read."""
    for side in () if from_files else ("class", "cluster"):
        if sets := spelling.similar(selection.texts(of_clusters=side == "cluster")):
            yield Note(
                "similar_labels",
                f"Some {side} labels differ only in case, spacing or spelling, such as "
                f"{spelling.spelt_apart(sets[0])}. They were scored as different groups.",
            )
    for side in "class", "cluster":
        texts = selection.first_texts(of_clusters=side == "cluster")
        if mostly_fractions(texts):
            yield Note(
                "fractions",
                f"The {side} labels look like fractions ({examples(texts)}), and each distinct "
                "value was scored as a group. Check that the column holds labels, not scores.",
            )


@presenting.notes.register(Report)
def notes(report: Report) -> list[Note]:
    return [
        *about_rows(report),
        *(about_scores(report) if isinstance(report, CompleteReport) else ()),
        *about_labels(report._selection, report.origin.from_files),
    ]
