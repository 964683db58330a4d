"""The scores of every cut of a forest, from what each merge changes."""

import numpy as np

from clusterscore import progress
from clusterscore.errors import InputError, option
from clusterscore.measures import bcubed, information, pairs
from clusterscore.measures.ratio import ratio
from clusterscore.stats import class_sample
from clusterscore.table.forest import Forest
from clusterscore.table.labels import Array, Floats, Ints
from clusterscore.table.summary import Summary
from clusterscore.table.threads import BLOCK

MAX_SAMPLED_WORK = 10**9  # labelled items times the cuts that change their clusters


def of_every_cut(
    classes: Ints, forest: Forest, sizes: Ints, whole: Summary
) -> tuple[dict[str, Floats], float]:
    """The curves, and dendrogram purity. `classes` has -1 for an item with no label."""
    n = whole.n
    h = information.observed(whole)
    x = pairs.observed(whole)
    class_sizes = whole.classes.sizes
    left, right = forest.children.T
    running = forest.running
    over_clusters = forest.over_clusters
    merge, own_class, first, second = _cell_merges(classes, forest)
    both = first + second
    new_pairs = first * second

    def by_merge(values: Array) -> Array:
        return np.bincount(merge, values, len(left))

    together = by_merge(new_pairs)
    main = by_merge(_records(own_class, merge, both))
    cell_sum = by_merge(_xlogx(both) - _xlogx(first) - _xlogx(second))
    recalled = by_merge(2 * new_pairs / class_sizes[own_class])
    largest = np.zeros(len(left), np.int64)
    np.maximum.at(largest, merge, both)
    leads = np.maximum(forest.spans.largest_within(largest), sizes > 0)
    squares = sizes + 2 * forest.spans.sums_within(together)

    in_both = running(0, together)
    in_cluster = running(0, sizes[left] * sizes[right])
    counted = pairs.Pairs(in_both, in_cluster, np.full_like(in_both, x.in_class), float(x.total))
    # The integers say where a score is exactly perfect; the running sums are only close to it.
    is_pure = in_both == in_cluster
    is_whole = in_both == x.in_class
    size_sum = over_clusters(_xlogx(sizes))
    mixing = np.where(is_pure, 0, (size_sum - running(0, cell_sum)) / n)
    clusters = np.where(in_cluster == x.total, 0, np.log(n) - size_sum / n)
    splitting = np.where(is_whole, 0, clusters + mixing - h.classes)
    entropies = information.Entropies(np.full_like(mixing, h.classes), clusters, mixing, splitting)
    means = bcubed.Means(
        np.where(is_pure, 1, over_clusters(squares / sizes.clip(1)) / n),
        np.where(is_whole, 1, running(len(class_sizes), recalled) / n),
    )
    curves = {
        "purity": over_clusters(leads) / n,
        "inverse_purity": running(len(class_sizes), main) / n,
        "ari": np.where(is_pure & is_whole, 1, pairs.ari(counted)),
        "homogeneity": information.homogeneity(entropies),
        "completeness": information.completeness(entropies),
        "v_measure": information.v_measure(entropies),
        "pair_precision": pairs.precision(counted),
        "pair_recall": pairs.recall(counted),
        "pair_f1": pairs.f1(counted),
        "bcubed_precision": means.precision,
        "bcubed_recall": means.recall,
        "bcubed_f1": bcubed.f1(means),
    }
    shares = (by_merge(new_pairs * both.astype(float)) / sizes[forest.n :].clip(1)).sum()
    return curves, float(ratio(shares, x.in_class, 1.0))


def _xlogx(x: Ints) -> Floats:
    return np.asarray(x * np.log(np.maximum(x, 1)), float)


