"""The command's options."""

import operator
import re
from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from dataclasses import dataclass
from typing import NoReturn

from clusterscore.errors import InputError
from clusterscore.measures.catalogue import MEASURES

# Where a message's flag is not simply its Python keyword.
FLAGS = {"weights": "--weight", "header": "--header both, truth, pred or none"}
TESTS = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "==": operator.eq,
}
FACTS = ("n", "k", "n_classes", "floor")
EXAMPLES = {
    "score": """\
  clusterscore score iris.csv --truth species --pred k3
  clusterscore score truth.csv result.csv --id record --truth entity --pred cluster
  clusterscore score topics.csv --truth label --pred Topic --unassigned drop --html report.html
  clusterscore score cells.h5ad --truth cell_type --pred leiden --require 'ari>=0.8'
""",
    "compare": """\
  clusterscore compare iris.csv --truth species --pred 'k*'
  clusterscore compare truth.txt kmeans.txt ward.txt --by ami
""",
}
CLOSING = """
A column is a name, or a number from 1. Give a list option once for each value.
Exit codes: 0 done, 1 a --require is not met, 2 bad input."""


@dataclass(frozen=True)
class Requirement:
    name: str
    test: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        found = re.fullmatch(
            r"\s*(\w+)\s*([<>]=?|==)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*", text.lower()
        )
        if not found:
            raise ArgumentTypeError(
                f"{text!r} is not of the form 'ari>=0.8' (quote it for the shell)"
            )
        if found[1] not in (*MEASURES, *FACTS):
            raise ArgumentTypeError(f"{found[1]!r} is not one of {', '.join([*MEASURES, *FACTS])}")
        return cls(found[1], found[2], float(found[3]))

    def is_met(self, value: float) -> bool:
        return bool(TESTS[self.test](value, self.bound))


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def _from_zero(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0")
    return int(text)


def parser(version: str) -> Parser:
    root = Parser(
        prog="clusterscore",
        description="Score a clustering against known labels, and say what the score means.",
        epilog=f"examples:\n{''.join(EXAMPLES.values())}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    root.add_argument("--version", action="version", version=f"clusterscore {version}")
    commands = root.add_subparsers(dest="command", metavar="COMMAND")
    for name, purpose in (
        ("score", "Score one clustering."),
        ("compare", "Rank several clusterings."),
    ):
        command = commands.add_parser(
            name,
            help=purpose,
            description=purpose,
            usage=f"%(prog)s FILE [PRED_FILE{'...' * (name == 'compare')}] --truth COL --pred COL [options]",
            epilog=f"examples:\n{EXAMPLES[name]}{CLOSING}",
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
            prog=f"clusterscore {name}",
        )
        _add_options(command, many=name == "compare")
    return root


def _add_options(command: ArgumentParser, many: bool) -> None:
    add = command.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="the truth's file, then any of predictions; - is standard input",
    )
    add("--truth", metavar="COL", help="the column of known labels")
    add(
        "--pred",
        metavar="COL",
        action="append",
        help="a column or glob of clusterings; by default, all"
        if many
        else "the column of clusters",
    )
    if many:
        add("--by", default="ari", metavar="MEASURE", help="the measure to rank by (default: ari)")

    add = command.add_argument_group("pairing files").add_argument
    add("--id", metavar="COL", action="append", help="the id column of every file")
    add("--truth-id", metavar="COL", action="append", help="the id column of the truth's file")
    add("--pred-id", metavar="COL", action="append", help="the id column of the predictions' files")
    add("--by-order", action="store_true", help="pair rows by their order")

    add = command.add_argument_group("which rows count").add_argument
    add("--weight", metavar="COL", help="how many times each row counts")
    add("--ignore", metavar="LABEL", action="append", help="a truth label that means unknown")
    add(
        "--noise",
        metavar="LABEL",
        action="append",
        help="a cluster label that means none (default: -1; '' for no such label)",
    )
    add(
        "--unassigned",
        choices=["cluster", "singletons", "drop"],
        help="what rows with noise or no cluster become",
    )
    add(
        "--na",
        metavar="TEXT",
        action="append",
        help="a text that means missing, in place of NA, NaN, null...",
    )

    add = command.add_argument_group("reading files (rarely needed)").add_argument
    for side in ("truth", "pred"):
        add(
            f"--{side}-format",
            choices=["groups"],
            help="one group a line, members separated by blanks",
        )
    add("--header", choices=["both", "truth", "pred", "none"], help="which files have a header")
    add("--sep", help="the separator: a character, tab, space or none")
    add("--encoding", help="the text encoding")
    add("--sheet", help="a workbook's sheet, by name or number")

    add = command.add_argument_group(
        "output" + " (--all, --misplaced and --require concern the best)" * many
    ).add_argument
    add("--json", action="store_true", help="print JSON, with every measure")
    add("--all", action="store_true", help="print every measure")
    add(
        "--top",
        metavar="N",
        type=_from_zero,
        default=None if many else 5,
        help="how many candidates to print"
        if many
        else "how many mixed clusters to print (default: 5)",
    )
    add("--html", metavar="FILE", help="also write a self-contained page")
    add(
        "--misplaced",
        metavar="FILE",
        help="also write the rows outside their cluster's majority, as CSV",
    )
    add(
        "--require",
        metavar="TEST",
        action="append",
        type=Requirement.parse,
        default=[],
        help="exit 1 unless, say, 'ari>=0.8'",
    )
