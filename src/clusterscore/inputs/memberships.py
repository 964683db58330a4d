"""Overlapping groups, from any container or file, through the usual plan."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, permutations

import numpy as np

from clusterscore.errors import InputError, counted, examples, option
from clusterscore.files.opened import Cells
from clusterscore.files.workspace import Workspace
from clusterscore.inputs import memory
from clusterscore.inputs.dataset import rules_of
from clusterscore.inputs.options import Given, Options
from clusterscore.inputs.plan.pairing import has_own_index
from clusterscore.inputs.plan.plan import Column, Origin
from clusterscore.inputs.plan.planning import Request, make_plan
from clusterscore.inputs.sources.coding import as_values, code, library
from clusterscore.inputs.sources.containers import checked_members
from clusterscore.inputs.sources.file_source import FileSource
from clusterscore.inputs.sources.ids import check_lengths, id_values
from clusterscore.inputs.sources.source import Container, Source
from clusterscore.rules import spelling
from clusterscore.rules.rows import UNSET
from clusterscore.table.groups import tidied
from clusterscore.table.labels import Array, Coded, Ints, Mask
from clusterscore.table.overlaps import Overlaps, Side

COLLECTIONS = (list, tuple, set, frozenset, np.ndarray, range)


@dataclass(frozen=True)
class Memberships:
    cover: Overlaps
    origin: Origin
    unmatched: list[tuple[str, object]]  # values of `ignore` and `noise`
    empty_groups: int
    repeats: int  # of a member within a group


class Members(Source):
    """A container, as rows of an id and a group."""

    own_ids = (0,)

    def __init__(
        self, title: str, ids: Given, groups: Cells, rows: int | None = None, empty: int = 0
    ) -> None:
        """`rows` is the number of items, if their ids are only positions."""
        self.title = title
        self.names = ["id", ""]
        self.rows = rows
        self.empty = empty
        self._columns = [id_values(ids), groups]

    def load(self, places: Sequence[int]) -> list[Cells]:
        return [self._columns[place] for place in places]


def _sources(truth: Given, pred: Given) -> list[Given]:
    """Groups and matrices become sources. Beside them, flat labels have their positions for ids."""
    sides = {"truth": _of_groups("truth", truth), "pred": _of_groups("pred", pred)}
    if not any(isinstance(side, Members) for side in sides.values()):
        return list(sides.values())
    for title, side in sides.items():
        if library(side) == "pandas":
            sides[title] = Members(title, side.index, side)
        elif isinstance(side, list | tuple | range) or hasattr(side, "shape"):
            sides[title] = Members(title, np.arange(len(side)), side, len(side))
    lengths = [getattr(side, "rows", None) for side in sides.values()]
    if any(lengths) and any(map(has_own_index, (Container("", truth), Container("", pred)))):
        raise InputError(
            "One input has its own index and the other does not, so it is unclear whether to "
            "pair the rows by index or by position.",
            "Give both sides their ids, or pass both as arrays.",
        )
    if all(lengths):
        check_lengths(list(sides), [n or 0 for n in lengths])
    for own, other in permutations(sides.values()):
        if isinstance(own, Members) and own.rows and isinstance(other, Members | Mapping):
            _check_positions(
                own, other.load([0])[0].tolist() if isinstance(other, Members) else other
            )
    return list(sides.values())


def _check_positions(side: Members, ids: Iterable[object]) -> None:
    """The ids of the other side must be among the positions of a side that has only those."""
    if beyond := set(ids).difference(range(side.rows or 0)):
        raise InputError(
            f"{side.title} has {counted(side.rows or 0, 'row')}, so its items are numbered from 0 "
            f"to {(side.rows or 0) - 1:,}.",
            "The other input has ids outside that range, such as "
            f"{examples(sorted(beyond, key=str))}.",
            "A membership matrix needs a row for each item. If it has a row for each group, "
            "transpose it.",
            f"If the items have other ids, pass {side.title} as a dict of each id to its groups.",
        )


def _of_groups(title: str, given: Given) -> Given:
    """All but a matrix or lists of members stays as it is."""
    are_surely_groups = hasattr(given, "communities")  # cdlib's results
    given = getattr(given, "communities", given)
    if len(shape := getattr(given, "shape", ())) == 2:
        return _of_matrix(title, given, given.index if library(given) == "pandas" else None)
    if shape or isinstance(given, Mapping | str) or not isinstance(given, Iterable):
        return given
    groups: list[Given] = list(given)
    if groups and not isinstance(groups[0], COLLECTIONS):  # a label for each item
        return groups
    groups = [x.tolist() if isinstance(x, np.ndarray) else checked_members(x) for x in groups]
    sizes = np.fromiter(map(len, groups), np.int64, len(groups))
    members = [*chain(*groups)]
    if any(isinstance(x, float) and x % 1 for x in members[:1000]):
        raise _fractional(title, members[:4])
    if not are_surely_groups:
        _refuse_other_readings(title, groups, set(members))
    numbers = np.arange(len(groups))
    empty = int((sizes == 0).sum())
    return Members(title, members, Coded(numbers.repeat(sizes), numbers), empty=empty)


def _refuse_other_readings(title: str, lists: list[Given], members: set[Hashable]) -> None:
    """Lists of members seldom outnumber their members, and never just repeat 0 and 1."""
    if members <= {0, 1} and len(set(map(len, lists))) == 1 and len(lists) * len(lists[0]) > 4:
        reading = "the rows of a membership matrix"
        advice = f"If they are {reading}, pass np.array({title})."
    elif len(lists) > len(members) and len(set(map(frozenset, lists))) < len(lists):
        reading = "each item's labels"
        advice = f"If they are {reading}, pass dict(enumerate({title}))."
    else:
        return
    raise InputError(
        f"It is unclear whether the lists in {title} are groups of members, or {reading}.",
        f"There are {len(lists):,} lists, which hold only "
        f"{counted(len(members), 'distinct value')}.",
        advice,
        "If they are groups, pass a dict that maps each id to its groups.",
    )


def _of_matrix(title: str, matrix: Given, ids: Given) -> Members:
    """A row for each item, and a column for each group."""
    from scipy.sparse import coo_array

    try:
        entries = coo_array(matrix if hasattr(matrix, "tocoo") else np.asarray(matrix, float))
    except (TypeError, ValueError):
        raise InputError(
            f"{title} was read as a matrix of items by groups, but it holds values other than 0 "
            "and 1.",
            f"If it is a table of ids and labels, pass it as {option('data')}, name its label "
            f"columns, and name its id column with {option('id')}.",
        ) from None
    if len(odd := entries.data[(entries.data != 0) & (entries.data != 1)]):
        raise _fractional(title, odd[:4].tolist())
    n, k = entries.shape
    rows = entries.row[entries.data == 1]
    columns = entries.col[entries.data == 1]
    names = list(getattr(matrix, "columns", range(k)))
    # Every row comes once with no group, so that it is an item even if it is in none.
    items = np.append(rows, np.arange(n))
    groups = Coded.nullable(np.append(columns, np.full(n, -1)), names)
    empty = k - len(np.unique(columns))
    if ids is None:
        return Members(title, items.astype(np.int64), groups, n, empty)
    return Members(title, id_values(ids)[items], groups, None, empty)


def _fractional(title: str, values: Sequence[object]) -> InputError:
    return InputError(
        f"Memberships must be 0 or 1, but {title} holds {examples(values)}.",
        "To turn shares into memberships, take a threshold, as in matrix > 0.5.",
        "To score each item's most likely cluster, use evaluate.",
        "If each row lists the ids of a group's members, pass a list of lists instead of an array.",
    )


def _one_label_a_row(source: Source, cells: Cells) -> tuple[Ints, Coded]:
    """The labels, with those of a cell that lists several set apart; and the row of each."""
    if isinstance(source, FileSource):
        texts = source.texts(cells)
        lists = spelling.split_lists(texts.labels.tolist(), source.file.similar)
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
    if not is_plain and isinstance(cells, Iterable) and not isinstance(cells, str):
        cells = as_values(cells)
        if any(isinstance(cell, Mapping) for cell in cells):
            raise _fractional(source.title, cells[:1])
        if any(isinstance(cell, COLLECTIONS) for cell in cells):
            lists = [(as_values(x) or [None]) if isinstance(x, COLLECTIONS) else [x] for x in cells]
            return np.arange(len(lists)).repeat([*map(len, lists)]), code([*chain(*lists)])
    labels = code(cells)
    return np.arange(len(labels)), labels


def read_memberships(truth: Given, pred: Given, options: Options) -> Memberships:
    with Workspace() as space:
        truth, pred = _sources(truth, pred)
        plan = make_plan(Request(truth, pred, options), space)
        if plan.has_composite_labels:
            raise InputError(
                "overlap takes one column of labels for each side.",
                "Join the parts of a label into one column.",
            )
        if plan.weight:
            raise InputError(
                "overlap cannot take a contingency table, which does not say which items are in "
                "several groups.",
                "Give each item's groups instead.",
            )
        loaded = memory.Loaded.of(plan)
        columns = plan.columns
        rules = rules_of(plan, options)

        def ids_of(column: Column) -> Array:
            if column.source in plan.ids:
                return loaded.ids(plan.ids[column.source])
            return np.arange(len(loaded.cells[column]))

        labels = [_one_label_a_row(column.source, loaded.cells[column]) for column in columns]
        by_source = {column.source: column for column in columns}
        ids = [*map(ids_of, by_source.values())]
        titles = [source.title for source in by_source]
    if not plan.joined:
        check_lengths(titles, [len(own) for own in ids])
    every, places = memory.checked_places(ids, titles, may_repeat=True)
    if len(by_source) == 1:
        places *= 2
    sides = np.sum([np.bincount(own, minlength=len(every)) > 0 for own in places], axis=0)

    if plan.joined:
        memory.check_join(plan, [column.source for column in columns], every, places)
    item = (sides > 0).cumsum() - 1
    n = int((sides > 0).sum())
    found = []
    for column, place, (rows, own), rule in zip(
        columns, places, labels, (rules.unknown, rules.no_cluster), strict=True
    ):
        items = item[place[rows]]
        title = column.source.title
        if column.source.lacking_are_alone:  # an id in no link is a group by itself
            codes = np.arange(n)
            codes[items] = items[own.index]
            items = np.arange(n)
            own = Coded(codes, np.arange(n))
        found.append(_side(title, items, own, rule, n))
    unmatched = []
    if rules.ignore is not UNSET or rules.noise is not UNSET:
        unmatched = rules.unmatched(*(tidied(own).labels for _, own in labels))
    empty = sum(column.source.empty for column in columns if isinstance(column.source, Members))
    repeats = sum(repeats for _, repeats in found) if len(plan.sources) > 1 else 0
    cover = Overlaps(found[0][0], found[1][0], every[sides > 0])
    return Memberships(cover, plan.origin(next(iter(plan.preds))), unmatched, empty, repeats)


def _side(
    title: str, items: Ints, labels: Coded, is_no_group: Callable[[Array], Mask], n: int
) -> tuple[Side, int]:
    """One side's matrix, and how many memberships were listed again."""
    from scipy.sparse import csr_array

    groups = tidied(labels)
    is_group = ~is_no_group(groups.labels)
    if not is_group.any():
        raise InputError(f"There is no group in {title}, so there is nothing to score.")
    kept = is_group[groups.codes]
    entries = (
        items[kept].astype(np.int32),
        (is_group.cumsum() - 1)[groups.codes[kept]].astype(np.int32),
    )
    members = csr_array((np.ones(len(entries[0]), np.int32), entries), (n, int(is_group.sum())))
    members.sum_duplicates()
    members.data[:] = 1
    return Side(members, groups.labels[is_group]), len(entries[0]) - members.nnz