def _cell_merges(classes: Ints, forest: Forest) -> tuple[Ints, Ints, Ints, Ints]:
    """Each time that two cells of one class become one: the merge, the class, and their sizes.

    With every node a run of items, that happens once for each two items of a class that have no
    other of it between them.
    """
    n = forest.n
    start = forest.spans.start
    end = forest.spans.end
    keys = np.sort((classes * n + start[:n])[classes >= 0])
    own_class, place = np.divmod(keys, n)
    second = np.flatnonzero(own_class[1:] == own_class[:-1]) + 1
    merge = forest.spans.joining(place[second - 1], place[second])
    second = second[merge >= 0]
    merge = merge[merge >= 0]
    own_class = own_class[second]
    low, high = (np.searchsorted(keys, own_class * n + x[n + merge]) for x in (start, end))
    return merge, own_class, second - low, high - second


def _records(classes: Ints, merge: Ints, sizes: Ints) -> Ints:
    """By how much each new cell beats its class's largest so far, which is at least 1."""
    order = np.argsort(classes * (merge.max(initial=0) + 1) + merge)
    lift = classes * (sizes.max(initial=0) + 1)
    largest = np.maximum.accumulate((lift + sizes)[order])  # lifted, so each class starts afresh
    gains = np.empty_like(sizes)
    gains[order] = largest - np.maximum(np.append(0, largest[:-1]), lift[order] + 1)
    return gains


def of_a_sample(classes: Ints, forest: Forest, sizes: Ints, by_size: bool) -> dict[str, Floats]:
    """Each cut's estimates. Only the merges that touch a labelled item can change them."""
    items = np.flatnonzero(classes >= 0)
    items = items[np.argsort(classes[items], kind="stable")]
    classes = classes[items]
    whole = forest.spans.sizes
    touching = np.flatnonzero(sizes[forest.n :])
    # How many of those merges each cut has had. Cuts that agree on it share their estimates.
    stops, stop_of_cut = np.unique(np.searchsorted(touching, forest.merges), return_inverse=True)
    if len(stops) * len(items) > MAX_SAMPLED_WORK:
        raise InputError(
            f"This sweep is too large for {option('sample')}: it has {len(stops):,} cuts to "
            f"estimate on {len(items):,} labelled items, and cuts times items can be at most "
            f"{MAX_SAMPLED_WORK:,}.",
            "Round the scores, or leave out the links with the lowest scores.",
        )
    members = {item: np.array([i]) for i, item in enumerate(items.tolist())}
    n, a = np.ones((2, len(items)))  # each labelled item's cell, and its whole cluster

    def merge(step: int) -> None:
        parts = [members.pop(x) for x in forest.children[step].tolist() if x in members]
        own = members[forest.n + step] = np.concatenate(parts) if len(parts) > 1 else parts[0]
        a[own] = whole[forest.n + step]
        if len(parts) > 1:
            n[own] = np.bincount(classes[own])[classes[own]]

    drawn_from = forest.n if by_size else None
    at_a_time = max(BLOCK // len(items), 1)
    done = 0
    found = []
    for first in progress.track(range(0, len(stops), at_a_time), "Merging"):
        states = []
        for stop in stops[first : first + at_a_time].tolist():
            for step in touching[done:stop].tolist():
                merge(step)
            done = stop
            states.append((n.copy(), a.copy()))
        cells, clusters = np.array(states).transpose(1, 0, 2)
        estimates = class_sample.estimates(
            classes, np.ones_like(classes), cells, clusters, drawn_from
        )
        found.append([estimates[name].value for name in class_sample.NAMES])
    return dict(zip(class_sample.NAMES, np.concatenate(found, axis=1)[:, stop_of_cut], strict=True))


def unlabelled(forest: Forest, sizes: Ints) -> tuple[Floats, Floats]:
    """For each cut: the clusters with no labelled item, and the unlabelled items of the others."""
    hidden = np.where(sizes > 0, forest.spans.sizes - sizes, 0)
    return forest.over_clusters(np.where(sizes > 0, 0, 1)), forest.over_clusters(hidden)
