"""Every measure, once. The report, the command, the docs' table and the tests all read this."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from math import inf
from typing import Literal

import numpy as np

from clusterscore.measures import (
    adjusted,
    bcubed,
    exact,
    information,
    majority,
    one_to_one,
    pairs,
    shuffled,
)
from clusterscore.measures.assignment import Assignment
from clusterscore.names import measure_name
from clusterscore.table.labels import Floats
from clusterscore.table.summary import Summary, Value


def _itself(table: Summary) -> Summary:
    return table


@dataclass(frozen=True)
class Family:
    """What a family's formulas take: from the table, under shuffling, and less one item."""

    observed: Callable[[Value], Value] = _itself
    expected: Callable[[Summary], Value] | None = None
    without_one: Callable[[Summary], Value] | None = None


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    family: Family
    function: Callable[[Value], Value]
    meaning: str
    formula: str
    source: str
    _: KW_ONLY
    # "linear": the formula is linear in what shuffling changes, so it takes the family's means.
    chance_from: Callable[[Summary], float] | Literal["linear", "zero"] | None = None
    low: float = 0
    high: float = 1
    higher_is_better: bool = True
    ranks_across_k: bool = False
    favours_merging: bool = False  # then, across k, a winner must beat one cluster of everything
    favours_splitting: bool = False  # then it must also beat a cluster for each item
    needs_chance: bool = False
    assignment: Callable[[Summary], Assignment] | None = None  # which needs every cell

    @property
    def stacks(self) -> bool:
        """Whether one call scores a whole stack of tables."""
        return not self.needs_chance and not self.assignment

    @property
    def in_prose(self) -> str:
        """Its title as it is written inside a sentence."""
        is_name = self.title.isupper() or self.title.startswith(("B-", "V-", "Rand", "Fowlkes"))
        return self.title if is_name else self.title[0].lower() + self.title[1:]

    def score(self, table: Summary, **options: object) -> float:
        if self.high == 1 and table.identical:
            return 1.0
        value = float(self.function(self.family.observed(table), **options))
        low = self.low
        if low < 0 and getattr(table, "items", None):  # a few huge items can go below it
            low = -inf
        return float(min(max(value, low), self.high))  # rounding can step outside

    def scores(self, stack: Summary) -> Floats:
        values = np.clip(self.function(self.family.observed(stack)), self.low, self.high)
        return np.where(stack.identical & (self.high == 1), 1.0, values)

    def chance(self, table: Summary) -> float | None:
        """The mean over all shuffles of the labels; None where no formula is known."""
        if table.trivial:
            return self.score(table)
        if self.chance_from is None:
            return None
        if table.items and not self.needs_chance:  # ARI too, as a few huge items can lift it
            return shuffled.of(table).means[self.name]
        if self.chance_from == "zero":
            return 0.0
        if self.chance_from == "linear":
            assert self.family.expected
            return float(self.function(self.family.expected(table)))
        return self.chance_from(table)


WHOLE = Family()  # formulas that read the summary itself
PAIRS = Family(pairs.observed, pairs.expected, pairs.without_one)
BCUBED = Family(bcubed.observed, bcubed.expected, bcubed.without_one)
INFORMATION = Family(information.observed, information.expected, information.without_one)
ADJUSTED_INFORMATION = Family(adjusted.entropies, None, adjusted.entropies_without_one)

