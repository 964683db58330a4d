"""How the rows of several sources pair: by id or by position, and never by a guess."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from clusterscore.errors import InputError, header_advice, option
from clusterscore.files.columns import listing
from clusterscore.files.opened import Cells
from clusterscore.inputs.plan.plan import INDEX, Column
from clusterscore.inputs.plan.roles import UNNAMED
from clusterscore.inputs.sources.coding import library
from clusterscore.inputs.sources.file_source import ROW_NUMBER, FileSource
from clusterscore.inputs.sources.ids import as_saved
from clusterscore.inputs.sources.links import LinkedIds
from clusterscore.inputs.sources.source import Container, Source

Ids: TypeAlias = dict[Source, tuple[Column, ...]]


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
