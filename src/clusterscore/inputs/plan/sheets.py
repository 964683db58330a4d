"""How a sheet from `to_label` pairs with the clustering that it was drawn from."""

from dataclasses import replace

from clusterscore.files.columns import named
from clusterscore.inputs.options import Given
from clusterscore.inputs.plan.pairing import has_own_index
from clusterscore.inputs.plan.plan import CLASS, INDEX, ROW, Plan
from clusterscore.inputs.plan.roles import UNNAMED, Roles
from clusterscore.inputs.sources.file_source import ROW_NUMBER, FileSource
from clusterscore.inputs.sources.source import Container


def is_sheet(roles: Roles, truth: Given, has_other_labels: bool) -> bool:
    is_apart = len(roles.sources) > 1 or (len(roles.sources) == 1 and has_other_labels)
    names_class = truth is None or (isinstance(truth, str) and truth == CLASS)
    return is_apart and names_class and CLASS in roles.sources[0].names[1:]


def take_ids(roles: Roles) -> None:
    """A sheet's ids stand before its class. They may be positions, or a file's row names."""
    sheet, *others = roles.sources
    if sheet not in roles.ids:
        roles.take_ids(sheet, range(sheet.names.index(CLASS)))
    titles = [str(sheet.names[key.place]) for key in roles.ids[sheet]]
    for source in others:
        if (
            source in roles.ids
            or not isinstance(source, FileSource)
            or named(source.names, titles[0])
        ):
            continue
        if titles == [ROW] and source.file.number_from is None:
            source.file = replace(source.file, number_from=0)
        elif titles == ["id"] and source.names[0] in UNNAMED:
            roles.take_ids(source, [0])


def number_bare_labels(plan: Plan, roles: Roles) -> None:
    """`to_label` gives positions for the ids of a bare array, so a sample's ids refer to those."""
    truth = plan.truth.source
    pred = plan.columns[1].source
    if not isinstance(pred, Container) or has_own_index(pred) or isinstance(pred.index, list):
        return
    if isinstance(truth.index, list):
        roles.take_ids(truth, [INDEX])
    elif [truth.names[key.place] for key in roles.ids.get(truth, ())] not in ([ROW], ["id"]):
        return
    roles.take_ids(pred, [ROW_NUMBER])
