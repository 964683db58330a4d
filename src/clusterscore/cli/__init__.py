"""The command: arguments in; text, files and an exit code out."""

import json
import os
import shutil
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import clusterscore
from clusterscore import errors
from clusterscore.cli import arguments, output
from clusterscore.cli.progress import Progress
from clusterscore.display.strings import visible
from clusterscore.errors import InputError
from clusterscore.files.file import File, read
from clusterscore.inputs.dataset import open_dataset
from clusterscore.measures.catalogue import measure
from clusterscore.results.comparison import Comparison, rank
from clusterscore.results.misplaced import misplaced_rows
from clusterscore.results.report import Report
from clusterscore.table.rules import NOISE


def main(argv: Sequence[str] | None = None) -> int:
    spelling = errors.FLAGS.set(arguments.FLAGS)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files go
    try:
        parser = arguments.parser(clusterscore.__version__)
        args, rest = parser.parse_known_args(argv)
        if any(word.startswith("-") and word != "-" for word in rest):
            parser.error(f"unrecognized arguments: {' '.join(rest)}")
        if args.command:
            args.files += rest  # each file can stand beside its own options
            return _run(args)
        parser.print_help()
        return 0
    except (InputError, ImportError, OSError) as error:
        _complain(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        signal.signal(signal.SIGTERM, before)
        errors.FLAGS.reset(spelling)


def _complain(message: str) -> None:
    print(f"clusterscore: {visible(message)}", file=sys.stderr)


def _run(args: Namespace) -> int:
    output.check_targets([x for x in (args.html, args.misplaced) if x is not None], args.files)
    with Progress().shown() as progress:
        result, report, misplaced = _score(args)
        progress.stage = "Scoring"
        if args.json:
            text = json.dumps(result.to_dict(), allow_nan=False)
        else:
            width = shutil.get_terminal_size((110, 24)).columns
            text = result.to_text(all=args.all, top=args.top, width=width, colour=_wants_colour())
        unmet = [need for need in args.require if not need.is_met(getattr(report, need.name))]
        if args.html:
            progress.stage = "Drawing"
            output.save(args.html, result.to_html())
        if args.misplaced:
            output.save(args.misplaced, misplaced)
    if args.json and len(args.files) > 1:  # the JSON has no place for how the files were paired
        print(visible(result.reading or ""), file=sys.stderr)
    _print(text)
    for need in unmet:
        value = getattr(report, need.name)
        _complain(f"{need.name} is {value}, but {need.name}{need.test}{need.bound:g} is required.")
    return int(bool(unmet))


def _wants_colour() -> bool:
    return sys.stdout.isatty() and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"


def _score(args: Namespace) -> tuple[Report | Comparison, Report, str]:
    """The result, the report that --require judges, and the misplaced rows as CSV."""
    many = args.command == "compare"
    if not many and (len(args.files) > 2 or len(args.pred or ()) > 1):
        raise InputError("score takes one clustering. To rank several, use 'clusterscore compare'.")
    by = measure(args.by if many else "ari")
    noise = NOISE if args.noise is None else [label for label in args.noise if label]
    rules: dict[str, Any] = {"ignore": args.ignore, "noise": noise, "unassigned": args.unassigned}
    pred = args.pred if many or not args.pred else args.pred[0]
    sources = [_source(args, path, "pred" if n else "truth") for n, path in enumerate(args.files)]
    inputs = args.truth, pred, sources, args.id, args.by_order, args.weight
    with open_dataset(*inputs, many=many, numbered=bool(args.misplaced)) as dataset:
        result: Report | Comparison
        if many:
            result = rank(dataset, by, **rules)
            report, which = result.reports[result.best], dataset.names.index(result.best)
        else:
            result = report = Report(dataset.table(), **rules, reading=dataset.reading)
            which = 0
        rows = misplaced_rows(report, dataset, which) if args.misplaced else []
        return result, report, output.misplaced_csv(rows, dataset.id_names)


def _source(args: Namespace, path: str, side: str) -> File:
    headed = ("both", side) if len(args.files) > 1 else ("both", "truth", "pred")
    return read(
        path,
        id=getattr(args, f"{side}_id"),
        header=None if args.header is None else args.header in headed,
        sep=args.sep,
        encoding=args.encoding,
        sheet=args.sheet,
        na=args.na,
        groups=getattr(args, f"{side}_format") == "groups",
        quotes=not args.no_quotes,
    )


def _print(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:  # the reader has had enough; Python would complain again on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
