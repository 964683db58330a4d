"""One run of the command: call the verb, write what was asked for, and judge --require."""

import json
import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Sequence

from clusterscore import errors, progress
from clusterscore.cli import arguments, output, progress_bar, verbs
from clusterscore.display.strings import visible
from clusterscore.errors import InputError


def run(argv: Sequence[str] | None) -> int:
    spelling = errors.FLAGS.set(arguments.FLAGS)
    try:
        args = arguments.parse(argv)
        if args.command == "to-label":
            return _write_sheet(args)
        return _run(args) if args.command else 0
    except (InputError, ImportError, OSError, MemoryError) as error:
        cause = error
        while cause.__cause__ or cause.__context__:  # a library may wrap Ctrl-C during its import
            if isinstance(cause := cause.__cause__ or cause.__context__, KeyboardInterrupt):  # type: ignore[assignment]
                return 130
        _complain(str(error) or "There is not enough memory.")
        return 2
    finally:
        errors.FLAGS.reset(spelling)


def _complain(message: str) -> None:
    lines = map(visible, message.split("\n"))
    output.to_stderr("clusterscore: " + "\n  ".join(lines) + "\n")


def _write_sheet(args: Namespace) -> int:
    with progress_bar.shown(), progress.stage("Reading"):
        sheet, advice = verbs.to_label(args)
    output.csv_to_stdout(output.for_excel(sheet))
    output.to_stderr("".join(visible(line) + "\n" for line in advice.splitlines()))
    return 0


def _run(args: Namespace) -> int:
    output.check_targets([x for x in (args.html, args.rows) if x is not None], args.files)
    with progress_bar.shown():
        with progress.stage("Reading and counting"):
            job = verbs.VERBS[args.command](args)
        with progress.stage("Scoring"):
            text = _text(job.result, args)
            values = [job.value_of(need.name) for need in args.require]
            page = job.result.to_html(top=args.top or None) if args.html else ""
            rows = job.rows().to_csv() if args.rows and job.rows else ""
    if args.html:
        output.save(args.html, page)
    if args.rows:
        output.save(args.rows, output.for_excel(rows))
    if args.json and len(args.files) > 1 and job.reading:  # the JSON does not say how files paired
        output.to_stderr(visible(job.reading) + "\n")
    output.to_stdout(text)
    unmet = [(need, x) for need, x in zip(args.require, values, strict=True) if not need.is_met(x)]
    for need, value in unmet:
        _complain(
            f"The requirement {need.name}{need.test}{need.bound:g} is not met: {need.name} is "
            f"{value:.10g}."
        )
    if unmet and job.if_unmet:
        _complain(job.if_unmet())
    return 1 if unmet else 0


def _text(result: verbs.Result, args: Namespace) -> str:
    if not args.table and (args.wide or args.percent or args.digits is not None):
        raise InputError("--wide, --percent and --digits would be ignored without --table.")
    if args.json and args.table:
        raise InputError("--json and --table cannot be used together. Choose one.")
    if args.json:
        return json.dumps(result.to_dict(), allow_nan=False)
    if args.table:
        options = (
            {}
            if args.command == "sweep"
            else {name: getattr(args, name) for name in ("show", "wide", "percent", "digits")}
        )
        return str(getattr(result, f"to_{args.table}")(**options)).rstrip().replace("\r\n", "\n")
    width = shutil.get_terminal_size((110, 24)).columns
    is_terminal = sys.stdout is not None and sys.stdout.isatty()
    colour = is_terminal and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"
    return result.to_text(all=args.all, top=args.top, width=width, colour=colour)
