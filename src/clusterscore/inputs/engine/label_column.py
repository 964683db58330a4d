"""Labels that stay in their engine. Python sees only the few that a rule could concern."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import narwhals as nw
import numpy as np

from clusterscore.files.file import text_sql
from clusterscore.inputs.sources import frames
from clusterscore.inputs.sources.coding import listed
from clusterscore.inputs.sources.file_source import FileSource
from clusterscore.inputs.sources.frames import Frame
from clusterscore.inputs.sources.source import Source
from clusterscore.rules.rows import LOWEST_NOISE, UNSET
from clusterscore.table.labels import MISSING_TEXTS, Array, Label, Mask, as_number, objects, plain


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
        """Every label that a rule could pick out, and enough others to show what they are like."""
        column, labels = nw.col(self.name), self.cells.select(self.name).drop_nulls()
        given = [] if self.values is UNSET else list(self.values)  # type: ignore[call-overload]
        numbers = [x for x in map(as_number, [*given, *range(LOWEST_NOISE, 0)]) if x is not None]
        if self._is_text:
            special = column.is_in(["", *MISSING_TEXTS, *map(str, given)])
            special |= column.str.contains(_spellings_of(numbers))
            lower = labels.filter(column.str.starts_with("-") & ~special).head(20)
        else:
            whole = [int(x) for x in numbers if x == int(x) and abs(x) < 2**63]
            is_signed = not self._kind.is_unsigned_integer()
            as_kind = float if self._kind.is_float() else int
            special = column.is_in([as_kind(x) for x in whole if x >= 0 or is_signed])
            lower = labels.filter(column < LOWEST_NOISE if is_signed else column < 0).head(1)
        odd = [labels.filter(special).unique(), lower]
        if self._kind.is_float():
            odd.append(labels.filter(column % 1 != 0).head(3))  # to be refused
        found = [x for frame in odd for x in listed(frames.fetch(frame, "special labels")[0])]
        if found:
            found += listed(frames.collect(labels.unique().head(len(found) + 3))[0])
        return list(dict.fromkeys(found))

    @cached_property
    def labels(self) -> Array:
        return objects(self.decoded(self._raw))

    def among(self, chosen: Mask) -> nw.Expr:
        """Whether a cell's label is missing, or is one of the chosen of `labels`."""
        column, raw = nw.col(self.name), [self._raw[i] for i in np.flatnonzero(chosen)]
        return column.is_null() | column.is_in(raw).fill_null(False) if raw else column.is_null()

    @cached_property
    def in_order(self) -> nw.Expr:
        """What to sort by for the order of `label_order`."""
        column = nw.col(self.name)
        if self._is_text:
            is_whole = column.str.contains("^(?:0|-?[1-9][0-9]{0,17})$").fill_null(True)
            if not len(frames.collect(self.cells.filter(~is_whole).select(self.name).head(1))[0]):
                return column.cast(nw.Int64)
        return column

    @property
    def needs_merging(self) -> bool:
        source = self.source
        return isinstance(source, FileSource) and self._is_text and source.file.similar == "merge"

    def refuse_similar_labels(self) -> None:
        """The engine finds the suspects, and the file's own rule judges them."""
        if not isinstance(self.source, FileSource) or not self._is_text or self.source.file.similar:
            return
        labels = self.cells.to_native().project(f"{self.name} AS label")
        key = r"regexp_replace(lower(label), '\s|^0+|\.0*$', '', 'g')"
        if labels.filter(f"{key} <> label").limit(1).fetchall():
            sets = labels.aggregate(f"min(label) AS one, max(label) AS other, {key}")
            pairs = sets.filter("one <> other").project("one, other").limit(1000).fetchall()
            self.source.labels([label for pair in pairs for label in pair])


def _spellings_of(numbers: list[Decimal]) -> str:
    """A pattern for these numbers, with any sign or zeros, and for any number with an exponent."""
    digits = "|".join(re.escape(f"{abs(x).normalize():f}".lstrip("0")) for x in numbers)
    return f"^[-+\u2212]?(?:0*(?:{digits})[.]?0*|[0-9.]+[eE][-+]?[0-9]{{1,2}})$"
