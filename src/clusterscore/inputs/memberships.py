"""Overlapping groups, from any container or file, through the usual plan."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from clusterscore.errors import InputError, examples
from clusterscore.files import spelling
from clusterscore.files.opened import Cells
from clusterscore.files.workspace import Workspace
from clusterscore.inputs import memory
from clusterscore.inputs.coding import code, library, listed
from clusterscore.inputs.containers import checked_members
from clusterscore.inputs.dataset import rules_of
from clusterscore.inputs.file_source import FileSource
from clusterscore.inputs.ids import check_lengths, id_values, no_match
from clusterscore.inputs.links import Links
from clusterscore.inputs.options import Labels, Options
from clusterscore.inputs.plan import Column, Origin
from clusterscore.inputs.planning import Request, make_plan
from clusterscore.inputs.sources import Source, names_file
from clusterscore.table.cover import Cover, Side
from clusterscore.table.groups import Groups
from clusterscore.table.labels import Array, Coded, Ints, Mask, is_none
from clusterscore.table.rules import Rules

COLLECTIONS = (list, tuple, set, frozenset, np.ndarray, range)


@dataclass(frozen=True)
class Memberships:
    cover: Cover
    origin: Origin
    rules: Rules
    empty_groups: int
    repeats: int  # of a member within a group


class Members(Source):
    """A container, as rows of an id and a group."""

    own_ids = (0,)

    def __init__(
        self, title: str, ids: Labels, groups: Cells, rows: int | None = None, empty: int = 0
    ) -> None:
        """`rows` is the number of items, if their ids are only positions."""
        self.title, self.names, self.rows, self.empty = title, ["id", ""], rows, empty
        self._columns = [id_values(ids), groups]

    def load(self, places: Sequence[int]) -> list[Cells]:
        return [self._columns[place] for place in places]


def _as_source(title: str, given: Labels) -> Labels:
    """Names of columns, files and links stay as they are."""
    if given is None or isinstance(given, int | Links) or names_file(given):
        return given
    given = getattr(given, "communities", given)
    if isinstance(given, Mapping):
        return Members(title, list(given), list(given.values()))
    ids = getattr(given, "index", None) if library(given) == "pandas" else None
    shape = getattr(given, "shape", ())
    if len(shape) == 2:
        return _of_matrix(title, given, ids)
    if shape:
        return Members(
            title,
            np.arange(shape[0]) if ids is None else ids,
            given,
            shape[0] if ids is None else None,
        )
    groups: list[Labels] = list(checked_members(given))
    if groups and not isinstance(groups[0], COLLECTIONS):  # a label for each item
        return Members(title, np.arange(len(groups)), groups, len(groups))
    groups = [x.tolist() if isinstance(x, np.ndarray) else checked_members(x) for x in groups]
    sizes, members = np.fromiter(map(len, groups), np.int64, len(groups)), [*chain(*groups)]
    if any(isinstance(x, float) and x % 1 for x in members[:1000]):
        raise _fractional(title, members[:4])
    numbers = np.arange(len(groups))
    return Members(
        title, members, Coded(numbers.repeat(sizes), numbers), empty=int((sizes == 0).sum())
    )


def _of_matrix(title: str, matrix: Labels, ids: Labels) -> Members:
    """A row for each item, and a column for each group."""
    from scipy.sparse import coo_array

    entries = coo_array(matrix if hasattr(matrix, "tocoo") else np.asarray(matrix, float))
    if len(odd := entries.data[(entries.data != 0) & (entries.data != 1)]):
        raise _fractional(title, odd[:4].tolist())
    n, k = entries.shape
    rows, columns = entries.row[entries.data == 1], entries.col[entries.data == 1]
    names = list(getattr(matrix, "columns", range(k)))
    # Every row comes once with no group, so that it is an item even if it is in none.
    items, groups = (
        np.append(rows, np.arange(n)),
        Coded.nullable(np.append(columns, np.full(n, -1)), names),
    )
    empty = k - len(np.unique(columns))
    if ids is None:
        return Members(title, items.astype(np.int64), groups, n, empty)
    return Members(title, id_values(ids)[items], groups, None, empty)


def _fractional(title: str, values: Sequence[object]) -> InputError:
    return InputError(
        f"Memberships must be 0 or 1, but {title} holds {examples(values)}. Take a threshold, as "
        "in matrix > 0.5, or give each item its argmax and use evaluate. If the rows are lists "
        "of members, pass them as lists."
    )


def _one_label_a_row(source: Source, cells: Cells) -> tuple[Ints, Coded]:
    """The labels, with those of a cell that lists several set apart; and the row of each."""
    if isinstance(source, FileSource):
        texts = source.texts(cells)
        lists = spelling.split_lists(texts.labels.tolist(), source.file)
        lengths = np.fromiter(map(len, lists), np.int64, len(lists))
        rows = np.arange(len(texts)).repeat(own := lengths[texts.codes])
        places = (
            (lengths.cumsum() - lengths)[texts.codes[rows]]
            + np.arange(len(rows))
            - (own.cumsum() - own)[rows]
        )
        return rows, source.labels([*chain(*lists)])[places]
    is_plain = (
        isinstance(cells, Coded) or getattr(getattr(cells, "dtype", None), "kind", "O") in "biufUS"
    )
    if not is_plain:
        cells = listed(cells)
        if any(isinstance(cell, Mapping) for cell in cells):
            raise _fractional(source.title, cells[:1])
        if any(isinstance(cell, COLLECTIONS) for cell in cells):
            lists = [(listed(x) or [None]) if isinstance(x, COLLECTIONS) else [x] for x in cells]
            return np.arange(len(lists)).repeat([*map(len, lists)]), code([*chain(*lists)])
    labels = code(cells)
    return np.arange(len(labels)), labels


def read_memberships(truth: Labels, pred: Labels, options: Options) -> Memberships:
    given = [_as_source(title, x) for title, x in (("truth", truth), ("pred", pred))]
    if all(isinstance(x, Members) and x.rows is not None for x in given):
        check_lengths(["truth", "pred"], [x.rows for x in given])
    with Workspace() as space:
        plan = make_plan(Request(given[0], given[1], options), space)
        loaded, columns = memory.Loaded.of(plan), plan.columns
        rules = rules_of(plan, options)

        def ids_of(column: Column) -> Array:
            if column.source in plan.ids:
                return loaded.ids(plan.ids[column.source])
            return np.arange(len(loaded.cells[column]))

        ids, titles = [*map(ids_of, columns)], [column.source.title for column in columns]
        labels = [_one_label_a_row(column.source, loaded.cells[column]) for column in columns]
    if not plan.joined:
        check_lengths(titles, [len(own) for own in ids])
    every, places = memory.places(ids, titles, may_repeat=True)
    sides = np.sum([np.bincount(own, minlength=len(every)) > 0 for own in places], axis=0)
    if all(map(len, ids)) and sides.max() < 2:
        raise no_match(titles, [own[:20].tolist() for own in ids])
    memory.check_unmatched(plan, [column.source for column in columns], every, places)
    item, n = (sides > 0).cumsum() - 1, int((sides > 0).sum())
    found = [
        _side(title, item[place[rows]], own, is_no_group, n)
        for title, place, (rows, own), is_no_group in zip(
            titles, places, labels, (rules.unknown, rules.noisy), strict=True
        )
    ]
    empty = sum(column.source.empty for column in columns if isinstance(column.source, Members))
    repeats = sum(repeats for _, repeats in found) if len(plan.sources) > 1 else 0
    cover = Cover(found[0][0], found[1][0], every[sides > 0])
    return Memberships(cover, plan.origin(next(iter(plan.preds))), rules, empty, repeats)


def _side(
    title: str, items: Ints, labels: Coded, is_no_group: Callable[[Array], Mask], n: int
) -> tuple[Side, int]:
    """One side's matrix, and how many memberships were listed again."""
    from scipy.sparse import csr_array

    groups = Groups.of(Coded(labels.index, labels.labels), np.ones(len(items), np.int64)).tidied()
    is_group = ~(is_no_group(groups.labels) | is_none(groups.labels))
    if not is_group.any():
        raise InputError(f"There is no group in {title}, so there is nothing to score.")
    kept = is_group[groups.codes]
    entries = (
        items[kept].astype(np.int32),
        (is_group.cumsum() - 1)[groups.codes[kept]].astype(np.int32),
    )
    members = csr_array((np.ones(len(entries[0]), np.int32), entries), (n, int(is_group.sum())))
    members.data[:] = 1
    return Side(members, groups.labels[is_group]), len(entries[0]) - members.nnz
