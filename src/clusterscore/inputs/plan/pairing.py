"""How the rows of several sources pair: by id or by position, and never by a guess."""

import re
from collections.abc import Hashable, Sequence
from typing import TypeAlias

import numpy as np

from clusterscore.errors import FLAGS, InputError, counted, examples, header_advice, option, quoted
from clusterscore.files.columns import listing, named
from clusterscore.files.opened import Cells
from clusterscore.inputs.plan.plan import INDEX, Column
from clusterscore.inputs.plan.roles import UNNAMED, Roles
from clusterscore.inputs.sources.coding import library
from clusterscore.inputs.sources.file_source import ROW_NUMBER, FileSource
from clusterscore.inputs.sources.ids import as_saved
from clusterscore.inputs.sources.links import LinkedIds
from clusterscore.inputs.sources.source import Container, Source

Ids: TypeAlias = dict[Source, tuple[Column, ...]]

COUNTERS = ("X", "index", "level_0")  # what R and pandas call row numbers that became a column

ID_NAME = re.compile(r"(?i)id|record|node|barcode|item|name")


def find_ids(roles: Roles, by_order: bool) -> None:
    """Give several frames or files their id columns, unless they pair by order or by index."""
    first, *others = sources = roles.sources
    if by_order:
        if roles.ids:
            raise InputError(
                f"{option('by_order', True)} cannot pair an input that lists its items by id.",
                "Leave it out, so that the rows are joined on their ids.",
            )
        return
    if all(has_own_index(source) and source not in roles.ids for source in sources):
        return
    _number_rows(roles)
    if not roles.ids:
        if len(first.names) == 1 or all(len(source.names) == 1 for source in others):
            return _refuse_shuffled_numbers(roles)
        if _have_the_same_row_numbers(roles):
            return
        for source, place in zip(sources, _evident_ids(roles), strict=True):
            roles.take_ids(source, [place])
    leader, keys = next(iter(roles.ids.items()))
    names = [] if leader.own_ids else [str(leader.names[x.place]) for x in keys if x.place >= 0]
    for source in sources:
        if source not in roles.ids:
            roles.take_ids(source, _same_ids(roles, source, names))
    if len(set(map(len, roles.ids.values()))) > 1:
        raise InputError(
            "Each input must have the same number of id columns.",
            *(
                f"{source.title} has {counted(len(keys), 'id column')}."
                for source, keys in roles.ids.items()
            ),
        )


def _same_ids(roles: Roles, source: Source, names: list[str]) -> list[int]:
    """The columns that another source's ids are named after."""
    if names and all(x and not x.isdigit() and named(source.names, x) for x in names):
        return [source.find(name) for name in names]
    if has_own_index(source):
        return [INDEX]
    if found := id_of_two_columns(roles, source):
        return found
    keyword = "read(path, id=...)" if source.is_file else "id="
    if FLAGS.get():
        keyword = option("truth_id" if source is roles.sources[0] else "pred_id")
    problem = f"The other input has ids, so {source.title} needs them too."
    if source.is_file and len(source.names) == 1:
        raise InputError(
            problem,
            "It has only a column of labels.",
            f"If the ids are its row numbers, give the first row's id with {_numbering()}.",
            "Otherwise, add a column of ids to it.",
        )
    raise InputError(problem, listing(source.names), f"Name its id column with {keyword}.")


def id_of_two_columns(roles: Roles, source: Source) -> list[int]:
    """The id column of a table of an id and a label, if it is plain which is which."""
    if len(source.names) != 2 or not source.is_file:
        return []
    spare = [i for i in (0, 1) if Column(source, i) not in roles.labels]
    heads = source.head(spare)
    distinct = [i for i, cells in zip(spare, heads, strict=True) if len(set(cells)) == len(cells)]
    if len(distinct) == 2:  # the first labels may all differ too
        distinct = [i for i in distinct if ID_NAME.fullmatch(str(source.names[i]))]
    if len(distinct) != 1 or (
        _counts_rows(source, distinct[0]) and source.names[distinct[0]] in (*UNNAMED, *COUNTERS)
    ):
        return []
    return distinct


