"""What a report says: its sentences, its printed view and its page."""

from typing import get_args

from clusterscore.display.figures import Figure
from clusterscore.display.strings import amount, percent
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import counted, examples, number, quoted
from clusterscore.inputs.plan.plan import Origin
from clusterscore.measures import shuffled
from clusterscore.measures.catalogue import MEASURES
from clusterscore.rules.rows import UNSET, Coverage, Policy
from clusterscore.stats import class_sample
from clusterscore.stats.interval import Interval
from clusterscore.table.worst import Fault
from clusterscore.verbs import presenting
from clusterscore.verbs.evaluate import figures, group_views, segment_views
from clusterscore.verbs.evaluate.complete import CompleteReport
from clusterscore.verbs.evaluate.from_pairs import JudgedReport
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.notes import Note

MAIN = [
    "purity",
    "inverse_purity",
    "homogeneity",
    "completeness",
    "v_measure",
    "rand",
    "ari",
    "ami",
]
FOR_TINY_CLASSES = [*class_sample.NAMES, "purity"]
ZERO = "0    "  # an exact 0, under the units of 0.000
TOP, LISTED, LISTED_PARTS = 5, 2_000, 25_000  # groups printed; groups and parts of them on a page
FATES = {"cluster": "one cluster", "singletons": "a cluster each", "drop": "dropped"}

SCORE = Heading("score", "1 is perfect, but for mutual information and variation of information.")
CHANCE = Heading("chance", "The mean score of random clusters of the same sizes.")

INTERVAL = Heading(
    "95% confidence interval",
    "It allows for the sampling of items, but not for random seeds.",
    "left",
)
K = Heading("k", "The number of clusters.")
PURITY = [
    Heading("Purity", MEASURES["purity"].meaning),
    Heading("its chance", "The purity of random clusters of the same sizes."),
]


@presenting.summary.register(CompleteReport)
def summary(report: Report) -> str:
    table = report._selection.summary
    if table.has_tiny_classes:
        return f"{_pairs(report)}. {_faults(report, 'classes')}"
    purity = percent(report.purity)
    chance = percent(report.chance("purity") or 0)
    if table.items:
        text = (
            f"{purity} of the total size is in a cluster led by its own class (k = {report.k:,}). "
            f"Random clusters of as many items reach about {chance}."
        )
    else:
        text = (
            f"{purity} of items are in a cluster led by their own class (k = {report.k:,}). "
            f"Random clusters of the same sizes reach {chance}."
        )
    if report.purity - report.inverse_purity >= 0.15:
        whole = "the total size" if table.items else "the items"
        text += (
            f" Classes are split: their main clusters hold {percent(report.inverse_purity)} of "
            f"{whole}."
        )
    return text


def _pairs(report: Report) -> str:
    return (
        f"{percent(report.pair_precision)} of the pairs that share a cluster are right, and "
        f"{percent(report.pair_recall)} of the true pairs are found"
    )


def _faults(report: Report, classes: str) -> str:
    table = report._selection.summary
    split = table.classes.total(table.details.main_parts < table.classes.sizes)
    merged = table.clusters.total(table.details.majorities < table.clusters.sizes)
    clusters = f"{report.k:,} clusters"
    among = f"of {report.n_classes:,} {classes}"
    return (
        f"{split:,} {among} {'is' if split == 1 else 'are'} split, and {merged:,} of {clusters} "
        f"{'merges' if merged == 1 else 'merge'} several."
    )


def what_was_read(origin: Origin) -> list[str]:
    """The line under a headline."""
    sentences = [origin.reading or ""]
    if origin.truth and origin.pred:
        sentences.insert(0, f"Scored {quoted(origin.pred)} against {quoted(origin.truth)}.")
    elif origin.truth or origin.pred:
        role = "truth" if origin.truth else "clustering"
        sentences.insert(0, f"The {role} is {quoted(origin.truth or origin.pred)}.")
    if origin.similar:
        sentences.append(
            f"Similar labels were {'merged' if origin.similar == 'merge' else 'kept apart'}."
        )
    return [line] if (line := " ".join(filter(None, sentences))) else []


