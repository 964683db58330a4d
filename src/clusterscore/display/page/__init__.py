"""One self-contained page. Figures are HTML too, so their text keeps its size on any screen."""

import hashlib
import math
from base64 import b64encode
from collections.abc import Sequence
from functools import cache

import jinja2
import numpy as np
from markupsafe import Markup

from clusterscore.display import figures, strings
from clusterscore.display.figures import Curves
from clusterscore.display.page import tables
from clusterscore.display.views import Section, View
from clusterscore.table.summary import Value


def render(view: View, sections: Sequence[Section]) -> str:
    return _template().render(view=view, sections=sections)


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader(__name__, ".")
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: strings.visible(value) if type(value) is str else value,
    )
    script = loader.get_source(environment, "page.js")[0]
    environment.globals.update(
        script=Markup(script),
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        ink_on=figures.ink_on,
        shortened=strings.shortened,
        brief=strings.brief,
        along=_along,
        ticks=_ticks,
        x_ticks=_x_ticks,
        zip=zip,
        tables=tables,
    )
    return environment.get_template("page.html")


def _along(value: Value, span: tuple[float, float], is_log: bool = False) -> Value:
    """How far along an axis a value lies, in percent."""
    low, high = np.log(span) if is_log else span
    value = np.log(value) if is_log else np.asarray(value)
    return np.round(100 * (value - low) / (high - low) if high != low else 50 + 0 * value, 2)


def _ticks(span: tuple[float, float], least_step: float = 0) -> list[float]:
    """Up to five round values."""
    low, high = span
    if high <= low:
        return [low]
    unit = 10.0 ** math.floor(math.log10((high - low) / 4))
    step = max(least_step, next(x * unit for x in (1, 2, 5, 10) if (high - low) / (x * unit) < 5))
    return [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _x_ticks(figure: Curves) -> list[float]:
    low, high = figure.span
    if figure.is_log:
        steps = (1, 3) if high < 300 * low else (1,)
        return [
            x for power in range(16) for step in steps if low <= (x := step * 10**power) <= high
        ]
    return _ticks(figure.span, 1 if figure.counts_clusters else 0)
