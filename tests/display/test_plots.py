import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from oracles import HOSTILE, IRIS, from_counts, noisy

import clusterscore as cs
from clusterscore.verbs.evaluate import figures

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")


def drawn(result, *kind, **options):
    ax = Figure(layout="constrained").add_subplot()
    assert result.plot(*kind, ax=ax, **options) is ax
    ax.figure.savefig(io.BytesIO(), format="png")
    return ax


def ticks(ax):
    return [text.get_text() for text in ax.get_yticklabels()]


def test_a_good_clustering_is_a_diagonal():
    ax = drawn(from_counts([[0, 1, 20], [30, 0, 0], [0, 10, 0]]), "table")
    assert ticks(ax) == ["1", "0", "2"]
    assert (
        ax.collections[0].get_array().diagonal().tolist()
        == np.sqrt(np.array([30, 20, 10]) / 30).tolist()
    )


def test_bars_show_each_clusters_shares():
    ax = drawn(from_counts([[3, 0], [1, 2]]), "clusters")
    assert [bar.get_width() for bar in ax.patches if bar.get_width()] == [0.75, 0.25, 1]


def test_many_groups_are_folded_or_counted():
    report = cs.evaluate(*noisy(300_000, 100_000))
    labels, bars = ticks(drawn(report, "table")), drawn(report, "clusters", top=30)
    assert (len(labels), "others" in labels[-1], len(ticks(bars))) == (21, True, 30)
    assert f"{report.k - 30:,} clusters not shown" in bars.get_title("left")


def test_labels_can_keep_their_own_order():
    assert ticks(drawn(from_counts([[0, 1, 20], [30, 0, 0], [0, 10, 0]]), order="labels")) == list(
        "012"
    )


def test_long_labels_can_be_told_apart():
    twins = [f"central memory CD{n}-positive, alpha-beta T cell" for n in (4, 8)]
    report = cs.evaluate(twins * 2, [0, 0, 0, 1])
    assert ["CD4" in ticks(drawn(report))[0], "CD8" in ticks(drawn(report))[1]] == [True, True]
    assert all(
        x in report.to_text(width=60, top=5).partition("Most mixed")[2] for x in ("CD4", "CD8")
    )


def test_labels_are_not_read_as_mathematics():
    report = cs.evaluate(HOSTILE, HOSTILE)
    assert {"$5_to_$10", "a\\x1b[31mb"} <= set(ticks(drawn(report, "table")))
    assert "_hidden" in [
        text.get_text() for text in drawn(report, "clusters").get_legend().get_texts()
    ]
    assert ticks(drawn(cs.compare([0, 1], {"$5_to_$10": [0, 1]}))) == ["$5_to_$10 (k = 2)"]


def test_curves_hold_the_scores():
    ranking = cs.compare("species", "k*", data=IRIS)
    interval = ranking.reports["k3"].interval("ari")
    assert list(drawn(ranking).lines[0].get_xdata()) == [interval.low, interval.high]
    assert drawn(ranking, "k").lines[0].get_ydata()[0] == 2 / 3
    curve = cs.sweep(list("aab"), [[0, 1, 1, 2], [2, 3, 2, 3]])
    lines = {line.get_label(): line.get_ydata() for line in drawn(curve).lines}
    np.testing.assert_allclose(
        [lines["Purity"], lines["Purity by chance"], lines["ARI (0 by chance)"]],
        [[2 / 3, 1, 1], [2 / 3, 7 / 9, 1], [0, 1, 0]],
    )


def test_the_other_verbs_plot_their_own_values():
    change = drawn(cs.diff(list("aaaabb"), [1, 1, 2, 2, 3, 3]))
    assert (ticks(change), len(change.collections)) == (["a (4)", "b (2)"], 3)
    study = cs.benchmark([0, 0, 1, 1] * 2, {"m": [0, 0, 1, 1, 0, 1, 0, 1]}, per=[0] * 4 + [1] * 4)
    assert [list(line.get_xdata()) for line in drawn(study).lines] == [[-0.5, 1], [0.25]]
    covers = drawn(cs.overlap([[0, 1, 2], [2, 3]], [[2, 3], [0, 1, 2]]))
    assert [text.get_text() for text in covers.texts] == ["3", "1", "1", "2"]
    curve = drawn(cs.sweep(list("aab"), cs.links([0, 1], [1, 2], [0.9, 0.4])))
    assert curve.lines[0].get_xydata().tolist() == [[0.4, 1 / 3], [0.4, 1], [0.9, 1]]


def test_a_folded_heat_map_still_shows_the_merges():
    truth = np.arange(3000) // 3
    picture = figures.heat_map(
        cs.evaluate(truth, np.where(truth < 60, truth // 2 * 2, truth))._selection.scored,
        "",
        None,
        "match",
    )
    named = picture.amounts[: picture.named[0], : picture.named[1]]
    assert ((named > 0).sum(axis=0) == 2).sum() >= 6
