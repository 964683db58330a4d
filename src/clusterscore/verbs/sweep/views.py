"""What a sweep says: its sentence, its telling cuts and its curves."""

from dataclasses import replace

import numpy as np

from clusterscore.display.figures import BLUE, GREEN, RED, Curves, Figure, Series
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import counted, number
from clusterscore.measures.catalogue import MEASURES
from clusterscore.table.labels import Ints
from clusterscore.verbs import presenting
from clusterscore.verbs.compare.views import purity_curves
from clusterscore.verbs.evaluate import views as report_views
from clusterscore.verbs.evaluate.views import PURITY, K, heading_of
from clusterscore.verbs.sweep.curve import Sweep

PRINTED, LISTED, PLOTTED = 6, 1_000, 600  # cuts


def _threshold(curve: Sweep, cut: int) -> str:
    """The shortest number that gives this very cut."""
    exact = float(curve.threshold[cut])
    is_tree = curve._ids is None
    coarser = (
        curve.threshold[cut - 1]
        if cut
        else exact + (1 if is_tree else -1) * (abs(exact) / 1000 or 1e-4)
    )
    for digits in range(4, 17):
        step = 10.0 ** (np.floor(np.log10(abs(exact) or 1)) + 1 - digits)
        nearest = float(f"{exact:.{digits}g}")
        for rounded in nearest, float(f"{nearest + (step if is_tree else -step):.{digits}g}"):
            if exact <= rounded < coarser if is_tree else coarser < rounded <= exact:
                return f"{rounded:.{digits}g}"
    return f"{exact:.4g}" if curve.tied[cut] else repr(exact)


@presenting.summary.register(Sweep)
def summary(curve: Sweep) -> str:
    best = curve.best
    title = MEASURES[curve.by].title
    if curve.by == "ari":
        height = "" if curve.best_threshold is None else f" (height {_threshold(curve, best)})"
        return (
            f"ARI is highest at k = {curve.best_k:,}{height}. Dendrogram purity is "
            f"{number(curve.dendrogram_purity)}."
        )
    where = f"k = {curve.best_k:,}"
    if curve._ids is not None:
        where = f"the threshold {_threshold(curve, best)} ({where})"
    f1, precision, recall = (
        number(curve[x][best]) for x in ("pair_f1", "pair_precision", "pair_recall")
    )
    estimated = "an estimated " if curve.is_sample else ""
    return (
        f"{title} is highest at {where}: {estimated}{f1}, with precision {precision} and recall "
        f"{recall}. That cut was chosen on these labels, so expect a little less on new ones."
    )


def _spread(curve: Sweep, most: int) -> Ints:
    """Some cuts from all over, with the best and its neighbours."""
    last = len(curve.k) - 1
    best = curve.best
    if last < most:
        return np.arange(last + 1)
    if curve._ids is None:
        spread = np.geomspace(1, last + 1, most) - 1
    else:  # half of them even in the threshold, and half in the number of cuts
        thresholds = np.linspace(curve.threshold[0], curve.threshold[-1], most // 2)
        spread = np.append(
            np.searchsorted(curve.threshold, thresholds), np.linspace(0, last, most // 2)
        )
    places = np.append(spread.round(), [best - 1, best, best + 1])
    return np.unique(places.clip(0, last).astype(np.int64))


def _grid(curve: Sweep, cuts: Ints, everything: bool) -> Grid:
    shows_purity = curve.by == "ari" and len(cuts) <= 100  # each chance level takes a while
    names = (
        ["ari", "v_measure"]
        if curve.by == "ari"
        else ["pair_precision", "pair_recall", "pair_f1", "bcubed_f1"]
    )
    if everything:
        names = [*names, *(x for x in curve.scores if x not in (*names, "purity"))]
    rows = []
    marks = []
    for cut in cuts.tolist():
        k = int(curve.k[cut])
        row = [f"{k:,}", *([] if curve.best_threshold is None else [_threshold(curve, cut)])]
        scores = [curve["purity"][cut], curve.chance_at(k)] if shows_purity else []
        rows.append([*row, *map(number, [*scores, *(curve[x][cut] for x in names)])])
        marks.append("best" if cut == curve.best else "tied heights" if curve.tied[cut] else "")
    level = Heading("threshold", "Links with this score or more are kept.")
    if curve._ids is None:
        level = Heading("height", "Merges up to this height are made.", spare=True)
    columns = [
        K,
        *([] if curve.best_threshold is None else [level]),
        *(PURITY if shows_purity else []),
    ]
    columns += [heading_of(x, spare=x != curve.by) for x in names]
    return Grid(columns, rows, marks)


@presenting.view.register(Sweep)
def view(curve: Sweep, everything: bool, top: int | None) -> View:
    classes = counted(
        curve._selection.summary.classes.count, "sampled class" if curve.is_sample else "class"
    )
    what = (
        f"{counted(len(curve.k), 'cut')} of a tree"
        if curve._ids is None
        else counted(len(curve.k), "threshold")
    )
    headline = f"{what}, {counted(curve.n, 'item')}, {classes}"
    if curve.by == "ari":
        headline += f" (purity's floor {number(curve.floor)})"
    details = report_views.what_was_read(curve.origin)
    details += report_views.rows_left_out(curve.coverage, ignored=curve._selection.rules.ignore)
    grid = _grid(curve, _spread(curve, max(top or PRINTED, 2)), everything)
    return View(headline, details, [grid], curve.summary(), [note.message for note in curve.notes])


def against_k(curve: Sweep) -> Curves:
    cuts = _spread(curve, PLOTTED)
    purity = curve["purity"][cuts]
    ari = curve["ari"][cuts]
    k, chance = np.array([*curve.chance.items()]).T
    return purity_curves(curve.k[cuts], purity, (k, chance), ari, curve.floor, curve.best_k)


def against_threshold(curve: Sweep) -> Curves:
    """In steps: a cut holds from its own threshold to that of the next coarser one."""
    cuts = _spread(curve, PLOTTED)
    has_heights = curve.best_threshold is not None
    x = (curve.threshold if has_heights else curve.k)[cuts]
    colours = {"pair_precision": BLUE, "pair_recall": RED, "pair_f1": GREEN}
    series = [
        Series(MEASURES[name].title, x.repeat(2)[:-1], curve[name][cuts].repeat(2)[1:], colour)
        for name, colour in colours.items()
    ]
    series[-1] = replace(series[-1], line="dashed")
    axis = "k" if not has_heights else "Height" if curve._ids is None else "Threshold"
    best = (curve.threshold if has_heights else curve.k)[curve.best]
    title = "Precision and recall of pairs" + (
        ", estimated from a sample" if curve.is_sample else ""
    )
    description = (
        "Merging less makes fewer wrong pairs and misses more right ones. The upright line is "
        "the best cut."
    )
    return Curves(title, description, axis, series, best, counts_clusters=not has_heights)


@presenting.sections.register(Sweep)
def sections(curve: Sweep, top: int | None) -> list[Section]:
    figures: list[Figure] = [against_k(curve)] if curve.by == "ari" else []
    cuts = _spread(curve, 60 if curve.by == "ari" else LISTED)
    text = [f"{len(cuts):,} of the {len(curve.k):,} cuts are listed. The JSON has them all."]
    listing = Section("Cuts", text if len(cuts) < len(curve.k) else [], _grid(curve, cuts, False))
    return [Section("Curves", figures=[*figures, against_threshold(curve)]), listing]


@presenting.figure.register(Sweep)
def figure(result: Sweep, kind: str, top: int | None) -> Figure:
    return against_k(result) if kind == "k" else against_threshold(result)
