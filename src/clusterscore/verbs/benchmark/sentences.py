"""What a study says in words."""

from collections.abc import Iterator
from dataclasses import astuple, replace
from itertools import compress

import numpy as np

from clusterscore.display.strings import amount, listed
from clusterscore.errors import counted, examples, number, option, quoted
from clusterscore.inputs.plan.plan import about_skipped
from clusterscore.measures.catalogue import MEASURES
from clusterscore.rules.rows import Coverage
from clusterscore.stats.interval import LEVEL
from clusterscore.stats.verdicts import FEWEST_DATASETS, Verdict
from clusterscore.verbs import notes, presenting
from clusterscore.verbs.benchmark.study import Method, Parts, Study
from clusterscore.verbs.details import FATES, rows_left_out, subject, what_was_read
from clusterscore.verbs.notes import Note


def headline(study: Study) -> str:
    origin = study._batches[0].origin
    if isinstance(study, Parts):
        return (
            f"{subject(origin)}{counted(int(study['n'].sum()), 'item')} in "
            f"{counted(len(study.datasets), 'part')}, each scored separately"
        )
    counts = study._board.run_counts
    fewest = int(counts[counts > 0].min())
    most = int(counts.max())
    runs = counted(most, "run") if fewest == most else f"{fewest:,} to {most:,} runs"
    return (
        f"{subject(replace(origin, pred=None))}{counted(len(counts), 'method')} on "
        f"{counted(len(study.datasets), 'dataset')}, with "
        f"{runs} each, ranked by {MEASURES[study.by].in_prose}"
    )


def details(study: Study) -> list[str]:
    tables = study._dropped_from
    rules = tables[0].rules
    origin = replace(study._batches[0].origin, reading=study.reading)
    rows = Coverage(*np.sum([astuple(rules.coverage(x.census)) for x in tables], axis=0).tolist())
    lines = what_was_read(origin)
    lines += rows_left_out(
        rows, tables[0].census.unit, rules.ignore, sum(x.census.empty for x in tables)
    )
    if rules.unassigned in ("cluster", "singletons") and any(
        x.census.unassigned for x in study._tables
    ):
        lines.append(f"Items with no cluster were scored as {FATES[rules.unassigned]}.")
    if tables[0].weights_are:
        lines.append(f"The weights are {tables[0].weights_are}.")
    if isinstance(study, Parts):
        lines.append(
            "A merge across two parts is not seen here. If a cluster label means the same in "
            f"every part, use {option('segments')} instead."
        )
    return lines


@presenting.summary.register(Parts)
def parts_summary(study: Parts) -> str:
    ari = study["ari"][0]
    weighting = ", with each part weighted by its size" if study.average == "items" else ""
    purity, k, chance = (study.means(name)[0] for name in ("purity", "k", "chance"))
    return (
        f"The mean ARI over {counted(len(ari), 'part')} is "
        f"{number(study.methods[0].mean)}{weighting}. "
        f"The lowest is {number(ari.min())}, for {quoted(study.datasets[ari.argmin()])}. "
        f"Mean purity is {number(purity)} at a mean k of {amount(round(k, 1))}, where random "
        f"clusters would score {number(chance)}."
    )


@presenting.summary.register(Study)
def summary(study: Study) -> str:
    best, *others = study.methods[: study._ranked]
    by = MEASURES[study.by]
    title = f"{'weighted mean' if study.average == 'items' else 'mean'} {by.in_prose}"
    if not others:
        return (
            f"{best.name} has a {title} of {number(best.mean)} over "
            f"{counted(len(study.datasets), 'dataset')}."
        )
    equal = [x.name for x in others if x.mean == best.mean]
    answer = (
        f"{best.name} has the {'highest' if by.higher_is_better else 'lowest'} {title} "
        f"({number(best.mean)})"
    )
    if equal:
        answer = (
            f"{listed([best.name, *equal])} have exactly the same {title} ({number(best.mean)})"
        )
    elif len(study.datasets) > 1:
        answer += f", and is the best on {best.wins:,} of {len(study.datasets):,} datasets"
    return " ".join([f"{answer}.", *_verdicts(study, others[len(equal) :]), _scope(study)])


def _verdicts(study: Study, others: list[Method]) -> Iterator[str]:
    def those(verdict: Verdict, singular: str, plural: str) -> str:
        names = [method.name for method in others if method.verdict == verdict]
        return f"{listed(names, 2)} {singular if len(names) == 1 else plural}" if names else ""

    if names := those("not significantly worse", "is", "are"):
        yield f"{names} not significantly worse than {study.best}."
    if names := those("significantly worse", "is", "are"):
        yield (
            f"{names} significantly "
            f"worse{' on every dataset' if 1 < len(study.datasets) < FEWEST_DATASETS else ''}."
        )
    mixed = [
        i for i, method in enumerate(study.methods) if method.verdict == "worse on some datasets"
    ]
    for i in mixed[:2]:
        is_worse = study._p_within[i] <= LEVEL
        worse, rest = (listed([*compress(study.datasets, x)], 5) for x in (is_worse, ~is_worse))
        yield f"{study.methods[i].name} is significantly worse on {worse}, but not on {rest}."
    if names := those("not tested", "was", "were"):
        untested = [
            i for i, method in enumerate(study.methods) if method.verdict in ("best", "not tested")
        ]
        if study._board.run_counts[untested].min() < 2:
            reason = (
                f"a test needs several runs of both methods, or at least {FEWEST_DATASETS} datasets"
            )
        else:
            reason = (
                f"the sampling error of {MEASURES[study.by].in_prose} cannot be estimated on "
                "these items"
            )
        yield (
            f"{names} not tested for a significant difference from {study.best}, because {reason}."
        )


def _scope(study: Study) -> str:
    if study._generalises:
        return "The test assumes that the datasets are independent of each other."
    these = "this dataset" if len(study.datasets) == 1 else f"these {len(study.datasets)} datasets"
    return (
        f"This ranking applies only to {these}. "
        f"A more general conclusion needs at least {FEWEST_DATASETS} datasets."
    )


@presenting.notes.register(Study)
def study_notes(study: Study) -> list[Note]:
    found = []
    if study.left_out:
        found.append(
            Note(
                "no_truth",
                "These datasets were left out, because they have no ground-truth labels: "
                f"{examples(study.left_out, 10)}.",
            )
        )
    for i, method in enumerate(study.methods[study._ranked :], study._ranked):
        found.append(
            Note(
                "not_ranked",
                f"{quoted(method.name)} is not ranked, because it has no result for these "
                f"datasets: {examples(study._lacked(i), 6)}.",
            )
        )
    if any(map(notes.has_default_noise, tables := study._tables)):
        message = (
            "Some items are labelled as outliers, and each outlier label was scored as one cluster."
        )
        if study._ranked > 1:
            message += " Giving each outlier its own cluster does not change the winner."
        found.append(Note("noise", f"{message} {notes.choose()}"))
    skipped = list(dict.fromkeys(x for batch in study._batches for x in batch.origin.passed_over))
    if skipped:
        found.append(Note("passed_over", about_skipped(skipped)))
    unmatched = [x for x in tables[0].unmatched if all(x in table.unmatched for table in tables)]
    return found + list(notes.about_options(unmatched))
