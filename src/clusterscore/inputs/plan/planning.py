"""From a verb's arguments to a plan."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

from clusterscore.errors import FLAGS, InputError, option, quoted
from clusterscore.files.columns import listing, named, position
from clusterscore.files.file import ColumnName, File, read
from clusterscore.files.workspace import Workspace
from clusterscore.inputs.options import Given, Input, Options
from clusterscore.inputs.plan import checks, id_columns, pairing, sheets
from clusterscore.inputs.plan.plan import CLASS, Column, Plan
from clusterscore.inputs.plan.roles import Roles, candidate_names
from clusterscore.inputs.sources.coding import library
from clusterscore.inputs.sources.containers import flattened
from clusterscore.inputs.sources.file_source import FileSource
from clusterscore.inputs.sources.judged import Judged
from clusterscore.inputs.sources.links import LinkedIds, Links
from clusterscore.inputs.sources.opening import open_source
from clusterscore.inputs.sources.pairs import links_in_file
from clusterscore.inputs.sources.probabilities import container_of, with_most_likely
from clusterscore.inputs.sources.source import Container, Source, names_file
from clusterscore.rules.rows import UNSET, as_list

MOST_PARTS = 10  # columns of one label


@dataclass(frozen=True)
class Request:
    """Each of `truth`, `preds`, `per` and the weights is labels, or the name of a column."""

    truth: Given
    preds: Given
    options: Options
    many: bool = False  # whether `preds` is several clusterings
    per: Sequence[Given] = ()
    roles: tuple[str, str] = ("truth", "pred")  # what messages call the two sides
    is_truth_only: bool = False
    may_lack_preds: bool = False  # whether other inputs may have the columns that this one lacks
    truth_parts: Sequence[str] = ()  # the further columns of a label that has several
    pred_parts: Sequence[str] = ()


def make_plan(request: Request, space: Workspace) -> Plan:
    request = _with_parts(_with_files_as_data(request))
    options = request.options
    by_order = request.options.get("by_order", False)
    if options.get("id") is not None and by_order:
        raise InputError(
            f"{option('id')} and {option('by_order', True)} cannot be used together. Choose one "
            "way to pair the rows."
        )
    wanted, given = _split_preds(request)
    roles = _open_data(request, wanted, space)
    truth, weights, given = flattened(request.truth, options.get("weights"), given)

    def column(title: str, labels: Given) -> Column:
        if roles.sources and is_name(labels):
            return roles.take_other(labels)
        return _as_column(title, labels, roles)

    # What was named is taken first, then the ids, and then what is left can stand in.
    first = roles.sources[0] if roles.sources else None
    weight = None if weights is None else column("weights", weights)
    if isinstance(first, FileSource) and first.opened.is_table_of_counts:
        if truth is not None or wanted or given or weight or len(roles.sources) > 1:
            raise InputError(
                f"{first.title} is read as a contingency table, so other labels or weights would "
                "be ignored.",
                f"Give only that file, or leave out {option('matrix')}.",
            )
        truth = "class"
        wanted = ["cluster"]
        weight = roles.take_other("count")
    is_sample = options.get("sample") == "within_clusters" and not by_order
    if is_sample and sheets.is_sheet(roles, truth, bool(given)):
        truth = CLASS
        sheets.take_ids(roles)
    per = tuple(column("the column that divides the rows", labels) for labels in request.per)
    if first is None or not (truth is None or is_name(truth)):
        truth = _as_column(request.roles[0], truth, roles)
        roles.labels.append(truth)
    elif truth is not None:
        truth = roles.take_label(first, first.find(truth))
    if request.may_lack_preds and first:
        wanted = [x for x in wanted if position(x) or named(first.names, x, glob=True)] or wanted
    found = [x for name in wanted for x in roles.take_preds(name, glob=request.many)]
    preds = {name: _named_pred(name, labels, roles) for name, labels in given.items()}
    truth_parts = tuple(
        roles.take_label(roles.sources[0], roles.sources[0].find(x)) for x in request.truth_parts
    )
    pred_parts = tuple(roles.take_preds(name, glob=False)[0] for name in request.pred_parts)
    if len(roles.sources) > 1:
        id_columns.find_ids(roles, by_order)
    elif (
        first
        and first not in roles.ids
        and not by_order
        and any(map(_has_ids, [request.truth, *given.values()]))
    ):
        roles.take_ids(first, id_columns.id_of_two_columns(roles, first))
    if first and truth is None:
        truth = roles.take_only(first, request.roles[0])
    if not given and not request.is_truth_only:
        preds = _clusterings(found, truth, roles, request)

    plan = Plan(truth, preds, weight, per, {}, False, roles.passed_over, truth_parts, pred_parts)
    own_weights = weight.source if weight and isinstance(weight.source, Container) else None
    if is_sample:
        sheets.number_bare_labels(plan, roles)
    ids, joined = pairing.pair(plan.sources, roles.ids, by_order, own_weights)
    plan = replace(plan, ids=ids, joined=joined, exact_ids=options.get("exact_ids", False))
    checks.check_arguments(plan, roles.sources)
    checks.check_labels(plan)
    if len(plan.sources) > 1 and not joined:
        return _reread(plan, pairing.agreeing_readings(plan.sources))
    return plan


def is_name(value: object) -> bool:
    return isinstance(value, str | int)


def _has_ids(labels: Given) -> bool:
    return isinstance(labels, Links | Source | Mapping)


def _with_files_as_data(request: Request) -> Request:
    """With no `data`, a path or `read(...)` can stand where labels do."""
    truth = request.truth
    preds = request.preds
    options = request.options
    if (data := options.get("data")) is not None:
        is_file = _is_path(truth) and os.path.exists(
            truth.path if isinstance(truth, File) else truth
        )
        if (
            is_file
            and options.get("sample") == "within_clusters"
            and not isinstance(data, list | tuple)
        ):
            return replace(
                request, truth=None, options=options | {"data": [truth, cast(Input, data)]}
            )
        return request
    if request.many and isinstance(preds, Mapping) and any(map(_is_path, preds.values())):
        raise InputError(
            "A clustering in a file is named after its file, so files cannot be given in a dict.",
            "Give them as a list.",
        )
    files = list(preds) if request.many and isinstance(preds, list | tuple) else [preds]
    are_paths = bool(files) and all(map(_is_path, files))
    if _is_path(truth) and are_paths:
        return replace(request, truth=None, preds=None, options=options | {"data": [truth, *files]})
    if _is_path(truth):
        return replace(request, truth=None, options=options | {"data": truth})
    if are_paths and len(files) == 1:
        return replace(request, preds=None, options=options | {"data": files})
    return request


def _is_path(value: object) -> bool:
    """A bare word is more likely to be the name of a column, whose `data` was forgotten."""
    if isinstance(value, str):
        return os.path.exists(value) or re.search(r"\.[a-zA-Z]\w*$|/", value) is not None
    return names_file(value)


def _with_parts(request: Request) -> Request:
    """Beside `data`, a short list of distinct texts names the columns of one label."""

    def names_columns(value: Given) -> bool:
        is_short = isinstance(value, list | tuple) and 0 < len(value) <= MOST_PARTS
        return is_short and all(type(x) is str for x in value) and len(set(value)) == len(value)

    if request.options.get("data") is None:
        return request
    if names_columns(request.truth):
        request = replace(request, truth=request.truth[0], truth_parts=request.truth[1:])
    if not request.many and names_columns(request.preds):
        request = replace(request, preds=request.preds[0], pred_parts=request.preds[1:])
    return request


def _split_preds(request: Request) -> tuple[list[ColumnName], dict[str, Given]]:
    """The names and globs that are asked for, or else the clusterings that are given by name."""
    preds = request.preds
    has_data = request.options.get("data") is not None
    if request.is_truth_only:
        return [], {}
    if has_data and (preds is None or is_name(preds)):
        return as_list(preds), {}
    if not request.many:
        return [], {request.roles[1]: preds}
    is_index = library(preds) == "pandas" and not hasattr(preds, "index")  # as in df.columns[1:]
    is_listing = isinstance(preds, Iterable) and not (isinstance(preds, Mapping) or library(preds))
    preds = as_list(preds) if is_index or is_listing else preds
    if has_data and isinstance(preds, list) and all(map(is_name, preds)):
        return preds, {}
    if isinstance(preds, Mapping):
        named = list(preds.items())
    elif hasattr(preds, "columns"):
        named = [(name, preds[name]) for name in getattr(preds, "column_names", preds.columns)]
    elif isinstance(preds, list | tuple) and not any(x is None or is_name(x) for x in preds):
        named = list(enumerate(preds))
    else:
        raise InputError(
            "Give the clusterings as a dict of name to labels, or as column names with "
            f"{option('data')}."
        )
    given = {str(name): labels for name, labels in named}
    if len(given) < len(named):
        raise InputError(
            "Two clusterings have names that read the same, as 1 and '1' do.",
            "Give each clustering a different name.",
        )
    if not given:
        raise InputError("There are no clusterings to compare.")
    return [], given


def _open_data(request: Request, wanted: list[ColumnName], space: Workspace) -> Roles:
    options = request.options
    keyword = option("data")
    data = options.get("data")
    ids = as_list(options.get("id"))
    if data is None:
        if ids:
            raise InputError(
                f"{option('id')} names a column, but no frame or file was given in {keyword}."
            )
        return Roles([])
    inputs = list(data) if isinstance(data, list | tuple) else [data]
    if not inputs or (len(inputs) > 2 and not request.many):
        raise InputError(
            f"{keyword} takes one input, or a list of two: the ground truth and then the "
            "clustering.",
            "To score several clusterings, use compare.",
        )
    if sum(getattr(x, "path", x) == "-" for x in inputs if names_file(x)) > 1:
        raise InputError("Standard input can be read only once.")
    truths = [request.truth] if is_name(request.truth) else []
    if len(inputs) == 1:
        others = [x for x in (options.get("weights"), *request.per) if is_name(x)]
        asked = [truths + wanted + others]
        titles = ["the frame"]
    else:
        asked = [truths] + [wanted] * (len(inputs) - 1)
        titles = ["the truth frame", *(f"prediction frame {n}" for n in range(1, len(inputs)))]
        if len(inputs) == 2:
            titles[1] = "the prediction frame"
    typed = [x for key in ("ignore", "noise") for x in as_list(options.get(key)) if x is not UNSET]
    sources: list[Source] = []
    places = []
    for data, title, names in zip(inputs, titles, asked, strict=True):
        own = list(data.id) if isinstance(data, File) and data.id else ids
        if options.get("sample") == "within_clusters" and names_file(data) and not sources:
            file = data if isinstance(data, File) else read(cast(str, data))
            data = replace(file, has_guarded_ids=True)
        source = open_source(data, title, [*names, *own], space, typed)
        if isinstance(source, FileSource) and source.file.links:
            if names:
                raise InputError(
                    f"{source.title} is read as links, so its column {quoted(names[0])} would be "
                    "ignored.",
                    "If every row is a match, name only the two columns of ids.",
                    "If the column holds scores, use sweep to choose a threshold.",
                )
            source = LinkedIds(links_in_file(source))
        elif isinstance(source, FileSource) and not (
            wanted if sources or len(inputs) == 1 else names
        ):
            source = with_most_likely(source)
        sources.append(source)
        places.append(source.own_ids or [source.find(name) for name in own])
    roles = Roles(_whole_arrays(sources) if not any(asked) and not request.many else sources)
    for source, own_places in zip(roles.sources, places, strict=True):
        roles.take_ids(source, own_places)
    return roles


def _whole_arrays(sources: list[Source]) -> list[Source]:
    """Two saved arrays of one shape are label maps, and are scored item by item."""
    arrays = [x.opened.array for x in sources if isinstance(x, FileSource)]
    if len(sources) != 2 or len(arrays) != 2 or any(x is None or x.ndim < 2 for x in arrays):
        return sources
    truth, _, pred = flattened(arrays[0], None, {"": arrays[1]})
    if truth.ndim > 1:
        return sources
    files = (x for x in sources if isinstance(x, FileSource))
    return [FileSource(x.opened.of_array(y)) for x, y in zip(files, (truth, pred[""]), strict=True)]


def _as_column(title: str, labels: Given, roles: Roles) -> Column:
    if isinstance(labels, Judged):
        raise InputError(
            f"The argument {quoted(title)} needs a label for each item, but was given judged "
            "pairs.",
            "Judged pairs can only be the ground truth in evaluate, compare and sweep.",
        )
    if isinstance(labels, Links):
        labels = LinkedIds(labels)
    if isinstance(labels, Source):
        roles.take_ids(labels, labels.own_ids)
        return Column(labels, len(labels.names) - 1)
    if len(roles.sources) > 1:
        raise InputError(
            f"{option('data')} has several inputs, so please name the column of labels in each."
        )
    return Column(container_of(title, labels), 0)


def _named_pred(name: str, labels: Given, roles: Roles) -> Column:
    if roles.sources and is_name(labels):
        return roles.take_preds(labels, glob=False)[0]
    return _as_column(name, labels, roles)


def _clusterings(
    found: list[Column], truth: Column, roles: Roles, request: Request
) -> dict[str, Column]:
    """The columns that were asked for; or else the only one there is, or all that there are."""
    for source in roles.pred_sources:
        is_named = request.preds is not None or any(x.source is source for x in found)
        if not is_named and request.many:
            found += roles.take_every_clustering(source, truth)
        elif not is_named:
            found.append(roles.take_only(source, request.roles[1]))
        if not any(column.source is source for column in found):
            raise InputError(
                f"No column of {source.title} looks like a clustering.",
                listing(source.names),
                f"Name the columns to score with {option('pred')}."
                if FLAGS.get()
                else "Name the columns to score.",
            )
    found = sorted(dict.fromkeys(found), key=lambda x: roles.sources.index(x.source))
    return dict(zip(candidate_names(found, roles.sources), found, strict=True))


def _reread(plan: Plan, others: Mapping[Source, Source]) -> Plan:
    def moved(column: Column) -> Column:
        return Column(others.get(column.source, column.source), column.place)

    preds = {name: moved(column) for name, column in plan.preds.items()}
    weight = plan.weight and moved(plan.weight)
    per = tuple(map(moved, plan.per))
    return replace(plan, truth=moved(plan.truth), preds=preds, weight=weight, per=per)


def as_columns(given: Given, options: Options) -> list[Given]:
    """An argument that is one column, as labels or by name, or a list of distinct names."""
    if given is None:
        return []
    are_names = (
        isinstance(given, list | tuple) and len(given) <= MOST_PARTS and all(map(is_name, given))
    )
    return (
        list(given)
        if are_names and len(set(given)) == len(given) and options.get("data") is not None
        else [given]
    )
