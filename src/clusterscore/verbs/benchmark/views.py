"""What a study says: its verdict, its screen, its picture, its page and its table for a paper."""

from dataclasses import astuple, replace

import numpy as np

from clusterscore.display import paper
from clusterscore.display.figures import Dot, Dots, Figure
from clusterscore.display.strings import amount, listed, shortened
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import counted, number, quoted
from clusterscore.measures.catalogue import MEASURES
from clusterscore.rules.rows import Coverage
from clusterscore.stats.verdicts import FEWEST_DATASETS
from clusterscore.verbs import presenting
from clusterscore.verbs.benchmark.study import Study
from clusterscore.verbs.evaluate import views as report_views
from clusterscore.verbs.evaluate.views import FATES, PURITY, heading_of

PRINTED, PLOTTED, LISTED, POINTS = 25, 30, 2_000, 200  # methods; rows on a page; points in a row


@presenting.summary.register(Study)
def summary(study: Study) -> str:
    best, *others = study.methods
    datasets = len(study.datasets)
    title = MEASURES[study.by].title
    if not others:
        return (
            f"{best.name} has a mean {title} of {number(best.mean)} over "
            f"{counted(datasets, 'dataset')}."
        )
    text = f"{best.name} is best by mean {title}, at {number(best.mean)}"
    if equal := [x.name for x in others if x.mean == best.mean]:
        text = (
            f"{listed([best.name, *equal])} have exactly the same mean {title}, {number(best.mean)}"
        )
    elif datasets > 1:
        text += f", and wins {best.wins:,} of {datasets:,} datasets"
    tied, worse = (
        [x.name for x in others if x.tied is verdict and x.name not in equal]
        for verdict in (True, False)
    )
    verdicts = [
        f"{listed(names, 2)} {'is' if len(names) == 1 else 'are'} {what}"
        for names, what in ((tied, "tied with it"), (worse, "worse"))
        if names
    ]
    text += f". {'; '.join(verdicts)}." if verdicts else "."
    return f"{text} {_what_it_covers(study)}"


def _what_it_covers(study: Study) -> str:
    datasets = len(study.datasets)
    has_seeds = study._run_counts.min() > 1
    if datasets >= FEWEST_DATASETS:
        runs = "" if has_seeds else " A method with one run is judged on that seed alone."
        return f"This covers the choice of datasets, if they are independent and like yours.{runs}"
    too_few = f"With under {FEWEST_DATASETS} datasets, nothing can be said of others."
    if study._run_counts.max() == 1:
        return f"{too_few} With one run each, seeds are not covered either, so no tie is judged."
    undecided = [x.name for x in study.methods[1:] if x.tied is None]
    rest = (
        f" For {listed(undecided, 2)}, the datasets disagree or there is only one run."
        if undecided
        else ""
    )
    return f"{too_few} This covers seeds, judged within each dataset.{rest}"


def _marks(study: Study) -> list[paper.Mark]:
    best, *others = study.methods
    return ["best", *("tied" if x.tied or x.mean == best.mean else "" for x in others)]


def _grid(study: Study, top: int | None) -> Grid:
    title = MEASURES[study.by].title
    extra = [x for x in study.show if x not in (study.by, "purity")]
    has_runs = any(x.stability is not None for x in study.methods)
    k, *scores = (study[x].mean(axis=1) for x in ("k", "purity", "chance", *extra))
    rows = []
    for i, x in enumerate(study.methods[:top]):
        row = [x.name, number(x.mean), number(x.median), f"{x.wins:,}", amount(round(k[i], 1))]
        row += [number(means[i]) for means in scores]
        rows.append([*row, number(x.stability)] if has_runs else row)
    columns = [
        Heading("", align="left"),
        Heading(
            f"mean {title}",
            f"Over the datasets, of the mean over runs. {MEASURES[study.by].meaning}",
        ),
        Heading("median", "Over the datasets.", spare=True),
        Heading("wins", "The datasets on which no method is better."),
        Heading("k", "The mean number of clusters."),
        *PURITY,
        *map(heading_of, extra),
        *(
            [Heading("stability", "The mean ARI between two of its runs.", spare=True)]
            if has_runs
            else []
        ),
    ]
    hidden = len(study._names) - len(rows)
    return Grid(
        columns,
        rows,
        _marks(study)[:top],
        caption=f"{counted(hidden, 'more method')} left out." if hidden else "",
    )


def _details(study: Study) -> list[str]:
    tables = [x for batch in study._batches for x in next(iter(batch.runs[study.best].values()))]
    rules = tables[0].rules
    first = tables[0]
    origin = study._batches[0].origin
    rows = Coverage(*np.sum([astuple(rules.coverage(x.census)) for x in tables], axis=0).tolist())
    lines = [f"The truth is {quoted(origin.truth)}."] if origin.truth else []
    lines += report_views.rows_left_out(rows, first.census.unit, rules.ignore)
    if rules.unassigned in ("cluster", "singletons"):
        lines.append(f"Unassigned rows are scored as {FATES[rules.unassigned]}.")
    if first.weights_are:
        lines.append(
            f"Weights are {first.weights_are}."
            + (" Chance is sampled." if first.summary.items else "")
        )
    return [" ".join(lines)] if lines else []