def evident_row_names(source: Source, label: int) -> tuple[Column, ...]:
    """The column that identifies a file's rows, if the user has named none."""
    if not source.is_file or source.width < 2:
        return ()
    roles = Roles([source])
    roles.take_label(source, label)
    places = [i for i, name in enumerate(source.names) if i != label and name in (*UNNAMED, "id")]
    place = places[0] if places else _shuffled_numbers(roles, source)
    return () if place is None else (Column(source, place),)


def _counts_rows(source: Source, place: int) -> bool:
    [cells] = source.head([place])
    return any(cells == [str(i + start) for i in range(len(cells))] for start in (0, 1))


def _have_the_same_row_numbers(roles: Roles) -> bool:
    """Whether pandas or R saved each with its default index, and no other column can be an id."""
    sources = roles.sources
    if not all(source.is_file and source.names[0] in UNNAMED for source in sources):
        return False
    if not all(len(source.names) == 2 for source in sources[1:]):
        return False
    first, *others = (np.asarray(source.ids(source.load([0])[0])) for source in sources)
    return _counts_rows(sources[0], 0) and all(np.array_equal(first, other) for other in others)


def _evident_ids(roles: Roles) -> list[int]:
    """Each source's id: the one spare column that all share, or the id of an id and a label."""
    sources = roles.sources
    names = (str(sources[0].names[i]) for i in roles.free(sources[0]))
    shared = [name for name in names if not name.isdigit() and _could_be_id(name, roles)]
    if len(shared) == 1:
        return [source.find(shared[0]) for source in sources]
    found = [place for source in sources for place in id_of_two_columns(roles, source)]
    if len(found) == len(sources):
        return found
    has_row_names = all(source.names[0] in UNNAMED for source in sources)
    may_be_groups = any(isinstance(x, FileSource) and not x.opened.has_names for x in sources)
    raise InputError(
        f"It is unclear how to pair the rows of {' and '.join(x.title for x in sources)}.",
        "Besides the labels, they share "
        f"{f'the columns {examples(shared, 6)}' if shared else 'no named column of ids'}.",
        "The first column of each looks like row names. To join on column 1, use "
        f"{option('id', 1)}."
        if has_row_names
        else f"Name the id column with {option('id')}.",
        f"If the rows are in the same order, use {option('by_order', True)}.",
        f"If each line of a file lists a group's members, use {option('groups', True)}."
        if may_be_groups
        else "",
    )


def _numbering() -> str:
    return f"{option('number_from', 0)} or {option('number_from', 1)}"


def _number_rows(roles: Roles) -> None:
    """Under `number_from`, a file's ids are its shuffled numbers, or else those of its rows."""
    lacking = [x for x in roles.sources if isinstance(x, FileSource) and x not in roles.ids]
    if any(source.file.number_from is not None for source in lacking):
        for source in lacking:
            if (place := _shuffled_numbers(roles, source)) is not None:
                roles.take_ids(source, [place])
            elif source.file.number_from is not None:
                roles.take_ids(source, [ROW_NUMBER])


def _refuse_shuffled_numbers(roles: Roles) -> None:
    for source in roles.sources:
        if source.is_file and (place := _shuffled_numbers(roles, source)) is not None:
            raise InputError(
                f"It is unclear how to pair the rows: {source.title} numbers its items in the "
                f"column {quoted(source.names[place])}, out of order, and the other file has no "
                "ids.",
                f"If the other file's first row is item 0, use {option('number_from', 0)}. If it "
                f"is item 1, use {option('number_from', 1)}.",
                f"If the two files' rows are in the same order, use {option('by_order', True)}.",
            )


def _shuffled_numbers(roles: Roles, source: Source) -> int | None:
    """A spare column that holds 0..n-1 or 1..n, out of order."""
    spare = [i for i in range(source.width) if Column(source, i) not in roles.labels]
    if source.width < 2:
        return None
    for place, cells in zip(spare, source.head(spare), strict=True):
        if len(set(cells)) == len(cells) and all(x.isdecimal() and len(x) < 12 for x in cells):
            try:
                numbers = np.array(source.load([place])[0], np.int64)
            except (ValueError, TypeError, OverflowError):
                continue
            in_order = np.arange(len(numbers)) + min(numbers.min(), 1)
            if (np.sort(numbers) == in_order).all() and (numbers != in_order).any():
                return place
    return None


