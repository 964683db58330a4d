"""What every result can do: print, show in a notebook, draw, and make a page."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, wraps
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from clusterscore.display import text
from clusterscore.errors import InputError, examples
from clusterscore.inputs.dataset import Selected
from clusterscore.inputs.plan.plan import Origin
from clusterscore.measures.catalogue import Measure
from clusterscore.rules.rows import UNSET
from clusterscore.verbs import presenting
from clusterscore.verbs.notes import Note, about_dropped

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Json: TypeAlias = dict[str, Any]
SCHEMA = 1
R = TypeVar("R")
T = TypeVar("T")


class Result(ABC):
    def summary(self) -> str:
        """The answer, in a few sentences that you can quote."""
        return " ".join(filter(None, [about_dropped(self._dropped_from), presenting.summary(self)]))

    @property
    def _dropped_from(self) -> Sequence[Selected]:
        """The tables that may have lost unassigned items."""
        return []

    @cached_property
    def notes(self) -> list[Note]:
        """Warnings about the result. Each has a `message` and a stable `code`."""
        return presenting.notes(self)

    @abstractmethod
    def to_dict(self) -> Json:
        """The whole result as plain values, ready to be saved as JSON."""

    def to_text(
        self, *, all: bool = False, top: int | None = None, width: int = 100, colour: bool = False
    ) -> str:
        """The printed text. `all` adds every measure, and `top` sets the length of lists."""
        return text.render(presenting.view(self, all, top), width, colour)

    def to_html(self, *, top: int | None = None) -> str:
        """A web page that works offline, with `top` groups in each picture. Save it as UTF-8."""
        from clusterscore.display import page

        return page.render(presenting.view(self, False, 0), presenting.sections(self, top))

    def _draw(self, ax: "Axes | None", kind: str, top: int | None, **options: str) -> "Axes":
        from clusterscore.display import plots

        return plots.draw(presenting.figure(self, kind, top, **options), ax)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from clusterscore.display import notebook

        return notebook.render(presenting.view(self, False, None))


class Unavailable(InputError, AttributeError):
    """An attribute that this result cannot give. `hasattr` and `inspect` pass over it."""


def if_available(getter: Callable[[R], T]) -> Callable[[R], T]:
    """For a property that some results refuse."""

    @wraps(getter)
    def get(result: R) -> T:
        try:
            return getter(result)
        except InputError as error:
            raise Unavailable(str(error)) from None

    return get


def add_scores(kind: type, measures: Mapping[str, Measure]) -> None:
    """Let each measure be read as `result.ari` as well as `result["ari"]`."""
    for name, measure in measures.items():
        setattr(kind, name, property(if_available(itemgetter(name)), doc=measure.meaning))


def check_kind(kind: str, *kinds: str) -> None:
    if kind not in kinds:
        raise InputError(
            f"There is no plot of the kind {kind!r}.", f"Choose from {examples(kinds)}."
        )


def rules_in_force(selection: Selected, origin: Origin) -> Json:
    rules = selection.rules

    def as_json(values: list[object]) -> list[object]:
        return [x if isinstance(x, str | int) else str(x) for x in values]

    return {
        "ignore": [] if rules.ignore is UNSET else as_json(rules.ignore),
        "noise": selection.noise_labels if rules.noise is UNSET else as_json(rules.noise),
        "unassigned": rules.unassigned,
        "sample": rules.sample,
        "weights": origin.weights,
        "weights_are": selection.weights_are,
        "similar": origin.similar,
    }
