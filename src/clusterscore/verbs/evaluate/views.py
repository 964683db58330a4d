"""How a report is shown: its tables, its pictures and its page."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from clusterscore.display.figures import Figure
from clusterscore.display.strings import amount, shortened
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import counted, examples, number
from clusterscore.measures.catalogue import MEASURES
from clusterscore.rules.rows import Policy
from clusterscore.stats import class_sample
from clusterscore.stats.interval import OF_ITEMS, limits
from clusterscore.table.worst import Fault
from clusterscore.verbs import presenting
from clusterscore.verbs.details import FATES, what_was_read
from clusterscore.verbs.evaluate import figures, group_views, segment_views, sentences
from clusterscore.verbs.evaluate.complete import CompleteReport
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.notes import Note

MAIN = [
    "purity",
    "inverse_purity",
    "matched_accuracy",
    "homogeneity",
    "completeness",
    "nmi",
    "ami",
    "ari",
]
FOR_TINY_CLASSES = [*class_sample.NAMES, "purity"]
WITH_INTERVALS = ("purity", "inverse_purity", "ari")
FULL_TITLES = {
    "matched_accuracy": "Accuracy (best one-to-one match)",
    "nmi": "NMI (V-measure)",
    "ami": "Adjusted mutual information (AMI)",
    "ari": "Adjusted Rand index (ARI)",
}
MOST_MATCHED = 100  # clusters or classes, for accuracy to be shown unasked
MOST_TABULATED = 15  # clusters or classes, for the contingency table to be printed
TOP = 5  # groups that are printed
LISTED = 2_000  # groups on a page
LISTED_PARTS = 25_000
ZERO = "0    "  # an exact 0, under the units of 0.000

SCORE = Heading("score", "For nearly every measure, 1 is a perfect score.")
CHANCE = Heading("chance", "The mean score of random clusters of the same sizes.")

INTERVAL = Heading(
    "95% confidence interval",
    OF_ITEMS,
    "left",
)
K = Heading("k", "The number of clusters.")
PURITY = [
    Heading("Purity", MEASURES["purity"].meaning),
    Heading("by chance", "The purity of random clusters of the same sizes."),
]


def chance_cell(chance: float | None) -> str:
    if chance is None:
        return ""
    return ZERO if chance == 0 else number(chance)


@presenting.figure.register(CompleteReport)
def figure(report: Report, kind: str, top: int | None, order: str = "match") -> Figure:
    levels = f"chance {number(report.chance('purity'))}, floor {number(report.floor)}"
    title = f"Purity {number(report.purity)} at k = {report.k:,} ({levels})"
    picture = figures.heat_map if kind == "table" else figures.make_up
    return picture(report._selection.scored, title, top, order)


def heading_of(name: str, spare: bool = False) -> Heading:
    return Heading(MEASURES[name].title, MEASURES[name].meaning, spare=spare)


def view_of(report: Report, grids: list[Grid], more_notes: Sequence[Note] = ()) -> View:
    details = what_was_read(report.origin) + sentences.rules_applied(report)
    messages = [note.message for note in (*report.notes, *more_notes)]
    return View(sentences.headline(report), details, grids, report.summary(), messages)


@presenting.view.register(CompleteReport)
def view(report: Report, everything: bool, top: int | None) -> View:
    scores, costly = score_grid(report, everything)
    grids = [scores]
    if report.segments:
        grids.append(segment_views.grid(report, top if top is not None or everything else TOP))
    if top is None and (table := _contingency_table(report)):
        return view_of(report, [*grids, table], costly)
    top = TOP if top is None else top
    grids += group_views.worst(report, "Most mixed clusters", "mixed", top)
    grids += group_views.worst(report, *_classes_fault(report), top)
    return view_of(report, grids, costly)


def _classes_fault(report: Report) -> tuple[str, Fault]:
    if report._selection.summary.has_tiny_classes:
        return "Most split classes", "split"
    return "Worst matched classes", "unmatched"


def _contingency_table(report: Report) -> Grid | None:
    """Classes by clusters, if it fits a terminal."""
    has_singletons = (
        report._selection.rules.unassigned == "singletons" and report.coverage.unassigned
    )
    if max(report.k, report.n_classes) > MOST_TABULATED or has_singletons:
        return None
    picture = figures.heat_map(report._selection.scored, "", None, "match")
    names = shortened(picture.classes, 30)
    rows = [
        [label, *(amount(x) if x else "." for x in row)]
        for label, row in zip(names, picture.amounts.tolist(), strict=True)
    ]
    titles = ["class \\ cluster", *picture.clusters]
    widths = [max(map(len, column)) + 2 for column in zip(titles, *rows, strict=True)]
    return (
        Grid([Heading(titles[0], align="left"), *map(Heading, titles[1:])], rows)
        if sum(widths) <= 80
        else None
    )


def score_grid(report: Report, everything: bool, title: str = "measure") -> tuple[Grid, list[Note]]:
    is_about_pairs = report._selection.summary.has_tiny_classes and not everything
    costly: list[Note] = []
    if everything:
        scores, costly = report._all_scores()
    else:
        is_small = max(report.k, report.n_classes) <= MOST_MATCHED
        usual = FOR_TINY_CLASSES if is_about_pairs else MAIN
        scores = {name: report[name] for name in usual if is_small or name != "matched_accuracy"}
    rows = []
    for name, score in scores.items():
        interval = report.interval(name) if everything or name in WITH_INTERVALS else None
        full_title = FULL_TITLES.get(name, MEASURES[name].title)
        rows.append([full_title, number(score), chance_cell(report.chance(name)), limits(interval)])
    grid = Grid([Heading(title, align="left"), SCORE, CHANCE, INTERVAL], rows)
    if is_about_pairs:
        caption = (
            f"At k = {report.k:,}, random clusters would have a purity of "
            f"{number(report.chance())}, and one big cluster {number(report.floor)} (the floor)."
        )
        grid = replace(grid, caption=caption)
        if number(report.chance("pair_f1")) == number(0):
            grid = grid.without(CHANCE)
    return grid if any(row[-1] for row in rows) else grid.without(INTERVAL), costly


@presenting.sections.register(CompleteReport)
def sections(report: Report, top: int | None) -> list[Section]:
    found = [Section("Scores", grid=score_grid(report, False)[0])]
    if report.segments:
        found.append(Section("Segments", grid=segment_views.grid(report, None)))
    if report._selection.has_all_cells:
        found.append(
            Section(
                "Pictures",
                figures=[figure(report, kind, top or None) for kind in ("table", "clusters")],
            )
        )
    found.append(every_group(report, "Clusters", "mixed", "most misplaced items"))
    fault = _classes_fault(report)[1]
    order = "most items outside their largest part" if fault == "split" else "lowest F1"
    found.append(every_group(report, "Classes", fault, order))
    if report.coverage.unassigned:
        found.append(_under_each_policy(report))
    return [*found, _every_measure(report)]


def every_group(report: Report, title: str, fault: Fault, order: str) -> Section:
    table = report._selection.summary
    groups, noun = (table.clusters, "cluster") if fault == "mixed" else (table.classes, "class")
    faulty, text = sentences.faulty_groups(report, fault)
    shown = report._selection.worst(fault, LISTED, LISTED_PARTS // min(max(faulty, 1), LISTED))
    if report._selection.rules.unassigned == "singletons":  # those made from noise have no name
        shown = [group for group in shown if group.label is not None]
    text += f" The list starts with the {order}."
    if left_out := groups.count - len(shown):
        text += f" {len(shown):,} are listed, and {left_out:,} are left out."
    return Section(title, [text], group_views.grid(noun, shown, fault, on_page=True))


def _under_each_policy(report: Report) -> Section:
    selection = report._selection
    labels = selection.noise_labels
    in_force = selection.rules.unassigned or ("cluster" if len(labels) == 1 else None)
    rows = []
    marks = []
    for policy in get_args(Policy):
        other = selection.under(policy)
        if other.rules.coverage(other.census).scored:
            table = other.summary
            scores = (
                MEASURES["purity"].score(table),
                MEASURES["purity"].chance(table),
                MEASURES["ari"].score(table),
            )
            rows.append(
                [FATES[policy], f"{table.n:,}", f"{table.clusters.count:,}", *map(number, scores)]
            )
            marks.append("used here" if policy == in_force else "")
    causes = [f"the outlier label {examples(labels)}"] if labels else []
    causes += ["no cluster label"] if selection.census.no_cluster else []
    text = (
        f"{counted(report.coverage.unassigned, 'item')} had {' or '.join(causes)}. The scores "
        "depend on how those items are treated."
    )
    columns = [
        Heading("treated as", align="left"),
        Heading("items", "How many items are then scored."),
        K,
        *PURITY,
        heading_of("ari"),
    ]
    return Section("Outliers and unassigned items", [text], Grid(columns, rows, marks))


def _every_measure(report: Report) -> Section:
    scores, costly = report._all_scores()
    rows = [
        [x.title, number(scores[x.name]), chance_cell(report.chance(x.name)), x.meaning]
        for x in MEASURES.values()
        if scores[x.name] is not None
    ]
    columns = [
        Heading("measure", align="left"),
        SCORE,
        CHANCE,
        Heading("what it means", align="left"),
    ]
    return Section(
        "All measures", grid=Grid(columns, rows), notes=[note.message for note in costly]
    )