def _could_be_id(name: Hashable, roles: Roles) -> bool:
    places = {x: set(named(x.names, name)) & set(roles.free(x)) for x in roles.sources}
    if not all(places.values()):
        return False
    # The columns that would be left over, once the id and a label are taken.
    spare = min(len(roles.free(x)) - (1 if roles.has_label(x) else 2) for x in roles.sources)
    if spare < 0:
        return False

    # Beside other columns that may be the real ids, row numbers would pair by order unasked.
    return not (spare and name in COUNTERS and all(_counts_rows(x, min(places[x])) for x in places))


def pair(
    sources: Sequence[Source], ids: Ids, by_order: bool, weights: Source | None
) -> tuple[Ids, bool]:
    """Every source's ids, and whether rows are joined on them. `weights` is a container of them."""
    if len(sources) == 1 or by_order:
        joined = False
    elif any(isinstance(source, LinkedIds) for source in sources):
        ids = {x: _ids_beside_links(x, sources, ids, weights) for x in sources}
        joined = True
    elif ids:
        ids = _beside_ids(sources, ids)
        joined = len(set(ids.values())) > 1
    else:
        _refuse_shuffled_row_names(sources)
        ids = _by_indexes(sources, weights)
        joined = bool(ids)
    if len(sources) > 1 and not all(source.has_order for source in sources):
        borrowed = any(keys[0].source is not source for source, keys in ids.items())
        if not joined or borrowed:
            raise no_order()
    return ids, joined


def no_order() -> InputError:
    return InputError(
        "The rows of a lazy frame (Polars, DuckDB, Dask or Spark) have no fixed order, so they "
        "need ids.",
        f"Name their id column with {option('id')}, or make all the labels columns of that frame.",
    )


def _ids_beside_links(
    source: Source, sources: Sequence[Source], ids: Ids, weights: Source | None
) -> tuple[Column, ...]:
    if source in ids:
        return ids[source]
    if has_own_index(source) or isinstance(source.index, list):
        return (Column(source, INDEX),)
    if isinstance(source, FileSource) and source.file.number_from is not None:
        return (Column(source, ROW_NUMBER),)
    if not isinstance(source, Container):
        raise InputError(
            f"The pairs refer to items by id, but no id column was named for {source.title}.",
            listing(source.names),
            f"Name its id column with {option('id')}.",
        )
    others = [x for x in sources if x is not source and not isinstance(x, LinkedIds)]
    followed = next((x for x in others if source is weights or not isinstance(x, Container)), None)
    if followed:
        return _ids_beside_links(followed, sources, ids, None)
    if keyed := [
        x for x in others if x is not weights and (has_own_index(x) or isinstance(x.index, list))
    ]:
        raise InputError(
            f"{keyed[0].title} and the links have ids, but {source.title} has none.",
            "Give it ids too, as a dict or a Series.",
        )
    return (Column(source, ROW_NUMBER),)


def _beside_ids(sources: Sequence[Source], ids: Ids) -> Ids:
    """Containers carry the ids of the first frame or file, or else follow its rows."""
    keys = next(iter(ids.values()))
    found = dict(ids)
    for source in sources:
        if source not in ids:
            found[source] = (Column(source, INDEX),) if _carries_ids(source, keys) else keys
            if keys[0].source.own_ids and found[source] is keys:
                raise InputError(
                    f"{keys[0].source.title} lists its items by id, so it cannot be paired with "
                    f"{source.title}, which has no ids.",
                    "Pass a dict of id to label. If the positions are the ids, that is "
                    "dict(enumerate(labels)).",
                )
    return found


def _carries_ids(container: Source, keys: tuple[Column, ...]) -> bool:
    index = container.index
    frame = keys[0].source
    if library(index) != "pandas":
        return index is not None  # a dict's keys
    rows = frame.index
    if rows is not None and index.equals(rows) and index.names == rows.names:
        return False
    own = as_saved(frame.ids(frame.load([keys[0].place])[0])).tolist()
    if None not in index.names or not index.isin(range(len(own)) if rows is None else rows).all():
        return True
    if _is_default(index) and (rows is None or _is_default(rows)):
        numbers = as_saved(index).tolist()
        if len(keys) > 1 or own == numbers or set(own) != set(numbers):
            return False
    raise InputError(
        f"It is unclear whether the index of {container.title} refers to the row numbers of "
        f"{frame.title}, or to its id column.",
        "To join by id, give the index a name with rename_axis.",
        "To pair by position, pass a plain array.",
    )


