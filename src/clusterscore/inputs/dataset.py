"""From the arguments of `evaluate`, `count` and `compare` to a dataset."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from clusterscore.errors import InputError, option, quoted
from clusterscore.files.file import Column
from clusterscore.files.workspace import Workspace
from clusterscore.inputs.beside import beside_arrays
from clusterscore.inputs.coding import library
from clusterscore.inputs.memory import Part, by_id, by_own_ids, by_position, count_unchecked, pair
from clusterscore.inputs.roles import candidates_beside, choose
from clusterscore.inputs.rows import Dataset, Rows
from clusterscore.inputs.sources import Side, candidate_names, is_file, open_side, reading
from clusterscore.table.counted import Table
from clusterscore.table.labels import Coded
from clusterscore.table.rules import as_list

Ids = Column | Sequence[Column] | None


def count(
    truth: Any = None,
    pred: Any = None,
    *,
    data: Any = None,
    id: Ids = None,
    by_order: bool = False,
    weights: Any = None,
) -> Table:
    """Count the items of each class in each cluster. The arguments are those of `evaluate`.

    Missing and noise labels are kept as cells, so that tables can be added before `Report`
    decides which rows count.

    >>> count(["a", "a", None], [1, 1, -1]).to_rows()
    [(None, -1, 1), ('a', 1, 2)]
    """
    return counted_and_read(truth, pred, data, id, by_order, weights)[0]


def counted_and_read(
    truth: Any, pred: Any, data: Any, id: Ids, by_order: bool, weights: Any
) -> tuple[Table, str | None]:
    if data is id is weights is None and (table := count_unchecked(truth, pred)):
        return table.sealed(weighted=False), None
    with open_dataset(truth, pred, data, id, by_order, weights) as dataset:
        return dataset.table(), dataset.reading


@contextmanager
def open_dataset(
    truth: Any,
    pred: Any,
    data: Any,
    id: Ids,
    by_order: bool,
    weights: Any,
    *,
    many: bool = False,
    numbered: bool = False,
) -> Iterator[Dataset]:
    """`many` takes several clusterings for `pred`. `numbered` keeps each row's id or number."""
    keyword = option("data")
    if id is not None and by_order:
        raise InputError(f"Pair rows with {option('id')} or {option('by_order', True)}, not both.")
    if data is None and not isinstance(truth, str) and is_file(truth):
        truth, pred, data = None, None, [truth, *(as_list(pred) if many else [pred])]
    if data is None:
        if id is not None:
            raise InputError(f"{option('id')} names a column of {keyword}, which is not given.")
        preds = _named(pred, many)
        yield Dataset.in_memory(list(preds), pair(truth, preds, weights, by_order))
        return
    inputs = list(data) if isinstance(data, list | tuple) else [data]
    if not inputs or (len(inputs) > 2 and not many):
        raise InputError(f"{keyword} takes one input, or two: the truth's, then the prediction's.")
    is_index = library(pred) == "pandas" and not hasattr(pred, "index")  # as in df.columns[1:]
    is_listed = many and not isinstance(pred, Mapping) and (is_index or not library(pred))
    columns = as_list(pred) if is_listed or pred is None else [pred]
    with Workspace() as space:
        if all(map(_is_column, [truth, weights, *columns])):
            sides = _open_sides(inputs, truth, columns, weights, id, space)
            choose(sides, truth, columns, weights, by_order=by_order, many=many)
            dataset = _from_sides(sides, by_order, numbered, space)
            id_names = [str(sides[0].names[i]) for i in sides[0].ids]
            id_names = ["id" if name.isdigit() or not name else name for name in id_names]
            yield replace(dataset, id_names=id_names or dataset.id_names)
        elif len(inputs) == 1:
            by_name = is_listed and all(map(_is_column, columns))
            given = columns if by_name else list(_named(pred, many).values())
            wanted = [x for x in (truth, weights, *given) if isinstance(x, str | int)]
            side = open_side(inputs[0], "the frame", wanted, as_list(id), space)
            pred = candidates_beside(side, truth, columns, weights) if by_name else pred
            yield beside_arrays(side, truth, _named(pred, many), weights, by_order)
        else:
            raise InputError(f"With several inputs in {keyword}, name each column.")


