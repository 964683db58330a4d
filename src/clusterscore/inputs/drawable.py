"""A clustering's rows, of which only a chosen few are read whole."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from clusterscore.files.opened import Cells
from clusterscore.files.workspace import Workspace, fetch_coded, fetch_columns
from clusterscore.inputs import memory
from clusterscore.inputs.plan import id_columns, pairing
from clusterscore.inputs.plan.plan import Column, Plan
from clusterscore.inputs.sources.coding import as_values
from clusterscore.inputs.sources.file_source import FileSource
from clusterscore.inputs.sources.ids import composite, id_values
from clusterscore.inputs.sources.source import Source
from clusterscore.table.labels import Array, Coded, Ints

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation


@dataclass(frozen=True)
class Drawable:
    source: Source
    place: int  # of the clusters
    keys: tuple[Column, ...]  # the columns of the ids; none for positions
    clusters: Coded
    ids: Array | None  # None if they are positions, or are read with the chosen rows
    held: "DuckDBPyRelation | None" = None  # a large file's rows

    @classmethod
    def of(cls, plan: Plan, space: Workspace) -> "Drawable":
        column = plan.truth
        source = column.source
        keys = plan.row_names or id_columns.evident_row_names(source, column.place)
        if not keys and not source.has_order:
            raise pairing.no_order()
        if isinstance(source, FileSource) and source.opened.is_large:
            held = space.hold(source.opened.relation)
            if not keys or space.surely_distinct([held], [f"c{key.place}" for key in keys])[0]:
                cells = fetch_coded(held, f"c{column.place}")
                return cls(source, column.place, keys, source.labels(cells), None, held)
        loaded = memory.Loaded.of(replace(plan, ids={source: keys} if keys else {}))
        ids = loaded.ids(keys) if keys else None
        if ids is not None:
            memory.checked_places([ids], [source.title])
        return cls(source, column.place, keys, loaded.labels(column), ids)

    def name_of(self, column: Column) -> str:
        """How the command would ask for a column."""
        name = str(self.source.names[column.place]) if column.place >= 0 else ""
        return name if name and not name.isdigit() else f"#{column.place + 1}"

    def take(self, rows: Ints) -> tuple[list[Hashable], dict[str, list[object]]]:
        """The ids of some rows, and their cells in every column but the cluster's and the id's."""
        hidden = {self.place, *(key.place for key in self.keys)}
        others = [i for i in range(self.source.width) if i not in hidden]
        columns = self._cells(rows) if others or self.held is not None else []
        ids = rows if self.ids is None else self.ids[rows]
        if self.keys and self.ids is None:
            ids = composite([self.source.ids(columns[key.place]) for key in self.keys])
        return ids.tolist(), {self.name_of(Column(self.source, i)): columns[i] for i in others}

    def _cells(self, rows: Ints) -> list[list[object]]:
        if self.held is not None:
            chosen = self.held.filter(f"rowid IN ({', '.join(map(str, rows.tolist()))})")
            order = np.argsort(rows).argsort()  # they come in the file's order
            return [_taken(as_values(cells), order) for cells in fetch_columns(chosen)]
        if not self.source.has_order:
            return self._by_id(rows)
        return [_taken(cells, rows) for cells in self.source.load(range(self.source.width))]

    def _by_id(self, rows: Ints) -> list[list[object]]:
        """A lazy frame's rows may come in another order on each pass."""
        import narwhals as nw

        from clusterscore.inputs.sources import frames

        assert self.ids is not None
        wanted = self.ids[rows].tolist()
        frame = self.source.lazy({f"x{i}": i for i in range(self.source.width)})
        assert frame is not None
        for i, key in enumerate(self.keys):
            values = [id[i] for id in wanted] if self.keys[1:] else wanted
            frame = frame.filter(nw.col(f"x{key.place}").is_in(values))
        columns = [*map(as_values, frames.collect(frame))]
        found = composite([id_values(columns[key.place]) for key in self.keys]).tolist()
        place = {id: i for i, id in enumerate(found)}
        return [[cells[place[id]] for id in wanted] for cells in columns]


def _taken(cells: Cells, rows: Ints) -> list[object]:
    if isinstance(cells, list):
        return [cells[row] for row in rows.tolist()]
    if isinstance(cells, Coded):
        return as_values(cells[rows].values)
    return as_values(cells.gather(rows) if hasattr(cells, "gather") else cells.take(rows))
