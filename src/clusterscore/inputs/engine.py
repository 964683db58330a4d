"""Joining and counting inside a lazy frame's own engine. Only cells reach Python."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeAlias

import narwhals as nw
import numpy as np

from clusterscore.errors import InputError, option
from clusterscore.files.workspace import Workspace
from clusterscore.inputs.coding import library, listed
from clusterscore.inputs.memory import composite, id_values
from clusterscore.inputs.rows import Rows, check_lengths, missing_ids, no_match, repeated_ids
from clusterscore.table.labels import Array, Coded, is_none, not_flat
from clusterscore.table.weights import MAX_TOTAL, bad_counts, too_many

if TYPE_CHECKING:
    from clusterscore.inputs.sources import Side

Frame: TypeAlias = "nw.LazyFrame[Any]"

MAX_CELLS = 50_000_000
FEW_CELLS = 1 << 20  # so few that they are fetched without being counted first
EXACT_IN_NUMPY = re.compile("VARCHAR|BOOLEAN|FLOAT|DOUBLE|U?(TINYINT|SMALLINT|INTEGER|BIGINT)")


def collect(frame: Frame) -> list[Any]:
    if not frame.implementation.is_duckdb():
        return [column.to_native() for column in frame.collect().iter_columns()]
    relation = frame.to_native()  # narwhals would need pyarrow
    if all(EXACT_IN_NUMPY.fullmatch(str(kind)) for kind in relation.types):
        return list(relation.fetchnumpy().values())
    rows = relation.fetchall()
    return [[row[i] for row in rows] for i in range(len(relation.types))]


def length(frame: Frame) -> int:
    return int(np.asarray(collect(frame.select(nw.len()))[0])[0])


def bounded(frame: Frame, what: str) -> list[Any]:
    """Collect a frame, once it is known to fit."""
    first = collect(frame.head(min(FEW_CELLS, MAX_CELLS) + 1))
    if len(first[0]) <= min(FEW_CELLS, MAX_CELLS):
        return first
    if (n := length(frame)) > MAX_CELLS:
        raise InputError(
            f"There are {n:,} {what}, above the limit of {MAX_CELLS:,} for one machine. "
            "Check that neither label column is an id, or score a sample of whole classes."
        )
    return collect(frame)


def selected(side: "Side", columns: dict[str, int], extra: Sequence[str] = ()) -> Frame:
    """A side's columns under names of our own. A file may add `extra` ones, in SQL."""
    if side.file:
        assert side.file.relation is not None
        cells = [f"c{i} AS {name}" for name, i in columns.items()]
        return nw.from_native(side.file.relation.project(", ".join([*cells, *extra])))
    frame: Frame = side.frame.lazy()
    return frame.select(**{name: nw.nth(i) for name, i in columns.items()})


