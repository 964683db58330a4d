from html import escape

import pytest
from oracles import HOSTILE, IRIS, TEN

import clusterscore as cs
from clusterscore.display.strings import columns
from clusterscore.errors import number

EXPECTED = """\
10 items, 2 classes, k = 2 clusters

                score  chance
Purity          0.700   0.662  floor 0.600
Inverse purity  0.700   0.614
Homogeneity     0.128   0.091
Completeness    0.125   0.088
V-measure       0.126   0.090
Rand index      0.533   0.504
ARI             0.060   0
AMI             0.040   0

Most mixed clusters  size  purity  holds
2                       5   0.600  B 3, A 2
1                       5   0.800  A 4, B 1

Worst matched classes  size     F1  recall  precision  in clusters
B                         4  0.667   0.750      0.600  2: 3, 1: 1
A                         6  0.727   0.667      0.800  1: 4, 2: 2

70% of items are in a cluster led by their own class (k = 2). Random clusters of the same sizes
reach 66%."""


def test_the_default_report():
    assert str(cs.evaluate(*TEN)) == EXPECTED


def test_coverage_is_shown_when_a_row_was_left_out():
    report = cs.evaluate([0, 0, 1, None], [0, 0, -1, 1], unassigned="drop")
    assert "4 rows read: 2 scored, 1 with no truth label, 1 dropped as unassigned." in str(report)


def test_only_a_perfect_score_looks_perfect():
    assert [number(x) for x in (0.99999, 1, -1e-9)] == ["0.999", "1.000", "0.000"]
    assert cs.evaluate([0] * 2000 + [1], [0] * 2001).summary().startswith("99.95%")


@pytest.mark.parametrize("width", [36, 50, 80])
def test_lines_fit_the_width(width):
    long = ["東京" * 40, "x" * 200, "y"]
    for result in (cs.evaluate(long * 30, long[:2] * 45), cs.compare("species", "k*", data=IRIS)):
        assert max(map(columns, result.to_text(all=True, width=width).splitlines())) <= width


@pytest.mark.parametrize("label", HOSTILE)
def test_labels_stay_text(label):
    truth, pred = [label, label, "other"], [label] * 3
    shown = label.replace("\x1b", "\\x1b")
    for result in (cs.evaluate(truth, pred), cs.compare(truth, {label: pred})):
        assert shown in str(result)
        assert escape(shown) in result._repr_html_()
        assert not any(raw in result._repr_html_() for raw in ("\x1b", "<b>", "<script>"))
        assert "\x1b" not in str(result)
