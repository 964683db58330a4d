"""The executor for a few labelled rows beside a long clustering, of which it needs only sizes."""

from dataclasses import replace

import numpy as np

from clusterscore.inputs import memory
from clusterscore.inputs.plan.plan import Column, Plan
from clusterscore.inputs.rows import Rows
from clusterscore.inputs.sources.coding import as_values, code
from clusterscore.inputs.sources.file_source import ROW_NUMBER
from clusterscore.inputs.sources.source import Container
from clusterscore.table.labels import Array, Coded, Ints

MOST = 200_000  # labelled rows


def rows_of(plan: Plan) -> Rows | None:
    """The labelled rows, and each cluster's other rows as one. None if a full join is needed.

    That is also the case when an id finds no match, so that the usual checks explain it.
    """
    truth, pred = plan.columns[:2]
    if not plan.joined or len(plan.columns) > 2 or not truth.source.has_order:
        return None
    keys = plan.ids[pred.source]
    is_bare = isinstance(pred.source, Container) and keys[0].place == ROW_NUMBER
    if len(keys) > 1 or (pred.source.has_order and not is_bare):
        return None
    sheet = memory.Loaded.of(replace(plan, preds={}, ids={truth.source: plan.ids[truth.source]}))
    ids = sheet.ids(plan.ids[truth.source])
    if len(ids) > MOST:
        return None
    memory.checked_places([ids], [truth.source.title])
    found = (
        _at_positions(pred, ids)
        if is_bare
        else _in_engine(pred, keys[0], ids, truth.source.is_file)
    )
    if found is None:
        return None
    clusters, others = found
    classes = sheet.labels(truth)
    codes = np.append(classes.index, np.full(len(others), -1))
    times = np.append(np.ones(len(ids), np.int64), others)
    return Rows(Coded.nullable(codes, classes.labels.tolist()), [clusters], times=times)


def _at_positions(pred: Column, ids: Array) -> tuple[Coded, Ints] | None:
    """The cluster of each labelled row and then every cluster; and how many other rows each has."""
    clusters = code(pred.source.load([0])[0])
    if not all(str(id).isdecimal() and int(id) < len(clusters) for id in ids.tolist()):
        return None
    own = clusters[ids.astype(np.int64)].index
    sizes = np.bincount(clusters.index)
    every = np.flatnonzero(sizes)
    others = sizes - np.bincount(own, minlength=len(sizes))
    return Coded(np.append(own, every), clusters.labels), others[every]


def _in_engine(pred: Column, key: Column, ids: Array, as_text: bool) -> tuple[Coded, Ints] | None:
    import narwhals as nw

    from clusterscore.inputs.engine.executor import id_faults
    from clusterscore.inputs.sources import frames

    frame = pred.source.lazy({"id": key.place, "p": pred.place})
    assert frame is not None
    kind = frame.collect_schema()["id"]
    own_type = int if kind.is_integer() else str if kind == nw.String else None
    if as_text and own_type is int:
        frame = frame.with_columns(nw.col("id").cast(nw.String))
    elif any(type(id) is not own_type for id in ids.tolist()):
        return None
    id_faults(pred.source, frame, ["id"]).check(pred.source.title)
    is_labelled = nw.col("id").is_in(ids.tolist())
    found, clusters = map(as_values, frames.collect(frame.filter(is_labelled)))
    cluster_of = dict(zip(found, clusters, strict=True))
    if len(cluster_of) < len(ids):
        return None
    every, others = frames.fetch(frames.counted_by(frame.filter(~is_labelled), ["p"]), "clusters")
    return code([*map(cluster_of.get, ids.tolist()), *as_values(every)]), np.asarray(
        others, np.int64
    )
