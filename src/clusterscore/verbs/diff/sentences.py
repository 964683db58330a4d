"""What a change says in words."""

import numpy as np

from clusterscore.display.strings import listed
from clusterscore.errors import counted, number, quoted
from clusterscore.table.labels import Ints
from clusterscore.verbs import presenting
from clusterscore.verbs.details import FATES
from clusterscore.verbs.diff.change import KINDS, Change, Kind
from clusterscore.verbs.notes import Note, about_options, choose


def headline(change: Change) -> str:
    origin = change.origin
    names = (
        f"From {quoted(origin.truth)} to {quoted(origin.pred)}: "
        if origin.truth and origin.pred
        else ""
    )
    return (
        f"{names}{counted(change.n, 'shared item')}, {change.k_old:,} old and "
        f"{counted(change.k_new, 'new cluster')}, ARI {number(change.ari)}"
    )


def details(change: Change) -> list[str]:
    shared = change._shared
    lines = [change.reading] if change.reading else []
    if shared.noisy and (policy := change._rules.unassigned) in ("cluster", "singletons"):
        lines.append(f"Outliers ({counted(shared.noisy, 'item')}) were treated as {FATES[policy]}.")
    if shared.left_out:
        lines.append(
            f"Left out {counted(shared.left_out, 'item')} with an ignored or dropped label, or "
            "with no cluster on either side."
        )
    return lines


def _counts_by_kind(change: Change, events: Ints) -> dict[Kind, int]:
    counts = np.bincount(change._kinds[events], minlength=len(KINDS))
    return dict(zip(KINDS, counts.tolist(), strict=True))


@presenting.summary.register(Change)
def summary(change: Change) -> str:
    old = _counts_by_kind(change, change._event_of_old)
    new = _counts_by_kind(change, change._event_of_new)

    def into(kind: Kind) -> str:
        return f"(into {counted(new[kind], 'new cluster')})"

    fates = {
        f"split {into('split')}": old["split"],
        f"merged {into('merged')}": old["merged"],
        f"both split and merged {into('regrouped')}": old["regrouped"],
        "dissolved into other clusters": old["dissolved"],
        "more than doubled with items from other clusters": old["gathered"],
        "stayed the same" if not change.strays else "stayed mostly the same": old["same"],
    }
    sentences = [
        f"Of {counted(change.k_old, 'old cluster')}, "
        f"{listed([f'{n:,} {fate}' for fate, n in fates.items() if n], 6)}."
    ]
    shared = change._shared
    if old["same"] == change.k_old and not change.strays:
        sentences = [
            "No cluster was split or merged."
            if shared.to_noise or shared.from_noise
            else "No item changed cluster."
        ]
    if shared.to_noise:
        sentences.append(
            f"{counted(shared.to_noise, 'item')} left a cluster and became unassigned."
        )
    if shared.from_noise:
        sentences.append(f"{counted(shared.from_noise, 'unassigned item')} joined a cluster.")
    if unlinked := new["gathered"] - old["gathered"]:
        sentences.append(
            f"{counted(unlinked, 'new cluster')} formed from small parts of many old ones."
        )
    if change.strays:
        sentences.append(
            f"In all, {counted(change.strays, 'item')} moved between clusters in groups that were "
            "each too small to count as a split or a merge."
        )
    for n, what in (change.added, "added"), (change.removed, "removed"):
        if n:
            sentences.append(f"{counted(n, 'item')} {'was' if n == 1 else 'were'} {what}.")
    if change._rules.unassigned == "drop" and (dropped := change._shared.noisy):
        sentences.insert(
            0, f"Dropped {counted(dropped, 'outlier')}, so this describes only the other items."
        )
    return " ".join(sentences)


@presenting.notes.register(Change)
def notes(change: Change) -> list[Note]:
    found = list(about_options(change._unmatched))
    if change._rules.unassigned is None and change._shared.noisy:
        message = (
            f"Outliers ({counted(change._shared.noisy, 'item')}) were compared as if their label "
            "were an ordinary cluster."
        )
        found.append(Note("noise", f"{message} {choose()}"))
    return found
