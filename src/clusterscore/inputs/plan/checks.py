"""What a plan must pass before any row is counted. The executors check the join."""

from collections.abc import Sequence

from clusterscore.errors import InputError, option, quoted
from clusterscore.inputs.plan.plan import Plan
from clusterscore.inputs.sources.file_source import ROW_NUMBER, FileSource
from clusterscore.inputs.sources.judged import JudgedIds
from clusterscore.inputs.sources.links import LinkedIds
from clusterscore.inputs.sources.source import Source
from clusterscore.rules import plausible


def check_labels(plan: Plan) -> None:
    """A file's cells are all text, so nothing else stops a misread column from being scored."""
    columns = [plan.truth, *plan.preds.values()]
    for source in plan.sources:
        if not isinstance(source, FileSource) or source.own_ids or source.file.similar == "keep":
            continue
        places = [column.place for column in columns if column.source is source]
        is_one_column = len(source.names) == 1
        for place, cells in zip(places, source.head(places), strict=True):
            title = f"The column {quoted(source.names[place])} of {source.title}"
            if is_one_column:
                title = source.title
            plausible.check(
                cells, title, is_one_column and source.opened.is_text and not source.file.sep
            )


def check_arguments(plan: Plan, given: Sequence[Source]) -> None:
    """Refuse what the user passed if it would play no part. `given` are the sources in `data`."""
    for source in given:
        if source not in plan.sources:
            raise InputError(
                f"{option('data')} would be ignored, because you passed the labels themselves.",
                f"Either leave out {option('data')}, or pass the names of columns of "
                f"{source.title} instead of labels.",
            )
    for source in plan.sources:
        if isinstance(source, FileSource) and source.opened.per is not None and not plan.per:
            name = source.names[source.opened.per]
            raise InputError(
                f"{source.title} holds several samples, and the same label means different things "
                "in different samples.",
                f"To score each sample separately, use {option('per', name)}.",
            )
        if isinstance(source, LinkedIds) and source.has_unused_scores:
            raise InputError(
                f"The scores of {source.title} would be ignored, and every link would count as a "
                "match.",
                "To choose a threshold, pass the links to sweep as the clustering.",
                "If every link is a match, leave out the scores.",
            )
    truth = plan.truth.source
    if isinstance(truth, JudgedIds):
        truth.judged.matches.refuse_chains()
    elif isinstance(truth, LinkedIds):
        truth.links.refuse_chains()
    _check_reading(plan, [source for source in given if isinstance(source, FileSource)])


def _check_reading(plan: Plan, files: Sequence[FileSource]) -> None:
    """The command gives each option to every file, so one file that uses it is enough."""
    if len(files) < len(plan.sources) and any(isinstance(x, LinkedIds) for x in plan.sources):
        return  # the file of links may be the one that used it
    numbered = [keys[0].source for keys in plan.ids.values() if keys[0].place == ROW_NUMBER]
    text = [source for source in files if source.opened.is_text]
    needs = {
        "sheet": (any(source.opened.has_sheets for source in files), "no input is a workbook"),
        "sep": (bool(text), "no input is a text file"),
        "encoding": (bool(text), "no input is a text file"),
        "strip_id": (bool(plan.ids), "no ids are used"),
        "tables": (False, "no input is read as pairs of ids"),
        "number_from": (bool(numbered), "no file's rows are paired by their numbers"),
    }
    for name, (is_used, reason) in needs.items():
        if not is_used and any(getattr(source.file, name) is not None for source in files):
            raise InputError(f"{option(name)} would be ignored, because {reason}.", "Leave it out.")
