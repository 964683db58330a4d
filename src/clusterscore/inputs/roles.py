"""Which columns of the inputs hold the labels, the weight and the ids that pair their rows."""

from dataclasses import replace
from typing import Any

from clusterscore.errors import FLAGS, InputError, examples, option
from clusterscore.files.columns import find, listing, named
from clusterscore.files.file import Column, as_text
from clusterscore.inputs.coding import library
from clusterscore.inputs.memory import is_default
from clusterscore.inputs.sources import UNNAMED, Side, candidate_names
from clusterscore.table.labels import mostly_fractions

COUNTERS = ("X", "index", "level_0")  # what R and pandas call row numbers that became a column


def choose(
    sides: list[Side],
    truth: Column | None,
    preds: list[Column],
    weights: Column | None,
    *,
    by_order: bool,
    many: bool,
) -> None:
    """Fill in each side's labels, weight and ids: first as asked, then from what is left."""
    _take_named(sides, truth, preds, weights, many)
    if len(sides) > 1 and by_order:
        if any(side.ids for side in sides):
            raise InputError(f"{option('by_order', True)} cannot pair an input that has ids.")
    elif len(sides) > 1 and not all(map(_has_own_index, sides)):
        _infer_ids(sides)
    _take_unnamed(sides, truth, preds, many)
    if len(sides) > 1 and not sides[0].ids:
        _settle_lengths(sides)


def candidates_beside(side: Side, truth: Any, preds: list[Column], weights: Any) -> dict[str, str]:
    """Each clustering's name and place, where the truth or the weights may not be columns."""
    truth, weights = (x if isinstance(x, str | int) else None for x in (truth, weights))
    side.labels = [-1] if truth is None else []  # the truth's place
    _take_named([side], truth, preds, weights, many=True)
    places = side.labels = side.labels + ([] if preds else _every_clustering(side))
    return {name: f"#{i + 1}" for name, i in zip(candidate_names([side]), places[1:], strict=True)}


def _take_named(
    sides: list[Side], truth: Column | None, preds: list[Column], weights: Column | None, many: bool
) -> None:
    first, *others = sides
    if weights is not None:
        holder = next((side for side in sides if named(side.names, weights)), first)
        holder.weight = holder.find(weights)
    if truth is not None:
        first.labels.append(first.find(truth))
    for wanted in preds:
        for side in [s for s in others if named(s.names, wanted, glob=True)] or others or sides:
            found = find(side.names, wanted, side.title, glob=many)
            if many and named(side.names, wanted) != named(side.names, wanted, glob=True):
                found = sorted(set(found) & set(side.free))  # a glob passes over truth and id
            chosen = side.labels[1:] if side is first else side.labels
            side.labels += [i for i in found if i not in chosen]


def _take_unnamed(sides: list[Side], truth: Column | None, preds: list[Column], many: bool) -> None:
    """Take the only column there is, or for a comparison all that there are."""
    first, *others = sides
    if truth is None:
        first.labels.insert(0, _only(first, "truth"))
    for side in others or sides:
        if not preds:
            side.labels += _every_clustering(side) if many else [_only(side, "pred")]
        if len(side.labels) <= (side is first):
            raise InputError(
                f"No column of {side.title} is a clustering to score. {listing(side.names)}"
            )


def _every_clustering(side: Side) -> list[int]:
    def is_fractions(cells: list[Any]) -> bool:
        return mostly_fractions({as_text(x) for x in cells if isinstance(x, str | float)} - {""})

    columns = sorted(set(side.free) - set(named(side.names, "id")))
    return [i for i, x in zip(columns, side.samples(columns), strict=True) if not is_fractions(x)]


def _only(side: Side, role: str) -> int:
    free = side.free if len(side.names) > 1 else [0]
    if len(free) != 1 or free[0] in side.labels:
        raise InputError(
            f"Say which column of {side.title} to use, with {option(role)}. {listing(side.names)}"
        )
    return free[0]


def _has_own_index(side: Side) -> bool:
    """pandas frames whose indexes are all their own pair as Series do."""
    return library(side.frame) == "pandas" and not side.ids and not is_default(side.frame.index)


def _infer_ids(sides: list[Side]) -> None:
    """Sides pair by order if either has one column, and else on the one name that they share."""
    first, *others = sides
    if leader := next((side for side in sides if side.ids), None):
        wanted = [leader.names[i] for i in leader.ids]
    elif len(first.names) == 1 or all(len(side.names) == 1 for side in others):
        return
    else:
        wanted = [_shared_name(sides)]
    for side in (side for side in sides if not side.ids):
        if not all(x != "" and not str(x).isdigit() and named(side.names, x) for x in wanted):
            flag = option("truth_id" if side is first else "pred_id")
            raise InputError(
                f"The other input has ids, so {side.title} needs them too: name its id column "
                f"with {flag if FLAGS.get() else 'read(path, id=...)'}. {listing(side.names)}"
            )
        side.ids = [side.find(name) for name in wanted]
    if len({len(side.ids) for side in sides}) > 1:
        raise InputError("Each input must have the same number of id columns.")


def _shared_name(sides: list[Side]) -> Any:
    first = sides[0]
    names = (first.names[i] for i in first.free if not str(first.names[i]).isdigit())
    shared = [name for name in names if _could_be_id(name, sides)]
    if len(shared) != 1:
        what = f"the columns {examples(shared, 6)}" if shared else "no column of ids"
        has_row_names = all(side.names[0] in UNNAMED for side in sides)
        hint = f" ({option('id', 1)} for the row names)" if has_row_names else ""
        raise InputError(
            f"It is unclear how to pair the rows of {' and '.join(side.title for side in sides)}: "
            f"besides the labels they share {what}. Name the id with {option('id')}{hint}, or "
            f"pair rows with {option('by_order', True)}."
        )
    return shared[0]


def _could_be_id(name: Any, sides: list[Side]) -> bool:
    places = [set(named(side.names, name)) & set(side.free) for side in sides]
    spare = min(len(side.free) - 1 - (not side.labels) for side in sides)  # past it and a label
    if not all(places) or spare < 0:
        return False

    def counts_rows(side: Side, place: set[int]) -> bool:
        cells = [as_text(x) for x in side.samples([min(place)])[0]]
        return any(cells == [str(i + start) for i in range(len(cells))] for start in (0, 1))

    # Beside other columns that may be the real ids, row numbers would pair by order unasked.
    return not (spare and name in COUNTERS and all(map(counts_rows, sides, places)))


def _settle_lengths(sides: list[Side]) -> None:
    """A doubtful first row, or blank last ones, are read so that the files' lengths agree."""
    if not any(side.file and side.file.otherwise for side in sides):
        return

    def length(side: Side) -> int:
        if side.file and side.file.relation is not None:
            return len(side.file.relation)
        return len(side.load(side.labels[:1])[0])

    readings = [{length(side): side.file} for side in sides]
    if len(set().union(*readings)) == 1:
        return
    for side, by_length in zip(sides, readings, strict=True):
        for other in (read() for read in (side.file.otherwise if side.file else ())):
            by_length.setdefault(length(replace(side, file=other)), other)
    agreed = set.intersection(*map(set, readings))
    if len(agreed) > 1:
        raise InputError(
            f"{' and '.join(side.title for side in sides)} can be paired in two ways: the first "
            "line of one may be a header, or blank lines at the end of one may be missing labels. "
            f"Delete the blank lines, or say which has a header with {option('header')}."
        )
    for n in agreed:
        for side, by_length in zip(sides, readings, strict=True):
            side.file = by_length[n]
