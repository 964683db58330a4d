"""The kind of report that suits a dataset's ground truth."""

from clusterscore.errors import InputError, option
from clusterscore.inputs.dataset import Dataset
from clusterscore.inputs.options import Given, Options
from clusterscore.inputs.sources.judged import Judged, JudgedIds
from clusterscore.rules.rows import UNSET
from clusterscore.rules.selection import Selection
from clusterscore.verbs.evaluate.from_pairs import JudgedReport
from clusterscore.verbs.evaluate.report import Report, report_of
from clusterscore.verbs.evaluate.segments import segments_of


def as_truth(truth: Given, options: Options) -> Given:
    """Judged pairs as a source that a plan can take. Any other ground truth stays as it is."""
    if not isinstance(truth, Judged):
        return truth
    for name in "weights", "sample", "ignore":
        if options.get(name) is not None and options.get(name) is not UNSET:
            raise InputError(
                f"{option(name)} would be ignored, because the ground truth is judged pairs.",
                "Leave it out.",
            )
    return JudgedIds(truth)


def report_on(dataset: Dataset, pred: int = 0) -> Report:
    truth = dataset.plan.truth.source
    if isinstance(truth, JudgedIds):
        return JudgedReport.of(
            truth.judged, dataset.rows([pred]), dataset.rules, dataset.origin(pred)
        )
    return report_of(dataset.selection(pred), dataset.origin(pred))


def report_with_segments(dataset: Dataset) -> Report:
    if dataset.rules.estimates or isinstance(dataset.plan.truth.source, JudgedIds):
        raise InputError(
            f"{option('segments')} needs each scored item's class, so it cannot be used with an "
            "estimate or with judged pairs.",
            f"Leave it out, or score only the labelled rows with {option('sample', 'rows')}.",
        )
    rows = dataset.rows([0])
    selection = Selection.of(rows.table(), dataset.rules)
    report = report_of(selection, dataset.origin())
    report.segments = segments_of(rows, selection)
    return report
