"""How a study is shown: its tables, its picture, its page and its table for a paper."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from clusterscore.display import paper
from clusterscore.display.figures import Dot, Dots, Figure
from clusterscore.display.strings import amount, shortened
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import counted, number
from clusterscore.measures.catalogue import MEASURES
from clusterscore.verbs import presenting, sheets
from clusterscore.verbs.benchmark import sentences
from clusterscore.verbs.benchmark.study import Parts, Study
from clusterscore.verbs.evaluate.views import PURITY, K, heading_of

PRINTED = 25  # methods or parts
PLOTTED = 30
LISTED = 2_000  # parts on a page
POINTS = 200  # in a row of the picture
WIDEST = 12  # columns of a table of methods by datasets, beyond which it is turned round


def _score(value: float | None) -> str:
    return number(None if value is None or math.isnan(value) else value)


def _count(value: float | None) -> str:
    return "-" if value is None or math.isnan(value) else amount(round(value, 1))


def _p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p)


def _ranking(study: Study, top: int | None, everything: bool) -> Grid:
    methods = study.methods
    by = heading_of(study.by)
    several = len(study.datasets) > 1
    columns = [(Heading("method", align="left"), [x.name for x in methods])]

    def add(
        heading: Heading,
        values: Iterable[float | None],
        spell: Callable[[float | None], str] = _score,
    ) -> None:
        columns.append((heading, [*map(spell, values)]))

    add(replace(by, title=f"mean {by.title}") if several else by, (x.mean for x in methods))
    if several and not study._generalises and not everything:
        for dataset, scores in zip(shortened(study.datasets, 12), study[study.by].T, strict=True):
            add(Heading(dataset, f"The mean {by.title} of its runs on this dataset."), scores)
    elif several:
        add(
            Heading("median", "The median over the datasets.", spare=True),
            (x.median for x in methods),
        )
        add(
            Heading("rank", "Its mean rank over the datasets.", spare=True),
            (x.rank for x in methods),
            _count,
        )
        add(
            Heading("wins", "The datasets on which no method is better."),
            (x.wins for x in methods),
            _count,
        )
        add(
            Heading("losses", "The datasets on which the best method beats it.", spare=True),
            (x.losses for x in methods),
            _count,
        )
    if everything:
        add(
            Heading("difference", "Its mean minus that of the best method.", spare=True),
            (x.difference for x in methods),
        )
    if any(x.p_value is not None for x in methods):
        add(
            Heading("p", "The p-value of the claim that this method is the best."),
            (x.p_value for x in methods),
            _p_value,
        )
    for name in study.show:
        if name not in (study.by, "purity"):
            add(heading_of(name), study.means(name))
    add(K, study.means("k"), _count)
    for heading, name in zip(PURITY, ("purity", "chance"), strict=True):
        add(heading, study.means(name))
    if any(x.stability is not None for x in methods):
        add(
            Heading("stability", "The mean ARI between two of its runs.", spare=True),
            (x.stability for x in methods),
        )
    headings, cells = zip(*columns, strict=True)
    rows = list(zip(*cells, strict=True))[:top]
    hidden = len(methods) - len(rows)
    caption = f"{counted(hidden, 'more method')} not shown." if hidden else ""
    return Grid(headings, rows, [x.verdict for x in methods[:top]], caption=caption)


def _by_dataset(study: Study) -> Grid:
    """Every method on every dataset. Many datasets run down the page, in place of the methods."""
    cells = np.vectorize(_score, otypes=[object])(study[study.by])
    cells[: study._ranked][study._gains == study._gains.max(axis=0)] += "*"
    methods = [method.name for method in study.methods]
    if len(study.datasets) > max(len(methods), WIDEST):
        rows = [[name, *row] for name, row in zip(study.datasets, cells.T.tolist(), strict=True)]
        columns = [Heading("dataset", align="left"), *map(Heading, methods)]
    else:
        rows = [[name, *row] for name, row in zip(methods, cells.tolist(), strict=True)]
        columns = [Heading("method", align="left"), *map(Heading, study.datasets)]
    caption = (
        f"Each entry is the mean {MEASURES[study.by].in_prose} of a method's runs. A star marks "
        "the best on each dataset."
    )
    return Grid(columns, rows, caption=caption)


@presenting.view.register(Study)
def view(study: Study, everything: bool, top: int | None) -> View:
    grids = [_ranking(study, top if top is not None or everything else PRINTED, everything)]
    if everything and len(study.datasets) > 1:
        grids.append(_by_dataset(study))
    return _view(study, grids)


def _view(study: Study, grids: list[Grid]) -> View:
    return View(
        sentences.headline(study),
        sentences.details(study),
        grids,
        study.summary(),
        [x.message for x in study.notes],
    )


def _each_part(study: Parts, top: int | None) -> Grid:
    names = list(dict.fromkeys(["purity", "chance", "ari", *study.show]))
    order = np.arange(len(study.datasets))
    if top is not None and top < len(order):
        order = np.argsort(study["ari"][0], kind="stable")[:top]
    n, k, *scores = (study[name][0] for name in ("n", "k", *names))
    rows = [
        [study.datasets[i], _count(n[i]), _count(k[i]), *(_score(x[i]) for x in scores)]
        for i in order.tolist()
    ]
    means = [_count(study.means("k")[0]), *(_score(study.means(name)[0]) for name in names)]
    rows.append(["(mean by size)" if study.average == "items" else "(mean)", "", *means])
    columns = [
        Heading("part", align="left"),
        Heading("items", "How many items were scored."),
        K,
        *PURITY,
        *map(heading_of, names[2:]),
    ]
    caption = ""
    if len(order) < len(study.datasets):
        caption = (
            f"Only the {len(order):,} parts with the lowest ARI are shown. The mean is over all "
            f"{len(study.datasets):,}."
        )
    return Grid(columns, rows, caption=caption)


@presenting.view.register(Parts)
def parts_view(study: Parts, everything: bool, top: int | None) -> View:
    return _view(study, [_each_part(study, top if top is not None or everything else PRINTED)])


@presenting.figure.register(Study)
def figure(study: Study, kind: str, top: int | None) -> Figure:
    by_run = len(study.datasets) == 1
    rows = []
    for method, scores in zip(
        study.methods[: min(top or PLOTTED, study._ranked)], study[study.by], strict=False
    ):
        points = study._board.runs(study.by, method.name)[0].ravel() if by_run else scores
        points = np.sort(points[~np.isnan(points)])
        points = points[
            np.linspace(0, len(points) - 1, min(len(points), POINTS)).round().astype(int)
        ]
        rows.append(Dot(method.name, method.mean or 0, method.verdict, points=points.tolist()))
    each = "part" if isinstance(study, Parts) else "dataset"
    if by_run:
        each = "run"
    elif len(study.datasets) > POINTS:
        each = f"of {POINTS} quantiles"
    title = MEASURES[study.by].title
    if hidden := len(study.methods) - len(rows):
        title += f" ({counted(hidden, 'more method')} not shown)"
    axis = f"The dot is the mean, and there is a stroke for each {each}"
    return Dots(title, "Each method's mean score, and how much its scores vary.", axis, rows)


@presenting.sections.register(Study)
def sections(study: Study, top: int | None) -> list[Section]:
    found = [
        Section(
            "Ranking", grid=_ranking(study, None, True), figures=[figure(study, "ranking", top)]
        )
    ]
    if len(study.datasets) > 1:
        found.append(Section("Methods by datasets", grid=_by_dataset(study)))
    return found


@presenting.sections.register(Parts)
def parts_sections(study: Parts, top: int | None) -> list[Section]:
    return [
        Section("Parts", grid=_each_part(study, LISTED), figures=[figure(study, "ranking", top)])
    ]


@presenting.sheet.register(Study)
def sheet(study: Study, names: list[str], wide: bool, style: paper.Style) -> paper.Sheet:
    datasets = [*study.datasets, "Mean"] if len(study.datasets) > 1 else study.datasets
    titles = [*map(sheets.title_of, names)]
    by_measure = [_columns(study, name, wide, style) for name in names]
    if wide:
        columns = [column for of_dataset in zip(*by_measure, strict=True) for column in of_dataset]
        blocks = [paper.Block("", list(zip(*columns, strict=True)))]
    else:
        blocks = [
            paper.Block(title, list(zip(*own, strict=True)))
            for title, own in zip(titles, by_measure, strict=True)
        ]
    caption = sheets.caption(blocks, style, f"in mean {MEASURES[study.by].in_prose}")
    if study.average == "items" and len(datasets) > 1:
        caption = f"The mean weights each dataset by its size. {caption}"
    methods = [method.name for method in study.methods]
    if wide:
        return paper.Sheet(
            "Method", titles * len(datasets), methods, blocks, caption, style, datasets
        )
    return paper.Sheet("Method", datasets, methods, blocks, caption, style)


def _columns(study: Study, name: str, wide: bool, style: paper.Style) -> list[list[paper.Entry]]:
    """One measure's column for each dataset, and then for the mean. The last holds the verdicts."""
    places = sheets.places_for(name, study.by, wide, has_equal_k=len(set(study._range_of_k)) == 1)
    columns = []
    for scores, spreads in zip(
        study[name].T.tolist(), study._board.spreads(name).T.tolist(), strict=True
    ):
        column = sheets.column_of(name, scores, style, places, study._ranked)
        columns.append(
            [replace(entry, spread=spread) for entry, spread in zip(column, spreads, strict=True)]
        )
    if len(columns) > 1:
        columns.append(
            sheets.column_of(name, study.means(name).tolist(), style, places, study._ranked)
        )
    if name == study.by and study._ranked > 1:
        columns[-1] = [
            replace(entry, verdict=x.verdict)
            for entry, x in zip(columns[-1], study.methods, strict=True)
        ]
    return columns
