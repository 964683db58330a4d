"""The kinds of ground truth that a sweep can have. Each scores the cuts in its own way."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from clusterscore.inputs.plan.plan import Origin
from clusterscore.inputs.rows import Rows
from clusterscore.inputs.sources.judged import Judged
from clusterscore.measures.catalogue import MEASURES
from clusterscore.measures.pairs import Pairs
from clusterscore.rules import sampling
from clusterscore.rules.rows import Coverage, Rules
from clusterscore.rules.selection import Selection
from clusterscore.stats import judgements
from clusterscore.table.counted import Table
from clusterscore.table.forest import Forest
from clusterscore.table.labels import Coded, Floats, Ints, Mask
from clusterscore.verbs.evaluate.from_pairs import JudgedReport
from clusterscore.verbs.evaluate.report import Report, report_of
from clusterscore.verbs.sweep import every_cut


class Truth:
    """What every kind has. `labels` has an entry for each item of the forest."""

    scores: dict[str, Floats]
    dendrogram_purity: float | None = None

    def __init__(self, labels: Coded, rules: Rules, forest: Forest) -> None:
        self.labels = labels
        self.rules = replace(rules, noise=None)
        self.forest = forest
        together = Coded(np.zeros(len(labels), np.int64), np.arange(1))
        self.selection = Selection.of(Table.from_rows(labels, together), self.rules)
        replace(self.rules, sample="rows").check(self.selection.census)
        self.classes = self.selection.cells_of(labels, together)  # -1 for an item with no label

    @cached_property
    def sizes(self) -> Ints:
        """Each node's labelled items."""
        return self.forest.spans.totals(self.classes >= 0)

    @property
    def coverage(self) -> Coverage:
        return self.rules.coverage(self.selection.census)

    def report(self, clusters: Coded, origin: Origin) -> Report:
        rules = replace(self.rules, sample=self.rules.sample or "rows")
        return report_of(Selection.of(Table.from_rows(self.labels, clusters), rules), origin)


class KnownClasses(Truth):
    def __init__(self, labels: Coded, rules: Rules, forest: Forest) -> None:
        super().__init__(labels, rules, forest)
        self.scores, self.dendrogram_purity = every_cut.of_every_cut(
            self.classes, forest, self.sizes, self.selection.summary
        )

    def refuse_unstated_sample(self, best: int, is_tree: bool) -> None:
        """A tree's fine cuts always leave most clusters unlabelled, so only its best is judged."""
        if self.rules.sample or not self.selection.census.no_truth:
            return
        unlabelled, hidden = every_cut.unlabelled(self.forest, self.sizes)
        suspects = np.flatnonzero(sampling.looks_like_classes(self.forest.k, unlabelled, hidden))
        if best in suspects or (len(suspects) and not is_tree):
            cut = best if best in suspects else suspects[-1]
            raise sampling.unstated_sample(
                int(self.forest.k[cut]), int(unlabelled[cut]), int(hidden[cut])
            )


class SampledClasses(Truth):
    def __init__(self, labels: Coded, rules: Rules, forest: Forest) -> None:
        super().__init__(labels, rules, forest)
        self.scores = every_cut.of_a_sample(
            self.classes, forest, self.sizes, rules.sample == "classes_by_size"
        )


class JudgedPairs(Truth):
    """A pair joins at the weakest link on its path through the forest."""

    def __init__(self, labels: Coded, rules: Rules, forest: Forest, judged: Judged) -> None:
        super().__init__(labels, rules, forest)
        self.judged = judged
        left = forest.spans.start[judged.pairs.left]
        right = forest.spans.start[judged.pairs.right]
        merge = forest.spans.joining(np.minimum(left, right), np.maximum(left, right))

        def together(which: Mask) -> Floats:
            return forest.running(
                0, np.bincount(merge[which & (merge >= 0)], minlength=len(forest.children))
            )

        in_both = together(judged.is_match)
        matches = np.full_like(in_both, judged.is_match.sum())
        pairs = Pairs(in_both, in_both + together(~judged.is_match), matches, len(merge))
        self.scores = {name: MEASURES[name].function(pairs) for name in judgements.NAMES}

    @property
    def coverage(self) -> Coverage:
        scored = len(self.judged.is_match)
        return Coverage(scored + self.judged.unjudged, scored, self.judged.unjudged, 0, 0)

    def report(self, clusters: Coded, origin: Origin) -> Report:
        return JudgedReport.of(self.judged, Rows(self.labels, [clusters]), self.rules, origin)
