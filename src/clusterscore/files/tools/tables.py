"""Tables of labels in a tool's own syntax."""

import csv
import re

from clusterscore.errors import InputError
from clusterscore.files.opened import Opened
from clusterscore.files.text.lines import Text
from clusterscore.files.tools.lines import filled_lines, of_rows


def open_sipu(text: Text) -> Opened:
    """A few lines about the partition, a rule, and then a label a line."""
    lines = list(filled_lines(text))
    rule = next((i for i, line in enumerate(lines) if line.startswith("--")), len(lines))
    return of_rows(text, "SIPU partition", ["1"], ([line] for line in lines[rule + 1 :]))


def open_arff(text: Text) -> Opened:
    lines = (line for line in filled_lines(text) if not line.startswith("%"))
    names = []
    for line in lines:
        if line.lower().startswith("@data"):
            break
        if found := re.match(r"""(?i)@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))""", line):
            names.append(found[found.lastindex or 0])

    def cells(line: str) -> list[str]:
        if line.startswith("{"):
            raise InputError(f"{text.file.title} is sparse ARFF. Save it dense, or as CSV.")
        quote = "'" if "'" in line and not re.search(r'(^|,)\s*"', line) else '"'
        sep = "," if "," in line or len(names) == 1 else " "
        dialect = {"quotechar": quote, "escapechar": "\\", "delimiter": sep}
        [row] = csv.reader([line.expandtabs(1)], skipinitialspace=True, **dialect)  # type: ignore[arg-type]
        return ["" if cell.strip() == "?" else cell for cell in row]

    return of_rows(text, "ARFF", names or ["1"], map(cells, lines))