@dataclass(frozen=True)
class Query:
    """One frame with label columns x0 (the truth), x1..., and perhaps a weight and ids."""

    frame: Frame
    sides: list["Side"]
    parts: list[Frame]  # each side before the join
    keys: list[str]
    hold: Callable[[Frame], Frame]  # keeps the result for the next query, if the engine is ours

    @property
    def weighted(self) -> bool:
        return any(side.weight is not None for side in self.sides)

    def _coded(self, column: int, cells: Any) -> Coded:
        return [side for side in self.sides for _ in side.labels][column].coded(cells)

    def rows(self, preds: Sequence[int]) -> Rows:
        columns = [0, *(i + 1 for i in preds)]
        groups, totals = self.frame, [nw.len().alias("n")]
        if self.weighted:
            groups, totals = self._with_weights(), [nw.col("n").sum(), nw.col("bad").sum()]
        grouped = self.hold(groups.group_by([f"x{i}" for i in columns]).agg(*totals))
        cells = bounded(grouped, "distinct pairs of class and cluster")
        counts = np.asarray(cells[len(columns)])
        if self.weighted and (bad := int(np.asarray(cells[-1]).sum())):
            [sample] = collect(groups.filter(nw.col("bad") == 1).select("typed").head(4))
            raise bad_counts("weight", bad, listed(sample))
        if counts.sum(dtype=float) >= MAX_TOTAL:  # the engine summed floats: 2^53 may be rounded
            raise too_many()
        truth, *coded = map(self._coded, columns, cells)
        if len(self.parts) > 1 and not all((_present(truth) & _present(x)).any() for x in coded):
            self.check_match()
        return Rows(truth, coded, counts.astype(np.int64))

    def _with_weights(self) -> Frame:
        weight = nw.col("weight")
        whole = ((weight >= 0) & (weight % 1 == 0)).fill_null(False)  # NaN fails the second test
        if len(self.parts) > 1:  # a row that only a prediction has counts once
            extra = nw.col("in_truth").is_null() & nw.col("in_weights").is_null()
            weight, whole = nw.when(extra).then(1.0).otherwise(weight), whole | extra
        return self.frame.with_columns(
            n=nw.when(whole).then(weight).otherwise(0.0), bad=(~whole).cast(nw.Int64)
        )

    def each_row(self, pred: int) -> Rows:
        if not self.keys:
            raise _no_order()
        frame = self.frame.filter(~nw.col("x0").is_null())
        if self.weighted:
            frame = frame.filter(nw.col("weight") > 0)
        ordered = frame.select("x0", f"x{pred + 1}", *self.keys).sort(self.keys)
        truth, labels, *ids = bounded(self.hold(ordered), "rows")
        return Rows(self._coded(0, truth), [self._coded(pred + 1, labels)], None, _ids(ids))

    def check_match(self) -> None:
        truth_ids = self.parts[0].select(self.keys)
        for side, part in zip(self.sides[1:], self.parts[1:], strict=True):
            if not length(truth_ids.join(part.select(self.keys), on=self.keys)):
                raise self.mismatch(side, part)

    def mismatch(self, side: "Side", part: Frame) -> InputError:
        samples = [_ids(collect(x.select(self.keys).head(4))) for x in (self.parts[0], part)]
        return no_match([self.sides[0].title, side.title], samples)


def _no_order() -> InputError:
    return InputError(f"A lazy frame's rows have no order. Name their id with {option('id')}.")


def plan(sides: list["Side"], space: Workspace, numbered: bool = False) -> Query:
    """Check the ids and join the sides. `numbered` keeps a single file's row numbers."""
    ours = all(side.file for side in sides)
    if len({getattr(side.frame, "implementation", None) for side in sides}) > 1:
        raise InputError("A lazy frame joins only with another of its own engine. Load both there.")
    by_order = not sides[0].ids and (len(sides) > 1 or (numbered and ours))
    if by_order and not ours:
        raise _no_order()

    def hold(frame: Frame) -> Frame:
        return nw.from_native(space.hold(frame.to_native())) if ours else frame

    keys = [f"id{i}" for i in range(len(sides[0].ids) or by_order)]
    parts = [_part(sides, n, keys) for n in range(len(sides))]
    if len(sides) > 1 or len(sides[0].labels) > 2:  # or each later query would read the file again
        parts = [hold(part) for part in parts]
    query = Query(parts[0], sides, parts, keys, hold)
    if len(sides) > 1 and by_order:
        titles = [f"{side.title} ({side.file.how})" for side in sides if side.file]
        check_lengths(titles, [length(part) for part in parts])
    elif keys and not by_order:
        query = replace(query, parts=_comparable(query) if len(sides) > 1 else parts)
        for side, part in zip(sides, query.parts, strict=True):
            _check_ids(side.title, part, keys)
    joined = reduce(lambda left, right: _join(left, right, keys), query.parts)
    several = len(sides) > 1 and sum(len(side.labels) for side in sides) > 2
    return replace(query, frame=hold(joined) if several else joined)