@presenting.view.register(Study)
def view(study: Study, everything: bool, top: int | None) -> View:
    fewest = int(study._run_counts.min())
    most = int(study._run_counts.max())
    runs = counted(most, "run") if fewest == most else f"{fewest:,} to {most:,} runs"
    headline = (
        f"{counted(len(study._names), 'method')} on {counted(len(study.datasets), 'dataset')}, "
        f"{runs} each, ranked by {MEASURES[study.by].title}"
    )
    grids = [_grid(study, top if top is not None or everything else PRINTED)]
    grids += [_by_dataset(study, None)] if everything else []
    return View(headline, _details(study), grids, study.summary(), [x.message for x in study.notes])


def _marks_within(study: Study) -> list[list[paper.Mark]]:
    """For each method and dataset."""
    is_best = study._gains == study._gains.max(axis=0)
    is_tied = study._worse_within(study._gains.argmax(axis=0)) == 0
    marks: list[list[paper.Mark]] = np.where(
        is_best, "best", np.where(is_tied, "tied", "")
    ).tolist()
    return marks


def _by_dataset(study: Study, most: int | None) -> Grid:
    """A row for each dataset and method, which suits any number of either."""
    scores = study[study.by]
    spreads = study._spreads(study.by)
    k = study["k"]
    marks = _marks_within(study)
    has_runs = study._run_counts.max() > 1
    names = shortened(study._names, 100)
    places = [
        (i, d)
        for d in range(len(study.datasets))[:most]
        for i in np.argsort(-study._gains[:, d], kind="stable")
    ][:most]
    rows = []
    for i, d in places:
        spread = [number(None if np.isnan(spreads[i, d]) else spreads[i, d])] if has_runs else []
        rows.append(
            [
                f"{study.datasets[d]}: {names[i]}",
                number(scores[i, d]),
                *spread,
                amount(round(k[i, d], 1)),
            ]
        )
    columns = [Heading("dataset and method", align="left"), heading_of(study.by)]
    columns += [Heading("sd", "The standard deviation over the runs.")] if has_runs else []
    hidden = scores.size - len(rows)
    caption = f"{hidden:,} more rows are left out." if hidden else ""
    return Grid(
        [*columns, Heading("k", "The mean number of clusters.")],
        rows,
        [marks[i][d] for i, d in places],
        caption=caption,
    )


def dots(study: Study, top: int | None) -> Dots:
    rows = []
    by_run = len(study.datasets) == 1
    for method, scores, mark in zip(
        study.methods[: top or PLOTTED], study[study.by], _marks(study), strict=False
    ):
        points = np.sort(study._runs(study.by, method.name)[0].ravel() if by_run else scores)
        points = points[
            np.linspace(0, len(points) - 1, min(len(points), POINTS)).round().astype(int)
        ]
        rows.append(Dot(method.name, method.mean, bool(mark), points=points.tolist()))
    each = (
        "run"
        if by_run
        else "dataset"
        if len(study.datasets) <= POINTS
        else f"of {POINTS} quantiles of the datasets"
    )
    title = "Filled: the best and its ties"
    if hidden := len(study._names) - len(rows):
        title += f" ({hidden:,} more not shown)"
    axis = f"{MEASURES[study.by].title}: the mean, and a stroke for each {each}"
    return Dots(title, f"Each method's mean score, with a stroke for each {each}.", axis, rows)


@presenting.sections.register(Study)
def sections(study: Study, top: int | None) -> list[Section]:
    text = "On each dataset, the best comes first. A tie there is judged from the runs alone."
    return [
        Section("Methods", grid=_grid(study, LISTED), figures=[dots(study, top)]),
        Section("Each dataset", [text], _by_dataset(study, LISTED)),
    ]


@presenting.sheet.register(Study)
def sheet(study: Study, names: list[str]) -> paper.Sheet:
    """A block for each measure. Purity brings k and its chance level."""
    titles = {name: MEASURES[name].title for name in names}
    titles |= {"chance": "Purity by chance", "k": "k"} if "purity" in names else {}
    blocks = [paper.Block(title, _entries(study, name)) for name, title in titles.items()]
    caption = f"Bold is the best by {MEASURES[study.by].title}, and italic is tied with it at 95%."
    if study._run_counts.max() > 1:
        caption = f"Mean and standard deviation over runs. {caption}"
    columns = [*study.datasets, "Mean"] if len(study.datasets) > 1 else study.datasets
    return paper.Sheet("Method", columns, study._names, blocks, caption)


def _entries(study: Study, name: str) -> list[list[paper.Entry]]:
    """Only the measure that ranks is marked."""
    scores = study[name].tolist()
    spreads = study._spreads(name).tolist()
    is_count = name == "k"
    rows = []
    for i, (within, overall) in enumerate(zip(_marks_within(study), _marks(study), strict=True)):
        row = []
        for score, spread, mark in zip(scores[i], spreads[i], within, strict=True):
            row.append(paper.Entry(score, None if np.isnan(spread) else spread, mark, is_count))
        if len(row) > 1:
            row.append(paper.Entry(float(np.mean(scores[i])), None, overall, is_count))
        rows.append(row if name == study.by else [replace(entry, mark="") for entry in row])
    return rows


@presenting.figure.register(Study)
def figure(result: Study, kind: str, top: int | None) -> Figure:
    return dots(result, top)
