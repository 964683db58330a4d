"""Each command as calls to the public functions."""

import shlex
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

import clusterscore as cs
from clusterscore.errors import InputError

Result: TypeAlias = "cs.Report | cs.Comparison | cs.Sweep | cs.Study | cs.Change | cs.Covers"


@dataclass(frozen=True)
class Job:
    result: Result
    value_of: Callable[[str], float]  # for --require
    reading: str | None
    rows: Callable[[], Any] | None = None  # for --misplaced and --moved
    if_unmet: Callable[[], str] | None = None  # what to add when --require fails


def _file(args: Namespace, path: str, side: str, **instead: Any) -> "cs.File":
    has_two_sides = len(args.files) > 1 and args.command != "benchmark"
    headed = ("both", side) if has_two_sides else ("both", "truth", "pred")
    form = getattr(args, f"{side}_format")
    return cs.read(
        path,
        **{
            "id": getattr(args, f"{side}_id"),
            "header": None if args.header is None else args.header in headed,
            "groups": form == "groups",
            "links": form == "links",
            "quotes": not args.no_quotes,
            **{
                name: getattr(args, name)
                for name in (
                    "sep",
                    "encoding",
                    "sheet",
                    "na",
                    "matrix",
                    "similar",
                    "number_from",
                    "strip_id",
                    "tables",
                )
            },
            **instead,
        },
    )


def _options(args: Namespace, files: "list[cs.File] | None" = None) -> dict[str, Any]:
    """The library's keywords, for the flags that were given."""
    if files is None:
        files = [_file(args, path, "pred" if n else "truth") for n, path in enumerate(args.files)]
    given = {
        name: getattr(args, name)
        for name in (
            "id",
            "by_order",
            "exact_ids",
            "weights",
            "weights_are",
            "unassigned",
            "sample",
            "average",
        )
    }
    for name in "ignore", "noise":
        if (labels := getattr(args, name)) is not None:
            given[name] = [label for label in labels if label]
    return {name: value for name, value in given.items() if value not in (None, False)} | {
        "data": files
    }


def _truth_and_options(
    args: Namespace, files: "list[cs.File] | None" = None
) -> tuple[Any, dict[str, Any]]:
    """Judged pairs are read first, and then only the other files are `data`."""
    options = _options(args, files)
    if args.truth_format != "judged":
        return args.truth, options
    first, *others = options["data"]
    judged = cs.judged(*_two_ids(args.truth_id), args.truth or "#3", data=first, tables=args.tables)
    return judged, options | {"data": others or None}


def _one_pred(args: Namespace) -> Any:
    """Several columns are the parts of one label only where the truth has parts too."""
    preds = args.pred or [None]
    if len(args.files) > 2 or (len(preds) > 1 and not isinstance(args.truth, list)):
        raise InputError(
            f"{args.command} takes one clustering.", "To rank several, use 'clusterscore compare'."
        )
    return preds if len(preds) > 1 else preds[0]