def _by_indexes(sources: Sequence[Source], weights: Source | None) -> Ids:
    """The ids of dicts and pandas objects; none if they all stand in the same order."""
    keyed = [source for source in sources if source.index is not None]
    bare = [source for source in sources if source.index is None and source is not weights]
    if all(library(source.index) == "pandas" for source in keyed):
        if all(source.index.equals(keyed[0].index) for source in keyed[1:]):
            return {}
        if all(_is_default(source.index) for source in keyed):
            return {}
    elif not bare and all(list(source.index) == list(keyed[0].index) for source in keyed[1:]):
        return {}
    if positional := bare + [source for source in keyed if _is_default(source.index)]:
        raise _indexes_differ(next(x for x in keyed if not _is_default(x.index)), positional[0])
    return {x: (Column(x if x in keyed else keyed[0], INDEX),) for x in sources}


def _refuse_shuffled_row_names(sources: Sequence[Source]) -> None:
    """A Series that is indexed by a file's row names must not pair with it by position."""
    file = sources[0] if sources[0].is_file else sources[-1]
    if not isinstance(file, FileSource) or not (
        file.names[0] in UNNAMED or file.opened.row_names == 0
    ):
        return
    for source in filter(has_own_index, sources):
        names = file.ids(file.load([0])[0]).tolist()
        index = as_saved(source.index).tolist()
        if names != index and not set(names).isdisjoint(index):
            raise InputError(
                f"The index of {source.title} holds the same names as the first column of "
                f"{file.title}, but in another order.",
                f"To join on those names, use {option('id', 1)}, which means the first column.",
                f"To pair by position anyway, use {option('by_order', True)}.",
            )


def _indexes_differ(own: Source, positional: Source) -> InputError:
    advice = "If its positions are the ids, pass dict(enumerate(labels))."
    if not isinstance(own.index, list):  # a dict's order seldom means anything
        advice = f"Give both their ids, or pair by position with {option('by_order', True)}."
        if positional.index is not None and len(positional.index) != len(own.index):
            advice = "If those positions are the ids, pass each Series as .to_dict()."
    return InputError(
        f"The indexes differ: {own.title} has ids, but {positional.title} does not. It is unclear "
        "whether to pair the rows by id or by position.",
        advice,
    )


def has_own_index(source: Source) -> bool:
    return library(source.index) == "pandas" and not _is_default(source.index)


def _is_default(index: Cells) -> bool:
    """Whether a pandas index is only the row numbers."""
    if isinstance(index, list) or index.dtype.kind not in "iu":
        return False
    return bool((index == np.arange(len(index))).all())


def agreeing_readings(sources: Sequence[Source]) -> dict[Source, Source]:
    """A doubtful first row, or blank last ones, are read so that the files' lengths agree."""
    if not any(isinstance(x, FileSource) and x.opened.otherwise for x in sources):
        return {}
    readings = [{_length(source): source} for source in sources]
    if len(set().union(*readings)) == 1:
        return {}
    for source, by_length in zip(sources, readings, strict=True):
        if isinstance(source, FileSource):
            for reread in source.opened.otherwise:
                other = source.reread_as(reread())
                by_length.setdefault(_length(other), other)
    agreed = set.intersection(*map(set, readings))
    if len(agreed) > 1:
        raise InputError(
            f"{' and '.join(x.title for x in sources)} differ in length, and there are two "
            "possible reasons.",
            "The longer file may start with a header, or the blank lines that end the shorter "
            "one may be missing labels.",
            "If the first line is a header, delete those blank lines.",
            *header_advice(),
        )
    return {x: by_length[n] for n in agreed for x, by_length in zip(sources, readings, strict=True)}


def _length(source: Source) -> int:
    if isinstance(source, FileSource) and source.opened.is_large:
        return len(source.opened.relation)
    return len(source.load([0])[0])
