"""Which columns of the sources are their ids, where the user has not named them all."""

import re
from collections.abc import Hashable

import numpy as np

from clusterscore.errors import FLAGS, InputError, counted, examples, option, quoted
from clusterscore.files.columns import listing, named
from clusterscore.inputs.plan.pairing import has_own_index
from clusterscore.inputs.plan.plan import INDEX, Column
from clusterscore.inputs.plan.roles import UNNAMED, Roles
from clusterscore.inputs.sources.file_source import ROW_NUMBER, FileSource
from clusterscore.inputs.sources.source import Source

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
