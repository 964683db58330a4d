"""The axes, colours and lettering that every picture shares."""

from collections.abc import Callable
from functools import cache
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442"]
BLUE, GREEN, RED = COLOURS[0], COLOURS[2], COLOURS[5]
GREY, PALE, FAINT = "#777777", "#cccccc", "#ececec"
WIDTH = 7.0  # inches

# Axes to draw on, or a function from a figure's size to new ones.
Target = Axes | Callable[[tuple[float, float]], Axes] | None


def axes(target: Target, height: float) -> Axes:
    if target is None:
        from matplotlib import pyplot

        target = pyplot.figure(figsize=(WIDTH, height), layout="constrained").add_subplot()
    ax = target if isinstance(target, Axes) else target((WIDTH, height))
    ax.spines[["top", "right"]].set_visible(False)
    return ax


@cache
def _wide_fonts() -> list[str]:
    """An installed font for the scripts that matplotlib's own lacks, if there is one."""
    known = ("Noto Sans CJK", "Hiragino Sans", "Arial Unicode", "Microsoft YaHei", "Yu Gothic")
    return sorted(x.name for x in font_manager.fontManager.ttflist if x.name.startswith(known))[:1]


def as_text(size: float = 9) -> dict[str, Any]:
    """Properties under which a label is never read as mathematics."""
    family = [*rcParams["font.family"], *_wide_fonts()]
    return {"parse_math": False, "usetex": False, "fontfamily": family, "fontsize": size}
