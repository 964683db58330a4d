"""The executor that joins and counts inside a lazy engine. Only distinct rows reach Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import narwhals as nw
import numpy as np

from clusterscore.files.opened import Cells
from clusterscore.files.workspace import Workspace
from clusterscore.inputs.memory import title_with_reading
from clusterscore.inputs.plan.pairing import no_order
from clusterscore.inputs.plan.plan import Column, Plan
from clusterscore.inputs.rows import Rows
from clusterscore.inputs.sources import frames
from clusterscore.inputs.sources.file_source import ROW_NUMBER, FileSource
from clusterscore.inputs.sources.frames import Frame
from clusterscore.inputs.sources.ids import IdFaults, check_lengths, composite, id_order
from clusterscore.inputs.sources.source import Source
from clusterscore.rules import lookalikes
from clusterscore.rules.lookalikes import Unmatched
from clusterscore.table.labels import Array, is_none, not_flat

MOST_GROUPED = 8  # clusterings: with more, few of a file's rows are alike
MOST_FETCHED_LABELS = 1 << 23
CELLS = "distinct pairs of class and cluster"
NEEDS_CELLS = (
    "Check that neither column of labels is an id. Matching, weights and the records of every "
    "group need all those pairs in memory, but the default report does not."
)


@dataclass(frozen=True)
class Engine:
    """The plan's columns in one frame, as x0 (the truth), x1..., with any ids as id0, id1..."""

    plan: Plan
    space: Workspace
    frame: Frame
    parts: list[Frame]  # each source's, before the join
    keys: list[str]
    is_counted: bool = False  # whether each row of the frame stands for `n` rows

    @classmethod
    def of(cls, plan: Plan, space: Workspace, numbered: bool) -> "Engine | None":
        """None unless one engine holds every source. `numbered` keeps a file's row numbers."""
        ids = _ids_by_source(plan, numbered)
        keys = [f"id{i}" for i in range(len(ids[plan.truth.source]))]
        found = [_part(plan, source, ids, keys) for source in plan.sources]
        parts = [part for part in found if part is not None]
        if len(parts) < len(found) or not frames.share_engine(parts):
            return None
        if len(parts) > 1 and (parts := _comparable(parts, keys)) == []:
            return None
        is_ours = plan.truth.source.is_file
        if is_ours and (plan.ids or len(parts) > 1):
            parts = [frames.kept(part, space) for part in parts]  # or each query reads the file
        if plan.ids:
            natives = [part.to_native() for part in parts]
            are_sound = space.surely_distinct(natives, keys) if is_ours else [False] * len(parts)
            for source, part, is_sound in zip(plan.sources, parts, are_sound, strict=True):
                if not is_sound:
                    id_faults(source, part, keys).check(source.title)
        elif len(parts) > 1:
            check_lengths([*map(title_with_reading, plan.sources)], [*map(frames.length, parts)])
        joined = reduce(lambda left, right: _join(left, right, keys), parts)
        if len(plan.preds) < 2 or numbered:
            return cls(plan, space, joined, parts, keys)
        # A frame may give other rows on each pass, so every clustering is counted from one.
        if is_ours and len(plan.preds) > MOST_GROUPED:
            return cls(plan, space, frames.kept(joined, space), parts, keys)
        distinct = frames.counted_by(joined, [f"x{i}" for i in range(len(plan.columns))])
        return cls(plan, space, frames.kept(distinct, space), parts, keys, is_counted=True)

    def all_rows_if_few(self) -> Rows | None:
        """Every clustering's rows, if memory can hold them. That saves many small queries."""
        if frames.length(self.frame) * len(self.plan.columns) > MOST_FETCHED_LABELS:
            return None
        preds = range(len(self.plan.preds))
        names = [f"x{i}" for i in self._places(preds)]
        if self.is_counted:
            return self.as_rows(preds, frames.collect(self.frame.select(*names, "n")))
        return self._checked(self._rows(preds, frames.collect(self.frame.select(names)), None))

    def grouped(self, preds: Sequence[int]) -> Frame:
        """The distinct rows of the truth, these clusterings and any other columns, with `n`."""
        names = [f"x{i}" for i in self._places(preds)]
        if self.is_counted:
            cells = self.frame.group_by(names).agg(nw.col("n").sum())
            cells = cells.with_columns(nw.col("n").cast(nw.Int64))
        else:
            cells = frames.counted_by(self.frame, names)
        return frames.kept(cells, self.space) if self.plan.truth.source.is_file else cells

    def rows(self, preds: Sequence[int]) -> Rows:
        return self.as_rows(preds, frames.fetch(self.grouped(preds), CELLS, NEEDS_CELLS))

    def as_rows(self, preds: Sequence[int], fetched: list[Cells]) -> Rows:
        return self._checked(self._rows(preds, fetched[:-1], np.asarray(fetched[-1], np.int64)))

    def _checked(self, rows: Rows) -> Rows:
        if is_none(rows.truth.labels).any() and any(is_none(x.labels).any() for x in rows.preds):
            self.check_join()  # a clean join leaves no gaps, and so costs nothing here
        return rows

    def each_row(self, pred: int) -> Rows:
        if not self.keys:
            raise no_order()
        names = [f"x{i}" for i in self._places([pred])]
        fetched = frames.fetch(self.frame.select(*names, *self.keys), "rows")
        ids = _ids(self.plan.truth.source, fetched[len(names) :], as_text=bool(self.plan.ids))
        if not self.plan.ids:  # numbered from 1, as in memory
            ids = ids - ids.min(initial=1) + 1
        return self._checked(self._rows([pred], fetched[: len(names)], None, ids))

    def _places(self, preds: Sequence[int]) -> list[int]:
        return [
            0,
            *(i + 1 for i in preds),
            *range(len(self.plan.preds) + 1, len(self.plan.columns)),
        ]

    def _rows(
        self,
        preds: Sequence[int],
        cells: list[Cells],
        times: Array | None,
        ids: Array | None = None,
    ) -> Rows:
        weights = self.plan.weight.source.weights(cells.pop()) if self.plan.weight else None
        sources = (self.plan.columns[i].source for i in self._places(preds))
        truth, *others = (source.labels(x) for x, source in zip(cells, sources, strict=False))
        return Rows(truth, others[: len(preds)], others[len(preds) :], times, weights, ids=ids)

    def check_join(self) -> None:
        """Hand the rules the ids that each source does not share with the first."""
        if not self.plan.joined:
            return
        truth, *others = (part.select(self.keys) for part in self.parts)
        first, *sources = self.plan.sources
        for source, other in zip(sources, others, strict=True):
            ours = truth.join(other, on=self.keys, how="anti")
            theirs = other.join(truth, on=self.keys, how="anti")
            if (unmatched := frames.length(ours)) and frames.length(theirs):
                matched = frames.length(truth) - unmatched
                sides = _unmatched(first, ours), _unmatched(source, theirs)
                lookalikes.check(*sides, matched, self.plan.exact_ids)


