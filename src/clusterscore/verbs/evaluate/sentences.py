"""What a report says in words. Its notes are in caveats.py."""

from clusterscore.display.strings import amount, listed, percent
from clusterscore.errors import counted, number, quoted
from clusterscore.measures import shuffled
from clusterscore.stats.interval import Interval, limits
from clusterscore.table.worst import Fault
from clusterscore.verbs import counted_parts, presenting
from clusterscore.verbs.details import (
    ONLY_JUDGED,
    pairs_left_out,
    rows_left_out,
    subject,
    unassigned_rows,
)
from clusterscore.verbs.evaluate.complete import CompleteReport
from clusterscore.verbs.evaluate.from_classes import ClassSampleReport
from clusterscore.verbs.evaluate.from_pairs import JudgedReport
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.evaluate.within_clusters import ClusterSampleReport


def headline(report: Report) -> str:
    counts = f"{counted(report.n, 'item')}, {counted(report.n_classes, 'class')}"
    if isinstance(report, ClassSampleReport):
        counts = (
            f"{counted(report.n, 'labelled item')} in {counted(report.n_classes, 'sampled class')}"
        )
    elif isinstance(report, ClusterSampleReport):
        counts = f"{counted(report._sample.every.weight, 'item')} ({report.n:,} labelled)"
    elif isinstance(report, JudgedReport):
        counts = counted(report.n, "judged pair")
    return f"{subject(report.origin)}{counts}, k = {counted(report.k, 'cluster')}"


def rules_applied(report: Report) -> list[str]:
    selection = report._selection
    rows = report.coverage
    rules = selection.rules
    unit = selection.census.unit
    if isinstance(report, JudgedReport):
        return pairs_left_out(rows, rules.unassigned)
    if isinstance(report, ClusterSampleReport):  # its headline has the counts
        return unassigned_rows(rows.unassigned, "labelled row", rules.unassigned)
    lines = rows_left_out(rows, unit, rules.ignore, selection.census.empty)
    lines += unassigned_rows(rows.unassigned, unit, rules.unassigned)
    weights = (
        f"The weights in {quoted(report.origin.weights)}"
        if report.origin.weights
        else "The weights"
    )
    if selection.weights_are == "counts":
        lines.append(f"{weights} are counts: each row stands for that many separate items.")
    elif selection.weights_are == "sizes":
        lines.append(f"{weights} are the items' sizes, which total {amount(report.weight)}.")
        if not selection.summary.trivial:
            shuffles = shuffled.of(selection.summary)
            lines.append(
                f"Chance levels are means over {shuffles.count:,} random permutations of the "
                f"items (standard error {max(shuffles.error, 0.0001):.4f})."
            )
    return lines


@presenting.summary.register(CompleteReport)
def summary(report: CompleteReport) -> str:
    table = report._selection.summary
    if table.has_tiny_classes and not (table.identical and table.trivial):
        sentences = [_pairs(report), _splits_and_merges(report)]
    else:
        sentences = [*_purity(report), _largest_error(report), _worst_segment(report)]
    if unlabelled := report.coverage.no_truth:
        sentences.append(
            f"The scores leave out {counted(unlabelled, 'item')} with no ground-truth label, so "
            "they describe only the labelled items."
        )
    return " ".join(filter(None, sentences))


def _purity(report: Report) -> list[str]:
    table = report._selection.summary
    right = f"{percent(report.purity)} of the total size belongs to its"
    if not table.items:
        right = (
            f"{table.clusters.total(table.details.majorities):,} of {counted(report.n, 'item')} "
            "belong to their"
        )
    return [
        f"Purity is {number(report.purity)} at k = {report.k:,}: {right} cluster's most common "
        "class.",
        "Random clusters would score "
        f"{'about ' if table.items else ''}{number(report.chance('purity'))}, and one big cluster "
        f"{number(report.floor)} (the floor).",
    ]


def _largest_error(report: Report) -> str:
    table = report._selection.summary
    if table.identical:
        return "The clusters match the classes exactly."
    [cluster] = report._selection.worst("mixed", 1, 2)
    [klass] = report._selection.worst("split", 1, 2)
    misplaced = cluster.size - cluster.parts[0].amount
    split_off = (table.classes.sizes - table.details.main_parts).max().item()
    if misplaced >= split_off and cluster.spans > 1:
        [own] = counted_parts.phrases([cluster], counted_parts.OF_CLASSES, 2, 60)
        first, *others = (text for _, text in own)
        which = (
            "the cluster of unassigned items"
            if cluster.label is None
            else f"cluster {cluster.label}"
        )
        return f"The largest error is {which}, which mixes {first} with {listed(others)}."
    return (
        f"The largest error is a split: the class {quoted(str(klass.label))} is spread over "
        f"{klass.spans:,} clusters. Its largest part has {amount(klass.size - split_off)} of "
        f"its {amount(klass.size)}{'' if table.items else ' items'}."
    )