# fmt: off
MEASURES = {measure.name: measure for measure in [
    Measure("purity", "Purity", WHOLE, majority.purity,
            "The share of the items that belong to their cluster's most common class.",
            "Σ_i max_j n_ij / N", "Zhao and Karypis 2001", chance_from=majority.chance_purity),
    Measure("inverse_purity", "Inverse purity", WHOLE, majority.inverse_purity,
            "The share of the items that are in their class's most common cluster.",
            "Σ_j max_i n_ij / N", "Amigó et al. 2009", chance_from=majority.chance_inverse_purity),
    Measure("adjusted_purity", "Adjusted purity", WHOLE, adjusted.purity,
            "Purity, rescaled so that chance is 0. Splitting a class does not lower it.",
            "(purity - chance) / (1 - chance)", "after Hubert and Arabie 1985",
            chance_from="zero", needs_chance=True, low=-inf),
    Measure("best_match_f1", "Best-match F1", WHOLE, majority.best_match_f1,
            "How well each class is matched by the cluster that fits it best.",
            "Σ_j (b_j / N) max_i 2 n_ij / (a_i + b_j)", "Larsen and Aone 1999",
            ranks_across_k=True, favours_merging=True),
    Measure("macro_f1", "Macro F1", WHOLE, majority.macro_f1,
            "Best-match F1 in which rare classes weigh as much as common ones.",
            "Σ_j max_i 2 n_ij / (a_i + b_j) / C", "after Larsen and Aone 1999",
            ranks_across_k=True, favours_merging=True),
    Measure("element_centric", "Element-centric", WHOLE, majority.element_centric,
            "For the average item, how nearly its cluster and its class are the same set.",
            "Σ n_ij² / max(a_i, b_j) / N", "Gates et al. 2019",
            ranks_across_k=True, favours_merging=True),

    Measure("matched_accuracy", "Matched accuracy", WHOLE, one_to_one.matched_accuracy,
            "Accuracy, under the best one-to-one match of clusters to classes.",
            "best Σ n_ij / N", "Meilă and Heckerman 2001",
            ranks_across_k=True, favours_merging=True, assignment=one_to_one.by_amount),
    Measure("nca", "Normalised accuracy", WHOLE, one_to_one.nca,
            "Matched accuracy in which small classes weigh as much as large ones.",
            "(best Σ n_ij / b_j - 1) / (C - 1)",
            "Gagolewski 2025 for k = C; other k are our extension",
            low=-1, ranks_across_k=True, assignment=one_to_one.by_share_of_class),
    Measure("pair_sets_index", "Pair sets index", WHOLE, one_to_one.pair_sets_index,
            "The overlap of matched clusters and classes, each pair weighing the same.",
            "(best Σ n_ij / max(a_i, b_j) - e) / (max(k, C) - e), at least 0",
            "Rezaei and Fränti 2016",
            ranks_across_k=True, assignment=one_to_one.by_share_of_larger),

    Measure("rand", "Rand index", PAIRS, pairs.rand,
            "The share of pairs of items that are rightly together or rightly apart.",
            "(M - P - Q + 2 TP) / M", "Rand 1971", chance_from="linear",
            ranks_across_k=True, favours_merging=True, favours_splitting=True),
    Measure("ari", "ARI", PAIRS, pairs.ari,
            "Adjusted Rand index: agreement on pairs of items. 0 by chance, 1 when perfect.",
            "(TP - PQ/M) / ((P + Q)/2 - PQ/M)", "Hubert and Arabie 1985",
            chance_from="zero", low=-0.5, ranks_across_k=True),
    Measure("pair_precision", "Pair precision", PAIRS, pairs.precision,
            "Of the pairs that share a cluster, the share that share a class.",
            "TP / Q", "Wallace 1983", chance_from="linear"),
    Measure("pair_recall", "Pair recall", PAIRS, pairs.recall,
            "Of the pairs that share a class, the share that share a cluster.",
            "TP / P", "Wallace 1983", chance_from="linear"),
    Measure("pair_f1", "Pair F1", PAIRS, pairs.f1,
            "The harmonic mean of pair precision and pair recall.",
            "2 TP / (P + Q)", "Manning et al. 2008", chance_from="linear",
            ranks_across_k=True, favours_merging=True),
    Measure("pair_jaccard", "Pair Jaccard", PAIRS, pairs.jaccard,
            "Of the pairs that share a class or a cluster, the share that share both.",
            "TP / (P + Q - TP)", "Ben-Hur et al. 2002",
            ranks_across_k=True, favours_merging=True),
    Measure("fowlkes_mallows", "Fowlkes-Mallows", PAIRS, pairs.fowlkes_mallows,
            "The geometric mean of pair precision and pair recall.",
            "TP / √(PQ)", "Fowlkes and Mallows 1983", chance_from="linear",
            ranks_across_k=True, favours_merging=True),

    Measure("mi", "Mutual information", INFORMATION, information.mi,
            "How much an item's cluster tells about its class, in nats.",
            "I = H(class) - H(class given cluster)", "Shannon 1948",
            chance_from="linear", high=inf),
    Measure("nmi", "NMI", INFORMATION, information.nmi,
            "Normalised mutual information, from 0 for unrelated labels to 1.",
            "I / mean H", "Vinh et al. 2010", chance_from="linear",
            ranks_across_k=True, favours_merging=True, favours_splitting=True),
    Measure("ami", "AMI", ADJUSTED_INFORMATION, adjusted.ami,
            "Adjusted mutual information: 0 by chance, 1 when perfect.",
            "(I - E[I]) / (mean H - E[I])", "Vinh et al. 2010",
            chance_from="zero", needs_chance=True, low=-inf, ranks_across_k=True),
    Measure("homogeneity", "Homogeneity", INFORMATION, information.homogeneity,
            "How nearly each cluster holds only one class.",
            "I / H(class)", "Rosenberg and Hirschberg 2007", chance_from="linear"),
    Measure("completeness", "Completeness", INFORMATION, information.completeness,
            "How nearly each class stays in one cluster.",
            "I / H(cluster)", "Rosenberg and Hirschberg 2007", chance_from="linear"),
    Measure("v_measure", "V-measure", INFORMATION, information.v_measure,
            "The harmonic mean of homogeneity and completeness. It equals NMI.",
            "2 I / (H(class) + H(cluster))", "Rosenberg and Hirschberg 2007", chance_from="linear",
            ranks_across_k=True, favours_merging=True, favours_splitting=True),
    Measure("vi", "Variation of information", INFORMATION, information.vi,
            "The information that the two sides do not share, in nats. Lower is better.",
            "H(class) + H(cluster) - 2 I", "Meilă 2007",
            chance_from="linear", high=inf, higher_is_better=False,
            ranks_across_k=True, favours_merging=True, favours_splitting=True),

    Measure("bcubed_precision", "B-cubed precision", BCUBED, bcubed.precision,
            "For the average item, the share of its cluster that is of its class.",
            "Σ n_ij² / a_i / N", "Bagga and Baldwin 1998", chance_from="linear"),
    Measure("bcubed_recall", "B-cubed recall", BCUBED, bcubed.recall,
            "For the average item, the share of its class that is in its cluster.",
            "Σ n_ij² / b_j / N", "Bagga and Baldwin 1998", chance_from="linear"),
    Measure("bcubed_f1", "B-cubed F1", BCUBED, bcubed.f1,
            "The harmonic mean of B-cubed precision and recall.",
            "2 precision recall / (precision + recall)", "Amigó et al. 2009",
            ranks_across_k=True, favours_merging=True),
    Measure("exact_precision", "Exact precision", WHOLE, exact.precision,
            "The share of the clusters that are identical to a class.",
            "m / k", "ER-Evaluation's cluster precision"),
    Measure("exact_recall", "Exact recall", WHOLE, exact.recall,
            "The share of the classes that are identical to a cluster.",
            "m / C", "ER-Evaluation's cluster recall"),
    Measure("exact_f1", "Exact F1", WHOLE, exact.f1,
            "The harmonic mean of exact precision and exact recall.",
            "2 m / (k + C)", "FGA in log parsing", ranks_across_k=True),
    Measure("exact_accuracy", "Exact accuracy", WHOLE, exact.accuracy,
            "The share of the items whose cluster is identical to their class.",
            "Σ a_i / N over those m clusters", "grouping accuracy in log parsing",
            ranks_across_k=True),
]}
# fmt: on


def measure(name: str) -> Measure:
    return MEASURES[measure_name(name, MEASURES)]