def _ids_by_source(plan: Plan, numbered: bool) -> dict[Source, Sequence[Column]]:
    if plan.ids:
        return {source: plan.ids[source] for source in plan.sources}
    needs_numbers = plan.truth.source.is_file and (numbered or len(plan.sources) > 1)
    return {x: [Column(x, ROW_NUMBER)] if needs_numbers else [] for x in plan.sources}


def _part(
    plan: Plan, source: Source, ids: dict[Source, Sequence[Column]], keys: list[str]
) -> Frame | None:
    if any(key.source is not source for key in ids[source]):
        return None
    places = {f"x{i}": x.place for i, x in enumerate(plan.columns) if x.source is source}
    places |= {name: key.place for name, key in zip(keys, ids[source], strict=False)}
    as_text = [name for i, name in enumerate(keys) if plan.ids and not _are_integers(ids, i)]
    frame = source.lazy(places, as_text)
    if frame is None:
        return None
    schema = frame.collect_schema()
    if nested := [kind for kind in schema.values() if kind.is_nested()]:
        raise not_flat(nested[0])
    if floats := [key for key in keys if key in schema and schema[key].is_float()]:
        frame = frame.with_columns(map(frames.nan_as_null, floats))
    return frames.with_gaps_allowed(frame) if len(ids) > 1 else frame


def _are_integers(ids: dict[Source, Sequence[Column]], key: int) -> bool:
    """Whether every file has integers for this key, which are equal just when their texts are."""
    return all(
        isinstance(source, FileSource)
        and not source.file.strip_id
        and keys[key].place >= 0
        and source.opened.kind(keys[key].place) in ("INTEGER", "BIGINT")
        for source, keys in ids.items()
    )


def _comparable(parts: list[Frame], keys: list[str]) -> list[Frame]:
    """The parts with ids of one kind; none if they differ, as an engine would match 2 with '02'."""
    for key in keys:
        kinds = [part.collect_schema()[key] for part in parts]
        if all(kind == kinds[0] and kind not in (nw.Categorical, nw.Enum) for kind in kinds):
            continue
        if all(kind in (nw.String, nw.Categorical, nw.Enum) for kind in kinds):
            common: nw.dtypes.DType = nw.String()
        elif all(kind.is_integer() and kind not in (nw.UInt64, nw.Int128) for kind in kinds):
            common = nw.Int64()
        else:
            return []
        parts = [frames.with_gaps_allowed(x.with_columns(nw.col(key).cast(common))) for x in parts]
    return parts


def id_faults(source: Source, part: Frame, keys: list[str]) -> IdFaults:
    absent = nw.any_horizontal(*(nw.col(key).is_null() for key in keys), ignore_nulls=True)
    if missing := frames.totals(part, absent)[0]:
        return IdFaults(missing)
    twice = frames.counted_by(part.select(keys), keys).filter(nw.col("n") > 1).select(keys)
    if not (repeated := frames.length(twice)):
        return IdFaults()
    some = _ids(source, frames.collect(twice.sort(keys).head(10_000)))
    return IdFaults(0, repeated, some[id_order(some)[:4]].tolist())


def _join(left: Frame, right: Frame, keys: list[str]) -> Frame:
    joined = left.join(right, on=keys, how="full", suffix="_right")
    merged = joined.with_columns(nw.coalesce(key, f"{key}_right").alias(key) for key in keys)
    return merged.drop(f"{key}_right" for key in keys)


def _ids(source: Source, columns: list[Cells], as_text: bool = True) -> Array:
    if isinstance(source, FileSource) and as_text:  # the engine has stripped them already
        return composite([source.texts(column).values for column in columns])
    return composite([Source.ids(source, column) for column in columns])


def _unmatched(source: Source, ids: Frame) -> Unmatched:
    return Unmatched(source.title, _ids(source, frames.collect(ids.head(lookalikes.MOST))).tolist())
