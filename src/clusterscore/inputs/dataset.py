"""A plan with its executor: where every verb gets its rows and tables."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

from clusterscore.errors import InputError, option, quoted
from clusterscore.files.workspace import Workspace
from clusterscore.inputs import composite, labelled_rows, memory
from clusterscore.inputs.options import Given, Options
from clusterscore.inputs.plan.pairing import no_order
from clusterscore.inputs.plan.plan import Origin, Plan
from clusterscore.inputs.plan.planning import Request, make_plan
from clusterscore.inputs.rows import Rows
from clusterscore.inputs.sources.file_source import FileSource
from clusterscore.rules.rows import UNSET, Rules
from clusterscore.rules.selection import Selection
from clusterscore.table.counted import Table
from clusterscore.table.weights import check_weights_are

if TYPE_CHECKING:
    from clusterscore.inputs.engine.executor import Engine
    from clusterscore.inputs.engine.reduced import Reduced


Selected: TypeAlias = "Selection | Reduced"  # a table under the rules, in memory or in an engine


class Dataset:
    def __init__(self, plan: Plan, options: Options, space: Workspace, numbered: bool) -> None:
        self.plan = plan
        self.names = list(plan.preds)
        self.rules = rules_of(plan, options)
        self._weights_are = options.get("weights_are")
        check_weights_are(self._weights_are)
        if self._weights_are and not plan.weight:
            raise InputError(
                f"{option('weights_are')} describes the weights, but there are none.",
                f"Give them with {option('weights')}.",
            )
        self._engine = _engine(plan, space, numbered)
        rows = None
        if not self._engine:
            if self.rules.sample == "within_clusters" and not numbered:
                rows = labelled_rows.rows_of(plan)
            rows = rows or memory.rows_of(plan)
        elif len(plan.preds) > 1 and not numbered:
            rows = self._engine.all_rows_if_few()
        if rows is not None:
            self._engine = None
            self._rows = self._finished(rows)

    def _finished(self, rows: Rows) -> Rows:
        """An executor's rows, with the parts of each label joined and the weights checked."""
        plan = self.plan
        others = iter(rows.per)  # an executor yields the further parts after these columns
        rows = replace(rows, per=list(islice(others, len(plan.per))))
        if parts := list(islice(others, len(plan.truth_parts))):
            rows = replace(rows, truth=composite.joined([rows.truth, *parts], self.rules.unknown))
        if parts := list(others):
            rows = replace(
                rows,
                preds=[composite.joined([x, *parts], self.rules.no_cluster) for x in rows.preds],
            )
        return rows.weighed(self._weights_are)

    @property
    def in_memory(self) -> bool:
        return self._engine is None

    def rows(self, preds: Sequence[int]) -> Rows:
        """With these clusterings. An engine's rows come grouped."""
        if self._engine:
            return self._finished(self._engine.rows(preds))
        return replace(self._rows, preds=[self._rows.preds[i] for i in preds])

    def each_row(self, pred: int) -> Rows:
        """Ungrouped, and with their ids."""
        if self._engine:
            return self._finished(self._engine.each_row(pred))
        return self.rows([pred])

    def table(self, pred: int = 0) -> Table:
        return self.rows([pred]).table().sealed()

    def selection(self, pred: int = 0) -> Selected:
        if self._engine and not self.plan.weight and not self.plan.has_composite_labels:
            from clusterscore.inputs.engine.reduced import select_in

            return select_in(self._engine, pred, self.rules)
        return Selection.of(self.table(pred), self.rules)

    def origin(self, pred: int = 0) -> Origin:
        return self.plan.origin(self.names[pred])


@contextmanager
def open_dataset(request: Request, *, numbered: bool = False) -> Iterator[Dataset]:
    """`numbered` keeps each row's id or number."""
    with Workspace() as space:
        yield Dataset(make_plan(request, space), request.options, space, numbered)


def _engine(plan: Plan, space: Workspace, numbered: bool) -> "Engine | None":
    """Small files are quicker in memory, and a guessed encoding is checked there."""
    files = [source.opened for source in plan.sources if isinstance(source, FileSource)]
    if not plan.preds:  # a tree's truth keeps the order of its leaves
        if not plan.truth.source.has_order:
            raise no_order()
        return None
    if len(files) == len(plan.sources):
        is_checked = plan.joined and any(file.guessed_encoding for file in files)
        if is_checked or not any(file.is_large for file in files):
            return None
    elif any(source.has_order for source in plan.sources):
        return None
    from clusterscore.inputs.engine.executor import Engine

    return Engine.of(plan, space, numbered)


def rules_in(options: Options, na_is_set: bool = False) -> Rules:
    ignore = options.get("ignore", UNSET)
    noise = options.get("noise", UNSET)
    return Rules(ignore, noise, options.get("unassigned"), options.get("sample"), na_is_set)


def rules_of(plan: Plan, options: Options) -> Rules:
    files = [source for source in plan.sources if isinstance(source, FileSource)]
    rules = rules_in(options, any(source.file.has_own_na for source in files))
    for source in files:
        if guess := source.opened.guessed_encoding:
            typed = (str(x) for x in (*source.spellings, *source.file.na) if not str(x).isascii())
            if text := next(typed, None):
                raise InputError(
                    f"{source.title} is not UTF-8, and {guess} is only a guess, so the label "
                    f"{quoted(text)} might not be found in it.",
                    f"Name its encoding with {option('encoding')}.",
                )
    return rules


def plain_table(truth: Given, pred: Given, options: Options) -> Table | None:
    """The table of two bare arrays, which need no plan."""
    if any(options.get(name) is not None for name in ("data", "id", "weights", "weights_are")):
        return None
    return memory.on_plain_arrays(Table.from_rows, truth, pred)