def _two_ids(columns: list[str] | None) -> tuple[list[str], list[str]]:
    """Half of the columns name the first item of a pair, and half name the second."""
    columns = columns or ["#1", "#2"]
    return columns[: len(columns) // 2], columns[len(columns) // 2 :]


def _attribute_of(result: object) -> Callable[[str], float]:
    return lambda name: getattr(result, name)


def _of_study(study: "cs.Study") -> Job:
    return Job(study, lambda name: float(study.means(name)[0]), study.reading)


def score(args: Namespace) -> Job:
    pred = _one_pred(args)
    truth, options = _truth_and_options(args)
    if args.per:
        if args.rows:
            raise InputError(
                "--misplaced cannot be used with --per.",
                "Leave out one of them, or score one part at a time.",
            )
        per: list[str] = args.per
        return _of_study(
            cs.evaluate(truth, pred, per=per, segments=args.segments, show=args.show, **options)
        )
    report = cs.evaluate(truth, pred, per=None, segments=args.segments, show=args.show, **options)
    return Job(
        report, _attribute_of(report), report.reading, lambda: cs.misplaced(truth, pred, **options)
    )


def compare(args: Namespace) -> Job:
    truth, options = _truth_and_options(args)
    ranking = cs.compare(truth, args.pred, by=args.by, show=args.show, **options)

    def rows() -> object:
        return cs.misplaced(truth, args.pred, candidate=ranking.best, **options)

    return Job(ranking, _attribute_of(ranking.reports[ranking.best]), ranking.reading, rows)


def sweep(args: Namespace) -> Job:
    if len(args.files) != 2:
        raise InputError(
            "sweep takes two files: the ground truth, and then the scored links or the tree."
        )
    truth, options = _truth_and_options(args, [_file(args, args.files[0], "truth")])
    merges: Any = _file(args, args.files[1], "pred", id=None, links=False)
    if args.pred or args.pred_id:
        merges = cs.links(
            *_two_ids(args.pred_id), _one_pred(args) or "#3", data=merges, tables=args.tables
        )
    curve = cs.sweep(truth, merges, by=args.by, at_least=dict(args.at_least or ()), **options)

    def at_every_cut(name: str) -> Any:
        return (
            {"k": curve.k, "n": np.full(len(curve.k), curve.n)}[name]
            if name in ("k", "n")
            else curve[name]
        )

    def other_cut() -> str:
        meets = (
            np.all([need.is_met(at_every_cut(need.name)) for need in args.require], axis=0)
            & ~curve.tied
        )
        if not meets.any():
            return "No other cut meets the requirement either."
        cut = np.where(meets, curve[curve.by], -np.inf).argmax()
        where = "" if curve.best_threshold is None else f" (threshold {curve.threshold[cut]})"
        bounds = [
            f"--at-least {x.name}={x.bound:g}"
            for x in args.require
            if ">" in x.test and x.name in curve
        ]
        advice = f" To choose among such cuts, use {' '.join(bounds)}." if bounds else ""
        return f"The cut at k = {curve.k[cut]:,}{where} does meet the requirement.{advice}"

    return Job(
        curve, lambda name: at_every_cut(name)[curve.best].item(), curve.reading, if_unmet=other_cut
    )


def benchmark(args: Namespace) -> Job:
    methods: dict[str, list[str]] = {}
    for name, glob in args.method or ():
        methods.setdefault(name, []).append(glob)
    preds = [*(args.pred or ()), *([methods] if methods else [])] or None
    options = _options(args, [_file(args, path, "truth") for path in args.files])
    study = cs.benchmark(args.truth, preds, per=args.per, by=args.by, show=args.show, **options)
    return _of_study(study)


def diff(args: Namespace) -> Job:
    options = _options(args)
    if args.merges and not args.rows:
        raise InputError("--merges would be ignored without --moved.")
    change = cs.diff(args.truth, args.new, **options)
    return Job(
        change,
        _attribute_of(change),
        change.origin.reading,
        lambda: cs.moved(args.truth, args.new, merges=args.merges, **options),
    )


def overlap(args: Namespace) -> Job:
    covers = cs.overlap(args.truth, _one_pred(args), **_options(args))
    return Job(covers, _attribute_of(covers), covers.origin.reading)


VERBS = {verb.__name__: verb for verb in (score, compare, sweep, benchmark, diff, overlap)}


def to_label(args: Namespace) -> tuple[str, str]:
    """The sheet, and the command that scores it."""
    if len(args.files) > 1:
        raise InputError("to-label takes one file, which holds the clustering.")
    options = _options(args)
    options["data"] = _file(args, args.files[0], "pred")
    n = 500 if args.n_rows is None else args.n_rows
    rows = cs.to_label(_one_pred(args), n, rng=args.seed, **options)
    words = [
        "clusterscore",
        "score",
        "sheet.csv",
        args.files[0],
        "--truth",
        "class",
        "--pred",
        rows.pred,
    ]
    for title, column in zip(rows.id_titles, rows.id_columns, strict=False):
        words += ["--id", title] if title == column else ["--truth-id", title, "--pred-id", column]
    if not rows.id_columns:
        words += ["--truth-id", rows.id_titles[0], "--number-from", "0"]
    if args.header:  # the sheet always has one
        words += ["--header", "truth" if args.header == "none" else "both"]
    for name in "noise", "na", "unassigned", "similar", "sheet":
        if (given := getattr(args, name)) is not None:
            words += [
                f"--{name}={value}" for value in (given if isinstance(given, list) else [given])
            ]
    advice = (
        f"Picked {len(rows):,} rows. Fill in the sheet's 'class' column from the top, as far as "
        "you can.\n"
        "If the sheet is saved as sheet.csv, score it with:\n"
        f"  {shlex.join(words)} --sample within_clusters\n"
    )
    return rows.to_csv(), advice
