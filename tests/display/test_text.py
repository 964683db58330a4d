from html import escape

import pytest
from oracles import HOSTILE, IRIS, TEN

import clusterscore as cs
from clusterscore.display.strings import columns
from clusterscore.errors import number

EXPECTED = """\
10 items, 2 classes, k = 2 clusters

Purity is 0.700 at k = 2: 7 of 10 items belong to their cluster's most common class. Random clusters
would score 0.662, and one big cluster 0.600 (the floor). The largest error is cluster 2, which
mixes 3 B with 2 A.

measure                            score  chance  95% confidence interval
Purity                             0.700   0.662  0.204 to 0.933
Inverse purity                     0.700   0.614  0.221 to 0.933
Accuracy (best one-to-one match)   0.700
Homogeneity                        0.128   0.091
Completeness                       0.125   0.088
NMI (V-measure)                    0.126   0.090
Adjusted mutual information (AMI)  0.040   0
Adjusted Rand index (ARI)          0.060   0

class \\ cluster  1  2
A                4  2
B                1  3"""


def test_the_default_report():
    assert str(cs.evaluate(*TEN)) == EXPECTED


def test_coverage_is_shown_when_a_row_was_left_out():
    report = cs.evaluate([0, 0, 1, None], [0, 0, -1, 1], unassigned="drop")
    assert "Of 4 rows, 2 were scored, 1 had no ground-truth label and 1 was dropped" in str(report)


def test_only_a_perfect_score_looks_perfect():
    assert [number(x) for x in (0.99999, 1, -1e-9)] == ["0.999", "1.000", "0.000"]
    assert cs.evaluate([0] * 2000 + [1], [0] * 2001).summary().startswith("Purity is 0.999")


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
