"""The options that every verb takes. A new one is added here, and read where it applies."""

from collections.abc import Sequence
from typing import Any, TypeAlias, TypedDict

from clusterscore.errors import InputError, option
from clusterscore.files.file import ColumnName
from clusterscore.rules.rows import Policy, Sample
from clusterscore.table.weights import WeightsAre

Labels: TypeAlias = Any  # any container of labels, a file, or the name of a column
RULES = ("ignore", "noise", "unassigned", "sample")


class Options(TypedDict, total=False):
    """`evaluate` describes each."""

    data: Labels
    id: ColumnName | Sequence[ColumnName] | None
    by_order: bool
    weights: Labels
    weights_are: WeightsAre | None
    ignore: object
    noise: object
    unassigned: Policy | None
    sample: Sample | None


def check(options: Options, verb: str, without: Sequence[str] = ()) -> None:
    """Refuse options that do not exist, or that this verb has no use for."""
    for name, value in options.items():
        if name not in Options.__annotations__:
            raise TypeError(f"{verb}() got an unexpected keyword argument {name!r}")
        if name in without and value is not None and value is not False:
            raise InputError(f"{option(name)} does not apply to {verb}.")
