"""The scores of every cut of a forest, from one replay of its merges."""

import numpy as np

from clusterscore import progress
from clusterscore.errors import InputError, option
from clusterscore.measures import bcubed, information, pairs, sampled
from clusterscore.measures.ratio import ratio
from clusterscore.results.forest import Forest
from clusterscore.table.labels import Floats, Ints
from clusterscore.table.summary import Summary
from clusterscore.table.threads import BLOCK, blocks

MAX_SAMPLED_WORK = 10**9  # labelled items times the cuts that change their clusters


def of_every_cut(
    classes: Ints, forest: Forest, sizes: Ints, whole: Summary
) -> tuple[dict[str, Floats], float]:
    """The curves, and dendrogram purity. `classes` has -1 for an item with no label."""
    n, h, x = whole.n, information.observed(whole), pairs.observed(whole)
    class_sizes = whole.classes.sizes
    leads, squares, gains = _replay(classes, forest.children, class_sizes.tolist())
    main, together, cell_sum, recalled, weighted = gains.T
    left, right = forest.children.T

    running, over_clusters = forest.running, forest.over_clusters
    in_both, in_cluster = running(0, together), running(0, sizes[left] * sizes[right])
    counted = pairs.Pairs(in_both, in_cluster, np.full_like(in_both, x.in_class), float(x.total))
    # The integers say where a score is exactly perfect; the running sums are only close to it.
    is_pure, is_whole = in_both == in_cluster, in_both == x.in_class
    size_sum = over_clusters(sizes * np.log(sizes.clip(1)))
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
    shares = (weighted / sizes[forest.n :].clip(1)).sum()
    return curves, float(ratio(shares, x.in_class, 1.0))


def _replay(classes: Ints, children: Ints, class_sizes: list[int]) -> tuple[Ints, Floats, Floats]:
    """Move the cluster with fewer classes into the other at each merge: O(n log n) in all.

    Returns each node's largest cell and its sum of squared cells; and what each merge adds to the
    sums of the classes' largest cells, of pairs in cells, of x ln x over cells, of B-cubed
    recall, and of pairs in cells times their cell's size.
    """
    x = np.arange(max(class_sizes) + 1)
    xlogx = (x * np.log(x.clip(1))).tolist()
    held = [{j: 1} if j >= 0 else {} for j in classes.tolist()]
    leads = [len(counts) for counts in held]
    squares, mains = leads.copy(), [1] * len(class_sizes)
    gains: list[float] = []
    for block in progress.track(list(blocks(range(len(children)))), "Merging"):
        for left, right in zip(*children[block].T.tolist(), strict=True):
            small, large = held[left], held[right]
            if len(small) > len(large):
                small, large = large, small
            lead = leads[left] if leads[left] > leads[right] else leads[right]
            main = together = weighted = 0
            cell_sum = recalled = 0.0
            for j, count in small.items():
                other = large.get(j, 0)
                both = large[j] = count + other
                if other:
                    together += count * other
                    weighted += count * other * both
                    recalled += 2 * count * other / class_sizes[j]
                    cell_sum += xlogx[both] - xlogx[count] - xlogx[other]
                    if both > lead:
                        lead = both
                    if both > mains[j]:
                        main, mains[j] = main + both - mains[j], both
            small.clear()
            held.append(large)
            leads.append(lead)
            squares.append(squares[left] + squares[right] + 2 * together)
            gains += main, together, cell_sum, recalled, weighted
    return np.array(leads), np.array(squares, float), np.array(gains, float).reshape(-1, 5)


def of_a_sample(classes: Ints, forest: Forest, sizes: Ints, by_size: bool) -> dict[str, Floats]:
    """Each cut's estimates. Only the merges that touch a labelled item can change them."""
    items = np.flatnonzero(classes >= 0)
    items = items[np.argsort(classes[items], kind="stable")]
    classes, whole = classes[items], forest.totals(np.ones(forest.n))
    touching = np.flatnonzero(sizes[forest.n :])
    # How many of those merges each cut has had. Cuts that agree on it share their estimates.
    stops, stop_of_cut = np.unique(np.searchsorted(touching, forest.merges), return_inverse=True)
    if len(stops) * len(items) > MAX_SAMPLED_WORK:
        raise InputError(
            f"{len(stops):,} cuts change the clusters of {len(items):,} labelled items, which is "
            f"past the limit of {MAX_SAMPLED_WORK:,} in all for {option('sample')}. Round the "
            "scores, or leave out the lowest."
        )
    members = {item: np.array([i]) for i, item in enumerate(items.tolist())}
    n, a = np.ones((2, len(items)))  # each labelled item's cell, and its whole cluster

    def merge(step: int) -> None:
        parts = [members.pop(x) for x in forest.children[step].tolist() if x in members]
        own = members[forest.n + step] = np.concatenate(parts) if len(parts) > 1 else parts[0]
        a[own] = whole[forest.n + step]
        if len(parts) > 1:
            n[own] = np.bincount(classes[own])[classes[own]]

    at_a_time, done, found = max(BLOCK // len(items), 1), 0, []
    for first in progress.track(range(0, len(stops), at_a_time), "Merging"):
        states = []
        for stop in stops[first : first + at_a_time].tolist():
            for step in touching[done:stop].tolist():
                merge(step)
            done = stop
            states.append((n.copy(), a.copy()))
        cells, clusters = np.array(states).transpose(1, 0, 2)
        estimates = sampled.estimates(classes, np.ones_like(classes), cells, clusters, by_size)
        found.append([estimates[name].value for name in sampled.NAMES])
    return dict(zip(sampled.NAMES, np.concatenate(found, axis=1)[:, stop_of_cut], strict=True))


def unlabelled(forest: Forest, sizes: Ints) -> tuple[Floats, Floats]:
    """For each cut: the clusters with no labelled item, and the unlabelled items of the others."""
    hidden = np.where(sizes > 0, forest.totals(np.ones(forest.n)) - sizes, 0)
    return forest.over_clusters(np.where(sizes > 0, 0, 1)), forest.over_clusters(hidden)
