"""The function `to_label`, and the sheet that a person fills in."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from clusterscore.display.paper import as_csv
from clusterscore.errors import InputError
from clusterscore.files.workspace import Workspace
from clusterscore.inputs.dataset import rules_of
from clusterscore.inputs.drawable import Drawable
from clusterscore.inputs.options import Columns, Input, Labels, Marks, Options, described
from clusterscore.inputs.plan.plan import CLASS, id_titles
from clusterscore.inputs.plan.planning import Request, make_plan
from clusterscore.rules.cells import as_text
from clusterscore.rules.rows import UNSET, Census, Policy, Rules
from clusterscore.stats import drawing
from clusterscore.stats.permutation import Seed
from clusterscore.table.groups import tidied
from clusterscore.table.labels import Coded, Ints, is_none

# A spreadsheet leaves short whole numbers alone, and words that it cannot take for dates.
LEFT_ALONE = re.compile(r"0|[1-9]\d{0,10}|[^\W\d].*")
SPECIAL = re.compile(
    r"(?i)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d.*|true|false"
)


@dataclass(frozen=True, slots=True)
class ToLabel:
    """A row that was picked for labelling.

    Attributes:
        id: The row's id if it has one, and otherwise its position from 0.
        cells: The input's other columns, by name.
    """

    id: Hashable
    cells: dict[str, object]


class RowsToLabel(list[ToLabel]):
    """A list of records, each with an `id` and the `cells` of the input's other columns."""

    def __init__(
        self, rows: Iterable[ToLabel], id_titles: list[str], id_columns: list[str], pred: str
    ) -> None:
        super().__init__(rows)
        self.id_titles = id_titles  # in the sheet
        self.id_columns = id_columns  # in the input, by name or number; none if it has no ids
        self.pred = pred

    def to_csv(self) -> str:
        """The sheet, with an empty `class` column to fill in."""
        lines: list[list[object]] = [[*self.id_titles, CLASS, *self[0].cells]]
        for row in self:
            ids = row.id if isinstance(row.id, tuple) else [row.id]
            lines.append([*map(_guarded, ids), "", *map(as_text, row.cells.values())])
        return as_csv(lines)


def _guarded(id: object) -> str:
    """An apostrophe keeps a spreadsheet from turning an id into a number or a date."""
    text = as_text(id)
    return text if LEFT_ALONE.fullmatch(text) and not SPECIAL.fullmatch(text) else f"'{text}"


@described
def to_label(
    pred: Labels = None,
    n: int = 500,
    *,
    data: Input | None = None,
    id: Columns = None,
    rng: Seed = None,
    noise: Marks = UNSET,
    unassigned: Policy | None = None,
) -> RowsToLabel:
    """Pick the rows to label, so that a clustering's purity can be estimated from them.

    Save the result's `to_csv()`, and fill in its `class` column. Then score that sheet with
    `evaluate(sheet, pred, sample="within_clusters")`. The sheet is shuffled and hides the clusters,
    so that they cannot sway whoever labels it.

    Args:
        pred: Each item's cluster, in any form that `evaluate` takes.
        n: About how many rows to pick.
        rng: A seed or a NumPy generator, to make the choice repeatable.
        data: The dataframe, path or `read(...)` that holds the clustering. Its other columns are
            copied to the sheet.

    >>> sorted(row.id for row in to_label({"a": 1, "b": 1, "c": 2}))
    ['a', 'b']
    """
    if not isinstance(n, int | np.integer) or n < drawing.PART:
        raise InputError(
            f"The number of rows to label must be a whole number of at least {drawing.PART}, not "
            f"{n!r}."
        )
    options = Options(data=data, id=id, noise=noise, unassigned=unassigned)
    with Workspace() as space:
        plan = make_plan(
            Request(pred, {}, options, roles=("pred", "pred"), is_truth_only=True), space
        )
        rows = Drawable.of(plan, space)
        sizes = _sizes_to_draw_from(rows.clusters, rules_of(plan, options))
        chosen = drawing.rows_to_label(rows.clusters.index, sizes, n, np.random.default_rng(rng))
        ids, columns = rows.take(chosen)
    titles = id_titles(rows.keys)
    names = [f"{name} (input)" if name in (CLASS, *titles) else name for name in columns]
    cells = zip(*columns.values(), strict=True) if columns else [()] * len(ids)
    records = (
        ToLabel(id, dict(zip(names, own, strict=True))) for id, own in zip(ids, cells, strict=True)
    )
    return RowsToLabel(records, titles, [*map(rows.name_of, rows.keys)], rows.name_of(plan.truth))


def _sizes_to_draw_from(clusters: Coded, rules: Rules) -> Ints:
    """Each cluster's size, or 0 if its rows will be singletons or will be dropped."""
    sizes = np.bincount(clusters.index, minlength=len(clusters.labels))
    used = np.flatnonzero(sizes)
    labels = tidied(Coded(used, clusters.labels))
    lacking = int(sizes[used] @ is_none(labels.labels)[labels.codes])
    rules.check(Census(len(clusters), 0, 0, no_cluster=lacking))
    if rules.unassigned in ("singletons", "drop"):
        sizes[used[rules.no_cluster(labels.labels)[labels.codes]]] = 0
    if not (sizes > 1).any():
        raise InputError("There is nothing to label: no cluster has two items, so purity is 1.")
    return sizes