def _part(sides: list["Side"], n: int, keys: list[str]) -> Frame:
    side, first = sides[n], sum(len(other.labels) for other in sides[:n])
    columns = {f"x{first + i}": column for i, column in enumerate(side.labels)}
    if side.weight is not None:
        columns["typed"] = side.weight
    if side.file:
        extra = [f"{_id_sql(sides, n, i)} AS {key}" for i, key in enumerate(keys)]
        extra += [f"TRY_CAST(c{side.weight} AS DOUBLE) AS weight"] * (side.weight is not None)
        frame = selected(side, columns, extra)
    else:
        frame = selected(side, columns | dict(zip(keys, side.ids, strict=True)))
        schema = frame.collect_schema()
        if nested := [kind for kind in schema.values() if kind.is_nested()]:
            raise not_flat(nested[0])
        if side.weight is not None:
            if not (schema["typed"].is_numeric() or schema["typed"] == nw.Boolean):
                [sample] = collect(frame.select("typed").head(4))
                raise bad_counts("weight", length(frame), listed(sample))
            frame = frame.with_columns(weight=nw.col("typed").cast(nw.Float64))
    if len(sides) > 1:
        marks = ["in_truth"] * (n == 0) + ["in_weights"] * (side.weight is not None)
        frame = _nullable(frame.with_columns(nw.lit(1).alias(m) for m in marks) if marks else frame)
    return frame


def _id_sql(sides: list["Side"], n: int, key: int) -> str:
    if not sides[n].ids:
        return "row_number() OVER ()"
    files = [(side.file, side.ids[key]) for side in sides if side.file]
    if all(file.kind(i) in ("INTEGER", "BIGINT") for file, i in files):  # equal as text too
        return f"c{files[n][1]}"
    return files[n][0].id_sql(files[n][1])


def _nullable(frame: Frame) -> Frame:
    """Dask would turn integers into floats to hold a join's gaps, and so round 64-bit labels."""
    native = frame.to_native()
    if library(native) != "dask":
        return frame
    nullable = {"i": "Int64", "u": "UInt64", "b": "boolean"}
    kinds = {name: nullable[x.kind] for name, x in native.dtypes.items() if x.kind in nullable}
    return nw.from_native(native.astype(kinds))  # type: ignore[no-any-return]


def _comparable(query: Query) -> list[Frame]:
    """Ids of one kind on every side. Left alone, some engines would match 2 with '02'."""
    parts = query.parts
    for key in query.keys:
        kinds = [part.collect_schema()[key] for part in parts]
        for side, part, kind in zip(query.sides, parts, kinds, strict=True):
            if kind.is_numeric() != kinds[0].is_numeric():
                raise query.mismatch(side, part)
        if any(kind.is_float() for kind in kinds):
            whole = nw.when(nw.col(key) % 1 == 0).then(nw.col(key))  # any other id is missing
            parts = [
                p.with_columns(whole.alias(key)) if k.is_float() else p
                for p, k in zip(parts, kinds, strict=True)
            ]
            for side, part in zip(query.sides, parts, strict=True):
                _check_ids(side.title, part, [key], repeats=False)
            parts = [_nullable(part.with_columns(nw.col(key).cast(nw.Int64))) for part in parts]
        elif any(kind in (nw.Categorical, nw.Enum) for kind in kinds):
            parts = [part.with_columns(nw.col(key).cast(nw.String)) for part in parts]
    return parts


def _check_ids(title: str, part: Frame, keys: list[str], repeats: bool = True) -> None:
    absent = nw.any_horizontal(*(nw.col(key).is_null() for key in keys), ignore_nulls=True)
    if n := length(part.filter(absent)):
        raise missing_ids(title, n)
    twice = part.group_by(keys).agg(nw.len()).filter(nw.col("len") > 1).select(keys)
    if repeats and (n := length(twice)):
        raise repeated_ids(title, n, _ids(collect(twice.sort(keys).head(4))))


def _join(left: Frame, right: Frame, keys: list[str]) -> Frame:
    joined = left.join(right, on=keys, how="full", suffix="_right")
    merged = joined.with_columns(nw.coalesce(key, f"{key}_right").alias(key) for key in keys)
    return merged.drop(f"{key}_right" for key in keys)


def _present(column: Coded) -> Array:
    return ~is_none(column.labels)[column.index]


def _ids(columns: list[Any]) -> Array:
    return composite([id_values(column) for column in columns])
