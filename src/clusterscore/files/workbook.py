"""Excel workbooks."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from clusterscore.errors import InputError, examples, option, quoted
from clusterscore.files.columns import find, named, position
from clusterscore.files.file import Column, File
from clusterscore.files.lines import survey
from clusterscore.files.opened import Opened, reading_as
from clusterscore.files.text import head_lines, open_text
from clusterscore.files.workspace import Workspace


def open_workbook(source: File, path: str, wanted: Sequence[Column], space: Workspace) -> Opened:
    """A sheet is saved as CSV, so that its titles and header are found in the same way."""
    import fastexcel

    sheets: dict[str, Opened | InputError] = {}
    with reading_as(source, "an xlsx workbook"):
        book = fastexcel.read_excel(Path(path).read_bytes())
        names = book.sheet_names
        if source.sheet is not None:
            number = position(source.sheet) or 0
            if not named(names, source.sheet) and not 1 <= number <= len(names):
                only = examples(names, 20)
                raise InputError(f"{source.title} has no sheet {source.sheet!r}, only {only}.")
            names = [names[find(names, source.sheet, source.title)[0]]]
        for name in names:
            cells = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if cells.height and cells.width:
                copy = space.scratch()
                space.connection.from_arrow(cells).write_csv(copy, header=False)
                text = survey(replace(source, sep=",", encoding=None, quotes=True), copy)
                try:
                    sheets[name] = open_text(text, head_lines(text), wanted, space)
                except InputError as error:
                    sheets[name] = error
    if not sheets:
        raise InputError(f"{source.title} is empty.")

    def fits(sheet: Opened | InputError) -> bool:
        asked = (column for column in wanted if position(column) is None)
        return isinstance(sheet, Opened) and all(named(sheet.names, c, glob=True) for c in asked)

    fitting = [name for name, sheet in sheets.items() if fits(sheet)]
    if len(fitting or sheets) > 1:
        raise InputError(
            f"{'Several' if fitting else 'None'} of the sheets in {source.title} "
            f"({examples(fitting or sheets, 10)}) could hold these columns. "
            f"Choose one with {option('sheet')}."
        )
    [name] = fitting or sheets
    if isinstance(sheet := sheets[name], InputError):
        raise sheet
    return replace(sheet, how=sheet.how.replace("comma-separated", f"sheet {quoted(name)}"))
