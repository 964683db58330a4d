"""What every kind of result can be asked to show. Each verb's folder registers its answers.

So a result knows nothing of its wording, and its views are free to import it.
"""

from functools import singledispatch

from clusterscore.display.figures import Figure
from clusterscore.display.paper import Sheet, Style
from clusterscore.display.views import Section, View
from clusterscore.verbs.notes import Note


@singledispatch
def summary(result: object) -> str:
    """The answer, in a few sentences."""
    raise NotImplementedError


@singledispatch
def notes(result: object) -> list[Note]:
    """What could mislead a reader of the answer."""
    raise NotImplementedError


@singledispatch
def view(result: object, everything: bool, top: int | None) -> View:
    """What is printed, and what a notebook shows."""
    raise NotImplementedError


@singledispatch
def sections(result: object, top: int | None) -> list[Section]:
    """The parts of the page."""
    raise NotImplementedError


@singledispatch
def figure(result: object, kind: str, top: int | None, **options: str) -> Figure:
    """One of its pictures."""
    raise NotImplementedError


@singledispatch
def sheet(result: object, names: list[str], wide: bool, style: Style) -> Sheet:
    """A table of these measures for a paper."""
    raise NotImplementedError
