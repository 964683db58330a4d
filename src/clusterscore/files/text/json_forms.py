"""JSON: records, which DuckDB streams; or one object or list of labels, which is read whole."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from clusterscore.errors import InputError, examples, option
from clusterscore.files.columns import named, position
from clusterscore.files.file import ColumnName
from clusterscore.files.opened import Opened, damage_check, reading_as
from clusterscore.files.text.lines import MAX_LINE, Text
from clusterscore.files.workspace import Workspace, literal, path_literal
from clusterscore.table.labels import FRACTION

OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"[^\n]*"\s*:')
SUFFIXES = (".json", ".jsonl", ".ndjson")


class Entries(list[tuple[str, object]]):
    """An object's entries, among which a repeated key can still be seen."""


def is_json(text: Text) -> bool:
    start = "".join(text.head[:20])
    path = text.file.path.lower().removesuffix(".gz")
    return bool(OBJECT.match(start) or re.match(r"\s*\[\s*\[", start)) or path.endswith(SUFFIXES)


def open_json(text: Text, wanted: Sequence[ColumnName], space: Workspace) -> Opened:
    start = "".join(text.head[:20]).lstrip()
    is_records = re.match(r"\[\s*\{|\{.*\}\s*\n\s*\{", start) or not start
    if not is_records and (opened := _open_whole(text, wanted)):
        return replace(opened, guessed_encoding=text.guessed_encoding)
    return _open_records(text, start.startswith("["), wanted, space)


def _open_whole(text: Text, wanted: Sequence[ColumnName]) -> Opened | None:
    """None if the names that are asked for show it to be a single record."""
    file = text.file
    with reading_as(file, "JSON"):
        source = "".join(text.blocks())
        whole = json.loads(source, parse_int=str, parse_float=str, object_pairs_hook=Entries)
    if not isinstance(whole, list):
        return None
    is_object = isinstance(whole, Entries)
    entries = whole if is_object else [(str(i), value) for i, value in enumerate(whole, 1)]
    keys = [key for key, _ in entries]
    values = [value for _, value in entries]
    if is_object and any(position(x) is None and named(keys[:1000], x) for x in wanted):
        return None
    if not any(isinstance(value, list) for value in values):
        if is_object:
            return Opened.of_members(file, "a JSON object of id to label", keys, values)
        return Opened.of_columns(file, "a JSON list", ["1"], [values])
    are_lists = all(type(x) is list and not any(isinstance(y, list) for y in x) for x in values)
    is_matrix = are_lists and not is_object and len(set(map(len, values))) == 1
    if is_matrix and (file.matrix or any(FRACTION.fullmatch(str(x)) for x in values[0])):
        columns = list(map(list, zip(*values, strict=True)))
        names = [str(i + 1) for i in range(len(columns))]
        return replace(Opened.of_columns(file, "a JSON matrix", names, columns), has_names=False)
    if are_lists and (file.groups or not is_object):
        members = [member for group in values for member in group]
        groups = [key for key, group in entries for _ in group]
        return Opened.of_members(file, "JSON lists of members", members, groups)
    return None


def _open_records(
    text: Text, is_list: bool, wanted: Sequence[ColumnName], space: Workspace
) -> Opened:
    file = text.file
    path = text.path
    with open(path, "rb") as stream:
        has_mark = stream.read(1) == b"\xef"
    if not text.plain or has_mark:
        with open(path := space.scratch(), "w", encoding="utf-8") as copy:
            copy.writelines(text.blocks())
    form = "array" if is_list else "unstructured"
    form = (
        "newline_delimited"
        if text.head and text.head[0].rstrip().endswith("}") and not is_list
        else form
    )
    with reading_as(file, "JSON Lines"):
        records = space.connection.sql(
            f"FROM read_json_objects({path_literal(path)}, format = '{form}', hive_partitioning = "
            f"false, compression = 'uncompressed', maximum_object_size = {MAX_LINE})"
        )
        typed_keys = "unnest(json_keys(json)), unnest(json_type(json, '$.*'))"
        entries = records.limit(2000).project(typed_keys).fetchall()
        names = list(dict.fromkeys(key for key, _ in entries))
        if any(position(c) is None and not named(names, c, glob=True) for c in wanted):
            later = records.project("unnest(json_keys(json)) AS name").distinct().order("name")
            names += [key for (key,) in later.limit(10_000).fetchall() if key not in names]
    if not names:
        raise InputError(f"{file.title} holds no JSON objects: it is empty, or has bare values.")
    nested = list({key for key, kind in entries if kind in ("OBJECT", "ARRAY")})
    if len(nested) == len(names) or any(named(nested, column) for column in wanted):
        raise InputError(
            f"Each record needs one label, but {file.title} has lists or objects under "
            f"{examples(sorted(nested))}.",
            "If pandas saved the file, save it again with to_json(orient='records', lines=True).",
            f"If each list is a group's members, use {option('groups', True)}.",
        )
    names = [name for name in names if name not in nested]
    pointers = (literal("/" + name.replace("~", "~0").replace("/", "~1")) for name in names)
    cells = ", ".join(f"json ->> {pointer} AS c{i}" for i, pointer in enumerate(pointers))
    opened = Opened(
        file, "JSON Lines", names, query=lambda: records.project(cells), omits_null_columns=True
    )
    space.suspects.append(damage_check(opened))
    return replace(opened, guessed_encoding=text.guessed_encoding)
