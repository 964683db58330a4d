"""Content as a fragment of HTML, which needs no extra and takes the notebook's own styles."""

from html import escape

from clusterscore.display.content import Content, Grid


def render(content: Content) -> str:
    parts = [
        _tag("p", content.headline, "font-weight:bold"),
        *(_tag("p", line, "opacity:0.7") for line in content.details),
        *map(table, content.grids),
        *(_tag("p", f"Note: {note}") for note in content.notes),
        _tag("p", content.summary, "font-weight:bold"),
    ]
    # Notebooks typeset whatever stands between dollar signs, unless told not to.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def table(grid: Grid) -> str:
    def row(tag: str, cells: list[str]) -> str:
        sides = ("left" if mark == "<" else "right" for mark in grid.align)
        tags = (
            _tag(tag, x.strip(), f"text-align:{side}") for x, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(tags)}</tr>"

    body = "".join(row("td", cells) for cells in grid.rows)
    return f"<table><thead>{row('th', grid.headers)}</thead><tbody>{body}</tbody></table>"


def _tag(tag: str, text: str, style: str = "") -> str:
    return f'<{tag} style="{style}">{escape(text)}</{tag}>'
