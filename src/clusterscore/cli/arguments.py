"""From the words of a command line to its arguments."""

import re
import sys
from argparse import (
    Action,
    ArgumentParser,
    ArgumentTypeError,
    Namespace,
    RawDescriptionHelpFormatter,
)
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import eq, ge, gt, le, lt
from typing import Any, NoReturn

import clusterscore as cs
from clusterscore.cli.options import OPTIONS, VERBS
from clusterscore.errors import InputError
from clusterscore.names import measure_name, suggestion

# Where a message's flag is not simply its Python keyword.
FLAGS = {
    "weights": "--weight",
    "quotes": "--no-quotes",
    "groups": "--truth-format groups or --pred-format groups",
}
TESTS = {">=": ge, "<=": le, ">": gt, "<": lt, "==": eq}
CLOSING = """
Give a column by its name, or by its number from 1. To give several values, repeat the option.
The exit status is 0 on success, 1 if a --require test fails, and 2 for bad input."""


@dataclass(frozen=True)
class Requirement:
    name: str
    test: str
    bound: float

    @classmethod
    def parse(cls, verb: str, text: str) -> "Requirement":
        found = re.fullmatch(r"\s*(\w+)\s*([<>]=?|==)\s*([-+]?[\d.]+(e[-+]?\d+)?)\s*", text.lower())
        if not found:
            raise ArgumentTypeError(f"{text!r} is not of the form 'ari>=0.8' (with the quotes)")
        measures = (
            () if verb == "diff" else cs.OVERLAP_MEASURES if verb == "overlap" else cs.MEASURES
        )
        try:
            name = measure_name(found[1], [*measures, *VERBS[verb].facts])
        except InputError as error:
            raise ArgumentTypeError(str(error)) from None
        return cls(name, found[2], float(found[3]))

    def is_met(self, value: Any) -> Any:
        """For one value, or for each of an array."""
        return TESTS[self.test](value, self.bound)


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        ending = "" if message.endswith(("?", ".")) else "."
        raise InputError(
            message[0].upper() + message[1:] + ending, f"For help, run '{self.prog} --help'."
        )


class Once(Action):
    def __call__(
        self, parser: ArgumentParser, args: Namespace, value: object, flag: str | None = None
    ) -> None:
        if getattr(args, self.dest) is not None:
            parser.error(f"{flag} takes one value, but is given twice")
        setattr(args, self.dest, value)


def parse(argv: Sequence[str] | None) -> Namespace:
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] == ["evaluate"]:  # its name in Python
        words[0] = "score"
    root = Parser(
        prog="clusterscore",
        description="Score a clustering against known labels, and say what the score means.",
        epilog="examples:\n"
        + "".join(f"  clusterscore {x} {verb.examples[0]}\n" for x, verb in VERBS.items()),
        formatter_class=RawDescriptionHelpFormatter,
    )
    root.add_argument("--version", action="version", version=f"clusterscore {cs.__version__}")
    commands = root.add_subparsers(dest="command", metavar="COMMAND")
    for name, verb in VERBS.items():
        examples = "".join(f"  clusterscore {name} {example}\n" for example in verb.examples)
        command = commands.add_parser(
            name,
            help=verb.purpose,
            description=verb.purpose,
            usage=f"%(prog)s {verb.usage} [options]",
            epilog=f"examples:\n{examples}{CLOSING}",
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
            prog=f"clusterscore {name}",
        )
        if name in words:
            _add_options(command, name)
    args, rest = root.parse_known_args(words)
    if unknown := [word.partition("=")[0] for word in rest if word.startswith("-") and word != "-"]:
        flags = [
            x.flag for group in OPTIONS.values() for x in group if args.command in x.verbs.split()
        ]
        root.error(f"there is no option {unknown[0]} here. {suggestion(unknown[0], flags)}".strip())
    if not args.command:
        root.print_help()
        return args
    args.files += rest  # each file can stand beside its own options
    args.require = args.require or []
    if isinstance(args.truth, list) and len(args.truth) == 1:
        [args.truth] = args.truth
    if len(args.files) == 1 and (args.pred_id or args.pred_format):
        root.error("an option for a second file would be ignored, because there is only one file")
    return args


def _add_options(command: ArgumentParser, verb: str) -> None:
    command.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        help="a file, a folder of parts, or - for standard input",
    )
    command.set_defaults(
        **{option.name: None for options in OPTIONS.values() for option in options}
    )
    for title, options in OPTIONS.items():
        group = command.add_argument_group(title)
        for option in (option for option in options if verb in option.verbs.split()):
            settings: dict[str, Any] = {"dest": option.name, "help": option.help}
            if option.takes is None:
                settings |= {"action": "store_true", "default": False}
            elif isinstance(option.takes, list):
                settings |= {"action": Once, "choices": option.takes}
            else:
                names = tuple(option.takes.rstrip(".").split())
                convert = (
                    partial(Requirement.parse, verb) if option.name == "require" else option.type
                )
                settings |= {"action": "append" if "." in option.takes else Once, "type": convert}
                settings |= (
                    {"metavar": names, "nargs": len(names)} if names[1:] else {"metavar": names[0]}
                )
            group.add_argument(option.flag, **settings)
