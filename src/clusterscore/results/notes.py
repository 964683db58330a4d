"""Notes that fire when a score would mislead, and stay quiet when it would not."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clusterscore.errors import counted, examples, quoted
from clusterscore.measures import majority
from clusterscore.measures.catalogue import MEASURES
from clusterscore.results.records import clusters_led
from clusterscore.table.counted import Table
from clusterscore.table.labels import Array, as_number, mostly_fractions
from clusterscore.table.rules import Policy, Selection


@dataclass(frozen=True, slots=True)
class Note:
    code: str  # stable, for programs
    message: str


def percent(share: float) -> str:
    """A share that is never rounded to all or to nothing."""
    for digits in (0, 1, 2):
        text = f"{share:.{digits}%}"
        if share in (0, 1) or 0 < float(text[:-1]) < 100:
            return text
    return "under 0.01%" if share < 0.5 else "over 99.99%"


def about_scores(table: Table) -> Iterator[Note]:
    k, classes = table.clusters.count, table.classes.count
    purity, floor = majority.purity(table), majority.floor(table)
    if table.trivial:
        yield Note("convention", _convention(table))
    if table.identical:
        return
    if classes > 1 and purity - floor < 0.1 * (1 - floor):
        yield Note(
            "near_floor",
            f"Purity ({purity:.3f}) is at or near its floor ({floor:.3f}), which one cluster of "
            "everything would score.",
        )
    if k > 1 and classes > 1 and majority.adjusted_purity(table) < 0.1:
        yield Note(
            "near_chance",
            f"Purity ({purity:.3f}) is little or no better than random clusters of the same sizes "
            f"({majority.chance_purity(table):.3f}).",
        )
    sizes, counts = table.clusters.profile
    alone = int(counts[0]) if sizes[0] == 1 else 0
    inverse = majority.inverse_purity(table)
    if alone > k / 2 and alone >= table.n / 4:
        yield Note(
            "singletons",
            f"{alone:,} of the {k:,} clusters hold one item, and so are pure at no cost. They "
            f"account for {percent(alone / table.n)} of the items.",
        )
    if k >= 2 * classes and inverse <= 0.5 and purity - inverse >= 0.15:
        yield Note(
            "shattered",
            f"The {counted(classes, 'class')} {'is' if classes == 1 else 'are'} spread over {k:,} "
            f"clusters: only {percent(inverse)} of items are in their class's main cluster. Purity "
            "does not count splitting, which suits a search for subgroups; ARI counts it.",
        )
    if classes > 1 and floor >= 0.75:
        [largest] = table.classes.labels[[table.classes.sizes.argmax()]].tolist()
        yield Note(
            "dominant_class",
            f"The class {quoted(largest)} holds {percent(floor)} of the items, so purity is high "
            "whatever happens to the others. The measure nca weighs all classes alike.",
        )
    unled = np.flatnonzero(clusters_led(table) == 0)
    if len(unled) and k > 1:
        sizes = table.classes.sizes[unled]
        names = table.classes.labels[unled[np.argsort(-sizes, kind="stable")[:4]]].tolist()
        lead = "leads" if len(unled) == 1 else "lead"
        yield Note(
            "unled_classes",
            f"{len(unled):,} of the {classes:,} classes {lead} no cluster "
            f"({percent(int(sizes.sum()) / table.n)} of the items): {examples(names)}.",
        )


def _convention(table: Table) -> str:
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


def about_rows(selection: Selection, table: Table) -> Iterator[Note]:
    rows, source = selection.coverage, selection.counted
    if selection.noise_by_default:
        yield Note(
            "noise",
            f"Noise ({percent(rows.unassigned / rows.scored)} of the items) is scored as one "
            f"cluster. ARI would be {_ari(selection, 'singletons')} with a cluster for each noise "
            f"item, and {_ari(selection, 'drop')} with them dropped. "
            "Choose with --unassigned (in Python, unassigned=).",
        )
    if rows.no_truth:
        clusters = source.clusters.of_cell
        inside = np.isin(clusters, clusters[selection.known & ~selection.loose], kind="table")
        hidden = int(source.counts @ (inside & ~selection.known))
        if hidden >= (table.n + hidden) / 10:
            yield Note(
                "hidden_merges",
                f"The scored clusters also hold {counted(hidden, 'row')} with no truth label "
                f"({percent(hidden / (table.n + hidden))} of their rows). Wrong merges may be "
                "hidden among them.",
            )
    yield from about_options(selection)


def about_options(selection: Selection) -> Iterator[Note]:
    for keyword, value in selection.unmatched:
        side = "class" if keyword == "ignore" else "cluster"
        yield Note("unmatched_value", f"The {keyword} value {quoted(value)} matches no {side}.")


def _ari(selection: Selection, policy: Policy) -> str:
    other = selection.under(policy)
    return f"{MEASURES['ari'].score(other.resolve()[0]):.3f}" if other.kept.any() else "undefined"


def about_labels(labels: Array, side: str) -> Iterator[Note]:
    if labels.dtype != object or not isinstance(labels[0], str):
        return
    texts = list(filter(None, labels.tolist()))
    sample = texts[:: len(texts) // 200 + 1]
    if mostly_fractions(sample):
        yield Note(
            "fractions",
            f"The {side} labels look like fractions ({examples(texts)}). Each distinct text is a "
            "group: check that the column holds labels, not scores.",
        )
    keys: list[object] = [*_stripped(texts)]
    if len(texts) <= 10_000 and not mostly_fractions(sample):  # 1.1 and 1.10 may be subclusters
        keys = [key if (number := as_number(key)) is None else number for key in keys]
    if len(set(keys)) < len(keys):
        first: dict[object, str] = {}
        pairs = ((first.setdefault(key, text), text) for key, text in zip(keys, texts, strict=True))
        one, other = next(pair for pair in pairs if pair[0] != pair[1])
        look_alike = unicodedata.normalize("NFC", one) == unicodedata.normalize("NFC", other)
        spell = ascii if look_alike else quoted
        yield Note(
            "similar_labels",
            f"Some {side} labels differ only in case, spacing or form, such as {spell(one[:60])} "
            f"and {spell(other[:60])}. They are scored as different groups.",
        )


def _stripped(texts: list[str]) -> list[str]:
    """Each text without its case, blanks, form and last full stop. One long string is quickest."""

    def strip(text: str) -> str:
        return "".join(unicodedata.normalize("NFKC", text).casefold().split())

    keys = strip("\0".join(texts) + "\0").replace(".\0", "\0").split("\0")[:-1]
    return keys if len(keys) == len(texts) else list(map(strip, texts))
