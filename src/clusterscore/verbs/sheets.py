"""Tables for a paper, which a comparison and a study both give."""

from collections.abc import Sequence
from typing import TypeAlias

from clusterscore.display import paper
from clusterscore.measures.catalogue import measure
from clusterscore.rules.rows import as_list
from clusterscore.verbs import presenting

Show: TypeAlias = str | Sequence[str] | None


def names_to_show(show: Show, otherwise: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(measure(name).name for name in as_list(show) or otherwise))


class HasSheet:
    by: str
    show: list[str]

    def _sheet(self, show: Show) -> paper.Sheet:
        return presenting.sheet(self, names_to_show(show, [self.by, *self.show]))

    def to_markdown(self, show: Show = None) -> str:
        """A table of the measures in `show`. The best is bold, and its ties are italic."""
        return paper.markdown(self._sheet(show))

    def to_latex(self, show: Show = None) -> str:
        """The same, as a tabular for the booktabs package."""
        return paper.latex(self._sheet(show))

    def to_csv(self, show: Show = None) -> str:
        """The same, with spreads and marks in columns of their own."""
        return paper.spreadsheet(self._sheet(show))
