"""What a sweep says: its sentence, its telling cuts and its curves."""

from dataclasses import replace

import numpy as np

from clusterscore.display.figures import BLUE, GREEN, RED, Curves, Figure, Series
from clusterscore.display.strings import listed
from clusterscore.display.views import Grid, Heading, Section, View
from clusterscore.errors import number
from clusterscore.measures.catalogue import MEASURES
from clusterscore.table.labels import Ints
from clusterscore.verbs import presenting
from clusterscore.verbs.compare.views import purity_curves
from clusterscore.verbs.details import pairs_left_out, rows_left_out, what_was_read
from clusterscore.verbs.evaluate.views import PURITY, K, heading_of
from clusterscore.verbs.sweep import sentences
from clusterscore.verbs.sweep.curve import Sweep
from clusterscore.verbs.sweep.truths import JudgedPairs

PRINTED = 6  # cuts
LISTED = 2_000
PLOTTED = 600


def _spread(curve: Sweep, most: int) -> Ints:
    """Some cuts from all over, with the best and its neighbours."""
    last = len(curve.k) - 1
    best = curve.best
    if last < most:
        return np.arange(last + 1)
    if curve._is_tree:
        spread = np.geomspace(1, last + 1, most) - 1
    else:  # half of them even in the threshold, and half in the number of cuts
        thresholds = np.linspace(curve.threshold[0], curve.threshold[-1], most // 2)
        spread = np.append(
            np.searchsorted(curve.threshold, thresholds), np.linspace(0, last, most // 2)
        )
    places = np.append(spread.round(), [best - 1, best, best + 1])
    return np.unique(places.clip(0, last).astype(np.int64))


def _grid(curve: Sweep, cuts: Ints, everything: bool) -> Grid:
    shows_purity = _is_about_k(curve) and len(cuts) <= 100  # each chance level takes a while
    usual = (
        ["ari", "v_measure"]
        if _is_about_k(curve)
        else ["pair_precision", "pair_recall", "pair_f1", "bcubed_f1"]
    )
    wanted = dict.fromkeys(
        [*usual, curve.by, *curve.at_least, *(curve.scores if everything else ())]
    )
    names = [name for name in wanted if name in curve and name != "purity"]
    shows_purity = shows_purity or ("purity" in wanted and len(cuts) <= 100)
    has_heights = curve.best_threshold is not None
    rows = []
    marks = []
    for cut in cuts.tolist():
        k = int(curve.k[cut])
        row = [sentences.threshold(curve, cut)] if has_heights else []
        row.insert(0 if curve._is_tree else 1, f"{k:,}")
        scores = [curve["purity"][cut], curve.chance_at(k)] if shows_purity else []
        scores += [curve[name][cut] for name in names]
        rows.append(row + [number(score, 4) for score in scores])
        marks.append("best" if cut == curve.best else "equal heights" if curve.tied[cut] else "")
    if not curve._is_tree:
        columns = [Heading("threshold", "Links with this score or more are kept."), K]
    else:
        columns = [K, Heading("height", "Merges up to this height are made.", spare=True)][
            : 1 + has_heights
        ]
    columns += PURITY if shows_purity else []
    columns += [heading_of(name, spare=name not in (curve.by, *curve.at_least)) for name in names]
    caption = f"The floor of purity is {number(curve.floor)}." if shows_purity else ""
    if isinstance(curve._truth, JudgedPairs):
        caption = "These scores are of the judged pairs only."
    return Grid(columns, rows, marks, caption=caption)


def _is_about_k(curve: Sweep) -> bool:
    """A tree with known classes is read by k. All else is read by its precision and recall."""
    return curve._is_about_k


@presenting.view.register(Sweep)
def view(curve: Sweep, everything: bool, top: int | None) -> View:
    details = what_was_read(curve.origin)
    if isinstance(curve._truth, JudgedPairs):
        details += pairs_left_out(curve.coverage)
    else:
        details += rows_left_out(curve.coverage, ignored=curve._truth.rules.ignore)
    grid = _grid(curve, _spread(curve, max(top or PRINTED, 2)), everything)
    return View(
        sentences.headline(curve),
        details,
        [grid],
        curve.summary(),
        [note.message for note in curve.notes],
    )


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
    axis = "k" if not has_heights else "Height" if curve._is_tree else "Threshold"
    best = (curve.threshold if has_heights else curve.k)[curve.best]
    title = "Precision and recall of pairs"
    if isinstance(curve._truth, JudgedPairs):
        title = "Precision and recall of the judged pairs"
    elif not curve._has_purity:
        title += ", estimated from a sample"
    description = (
        "Merging less makes fewer wrong pairs and misses more right ones. The upright line is "
        "the best cut."
    )
    values = (f"{MEASURES[name].in_prose} {number(curve[name][curve.best], 4)}" for name in colours)
    where = sentences.threshold(curve, curve.best) if has_heights else f"{curve.best_k:,}"
    axis += f" (the best, {where}, gives {listed([*values])})"
    return Curves(title, description, axis, series, best, counts_clusters=not has_heights)


@presenting.sections.register(Sweep)
def sections(curve: Sweep, top: int | None) -> list[Section]:
    figures: list[Figure] = [against_k(curve)] if _is_about_k(curve) else []
    cuts = _spread(curve, 60 if _is_about_k(curve) else LISTED)
    grid = _grid(curve, cuts, False)
    text = []
    if not curve._is_tree:
        grid = replace(grid, thresholds=curve.threshold[cuts].tolist())
        text.append(
            "A threshold between two rows gives the result of the row with the higher threshold."
        )
    if len(cuts) < len(curve.k):
        text = [
            f"Only {len(cuts):,} of the {len(curve.k):,} cuts are listed, so a threshold between "
            "two rows gives a result between theirs. The JSON and the CSV table have every cut."
        ]
    return [
        Section("Curves", figures=[*figures, against_threshold(curve)]),
        Section("Cuts", text, grid),
    ]


@presenting.figure.register(Sweep)
def figure(result: Sweep, kind: str, top: int | None) -> Figure:
    return against_k(result) if kind == "k" else against_threshold(result)