def rows_left_out(
    rows: Coverage, unit: str = "row", ignored: object = UNSET, has_empty: bool = False
) -> list[str]:
    if rows.read == rows.scored:
        return []
    labels = f" (or {examples(ignored)})" if isinstance(ignored, list) and ignored else ""
    parts = {"scored": rows.scored, f"with no truth label{labels}": rows.no_truth}
    parts[f"dropped as unassigned{' or of size 0' if has_empty else ''}"] = rows.dropped
    return [
        f"{counted(rows.read, unit)} read: "
        f"{', '.join(f'{n:,} {x}' for x, n in parts.items() if n)}."
    ]


def pairs_left_out(pairs: Coverage, policy: Policy | None = None) -> list[str]:
    lines = []
    if pairs.no_truth:
        lines.append(f"Left out {counted(pairs.no_truth, 'pair')} with no judgement.")
    if pairs.unassigned and policy in ("cluster", "singletons"):
        lines.append(
            f"Scored {counted(pairs.unassigned, 'id')} with no cluster as {FATES[policy]}."
        )
    return lines


def rules_applied(report: Report) -> list[str]:
    selection = report._selection
    rows = report.coverage
    rules = selection.rules
    unit = selection.census.unit
    if isinstance(report, JudgedReport):
        return pairs_left_out(rows, rules.unassigned)
    lines = rows_left_out(rows, unit, rules.ignore, selection.census.empty > 0)
    if rows.unassigned and rules.unassigned in ("cluster", "singletons"):
        lines.append(
            f"{counted(rows.unassigned, f'unassigned {unit}')} scored as {FATES[rules.unassigned]}."
        )
    weights = (
        f"The weights in {quoted(report.origin.weights)}" if report.origin.weights else "Weights"
    )
    if selection.weights_are == "counts":
        lines.append(f"{weights} are counts: each row stands for that many separate items.")
    elif selection.weights_are == "sizes":
        lines.append(f"{weights} are sizes, which total {amount(report.weight)}.")
        if not selection.summary.trivial:
            shuffles = shuffled.of(selection.summary)
            lines[-1] += (
                f" Chance is sampled, from {shuffles.count:,} shuffles of whole items "
                f"(standard error {max(shuffles.error, 0.0001):.4f})."
            )
    return lines


def headline(report: Report) -> str:
    classes = counted(report.n_classes, "class")
    return f"{counted(report.n, 'item')}, {classes}, k = {counted(report.k, 'cluster')}"


@presenting.view.register(CompleteReport)
def view(report: Report, everything: bool, top: int | None) -> View:
    scores, costly = score_grid(report, everything)
    grids = [scores]
    if report.segments:
        grids.append(segment_views.grid(report, top if top is not None or everything else TOP))
    lists: list[tuple[str, Fault]] = [("Most mixed clusters", "mixed"), _classes_fault(report)]
    for title, fault in lists:
        grids += group_views.worst(report, title, fault, TOP if top is None else top)
    details = what_was_read(report.origin) + rules_applied(report)
    messages = [note.message for note in report.notes + costly]
    return View(headline(report), details, grids, report.summary(), messages)


def _classes_fault(report: Report) -> tuple[str, Fault]:
    if report._selection.summary.has_tiny_classes:
        return "Most split classes", "split"
    return "Worst matched classes", "unmatched"


def score_grid(report: Report, everything: bool, title: str = "") -> tuple[Grid, list[Note]]:
    main = FOR_TINY_CLASSES if report._selection.summary.has_tiny_classes else MAIN
    scores, costly = report.all_scores() if everything else ({x: report[x] for x in main}, [])
    rows = []
    for name, score in scores.items():
        chance = ZERO if report.chance(name) == 0 else number(report.chance(name))
        has_interval = everything or name in ("purity", "inverse_purity", "ari")
        rows.append(
            [
                MEASURES[name].title,
                number(score),
                chance,
                limits(report.interval(name) if has_interval else None),
            ]
        )
    return Grid(
        [Heading(title, align="left"), SCORE, CHANCE, INTERVAL],
        rows,
        caption=f"The floor of purity is {number(report.floor)}.",
    ), costly


