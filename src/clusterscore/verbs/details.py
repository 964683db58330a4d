"""The lines under a headline: what was read, and what became of the rows."""

from clusterscore.display.strings import listed
from clusterscore.errors import counted, examples, quoted
from clusterscore.inputs.plan.plan import Origin
from clusterscore.rules.rows import UNSET, Coverage, Policy

FATES = {"cluster": "one extra cluster", "singletons": "a cluster each", "drop": "dropped"}


def subject(origin: Origin) -> str:
    """What a headline starts with."""
    if origin.truth and origin.pred:
        return f"{quoted(origin.pred)} against {quoted(origin.truth)}: "
    if origin.truth:
        return f"Against {quoted(origin.truth)}: "
    return f"{quoted(origin.pred)}: " if origin.pred else ""


def what_was_read(origin: Origin) -> list[str]:
    lines = [origin.reading] if origin.reading else []
    if origin.similar:
        lines.append(
            "Labels that are nearly the same were "
            f"{'merged' if origin.similar == 'merge' else 'kept apart'}."
        )
    return lines


def rows_left_out(
    rows: Coverage, unit: str = "row", ignored: object = UNSET, empty: int = 0
) -> list[str]:
    if rows.read == rows.scored:
        return []
    labels = (
        f" or had the label {examples(ignored)}" if isinstance(ignored, list) and ignored else ""
    )
    fates = {
        "were scored": rows.scored,
        f"had no ground-truth label{labels}": rows.no_truth,
        "were dropped for having no cluster": rows.dropped - min(empty, rows.dropped),
        "were dropped for having a size of 0": min(empty, rows.dropped),
    }
    phrases = [
        f"{n:,} {fate.replace('were', 'was', 1) if n == 1 else fate}"
        for fate, n in fates.items()
        if n
    ]
    return [f"Of {counted(rows.read, unit)}, {listed(phrases)}."]


def pairs_left_out(pairs: Coverage, policy: Policy | None = None) -> list[str]:
    lines = []
    if pairs.no_truth:
        lines.append(
            f"Left out {counted(pairs.no_truth, 'pair')} with no judgement, or with the same id "
            "twice."
        )
    return lines + unassigned_rows(pairs.unassigned, "id", policy)


def unassigned_rows(n: int, unit: str, policy: Policy | None) -> list[str]:
    if not n or policy is None or policy == "drop":
        return []
    return [f"Scored {counted(n, unit)} with no cluster as {FATES[policy]}."]


ONLY_JUDGED = (
    "These figures cover only the judged pairs. Wrong merges among the other pairs are not seen, "
    "so the precision of the whole clustering may be much lower."
)
