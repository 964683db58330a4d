"""What every result can do with its views: print, show in a notebook, and make a page."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from clusterscore.display import text
from clusterscore.display.figures import Figure
from clusterscore.display.views import Section, View
from clusterscore.errors import InputError, examples

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Json: TypeAlias = dict[str, Any]

SCHEMA = 1


class Result(ABC):
    @abstractmethod
    def summary(self) -> str:
        """The answer, in a few sentences."""

    @abstractmethod
    def to_dict(self) -> Json:
        """The result as plain, JSON-ready values."""

    @abstractmethod
    def _view(self, everything: bool, top: int | None) -> View: ...

    @abstractmethod
    def _sections(self, top: int | None) -> list[Section]: ...

    def to_text(
        self, *, all: bool = False, top: int | None = None, width: int = 100, colour: bool = False
    ) -> str:
        """What `print` shows: the main measures or `all`, and the `top` rows of each list."""
        return text.render(self._view(all, top), width, colour)

    def to_html(self, *, top: int | None = None) -> str:
        """One self-contained page, with the `top` groups in each figure. Save it as UTF-8."""
        from clusterscore.display import page

        return page.render(self._view(False, 0), self._sections(top))

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from clusterscore.display import notebook

        return notebook.render(self._view(False, None))


class Scores(Result):
    """A result whose measures read as `result["ari"]` or as `result.ari`."""

    _measures: ClassVar[Collection[str]]
    _no_attribute: ClassVar[str]  # how the error for any other name begins

    @abstractmethod
    def __getitem__(self, name: str) -> float: ...

    if not TYPE_CHECKING:  # so that a misspelt name is still a type error

        def __getattr__(self, name):
            if name not in self._measures:
                raise AttributeError(f"{self._no_attribute} {name!r}.")
            return self[name]

    __iter__ = None  # or Python would try result[0]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._measures]


def draw(figure: Figure, ax: "Axes | None") -> "Axes":
    from clusterscore.display import plots

    return plots.draw(figure, ax)


def check_kind(kind: str, *kinds: str) -> None:
    if kind not in kinds:
        raise InputError(f"This plot's kind is one of {examples(kinds)}, not {kind!r}.")
