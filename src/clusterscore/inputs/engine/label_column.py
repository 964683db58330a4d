"""Labels that stay in their engine. Python sees only the few that a rule could concern."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import narwhals as nw
import numpy as np

from clusterscore.errors import option
from clusterscore.files.file import text_sql
from clusterscore.inputs.sources import frames
from clusterscore.inputs.sources.coding import as_values
from clusterscore.inputs.sources.file_source import FileSource
from clusterscore.inputs.sources.frames import Frame
from clusterscore.inputs.sources.source import Source
from clusterscore.rules.marks import FEWEST_OTHERS, LOWEST_NOISE, WORDS
from clusterscore.rules.rows import UNSET, as_list
from clusterscore.rules.selection import GLIMPSE
from clusterscore.rules.spelling import LIST_MARK
from clusterscore.table.labels import Array, Label, Mask, as_number, objects, plain

NEGATIVE = "^[-\u2212][0-9.]*[1-9][0-9.]*$"
PRINTABLE = "^[ -~]*$"
# A label made of what numbers are made of, unless it is a whole number in its plainest spelling.
MAYBE_SPELT_NUMBER = "^(?:[-+0-9eE. ]*[+eE. ][-+0-9eE. ]*|-?0[0-9]+|-0)$"


def prepared(cells: Frame, name: str, source: Source) -> tuple[Frame, bool]:
    """The cells with a column as numbers or plain text, and whether equal labels may have met."""
    kind = cells.collect_schema()[name]
    if kind.is_integer():
        return cells, False
    if not isinstance(source, FileSource):
        plainer = nw.col(name).cast(nw.String)
        if kind.is_float():
            plainer = frames.nan_as_null(name)
        elif kind == nw.Boolean:
            plainer = plainer.str.replace_all("true", "True").str.replace_all("false", "False")
        return cells.with_columns(plainer), kind.is_float()
    relation = cells.to_native()
    own = str(relation.types[relation.columns.index(name)])
    label = f"({source.file.label_sql(name, own)})"
    is_changed = bool(
        relation.filter(f"{label} IS DISTINCT FROM {text_sql(name, own)}").limit(1).fetchall()
    )
    if is_changed or own != "VARCHAR":
        cells = nw.from_native(relation.project(f"* REPLACE ({label} AS {name})"))
    return cells, is_changed


@dataclass(frozen=True)
class LabelColumn:
    cells: Frame
    name: str
    source: Source
    values: object  # of `ignore` or `noise`

    @cached_property
    def _kind(self) -> nw.dtypes.DType:
        return self.cells.collect_schema()[self.name]

    @property
    def _is_text(self) -> bool:
        return self._kind == nw.String

    def decoded(self, raw: list[object]) -> list[Label]:
        if isinstance(self.source, FileSource):
            return [*map(self.source.file.label, raw)]
        return [*map(plain, raw)]

    @cached_property
    def _raw(self) -> list[object]:
        """Every label that a rule could pick out, and enough others to show that there are more."""
        column = nw.col(self.name)
        labels = self.cells.select(self.name).drop_nulls()
        given = [] if self.values is UNSET else as_list(self.values)
        numbers = [x for x in map(as_number, [*given, *range(LOWEST_NOISE, 0)]) if x is not None]
        if self._is_text:
            special = column.is_in([*WORDS, *map(str, given)])
            special |= column.str.contains(_spellings_of(numbers))
            negative = column.str.contains(NEGATIVE)
        else:
            as_kind = float if self._kind.is_float() else int
            lowest = 0 if self._kind.is_unsigned_integer() else -(2**63)
            wanted = [as_kind(x) for x in numbers if x == int(x) and lowest <= x < 2**63]
            special = column.is_in(wanted) if wanted else column.is_null()
            negative = column < 0
        found = as_values(frames.fetch(labels.filter(special).unique(), "special labels")[0])
        found += frames.first(labels.filter(negative & ~special).unique().sort(self.name), 20)
        if self._kind.is_float():
            found += frames.first(labels.filter(column % 1 != 0), 3)  # to be refused
        if found:
            found += frames.first(labels.filter(~negative & ~special).unique(), FEWEST_OTHERS)
        return list(dict.fromkeys(found))

    @cached_property
    def labels(self) -> Array:
        return objects(self.decoded(self._raw))

    def among(self, chosen: Mask) -> nw.Expr:
        """Whether a cell's label is missing, or is one of the chosen of `labels`."""
        column = nw.col(self.name)
        raw = [self._raw[i] for i in np.flatnonzero(chosen)]
        return column.is_null() | column.is_in(raw).fill_null(False) if raw else column.is_null()

    @cached_property
    def in_order(self) -> nw.Expr:
        """What to sort by for the order of `label_order`."""
        column = nw.col(self.name)
        if self._is_text:
            is_whole = column.str.contains("^(?:0|-?[1-9][0-9]{0,17})$").fill_null(True)
            if not frames.first(self.cells.filter(~is_whole).select(self.name), 1):
                return column.cast(nw.Int64)
        return column

    def first_texts(self) -> list[str]:
        """The first labels in order, if they are text."""
        if not self._is_text:
            return []
        labels = self.cells.select(self.name).drop_nulls()
        if not frames.first(labels.filter(nw.col(self.name).str.contains("[.,eE][-0-9]")), 1):
            return []  # none is a fraction, which saves a sort
        first = frames.first(labels.unique().sort(self.name), GLIMPSE)
        return [str(label) for label in first]

    def texts(self, may_list: bool = False) -> list[str]:
        """Every label that could be similar to another or, if it `may_list` them, hold others."""
        if not self._is_text:
            return []
        label = nw.col(self.name)
        labels = self.cells.select(self.name).drop_nulls()
        is_simple = label.str.contains(PRINTABLE) & ~label.str.contains(MAYBE_SPELT_NUMBER)
        if may_list:
            is_simple &= ~label.str.contains(LIST_MARK.pattern)
        if not frames.first(labels.filter(~is_simple), 1):
            # Simple labels are similar only if they are equal but for case, blanks and full stops.
            keyed = labels.with_columns(key=label.str.to_lowercase().str.replace_all("[ .]", ""))
            if not frames.first(keyed.filter(nw.col("key") != label), 1):
                return []
            keyed = keyed.unique()
            shared = keyed.group_by("key").agg(n=nw.len()).filter(nw.col("n") > 1)
            labels = keyed.join(shared, on="key").select(self.name)
        advice = f"To skip the search for similar labels, use {option('similar', 'keep')}."
        return as_values(frames.fetch(labels.unique(), "distinct labels", advice)[0])

    def has_labels_to_merge(self) -> bool:
        """Let a file's own rule judge its similar labels. It refuses them, or merges them."""
        if not isinstance(self.source, FileSource) or self.source.file.similar == "keep":
            return False
        texts = self.texts(may_list=True)
        return len(self.source.labels(texts).labels) < len(texts)


def _spellings_of(numbers: list[Decimal]) -> str:
    """A pattern for these numbers, with any sign or zeros, and for any number with an exponent."""
    digits = "|".join(re.escape(f"{abs(x).normalize():f}".lstrip("0")) for x in numbers)
    return f"^[-+\u2212]?(?:0*(?:{digits})[.]?0*|[0-9.]+[eE][-+]?[0-9]{{1,2}})$"
