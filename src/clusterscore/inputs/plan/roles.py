"""Which columns of frames and files are the truth, the clusterings, the weight and the ids."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from clusterscore.errors import InputError, option
from clusterscore.files.columns import find, listing, named
from clusterscore.files.file import ColumnName
from clusterscore.inputs.plan.plan import Column, short_titles
from clusterscore.inputs.sources.probabilities import MOST_LIKELY
from clusterscore.inputs.sources.source import Source
from clusterscore.table.labels import mostly_fractions

UNNAMED = ("", "Unnamed: 0", "_index", "...1")  # what libraries call a column of row names
# An id, or what Seurat and scanpy count for each cell.
NO_CLUSTERING = re.compile(r"(?i)id|barcodes?|n_?(count|feature|gene|umi)s?(_.*)?|total_counts.*")


class Roles:
    """Hands out the columns of some sources, and knows which are left."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.ids: dict[Source, tuple[Column, ...]] = {}
        self.labels: list[Column] = []
        self.passed_over: list[str] = []
        self._preds: list[Column] = []
        self._others: list[Column] = []

    @property
    def pred_sources(self) -> Sequence[Source]:
        return self.sources[1:] or self.sources

    def free(self, source: Source) -> list[int]:
        """The columns that could hold labels, and have no other job yet."""
        taken = (*self.labels, *self._others, *self.ids.get(source, ()))
        places = {column.place for column in taken if column.source is source}
        return [
            i for i in range(source.width) if i not in places and source.names[i] not in UNNAMED
        ]

    def has_label(self, source: Source) -> bool:
        return any(column.source is source for column in self.labels)

    def take_ids(self, source: Source, places: Sequence[int]) -> None:
        if places:
            self.ids[source] = tuple(Column(source, place) for place in places)

    def take_other(self, name: ColumnName) -> Column:
        """A weight or a dataset's name, from the first source that has it."""
        source = next((x for x in self.sources if named(x.names, name)), self.sources[0])
        self._others.append(Column(source, source.find(name)))
        return self._others[-1]

    def take_label(self, source: Source, place: int) -> Column:
        self.labels.append(Column(source, place))
        return self.labels[-1]

    def take_preds(self, wanted: ColumnName, *, glob: bool) -> list[Column]:
        """The columns of a name or a glob, in every source that has one."""
        holders = [x for x in self.pred_sources if named(x.names, wanted, glob=True)]
        taken = []
        for source in holders or self.pred_sources:
            places = find(source.names, wanted, source.title, glob=glob)
            is_pattern = named(source.names, wanted) != named(source.names, wanted, glob=True)
            if glob and is_pattern:  # it passes over the truth and the ids, but not other globs
                earlier = {x.place for x in self._preds if x.source is source}
                places = sorted(set(places) & {*self.free(source), *earlier})
            taken += [self.take_label(source, place) for place in places]
        self._preds += taken
        return taken

    def take_only(self, source: Source, role: str) -> Column:
        free = self.free(source) if len(source.names) > 1 else [0]
        if MOST_LIKELY in source.names and source in self.pred_sources and role != "truth":
            free = [source.names.index(MOST_LIKELY)]
        if len(free) != 1 or Column(source, free[0]) in self.labels:
            raise InputError(
                f"It is unclear which column of {source.title} holds the "
                f"{'ground truth' if role == 'truth' else 'clusters'}.",
                listing(source.names),
                f"Name it with {option(role)}.",
            )
        return self.take_label(source, free[0])

    def take_every_clustering(self, source: Source, truth: Column) -> list[Column]:
        free = self.free(source)
        if len(free) == 1 and source is not truth.source:
            return [self.take_label(source, free[0])]
        [classes] = truth.source.head([truth.place])
        taken = []
        for place, cells in zip(free, source.head(free), strict=True):
            if _could_be_clustering(source.names[place], cells, len(set(classes))):
                taken.append(self.take_label(source, place))
            else:
                self.passed_over.append(str(source.names[place]))
        return taken


def _could_be_clustering(name: Hashable, cells: list[str], classes: int) -> bool:
    """Scores are fractions. Barcodes and gene counts vary far more than the classes do."""
    distinct = set(cells) - {""}
    if NO_CLUSTERING.fullmatch(str(name)) or mostly_fractions(distinct):
        return False
    is_all_distinct = len(distinct) == len(cells) >= max(2 * classes, 6)
    return not (is_all_distinct or len(distinct) > max(len(cells) / 2, 4 * classes, 40))


def candidate_names(preds: Sequence[Column], sources: Sequence[Source]) -> list[str]:
    """Each clustering is named after its column, or after its file where that tells more."""
    files = dict(zip(sources[1:], short_titles(sources[1:]), strict=True))
    own = [str(column.source.names[column.place]) for column in preds]
    uses = Counter(own)
    per_source = Counter(column.source for column in preds)

    def name(column: Column, own: str) -> str:
        is_telling = uses[own] == 1 and not (
            len(files) > 1 and (own.isdigit() or column.source.own_ids)
        )
        if column.source not in files or is_telling:
            return own
        file = files[column.source]
        return file if per_source[column.source] == 1 else f"{file}:{own}"

    names = list(map(name, preds, own))
    repeats = Counter(names)
    return [x if repeats[x] == 1 else f"{x} #{n}" for n, x in enumerate(names, 1)]
