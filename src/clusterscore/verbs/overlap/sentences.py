"""What the scores of overlapping groups say in words."""

from clusterscore.display.strings import percent
from clusterscore.errors import counted, number
from clusterscore.measures import overlapping
from clusterscore.verbs import presenting
from clusterscore.verbs.details import subject, what_was_read
from clusterscore.verbs.notes import Note, about_options
from clusterscore.verbs.overlap.covers import Covers


def headline(covers: Covers) -> str:
    return (
        f"{subject(covers.origin)}{counted(covers.n, 'item')}, "
        f"{counted(covers.n_classes, 'class')}, k = {counted(covers.k, 'cluster')}"
    )


def details(covers: Covers) -> list[str]:
    lines = what_was_read(covers.origin)
    for side, noun in ("truth", "classes"), ("pred", "clusters"):
        several, none = covers.memberships[side].values()
        lines.append(
            f"{counted(several, 'item')} {'is' if several == 1 else 'are'} in two or more {noun}, "
            f"and {none:,} in none."
        )
    return lines


@presenting.summary.register(Covers)
def summary(covers: Covers) -> str:
    f1 = covers._cover.classes.largest(covers._cover.f1)
    exact = int((f1 == 1).sum())
    missed = int((f1 < 0.5).sum())
    found = (
        f"Of {counted(covers.n_classes, 'class')}, {exact:,} "
        f"{'matches' if exact == 1 else 'match'} a cluster exactly"
    )
    if missed:
        found += (
            f", and {missed:,} {'has' if missed == 1 else 'have'} no close match (F1 below 0.5)"
        )
    if unclustered := covers.memberships["pred"]["none"]:
        found += (
            f". Purity ignores the {counted(unclustered, 'item')} that "
            f"{'is' if unclustered == 1 else 'are'} in no cluster"
        )
    return (
        f"Purity is {number(covers.purity)} at k = {covers.k:,}: {percent(covers.purity)} of the "
        "clusters' members belong to their cluster's most common class. "
        f"Random clusters would score about {number(covers.chance('purity'))}, and one big "
        f"cluster {number(covers.floor)}. {found}."
    )


@presenting.notes.register(Covers)
def notes(covers: Covers) -> list[Note]:
    given = covers._memberships
    found = list(about_options(given.unmatched))
    if given.empty_groups:
        found.append(
            Note("empty_groups", f"Left out {counted(given.empty_groups, 'empty group')}.")
        )
    if given.repeats:
        found.append(
            Note(
                "repeated_members",
                f"Ignored {counted(given.repeats, 'duplicate')}, where a group listed the same "
                "item more than once.",
            )
        )
    if not covers._has_quick_pairs:
        found.append(
            Note(
                "costly_pairs",
                "Omega and B-cubed are left out, because they would have to visit over "
                f"{overlapping.USUAL_WORK:,} pairs of items. To compute one anyway, ask for it by "
                "name, as in covers.omega.",
            )
        )
    return found
