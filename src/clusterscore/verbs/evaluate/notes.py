"""Notes that fire when a score would mislead, and stay quiet when it would not."""

from collections.abc import Iterator

import numpy as np

from clusterscore.display.strings import percent
from clusterscore.errors import counted, examples, number, quoted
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


def about_scores(report: "Report") -> Iterator[Note]:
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
            f"Purity ({number(purity)}) is at or near its floor ({number(floor)}), which one "
            "cluster of everything would score.",
        )
    if k > 1 and classes > 1 and report.adjusted_purity < 0.1:
        yield Note(
            "near_chance",
            f"Purity ({number(purity)}) is little or no better than random clusters of the same "
            f"sizes ({number(report.chance('purity'))}).",
        )
    if table.has_tiny_classes:  # then singletons and unled classes are only to be expected
        return
    if (alone := _singletons(table)) > k / 2 and alone >= table.n / 4:
        yield Note(
            "singletons",
            f"{alone:,} of the {k:,} clusters hold one item, and so are pure at no cost. They "
            f"account for {percent(alone / table.n)} of the items.",
        )
    if k >= 2 * classes and inverse <= 0.5 and purity - inverse >= 0.15:
        yield Note(
            "shattered",
            f"The {counted(classes, 'class')} {'is' if classes == 1 else 'are'} spread over {k:,} "
            f"clusters: their main clusters hold only {percent(inverse)} of {whole}. Purity "
            "does not count splitting, which suits a search for subgroups; ARI counts it.",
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
            "whatever happens to the others. The measure macro_f1 weighs all classes alike.",
        )
    unled = np.flatnonzero(table.clusters_led == 0)
    if len(unled) and table.cluster_copies.sum() > 1:
        sizes = classes.sizes[unled]
        names = classes.labels[unled[np.argsort(-sizes, kind="stable")[:4]]].tolist()
        lead = "leads" if len(unled) == 1 else "lead"
        yield Note(
            "unled_classes",
            f"{len(unled):,} of the {len(classes):,} classes {lead} no cluster "
            f"({percent(sizes.sum() / classes.sizes.sum())} of {whole}): {examples(names)}.",
        )


def _convention(table: Summary) -> str:
    if table.identical:
        return (
            "Classes and clusters are the same trivial partition, where several formulas are 0/0. "
            "By convention every similarity is 1."
        )
    cases = {
        "Every item is in a cluster of its own": table.clusters.count == table.n,
        "All items are in one cluster": table.clusters.count == 1,
        "All items are of one class": table.classes.count == 1,
        "Every item is of a class of its own": table.classes.count == table.n,
    }
    return (
        f"{next(case for case, holds in cases.items() if holds)}, so every shuffle scores the "
        "same. By convention, adjusted scores are 0, and a score with nothing to get wrong is 1."
    )


def about_rows(report: Report) -> Iterator[Note]:
    selection = report._selection
    census = selection.census
    rules = selection.rules
    scored = rules.coverage(census).scored
    if has_default_noise(selection):
        labels = selection.noise_labels
        others = ""
        if isinstance(report, CompleteReport):
            others = (
                f" ARI would be {number(score_under(selection, 'singletons', 'ari'))} with a "
                "cluster for each noise item, and "
                f"{number(score_under(selection, 'drop', 'ari'))} with them dropped."
            )
        yield Note(
            "noise",
            f"Noise (labelled {examples(labels)}; {percent(census.unassigned / scored)} of the "
            "items) is scored as "
            f"{'one cluster' if len(labels) == 1 else 'a cluster for each label'}.{others} "
            f"{choose()}",
        )
    is_unsure = rules.sample is None and census.hidden >= (scored + census.hidden) / 10
    if is_unsure and census.hidden:
        yield Note(
            "hidden_merges",
            f"The scored clusters also hold {counted(census.hidden, census.unit)} with no truth "
            f"label ({percent(census.hidden / (scored + census.hidden))} of them). If whole "
            "classes were labelled, those are wrong merges: count them with --sample classes (in "
            "Python, sample=).",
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
