"""A view as a fragment of HTML, which takes the notebook's own styles."""

from collections.abc import Sequence
from html import escape

from clusterscore.display.strings import visible
from clusterscore.display.views import Grid, View


def render(view: View) -> str:
    parts = [
        _tag("p", view.headline, "font-weight:bold"),
        *(_tag("p", line, "opacity:0.7") for line in view.details),
        _tag("p", view.summary, "font-weight:bold"),
        *map(_table, view.grids),
        *(_tag("p", f"Note: {note}") for note in view.notes),
    ]
    # Notebooks typeset whatever stands between dollar signs, unless told not to.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _table(grid: Grid) -> str:
    def row(tag: str, cells: Sequence[str], mark: str) -> str:
        styles = (f"text-align:{column.align};padding:.2em .6em" for column in grid.columns)
        tags = [_tag(tag, x.strip(), style) for x, style in zip(cells, styles, strict=True)]
        return f"<tr>{''.join(tags)}{_tag(tag, mark) if grid.marks else ''}</tr>"

    head = row("th", [column.title for column in grid.columns], "")
    marks = grid.marks or [""] * len(grid.rows)
    body = "".join(row("td", cells, mark) for cells, mark in zip(grid.rows, marks, strict=True))
    caption = _tag("p", grid.caption, "opacity:0.7") if grid.caption else ""
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>{caption}"


def _tag(tag: str, text: str, style: str = "") -> str:
    return f'<{tag} style="{style}">{escape(visible(text))}</{tag}>'
