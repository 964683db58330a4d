"""The options that several verbs take: their types, and their descriptions."""

import inspect
import os
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypedDict, TypeVar, cast

from clusterscore.files.file import ColumnName, File
from clusterscore.names import suggestion
from clusterscore.rules.rows import Policy, Sample, Unset
from clusterscore.table.weights import WeightsAre

if TYPE_CHECKING:
    from clusterscore.inputs.sources.judged import Judged
    from clusterscore.inputs.sources.links import Links


class DataFrame(Protocol):
    """A table of pandas, Polars, Arrow, DuckDB, Dask or Spark."""

    @property
    def columns(self) -> object: ...


class Annotated(Protocol):
    """An AnnData or a MuData."""

    @property
    def obs(self) -> object: ...


class ArrayLike(Protocol):
    def __array__(self) -> object: ...


Path: TypeAlias = str | os.PathLike[str] | File
Input: TypeAlias = Path | DataFrame | Annotated
Data: TypeAlias = Input | Sequence[Input] | None
Labels: TypeAlias = "Iterable[object] | ArrayLike | Links | Judged | Path | ColumnName | None"
Columns: TypeAlias = ColumnName | Sequence[ColumnName] | None
Marks: TypeAlias = Hashable | Iterable[Hashable] | Unset
Given: TypeAlias = Any  # a user's container or frame, before we know which library's it is


class Options(TypedDict, total=False):
    data: Data
    id: Columns
    by_order: bool
    exact_ids: bool
    weights: Labels
    weights_are: WeightsAre | None
    ignore: Marks
    noise: Marks
    unassigned: Policy | None
    sample: Sample | None


DESCRIPTIONS: Mapping[str, str] = {
    "truth": (
        "Each item's known class. Give a list, an array, a Series, a dict of id to label, a file "
        "or `links`, or name a column of `data`. A list of names is a label made of several "
        "columns."
    ),
    "pred": "Each item's cluster, in any of the forms that the ground truth can take.",
    "old": "Each item's cluster before the change, in any form that `evaluate` takes.",
    "new": "Each item's cluster after the change.",
    "data": (
        "The dataframe, path or `read(...)` whose columns hold the labels. If the ground truth "
        "and the clustering are in different inputs, give a list with the ground truth first."
    ),
    "id": (
        "The column, or columns, that identify an item. Rows of different inputs are joined on "
        "them."
    ),
    "by_order": "Pair rows by their position, and disregard any ids or index.",
    "exact_ids": "Take ids as they are, even where the unmatched ids of two inputs look like "
    "each other, as '7' and '007' do.",
    "weights": "A number for each row, or the name of a column of them.",
    "weights_are": (
        "Use 'counts' if a row stands for that many separate items, and 'sizes' if it is one "
        "item of that size, such as a length in base pairs."
    ),
    "ignore": (
        "The ground-truth labels that mean 'unknown'. Their rows are left out and counted. With "
        "None, every label is a real class."
    ),
    "noise": (
        "The cluster labels that mark outliers, in place of the usual ones such as -1. With "
        "None, every label is a real cluster."
    ),
    "unassigned": (
        "What to do with outliers and with items that have no cluster. 'singletons' gives each "
        "its own cluster, 'cluster' puts them in one extra cluster, and 'drop' leaves them out. "
        "By default an outlier label is scored as a cluster, and a missing label is refused."
    ),
    "sample": (
        "How the labelled rows were chosen, if the ground truth covers only some. 'rows' scores "
        "the labelled rows alone. 'within_clusters' estimates the whole clustering from rows "
        "that were drawn at random from its clusters, as by `to_label`. 'classes' estimates the "
        "whole clustering from a random sample "
        "of whole classes, and 'classes_by_size' does so for classes that were found by drawing "
        "rows."
    ),
    "average": "Use 'datasets' for a plain mean over the datasets or parts, and 'items' to "
    "weight each by its size.",
    "show": "The names of more measures to print.",
}

F = TypeVar("F", bound=Callable[..., object])


def described(function: F) -> F:
    """Give a public function its full docstring, and helpful errors for a wrong call."""
    code = function.__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]

    @wraps(function)
    def checked(*args: object, **keywords: object) -> object:
        if len(args) > code.co_argcount:
            raise TypeError(
                f"{function.__name__}() takes {code.co_argcount} positional arguments. "
                "Pass a dataframe by keyword, as in "
                f"{function.__name__}({', '.join(map(repr, names[: code.co_argcount]))}, "
                "data=frame)."
            )
        if unknown := [name for name in keywords if name not in names]:
            raise TypeError(
                f"{function.__name__}() has no option {unknown[0]!r}. "
                f"{suggestion(unknown[0], names)}".strip()
            )
        return function(*args, **keywords)

    if function.__doc__:  # or Python was run with -OO
        checked.__doc__ = _with_shared_arguments(function.__doc__, names)
    return cast(F, checked)


def _with_shared_arguments(docstring: str, names: Sequence[str]) -> str:
    prose, _, rest = inspect.cleandoc(docstring).partition("\n\nArgs:\n")
    if not rest:
        prose, mark, examples = prose.partition("\n\n>>>")
        rest = mark + examples
    own, blank, examples = rest.partition("\n\n")
    entries = dict(re.findall(r"(?ms)^    (\w+): (.*?)(?=^    \w|\Z)", own))
    lines = []
    for name in names:
        text = " ".join((entries.get(name) or DESCRIPTIONS[name]).split())
        lines.append(f"    {name}: " + re.sub(r"(.{60,80}) (?=\S.{8})", r"\1\n        ", text))
    return "\n".join([prose, "", "Args:", *lines]) + blank + examples
