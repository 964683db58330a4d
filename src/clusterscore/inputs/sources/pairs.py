"""The functions `links` and `judged`, which read pairs of ids."""

import re
from dataclasses import replace

import numpy as np

from clusterscore.errors import FLAGS, InputError, examples, option, quoted
from clusterscore.files.file import Tables
from clusterscore.files.opened import Cells
from clusterscore.files.workspace import Workspace
from clusterscore.inputs.options import Given, Input, Labels
from clusterscore.inputs.sources.coding import as_values
from clusterscore.inputs.sources.file_source import FileSource
from clusterscore.inputs.sources.ids import check_lengths, composite
from clusterscore.inputs.sources.judged import Judged
from clusterscore.inputs.sources.links import Links, as_scores
from clusterscore.inputs.sources.opening import open_source
from clusterscore.inputs.sources.source import Container, Source
from clusterscore.rules.cells import as_text
from clusterscore.rules.rows import as_list
from clusterscore.table.labels import Array, Coded, Floats, as_number

JUDGEMENT = re.compile(r"(?i).*(match|label|judg|duplicate|same|gold|truth).*")  # a column's name
VERDICTS = {"true": 1, "yes": 1, "false": 0, "no": 0}
TABLE_OF_SIDE = re.compile(r"(?i)(source|dataset|table)\w*_[lr]")  # as Splink names its columns


def links(
    left: Labels,
    right: Labels,
    score: Labels = None,
    *,
    data: Input | None = None,
    tables: Tables = None,
) -> Links:
    """Pairs of ids that belong together, to use as a ground truth, as a clustering or in `sweep`.

    Ids that are connected form a group, and an id that is in no pair is alone.

    Args:
        left: The first id of each pair. With `data`, name its column, or list the columns of an id
            that has several.
        right: The second id of each pair.
        score: Each pair's score, for `sweep`. A higher score means a likelier match.
        data: The dataframe, path or `read(...)` that holds those columns.
        tables: The names of two tables, if the left and right ids are from different ones. The ids
            then become `("a", id)` and `("b", id)`. Use "one" to confirm that they are from one
            table.

    >>> from clusterscore import evaluate
    >>> evaluate({"a": 0, "b": 0, "c": 0, "d": 1}, links(["a", "b"], ["b", "c"])).ari
    1.0
    """
    with Workspace() as space:
        return links_in(
            _source("the links", data, [left, right, score], space), left, right, score, tables
        )


def judged(
    left: Labels,
    right: Labels,
    is_match: Labels,
    *,
    data: Input | None = None,
    tables: Tables = None,
) -> Judged:
    """Pairs of ids that were judged to match or not, to use as a ground truth.

    Only these pairs are scored. They give precision and recall in `evaluate`, `compare` and
    `sweep`.

    Args:
        left: The first id of each pair. With `data`, name its column, or list the columns of an id
            that has several.
        right: The second id of each pair.
        is_match: True or False, 1 or 0, or a score for which 0.5 and above is a match. A pair with
            a missing judgement is left out and counted.
        data: The dataframe, path or `read(...)` that holds those columns.
        tables: The names of two tables, as for `links`.

    >>> from clusterscore import evaluate
    >>> evaluate(judged(["a", "a"], ["b", "c"], [1, 0]), {"a": 7, "b": 7, "c": 7}).pair_precision
    0.5
    """
    with Workspace() as space:
        source = _source("the judged pairs", data, [left, right, is_match], space)
        pairs, cells = _read(source, left, right, is_match, tables)
    judgements = (
        source.texts(cells) if isinstance(source, FileSource) else Coded.of(as_values(cells))
    )
    return Judged.of(pairs, _verdicts(judgements, source.title))


def links_in(source: Source, left: Given, right: Given, score: Given, tables: Tables) -> Links:
    pairs, cells = _read(source, left, right, score, tables)
    if score is not None:
        return replace(pairs, scores=as_scores(source.weights(cells), source.title))
    if source.is_file:
        _refuse_unused_judgements(source)
    return pairs