def limits(interval: Interval | None) -> str:
    return f"{number(interval.low)} to {number(interval.high)}" if interval else ""


def in_percent(interval: Interval | None) -> str:
    return f"{percent(interval.low)} to {percent(interval.high)}" if interval else ""


def chance_cell(chance: float | None) -> str:
    return ZERO if chance == 0 else "" if chance is None else number(chance)


@presenting.figure.register(CompleteReport)
def figure(report: Report, kind: str, top: int | None, order: str = "match") -> Figure:
    levels = f"chance {number(report.chance('purity'))}, floor {number(report.floor)}"
    title = f"Purity {number(report.purity)} at k = {report.k:,} ({levels})"
    picture = figures.heat_map if kind == "table" else figures.make_up
    return picture(report._selection.scored, title, top, order)


@presenting.sections.register(CompleteReport)
def sections(report: Report, top: int | None) -> list[Section]:
    floor = "Each measure is explained at the end. The floor is the purity of a single cluster."
    found = [Section("Scores", [floor], score_grid(report, False)[0])]
    if report._selection.has_all_cells:
        figures = [figure(report, kind, top or None) for kind in ("table", "clusters")]
        found.append(Section("Pictures", figures=figures))
    if report.segments:
        found.append(Section("Segments", grid=segment_views.grid(report, None)))
    found.append(every_group(report, "Clusters", "mixed", "most misplaced items"))
    fault = _classes_fault(report)[1]
    order = "most items outside their main cluster" if fault == "split" else "lowest F1"
    found.append(every_group(report, "Classes", fault, order))
    if report.coverage.unassigned:
        found.append(_under_each_policy(report))
    return [*found, _every_measure(report)]


def every_group(report: Report, title: str, fault: Fault, order: str) -> Section:
    table = report._selection.summary
    groups, largest = (
        (table.clusters, table.details.majorities)
        if fault == "mixed"
        else (table.classes, table.details.main_parts)
    )
    noun, wrong = ("cluster", "mixed") if fault == "mixed" else ("class", "split")
    faulty = groups.total(largest < groups.sizes)
    listed = report._selection.worst(fault, LISTED, LISTED_PARTS // min(max(faulty, 1), LISTED))
    if report._selection.rules.unassigned == "singletons":  # those made from noise have no name
        listed = [group for group in listed if group.label is not None]
    text = f"{faulty:,} of {counted(groups.count, noun)} {'is' if faulty == 1 else 'are'} {wrong}. "
    text += f"Those with the {order} come first."
    if left_out := groups.count - len(listed):
        text += f" {len(listed):,} are listed, and {left_out:,} are left out."
    return Section(title, [text], group_views.grid(noun, listed, fault, on_page=True))


def _under_each_policy(report: Report) -> Section:
    selection = report._selection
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
            is_default = (
                selection.rules.unassigned is None
                and policy == "cluster"
                and len(selection.noise_labels) == 1
            )
            marks.append("in force" if is_default or policy == selection.rules.unassigned else "")
    labels = selection.noise_labels
    cause = f"the noise label {examples(labels)}" if labels else "no cluster label"
    cause += " or no label" if labels and selection.census.no_cluster else ""
    text = (
        f"{counted(report.coverage.unassigned, 'item')} had {cause}. The scores depend on what "
        "they become."
    )
    columns = [
        Heading("They become", align="left"),
        Heading("items", "How many are then scored."),
        K,
        *PURITY,
        heading_of("ari"),
    ]
    return Section("Noise and unassigned items", [text], Grid(columns, rows, marks))


def heading_of(name: str, spare: bool = False) -> Heading:
    return Heading(MEASURES[name].title, MEASURES[name].meaning, spare=spare)


def _every_measure(report: Report) -> Section:
    scores, costly = report.all_scores()
    rows = []
    for x in MEASURES.values():
        if scores[x.name] is not None:
            beside = report.chance(x.name)
            rows.append([x.title, number(scores[x.name]), number(beside), x.meaning])
    columns = [Heading("measure", align="left"), SCORE, CHANCE]
    grid = Grid([*columns, Heading("what it means", align="left")], rows)
    return Section("All measures", grid=grid, notes=[note.message for note in costly])