def _is_column(value: object) -> bool:
    return value is None or isinstance(value, str | int)


def _named(preds: Any, many: bool) -> dict[str, Any]:
    if not many:
        return {"pred": preds}
    if isinstance(preds, Mapping):
        named = {str(name): labels for name, labels in preds.items()}
    elif hasattr(preds, "columns"):
        named = {str(name): preds[name] for name in getattr(preds, "column_names", preds.columns)}
    elif isinstance(preds, list | tuple) and not any(map(_is_column, preds)):
        named = {str(i): labels for i, labels in enumerate(preds, 1)}
    else:
        raise InputError(
            "Give the clusterings as a dict of name to labels, or as column names with "
            f"{option('data')}."
        )
    if not named:
        raise InputError("There are no clusterings to compare.")
    if isinstance(preds, Mapping) and len(named) < len(preds):
        raise InputError("Two clusterings have the same name, once names are written as text.")
    return named


def _open_sides(
    inputs: list[Any], truth: Any, preds: list[Column], weights: Any, id: Ids, space: Workspace
) -> list[Side]:
    if sum(getattr(x, "path", x) == "-" for x in inputs if is_file(x)) > 1:
        raise InputError("Standard input can be read only once.")
    truths, ids = as_list(truth), as_list(id)
    if len(inputs) == 1:
        return [open_side(inputs[0], "the frame", truths + preds + as_list(weights), ids, space)]
    sides = [open_side(inputs[0], "the truth frame", truths, ids, space)]
    for n, data in enumerate(inputs[1:], 1):
        title = "the prediction frame" if len(inputs) == 2 else f"prediction frame {n}"
        sides.append(open_side(data, title, preds, ids, space))
    return sides


def _from_sides(sides: list[Side], by_order: bool, numbered: bool, space: Workspace) -> Dataset:
    names, line = candidate_names(sides), reading(sides)
    if all(side.lazy for side in sides) or any(side.lazy and not side.file for side in sides):
        from clusterscore.inputs.engine import plan

        query = plan(sides, space, numbered)

        def rows(preds: Sequence[int]) -> Rows:
            return _without_headers(query.rows(preds), sides, preds)

        return Dataset(names, rows, query.each_row, query.weighted, line)

    parts, as_file = [], any(side.file for side in sides)
    for side in sides:
        cells = side.load(side.labels + as_list(side.weight))
        weights = side.numbers(cells.pop()) if side.weight is not None else None
        ids = side.load_ids(as_file) if side.ids else getattr(side.frame, "index", None)
        labels = [*map(side.coded, cells)] if side.file else cells
        parts.append(Part(side.title, labels, ids, weights))
    if sides[0].ids:
        paired = by_id(parts)
    elif by_order or len(sides) == 1 or any(part.ids is None for part in parts):
        paired = by_position(parts)
    else:
        paired = by_own_ids(parts)
    return Dataset.in_memory(names, paired, line)


def _without_headers(rows: Rows, sides: list[Side], preds: Sequence[int]) -> Rows:
    """Files that were joined end to end hold their header again, as if it were an item."""
    names = [side.names[i] for side in sides for i in side.labels]

    def holds(column: Coded, name: str) -> Any:
        return ((column.labels == name) | (column.labels == f"\ufeff{name}"))[column.index]

    truth, pred = names[0], names[preds[0] + 1]
    could_repeat = sides[0].file and not truth.isdigit() and truth != pred
    if could_repeat and (holds(rows.truth, truth) & holds(rows.preds[0], pred)).any():
        raise InputError(
            f"The header ({quoted(truth)}, {quoted(pred)}) occurs again among the rows of "
            f"{sides[0].title}, as when files are joined end to end. Delete the repeats."
        )
    return rows
