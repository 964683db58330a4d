"""The one exception for bad input, and the wording that its messages share."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice

# The command sets this, so that a message names the flag where Python's names the keyword.
FLAGS: ContextVar[Mapping[str, str] | None] = ContextVar("flags", default=None)
READ_OPTIONS = (
    "similar",
    "number_from",
    "strip_id",
    "matrix",
    "groups",
    "sep",
    "quotes",
    "header",
    "encoding",
    "sheet",
    "na",
)


class InputError(ValueError):
    """Input that cannot be scored, or that could be read in two ways.

    The message has a line for what is wrong, often one for an example, and one for each fix.
    """

    def __init__(self, *lines: str) -> None:
        super().__init__("\n".join(filter(None, lines)))


@contextmanager
def within(what: str | None) -> Iterator[None]:
    """Say where an error arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In {what}: {error}" if what else str(error)) from None


def option(keyword: str, value: object = ...) -> str:
    """Spell an option as the caller would type it: `unassigned='drop'` or `--unassigned drop`."""
    flags = FLAGS.get()
    if flags is None:
        spelt = f"{keyword}=" if value is ... else f"{keyword}={value!r}"
        return f"read(path, {spelt})" if keyword in READ_OPTIONS else spelt
    import shlex

    if isinstance(value, list):
        return " ".join(option(keyword, one) for one in value)
    flag = flags.get(keyword, "--" + keyword.replace("_", "-"))
    if value is ... or isinstance(value, bool):
        return flag
    if isinstance(value, dict):
        value = ",".join(f"{name}={x}" for name, x in value.items())
    if isinstance(value, tuple):
        value = ",".join(value)
    text = shlex.quote("" if value is None else str(value))
    return f"{flag}={text}" if text.startswith("-") else f"{flag} {text}"


def quoted(value: object, width: int = 60) -> str:
    """A user's value as short, printable text."""
    text = repr(value)
    return text if len(text) <= width else text[: width - 3] + "..."


def examples(values: Iterable[object], limit: int = 3) -> str:
    first = list(islice(values, limit + 1))
    return ", ".join(map(quoted, first[:limit])) + (" and more" if len(first) > limit else "")


def counted(n: int, noun: str) -> str:
    """'1 class', '1,200 classes'."""
    return f"{n:,} {noun}" + ("" if n == 1 else "es" if noun.endswith("s") else "s")


def missing_extra(feature: str, extra: str) -> ImportError:
    return ImportError(
        f"{feature} needs the '{extra}' extra. In the clusterscore folder, run: "
        f'pip install ".[{extra}]"'
    )


def number(value: float | None, places: int = 3) -> str:
    """Only a perfect score reads 1.000."""
    if value is None:
        return "-"
    text = f"{value:z.{places}f}"
    return "0." + "9" * places if places and value < 1 and float(text) == 1 else text


def header_advice() -> list[str]:
    if FLAGS.get():
        return ["Say which files have a header, with --header both, truth, pred or none."]
    return [
        f"If it is a header, use {option('header', True)}.",
        f"If it is not, use {option('header', False)}.",
    ]
