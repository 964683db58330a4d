"""What a comparison says in words."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from clusterscore.display.strings import listed
from clusterscore.errors import counted, examples, number, quoted
from clusterscore.measures.catalogue import MEASURES
from clusterscore.verbs import notes, presenting
from clusterscore.verbs.compare.comparison import Comparison
from clusterscore.verbs.details import subject
from clusterscore.verbs.evaluate.complete import CompleteReport
from clusterscore.verbs.evaluate.from_classes import ClassSampleReport
from clusterscore.verbs.evaluate.from_pairs import JudgedReport
from clusterscore.verbs.evaluate.report import Report
from clusterscore.verbs.notes import Note


def headline(ranking: Comparison) -> str:
    best = ranking.reports[ranking.best]
    noun = "sampled class" if isinstance(best, ClassSampleReport) else "class"
    scored = f"{counted(best.n, 'item')} in {counted(best.n_classes, noun)}"
    if isinstance(best, JudgedReport):
        scored = counted(best.n, "judged pair")
    start = subject(replace(best.origin, pred=None))
    return (
        f"{start}{counted(len(ranking.clusterings), 'clustering')}, scored on {scored} and ranked "
        f"by {MEASURES[ranking.by].in_prose}"
    )


@presenting.summary.register(Comparison)
def summary(ranking: Comparison) -> str:
    best, *others = ranking.clusterings
    report = ranking.reports[best.name]
    by = MEASURES[ranking.by]
    title = (
        f"{by.in_prose} of the judged pairs" if isinstance(report, JudgedReport) else by.in_prose
    )
    if isinstance(report, ClassSampleReport):
        title = f"estimated {title}"
    answer = (
        f"{best.name} (k = {best.k:,}) has the {'highest' if by.higher_is_better else 'lowest'} "
        f"{title} ({number(best.score)})"
    )
    if equal := [x.name for x in others if x.score == best.score]:
        answer = (
            f"{listed([best.name, *equal])} have exactly the same {title} ({number(best.score)})"
        )
    others = others[len(equal) :]
    lead = "their lead" if equal else "its lead"
    worse = [x.name for x in others if x.tied is False]
    if close := [x.name for x in others if x.tied]:
        answer += f", but {lead} over {listed(close, 2)} is not statistically significant"
    elif worse:
        rivals = "" if len(worse) == len(others) > 1 else f" over {listed(worse, 2)}"
        answer += f", and {lead}{rivals} is statistically significant"
    else:
        return f"{answer}."
    sampled = "items"
    if isinstance(report, JudgedReport):
        sampled = "pairs"
    elif isinstance(report, ClassSampleReport):
        sampled = "classes"
    sentences = [
        f"{answer}.",
        f"The test allows for the sampling of {sampled}, but not for random seeds. To compare "
        "methods over seeds, use benchmark.",
    ]
    return " ".join(sentences)


@presenting.notes.register(Comparison)
def comparison_notes(ranking: Comparison) -> list[Note]:
    best, *others = ranking.reports.values()
    found = list(ranking._findings)
    if noisy := [x.origin.pred for x in others if notes.has_default_noise(x._selection)]:
        found.append(
            Note(
                "noise",
                f"In {examples(noisy)}, the outliers were scored as one cluster. Giving each "
                "outlier its own cluster does not change the winner.",
            )
        )
    if isinstance(best, CompleteReport):
        found += _other_choices(ranking)
    return found + notes.within(ranking.best, best.notes)


def _other_choices(ranking: Comparison) -> Iterator[Note]:
    by = MEASURES[ranking.by]
    best = ranking.reports[ranking.best]

    def rival(
        value: Callable[[Report], float], among: Mapping[str, Report] = ranking.reports
    ) -> str | None:
        name, report = max(among.items(), key=lambda x: (value(x[1]), x[1].k))
        return f"{quoted(name)} (k = {report.k:,})" if value(report) - value(best) > 1e-12 else None

    def beyond_chance(report: Report) -> float:
        chance = report.chance(by.name) or 0
        gain = (report[by.name] - chance) * (1 if by.higher_is_better else -1)
        return gain / (1 - chance) if by.high == 1 and chance < 1 else gain

    if name := rival(lambda report: report.ami, _contenders_by_ami(ranking)):
        yield Note(
            "ami_differs",
            f"AMI would choose {name} instead. AMI is adjusted for chance, and gives small "
            "classes more weight than ARI does.",
        )
    if name := rival(lambda report: report.purity):
        purest = max(ranking.reports.values(), key=lambda report: (report.purity, report.k))
        why = ", but purity does not penalise splitting a class" if purest.k > best.k else ""
        yield Note("purity_differs", f"{name} has the highest purity{why}.")
    may_differ = (
        best._selection.weights_are == "sizes" or by.favours_splitting or not by.ranks_across_k
    )
    if may_differ and (name := rival(beyond_chance)):
        yield Note(
            "chance_differs",
            "Some of these clusterings would score higher than others by chance alone, because "
            f"their cluster sizes differ. After adjusting for chance, {name} would win.",
        )


def _contenders_by_ami(ranking: Comparison) -> dict[str, Report]:
    """AMI is slow, but it is never above NMI, so a low NMI rules a clustering out."""
    leader = max(ranking.reports.values(), key=lambda report: report.nmi)
    return {name: x for name, x in ranking.reports.items() if x.nmi >= leader.ami - 1e-9}