def _worst_segment(report: Report) -> str:
    if len(report.segments) < 2:
        return ""
    worst = report.segments[0]
    return (
        f"The worst of {len(report.segments):,} segments is {quoted(worst.label)}, with pair "
        f"precision {number(worst.pair_precision)} and pair recall {number(worst.pair_recall)}."
    )


def _pairs(report: Report) -> str:
    table = report._selection.summary
    if report.k == table.n:
        return "No two items share a cluster, so no true match is found and precision is undefined."
    if report.n_classes == table.n:
        return "No two items share a class, so every pair in a cluster is a wrong match."
    return (
        f"{percent(report.pair_precision)} of the pairs that share a cluster are true matches "
        f"(precision), and {percent(report.pair_recall)} of the true matches share a cluster "
        "(recall)."
    )


def _splits_and_merges(report: Report) -> str:
    return (
        f"{faulty_groups(report, 'split')[1]} {faulty_groups(report, 'mixed')[1]} "
        f"{_worst_segment(report)}"
    ).strip()


def faulty_groups(report: Report, fault: Fault) -> tuple[int, str]:
    """How many clusters are mixed, or classes split; and a sentence that says so."""
    table = report._selection.summary
    if fault == "mixed":
        n = table.clusters.total(table.details.majorities < table.clusters.sizes)
        verb = "mixes" if n == 1 else "mix"
        return n, f"{n:,} of {counted(table.clusters.count, 'cluster')} {verb} two or more classes."
    n = table.classes.total(table.details.main_parts < table.classes.sizes)
    verb = "is" if n == 1 else "are"
    return (
        n,
        f"{n:,} of {counted(table.classes.count, 'class')} {verb} split over two or more clusters.",
    )


def _in_percent(interval: Interval | None) -> str:
    return f"{percent(interval.low)} to {percent(interval.high)}" if interval else ""


@presenting.summary.register(ClassSampleReport)
def class_summary(report: ClassSampleReport) -> str:
    return (
        f"An estimated {percent(report.pair_precision)} of the pairs that share a cluster are "
        f"true matches ({_in_percent(report.interval('pair_precision'))}), and "
        f"{percent(report.pair_recall)} of the true matches share a cluster "
        f"({_in_percent(report.interval('pair_recall'))}). "
        "These are estimates for the whole clustering, with 95% confidence intervals, from a "
        f"sample of {counted(report.n_classes, 'class')}."
    )


@presenting.summary.register(ClusterSampleReport)
def cluster_summary(report: ClusterSampleReport) -> str:
    sample = report._sample
    sentences = [
        f"Purity at k = {report.k:,} is between "
        f"{limits(report.interval('purity')).replace(' to ', ' and ')}, with 95% confidence.",
        f"The estimate from {counted(report.n, 'labelled row')} is {number(report.purity)}, and "
        "such estimates tend to be a little high.",
        f"Random clusters would give an estimate of {number(report.chance('purity'))}, and one "
        f"big cluster {number(report.floor)} (the floor).",
    ]
    if sample.singletons >= 0.01:
        sentences.append(
            f"{percent(sample.singletons)} of the rows are alone in their cluster, and count as "
            "pure."
        )
    if sample.unseen >= 0.01:
        sentences.append(
            f"The interval is wider because {percent(sample.unseen)} of the rows are in clusters "
            "of a size that has no labelled row."
        )
    if not sample.pairs:
        sentences.append("This sample cannot show whether classes are split across clusters.")
    return " ".join(sentences)


@presenting.summary.register(JudgedReport)
def judged_summary(report: JudgedReport) -> str:
    x = report._pairs
    sentences = []
    if dropped := report.coverage.dropped:
        sentences.append(
            f"Dropped {counted(dropped, 'judged pair')} in which an id has no cluster."
        )
    if x.in_cluster:
        sentences.append(
            f"Of the judged pairs that share a cluster, {x.in_both:,} of {x.in_cluster:,} are "
            f"true matches (precision {number(report.pair_precision)})."
        )
    else:
        sentences.append("Precision is undefined, because no judged pair shares a cluster.")
    if x.in_class:
        sentences.append(
            f"Of the judged pairs that match, {x.in_both:,} of {x.in_class:,} share a cluster "
            f"(recall {number(report.pair_recall)})."
        )
    else:
        sentences.append("Recall is undefined, because no pair was judged to match.")
    return " ".join([*sentences, ONLY_JUDGED])
