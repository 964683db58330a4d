"""The command's options."""

import re
from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from dataclasses import dataclass
from operator import eq, ge, gt, le, lt
from typing import Any, NoReturn, get_args

from clusterscore.errors import InputError
from clusterscore.measures.catalogue import MEASURES
from clusterscore.table.labels import NUMBER
from clusterscore.table.rules import Policy

# Where a message's flag is not simply its Python keyword.
FLAGS = {
    "weights": "--weight",
    "header": "--header both, truth, pred or none",
    "quotes": "--no-quotes",
}
TESTS = {">=": ge, "<=": le, ">": gt, "<": lt, "==": eq}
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
        found = re.fullmatch(rf"\s*(\w+)\s*([<>]=?|==)\s*({NUMBER.pattern})\s*", text.lower())
        if not found:
            raise ArgumentTypeError(f"{text!r} is not of the form 'ari>=0.8' (with the quotes)")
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
    for name, purpose, files in (
        ("score", "Score one clustering.", "FILE [PRED_FILE]"),
        ("compare", "Rank several clusterings.", "FILE [PRED_FILE...]"),
    ):
        command = commands.add_parser(
            name,
            help=purpose,
            description=purpose,
            usage=f"%(prog)s {files} --truth COL --pred COL [options]",
            epilog=f"examples:\n{EXAMPLES[name]}{CLOSING}",
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
            prog=f"clusterscore {name}",
        )
        _add_options(command, many=name == "compare")
    return root


def _add_options(command: ArgumentParser, many: bool) -> None:
    group: Any = command

    def add(flag: str, takes: Any, help: str, **more: Any) -> None:
        """`takes` is a value's name, with "..." if it may repeat; a list of choices; or None."""
        if isinstance(takes, str):
            more |= {"metavar": takes.rstrip("."), "action": "append" if "." in takes else "store"}
        else:
            more |= {"choices": takes} if takes else {"action": "store_true"}
        group.add_argument(flag, help=help, **more)

    add("files", "FILE", "the truth's, then any of predictions; - is standard input", nargs="+")
    add("--truth", "COL", "the column of known labels")
    if many:
        add("--pred", "COL...", "a column or glob of clusterings (default: all)")
        add("--by", "MEASURE", "the measure to rank by (default: ari)", default="ari")
    else:
        add("--pred", "COL...", "the column of clusters")

    group = command.add_argument_group("pairing files")
    add("--id", "COL...", "the id column of every file")
    add("--truth-id", "COL...", "the id column of the truth's file")
    add("--pred-id", "COL...", "the id column of the predictions' files")
    add("--by-order", None, "pair rows by their order")

    group = command.add_argument_group("which rows count")
    add("--weight", "COL", "how many times each row counts")
    add("--ignore", "LABEL...", "a truth label that means unknown")
    add("--noise", "LABEL...", "a cluster label that means none (default: -1; '' for no label)")
    add("--unassigned", get_args(Policy), "what rows with noise or no cluster become")
    add("--na", "TEXT...", "a text that means missing, in place of NA, NaN, null...")

    group = command.add_argument_group("reading files (rarely needed)")
    for flag in "--truth-format", "--pred-format":
        add(flag, ["groups"], "one group a line, members separated by blanks")
    add("--header", ["both", "truth", "pred", "none"], "which files have a header")
    add("--sep", "SEP", "the separator: a character, tab, space or none")
    add("--no-quotes", None, "read a quote mark as text like any other")
    add("--encoding", "NAME", "the text encoding")
    add("--sheet", "SHEET", "a workbook's sheet, by name or number")

    of_best = " (--all, --misplaced and --require concern the best)" if many else ""
    group = command.add_argument_group(f"output{of_best}")
    add("--json", None, "print JSON, with every measure")
    add("--all", None, "print every measure")
    if many:
        add("--top", "N", "how many candidates to print", type=_from_zero)
    else:
        add("--top", "N", "mixed clusters to print (default: 5)", type=_from_zero, default=5)
    add("--html", "FILE", "also write a self-contained page")
    add("--misplaced", "FILE", "also write the rows outside their cluster's majority, as CSV")
    add("--require", "TEST...", "exit 1 unless, say, ari>=0.8", type=Requirement.parse, default=[])
