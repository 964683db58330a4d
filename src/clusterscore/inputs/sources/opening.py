"""Opening a frame or a file as a source."""

from collections.abc import Sequence

from clusterscore.files.file import ColumnName
from clusterscore.files.workspace import Workspace
from clusterscore.inputs.options import Given
from clusterscore.inputs.sources.file_source import FileSource
from clusterscore.inputs.sources.source import Source, names_file, of_frame


def open_source(
    data: Given,
    title: str,
    wanted: list[ColumnName],
    space: Workspace,
    typed: Sequence[object] = (),
) -> Source:
    if names_file(data):
        return FileSource.open(data, wanted, space, typed)
    return of_frame(title, data)
