"""Tables for a paper, which a comparison and a study both give."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from clusterscore.display import paper
from clusterscore.errors import InputError, option
from clusterscore.measures.catalogue import MEASURES, measure
from clusterscore.rules.rows import as_list
from clusterscore.stats.interval import LEVEL
from clusterscore.verbs import presenting

Show: TypeAlias = str | Sequence[str] | None


def names_to_show(show: Show, otherwise: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(measure(name).name for name in as_list(show) or otherwise))


class HasSheet:
    by: str
    show: list[str]

    def _sheet(self, show: Show, wide: bool, percent: bool, digits: int | None) -> paper.Sheet:
        if digits is not None and digits not in range(13):
            raise InputError(f"{option('digits', digits)} must be a whole number from 0 to 12.")
        style = paper.Style(percent, (1 if percent else 3) if digits is None else digits)
        names = names_to_show(show, [self.by, *self.show])
        names += ["chance", "k"] if "purity" in names else []
        return presenting.sheet(self, names, wide, style)

    def to_markdown(
        self,
        show: Show = None,
        *,
        wide: bool = False,
        percent: bool = False,
        digits: int | None = None,
    ) -> str:
        """A table for a paper, with a caption that explains its marks.

        Args:
            show: The measures in the table. Purity brings its chance level and k.
            wide: Give each dataset a column for each measure, with the best in bold and the second
                underlined. Otherwise each measure has a block of rows.
            percent: Multiply the scores by 100.
            digits: The number of decimal places. It is 3, or 1 for percentages.
        """
        return paper.markdown(self._sheet(show, wide, percent, digits))

    def to_latex(
        self,
        show: Show = None,
        *,
        wide: bool = False,
        percent: bool = False,
        digits: int | None = None,
    ) -> str:
        """The table of `to_markdown`, as a LaTeX tabular that needs the booktabs package."""
        return paper.latex(self._sheet(show, wide, percent, digits))

    def to_csv(
        self,
        show: Show = None,
        *,
        wide: bool = False,
        percent: bool = False,
        digits: int | None = None,
    ) -> str:
        """The table of `to_markdown` as CSV, with its marks in columns of their own."""
        return paper.spreadsheet(
            self._sheet(show, wide, percent, digits), percent or digits is not None
        )


def title_of(name: str) -> str:
    return {"k": "k", "chance": "Purity by chance"}.get(name) or MEASURES[name].title


def places_for(name: str, by: str, wide: bool, has_equal_k: bool) -> list[paper.Place]:
    """What a measure's columns mark. One that cannot rank these clusterings marks nothing."""
    if wide and name in MEASURES and (has_equal_k or MEASURES[name].ranks_across_k):
        return ["best", "second"]
    return ["best"] if name == by else []


def column_of(
    name: str,
    values: Sequence[float],
    style: paper.Style,
    places: Sequence[paper.Place],
    ranked: int,
) -> list[paper.Entry]:
    """The best of the first `ranked` values get the `places`. Equal ones share a place."""
    unit = {"k": "count", "mi": "nats", "vi": "nats"}.get(name, "share")
    entries = [paper.Entry(value, unit=unit) for value in values]
    if not places or ranked < 2:
        return entries
    places = places[: ranked - 1]  # the last of two is hardly the second best
    shown = [float(entry.number(entry.value, style)) for entry in entries[:ranked]]
    place_of = dict(
        zip(sorted(set(shown), reverse=MEASURES[name].higher_is_better), places, strict=False)
    )
    marked = [
        replace(entry, place=place_of.get(x, "")) for entry, x in zip(entries, shown, strict=False)
    ]
    return marked + entries[ranked:]


def caption(
    blocks: Sequence[paper.Block], style: paper.Style, tested: str, level: float = LEVEL
) -> str:
    """A sentence for each mark that the table uses. `tested` says what the verdicts are about."""
    entries = [entry for block in blocks for row in block.rows for entry in row]
    places = {entry.place for entry in entries}
    verdicts = {entry.verdict for entry in entries}
    is_tested = bool(verdicts & {paper.WORSE, paper.NOT_WORSE})
    sentences = {
        "Scores are percentages.": style.percent,
        "± gives the standard deviation over runs.": any(not math.isnan(x.spread) for x in entries),
        "Bold marks the best in a column.": "best" in places,
        "An underline marks the second best.": "second" in places,
        f"A dagger (†) means significantly worse than the best {tested}, "
        f"at the {level} level.": paper.WORSE in verdicts,
        f"Italics mean not significantly worse than the best {tested}.": paper.NOT_WORSE
        in verdicts,
        "The other differences were not tested for significance.": is_tested
        and "not tested" in verdicts,
        "The differences were not tested for significance.": not is_tested
        and "not tested" in verdicts,
        "A method below the best that has no dagger and no italics is significantly worse on some "
        "datasets, but not on all.": "worse on some datasets" in verdicts,
        "A dash means that a method has no result there, and such a method is not ranked.": any(
            math.isnan(x.value) for x in entries
        ),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
