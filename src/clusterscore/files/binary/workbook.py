"""Excel workbooks. A sheet is saved as CSV, so that its header is found in the usual way."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from clusterscore.errors import InputError, examples, option, quoted
from clusterscore.files.columns import find, named, position
from clusterscore.files.file import ColumnName, File
from clusterscore.files.opened import Opened, reading_as
from clusterscore.files.text.delimited import NoRows, open_delimited
from clusterscore.files.text.lines import survey
from clusterscore.files.workspace import Workspace
from clusterscore.rules.plausible import UNCALCULATED

FORM = "an xlsx workbook"
GLIMPSE = 1 << 18  # bytes of each sheet that are read to choose among them
MAX_BYTES = 2 << 30  # of a sheet, unpacked
MAX_EMPTY_CELLS = 20_000_000  # the reader holds every cell between a sheet's corners
FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>(?!</)')
# The reader fails on newer errors, and rounds numbers to nine places. Both are safe as text.
SMALL_NUMBER = re.compile(
    rb'(<c r="\w+"(?: s="\d+")?)(?: t="n")?><v>(-?\d(?:\.\d{10,}|[\d.]*[Ee]-\d+))</v>'
)

FORMULA = re.compile(rb'(<c r="\w+")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v\s*/>|<v>([^<]*)</v>)?')


def open_workbook(file: File, path: str, wanted: Sequence[ColumnName], space: Workspace) -> Opened:
    def open_sheet(name: str, most_bytes: int) -> Opened:
        import fastexcel

        with reading_as(file, FORM):
            book, empty_columns = _one_sheet(file, path, name, most_bytes)
            cells = fastexcel.read_excel(book).load_sheet(
                name, header_row=None, skip_rows=0, dtypes="string"
            )
            if not cells.height or not cells.width:
                raise NoRows(f"{file.title} is empty.")
            columns = ", ".join([*["NULL"] * empty_columns, "*"])
            space.connection.from_arrow(cells).project(columns).write_csv(
                copy := space.scratch(), header=False
            )
        text = survey(replace(file, sep=",", encoding=None, quotes=True), copy)
        sheet = open_delimited(text, wanted, space)
        how = sheet.how.replace("comma-separated", f"sheet {quoted(name)}")
        return replace(sheet, file=file, how=how, has_sheets=True)

    with reading_as(file, FORM):
        is_visible = _sheets(path)
    names = list(is_visible)
    if file.sheet is None:
        visible = [name for name in names if is_visible[name]]
        return open_sheet(_choose(file, visible, wanted, open_sheet), MAX_BYTES)
    if not named(names, file.sheet) and not 1 <= (position(file.sheet) or 0) <= len(names):
        raise InputError(
            f"{file.title} has no sheet {file.sheet!r}.", f"Its sheets are {examples(names, 20)}."
        )
    return open_sheet(names[find(names, file.sheet, file.title)[0]], MAX_BYTES)


def _choose(
    file: File,
    names: list[str],
    wanted: Sequence[ColumnName],
    open_sheet: Callable[[str, int], Opened],
) -> str:
    """The one sheet that could hold the columns."""
    if len(names) == 1:
        return names[0]
    filled = []
    fitting = []
    for name in names:
        try:
            columns = open_sheet(name, GLIMPSE).names
            if all(position(x) or named(columns, x, glob=True) for x in wanted):
                fitting.append(name)
        except NoRows:
            continue
        except InputError:
            pass
        filled.append(name)
    if len(fitting or filled) > 1:
        raise InputError(
            f"It is unclear which sheet of {file.title} to read.",
            f"{'Several' if fitting else 'None'} of its sheets "
            f"({examples(fitting or filled, 10)}) could hold these columns.",
            f"Choose one with {option('sheet')}.",
        )
    return (fitting or filled or names)[0]


def _is_xlsx(path: str) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as book:
        return "xl/workbook.xml" in book.namelist()


def _sheets(path: str) -> dict[str, bool]:
    """Each sheet's name, and whether it is visible."""
    import fastexcel

    if not _is_xlsx(path):
        return dict.fromkeys(fastexcel.read_excel(Path(path).read_bytes()).sheet_names, True)
    with ZipFile(path) as book:
        return {x.attrib["name"]: x.get("state", "visible") == "visible" for x in _listed(book)}


def _listed(book: ZipFile) -> list[ElementTree.Element]:
    return ElementTree.fromstring(book.read("xl/workbook.xml")).findall(".//{*}sheet")


def _one_sheet(file: File, path: str, name: str, most_bytes: int) -> tuple[bytes, int]:
    """A workbook with only this sheet, made safe for the reader; and its empty first columns."""
    if not _is_xlsx(path):
        return Path(path).read_bytes(), 0
    with ZipFile(path) as book, ZipFile(copy := io.BytesIO(), "w") as smaller:
        sheet = next(x for x in _listed(book) if x.get("name") == name)
        key = next(value for attribute, value in sheet.items() if attribute.endswith("}id"))
        links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
        target = next(x.attrib["Target"] for x in links if x.get("Id") == key)
        part = target[1:] if target.startswith("/") else f"xl/{target}"
        if most_bytes == MAX_BYTES and book.getinfo(part).file_size > MAX_BYTES:
            raise InputError(
                f"Sheet {quoted(name)} of {file.title} is over the limit of 2 GiB.",
                "Save it as CSV.",
            )
        xml = book.open(part).read(most_bytes)
        if len(xml) == most_bytes:
            xml = xml[: xml.rfind(b"</row>")] + b"</row></sheetData></worksheet>"
        empty_columns = _check_extent(xml, f"Sheet {quoted(name)} of {file.title}")
        xml = SMALL_NUMBER.sub(lambda x: b'%s t="str"><v>%r</v>' % (x[1], float(x[2])), xml)
        if b'fullCalcOnLoad="1"' in book.read("xl/workbook.xml"):
            xml = _with_formulas_marked(xml)
        smaller.writestr(part, xml.replace(b' t="e"', b' t="str"'))
        for other in book.namelist():
            if other != part and not other.startswith(("xl/worksheets/", "xl/media/")):
                smaller.writestr(other, book.read(other))
    return copy.getvalue(), empty_columns


def _check_extent(xml: bytes, title: str) -> int:
    """Refuse a sheet that is mostly empty space. Returns the columns before its first cell."""
    if not (cells := FILLED_CELL.findall(xml)):
        return 0
    numbers = {
        x: sum((c - 64) * 26**i for i, c in enumerate(x[::-1])) for x in {x for x, _ in cells}
    }
    last = max(numbers, key=numbers.__getitem__)
    if numbers[last] * int(cells[-1][1]) - len(cells) > MAX_EMPTY_CELLS:
        raise InputError(
            f"{title} has more than the limit of {MAX_EMPTY_CELLS:,} empty cells.",
            f"It reaches column {last.decode()} and row {int(cells[-1][1]):,}.",
            "Delete the stray cells that are far from the table, or save it as CSV.",
        )
    return min(numbers.values()) - 1


def _with_formulas_marked(xml: bytes) -> bytes:
    """Libraries store 0 or nothing for every formula, until a spreadsheet has calculated them."""
    if any(value not in (b"", b"0") for _, value in FORMULA.findall(xml)):
        return xml
    return FORMULA.sub(rb'\1 t="str"><v>%s</v>' % UNCALCULATED.encode(), xml)
