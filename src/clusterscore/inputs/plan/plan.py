"""The plan: which column is what, and how rows pair. It is settled before any row is counted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import PurePath

from clusterscore.errors import examples, quoted
from clusterscore.inputs.sources.file_source import ROW_NUMBER, FileSource
from clusterscore.inputs.sources.source import Container, Source

INDEX = -1  # a place that stands for a pandas index, or a dict's keys
CLASS = "class"  # the heading of the column to fill in, in a sheet from `to_label`
ROW = "row"  # the heading of ids that are only positions


@dataclass(frozen=True)
class Column:
    source: Source
    place: int

    @property
    def name(self) -> str | None:
        """What the user calls it, if anything."""
        if isinstance(self.source, Container):
            return self.source.name if self.place >= 0 else None
        if self.place < 0 or (self.source.own_ids and not self.source.is_file):
            return None
        own = str(self.source.names[self.place])
        is_whole_file = isinstance(self.source, FileSource) and self.source.opened.ids
        if self.source.is_file and (is_whole_file or own.isdigit() or own in ("", "links")):
            file = PurePath(self.source.title).name
            return f"{file}:{own}" if own.isdigit() and len(self.source.names) > 1 else file
        return own


@dataclass(frozen=True)
class Origin:
    """What a result was scored from."""

    truth: str | None = None
    pred: str | None = None
    weights: str | None = None
    reading: str | None = None
    from_files: bool = False  # whether all the labels were read as text
    passed_over: Sequence[str] = ()
    similar: str | None = None  # what became of a file's similar labels


@dataclass(frozen=True)
class Plan:
    truth: Column
    preds: Mapping[str, Column]
    weight: Column | None
    per: tuple[Column, ...]  # the columns that name each row's dataset
    # A source may borrow the ids of one whose rows it follows.
    ids: Mapping[Source, tuple[Column, ...]]
    joined: bool  # by id, and not by position
    passed_over: Sequence[str] = ()  # columns that were not taken for clusterings
    truth_parts: tuple[Column, ...] = ()  # the further columns of a label that has several
    pred_parts: tuple[Column, ...] = ()
    exact_ids: bool = False  # the user's word that ids which look alike are different

    @property
    def columns(self) -> list[Column]:
        return [*self.label_columns, self.weight] if self.weight else self.label_columns

    @property
    def has_composite_labels(self) -> bool:
        return bool(self.truth_parts or self.pred_parts)

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(column.source for column in self.columns))

    @property
    def row_names(self) -> tuple[Column, ...]:
        """What names a row when it is listed. With nothing, it has its number."""
        for source in self.sources:
            if self.weight and source is self.weight.source and isinstance(source, Container):
                break
            if source in self.ids:
                return self.ids[source]
            if source.index is not None:
                return (Column(source, INDEX),)
            if isinstance(source, FileSource) and source.opened.row_names is not None:
                return (Column(source, source.opened.row_names),)
        return ()

    def origin(self, pred: str | None) -> Origin:
        if pred is None:
            return Origin(_name_of(self.truth, *self.truth_parts), reading=self.reading)
        column = self.preds[pred]
        name = pred if len(self.preds) > 1 else _name_of(column, *self.pred_parts)
        files = [x.file for x in (self.truth.source, column.source) if isinstance(x, FileSource)]
        similar = next((file.similar for file in files if file.similar), None)
        weights = self.weight.name if self.weight else None
        return Origin(
            _name_of(self.truth, *self.truth_parts),
            name,
            weights,
            self.reading,
            len(files) == 2,
            self.passed_over,
            similar,
        )

    @property
    def reading(self) -> str | None:
        """How the inputs were read and paired, in a line."""
        sources = [
            source for source in self.sources if not isinstance(source, Container) or source.how
        ]
        skipped = ""
        if self.passed_over:
            skipped = f" {about_skipped(self.passed_over)}"
        is_join_of_frames = self.joined and sum(not source.own_ids for source in sources) > 1
        if not any(source.how for source in sources) and not is_join_of_frames:
            return skipped.strip() or None
        titled = zip(short_titles(sources), (x.how for x in sources), strict=True)
        parts = [f"{title} ({how})" if how else title for title, how in titled]
        pairing = ""
        if len(sources) > 1 and self.joined:
            named = [source for source in sources if not source.own_ids]
            keys = (" + ".join(map(_key_name, self.ids[source])) for source in named)
            pairing = f", joined on {' = '.join(dict.fromkeys(keys)) or 'their ids'}"
        elif len(sources) > 1:
            pairing = ", paired by row order"
        return f"Read {' and '.join(parts)}{pairing}.{skipped}"

    @property
    def label_columns(self) -> list[Column]:
        return [self.truth, *self.preds.values(), *self.per, *self.truth_parts, *self.pred_parts]


def _name_of(*parts: Column) -> str | None:
    return " + ".join(filter(None, (part.name for part in parts))) or None


def _key_name(key: Column) -> str:
    if key.place < 0:
        return "the row number" if key.place == ROW_NUMBER else "the index"
    name = key.source.names[key.place]
    if name == str(key.place + 1):  # a file with no header
        return f"column {name}"
    return quoted(name) if name else "the row names"


def short_titles(sources: Sequence[Source]) -> list[str]:
    return short_paths([source.title for source in sources])


def short_paths(titles: Sequence[str]) -> list[str]:
    """File names with only the folders that tell them apart: a shared page should name no more."""
    paths = [PurePath(title).parts for title in titles]
    depth = next(d for d in count(1) if len({path[-d:] for path in paths}) == len(set(paths)))
    return [str(PurePath(*path[-depth:])) for path in paths]


def id_titles(keys: Sequence[Column]) -> list[str]:
    """The headings of these id columns in a file that we write."""
    names = [x.source.names[x.place] if x.place >= 0 else "" for x in keys]
    if [x.place for x in keys] == [INDEX]:
        names = [name or "" for name in getattr(keys[0].source.index, "names", [""])]
    titles = (str(name).lstrip("@#") for name in names)
    return ["id" if x.isdigit() or x in ("", "_index") else x for x in titles] or [ROW]


def about_skipped(columns: Sequence[str]) -> str:
    if len(columns) == 1:
        return f"Skipped the column {quoted(columns[0])}, which looks like ids or measurements."
    return f"Skipped the columns {examples(columns, 6)}, which look like ids or measurements."