def links_in_file(source: FileSource) -> Links:
    """Half of a file's id columns name the first item of a pair, and half name the second."""
    names = source.file.id or ("#1", "#2")
    return links_in(
        source, names[: len(names) // 2], names[len(names) // 2 :], None, source.file.tables
    )


def _source(title: str, data: Input | None, columns: list[Given], space: Workspace) -> Source:
    if data is None:
        return Container(title, None)
    return open_source(data, title, [name for x in columns for name in as_list(x)], space)


def _read(
    source: Source, left: Given, right: Given, third: Given, tables: Given
) -> tuple[Links, Cells]:
    """The pairs, and the cells of a third column if there is one."""
    if tables not in (None, "one"):
        if isinstance(tables, str) or len(tables) != 2 or tables[0] == tables[1]:
            raise InputError(
                f"{option('tables')} takes the names of two different tables, or 'one', but not "
                f"{tables!r}."
            )
        tables = tuple(tables)
    if isinstance(source, Container):
        left = source.ids(left)
        right = source.ids(right)
    else:
        names = [*as_list(left), *as_list(right)]
        if len(as_list(left)) != len(as_list(right)):
            raise InputError(
                "A pair needs two columns of ids, or two equal sets of them, but the columns "
                f"named in {source.title} are {examples(names, 6)}.",
                "Name the first item's id, and then the second's.",
            )
        columns = source.load([source.find(name) for name in [*names, *as_list(third)]])
        ids = [source.ids(cells) for cells in columns[: len(names)]]
        left = composite(ids[: len(ids) // 2])
        right = composite(ids[len(ids) // 2 :])
        third = None if third is None else columns[-1]
        if tables is None and len(names) == 2:
            _refuse_ids_of_two_tables(source, names, left, right)
    given = [x for x in (left, right, third) if x is not None]
    check_lengths(["left", "right", "the third column"][: len(given)], [*map(len, given)])
    return Links.of(left, right, tables, source), third


def _verdicts(judgements: Coded, title: str) -> Floats:
    """1 for a match, 0 for none, and NaN where the judgement is missing."""
    verdicts = []
    for value in judgements.labels.tolist():
        text = as_text(value).strip().lower()
        score = VERDICTS.get(text, as_number(text))
        if text and (score is None or not 0 <= score <= 1):
            raise InputError(
                f"{quoted(value)} in {title} is not a judgement.",
                "Use True or False, 1 or 0, or a score from 0 to 1. Leave a pair that was not "
                "judged empty.",
            )
        verdicts.append(np.nan if score is None else float(score >= 0.5))
    return np.array(verdicts)[judgements.index]


def _refuse_unused_judgements(source: Source) -> None:
    places = [i for i, name in enumerate(source.names) if JUDGEMENT.fullmatch(str(name))]
    for place, cells in zip(places, source.head(places), strict=True):
        values = {VERDICTS.get(cell.lower(), as_number(cell)) for cell in cells if cell}
        if values == {0, 1} and len(cells) > 2:
            name = source.names[place]
            call = (
                f"--truth-format judged --truth {name}"
                if FLAGS.get()
                else "judged(left, right, is_match)"
            )
            raise InputError(
                f"The column {quoted(name)} of {source.title} would be ignored, and every pair "
                "would count as a match.",
                f"If it says which pairs match, use {call}.",
                "If every pair is a match, delete that column.",
            )


def _refuse_ids_of_two_tables(
    source: Source, names: list[Given], left: Array, right: Array
) -> None:
    """Columns that name each side's table must not be ignored, if the tables share an id."""
    places = [i for i, name in enumerate(source.names) if TABLE_OF_SIDE.fullmatch(str(name))]
    if len(places) != 2:
        return
    first, second = (source.ids(cells) for cells in source.load(places))
    if (first == first[:1]).all() and (second == first[:1]).all():
        return
    ids = [*left.tolist(), *right.tolist()]
    table_of: dict[object, object] = {}
    for id, table in zip(ids, [*first.tolist(), *second.tolist()], strict=True):
        if table_of.setdefault(id, table) != table:
            sides = [[source.names[place], name] for place, name in zip(places, names, strict=True)]
            columns = f"left={sides[0]} and right={sides[1]}"
            if FLAGS.get():
                columns = (
                    f"the four id columns {examples([*sides[0], *sides[1]], 4)}, in that order"
                )
            raise InputError(
                f"The ids of {source.title} come from different tables, so an id alone does not "
                "identify a record.",
                f"The id {quoted(id)} occurs in both the tables {quoted(table_of[id])} and "
                f"{quoted(table)}.",
                f"To name each record by its table and its id, give {columns}.",
                f"If equal ids are the same record, use {option('tables', 'one')}.",
            )
