"""The parts of the manual that are made from the code, so that each fact has one home."""

import inspect
import re
from dataclasses import fields

import clusterscore as cs
from clusterscore.cli.options import ALL, OPTIONS, VERBS
from clusterscore.inputs.options import DESCRIPTIONS
from clusterscore.rules.rows import Coverage
from clusterscore.stats.interval import Interval
from clusterscore.verbs import labelling, listing
from clusterscore.verbs.benchmark.study import Method
from clusterscore.verbs.compare.ranking import Candidate
from clusterscore.verbs.diff import change
from clusterscore.verbs.evaluate import records
from clusterscore.verbs.evaluate.segments import Segment
from clusterscore.verbs.notes import Note
from clusterscore.verbs.overlap.covers import Match
from clusterscore.verbs.result import Result

FUNCTIONS = [
    *(cs.evaluate, cs.compare, cs.sweep, cs.benchmark, cs.diff, cs.overlap),
    *(cs.misplaced, cs.moved, cs.to_label, cs.count),
    *(cs.read, cs.links, cs.judged, cs.from_groups),
]
RESULTS = [cs.Report, cs.Comparison, cs.Sweep, cs.Study, cs.Change, cs.Covers]
RECORDS = {
    "report.clusters": records.Cluster,
    "report.classes": records.Class,
    "report.segments": Segment,
    "report.coverage": Coverage,
    "report.interval()": Interval,
    "comparison.clusterings": Candidate,
    "study.methods": Method,
    "change.events": change.Event,
    "change.old_clusters": change.Cluster,
    "covers.classes": Match,
    "misplaced()": listing.Misplaced,
    "moved()": listing.Moved,
    "to_label()": labelling.ToLabel,
    "result.notes": Note,
}


def table(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _facts(measure):
    span = f"{measure.low:g} to {measure.high:g}".replace("inf", "∞")
    return f"`{measure.name}`", measure.meaning, f"`{measure.formula}`", span


def measures():
    rows = []
    for x in cs.MEASURES.values():
        chance = {None: "", "zero": "0"}.get(x.chance_from, "computed")
        ranks = "yes" if x.ranks_across_k else ""
        if x.favours_merging or x.favours_splitting:
            ranks = "with checks"
        rows.append([*_facts(x), chance, ranks, x.source])
    headers = ["Measure", "Meaning", "Formula", "Range", "Chance", "Ranks across k", "Source"]
    return table(headers, rows)


def overlap_measures():
    rows = [[*_facts(x), x.source] for x in cs.OVERLAP_MEASURES.values()]
    return table(["Measure", "Meaning", "Formula", "Range", "Source"], rows)


def _parts(thing):
    """A docstring's paragraphs of prose, and the entries of its Args or Attributes."""
    prose = []
    entries = {}
    for paragraph in inspect.getdoc(thing).split("\n\n"):
        if paragraph.startswith(("Args:", "Attributes:")):
            for name, text in re.findall(r"(?ms)^    (\w+): (.*?)(?=^    \w|\Z)", paragraph):
                entries[name] = " ".join(text.split())
        elif not paragraph.startswith(">>>"):  # the examples are for help()
            prose.append(" ".join(paragraph.split()))
    return prose, entries


def _call(name, function):
    signature = inspect.signature(function)
    parameters = [
        x.replace(annotation=x.empty) for x in signature.parameters.values() if x.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def _entries(header, entries):
    return table([header, "Meaning"], ([f"`{name}`", text] for name, text in entries.items()))


def _function(function):
    prose, entries = _parts(function)
    own = {name: text for name, text in entries.items() if text != DESCRIPTIONS.get(name)}
    blocks = [f"### `{function.__name__}`", f"`{_call(function.__name__, function)}`", *prose]
    return [*blocks, _entries("Argument", own)] if own else blocks


def _members(kind, names):
    """Each method's call or property's name, with its docstring on one line."""
    found = {}
    for name in names:
        member = getattr(kind, name)
        prose, entries = _parts(member)
        text = " ".join([*prose, *(f"`{name}`: {text}" for name, text in entries.items())])
        found[_call(name, member) if callable(member) else name] = text
    return found


def _public(kind):
    return [name for name in dir(kind) if not name.startswith("_")]


def _result(kind):
    prose, attributes = _parts(kind)
    described_elsewhere = {*_public(Result), *cs.MEASURES, *cs.OVERLAP_MEASURES}
    names = [name for name in _public(kind) if name not in described_elsewhere]
    return [
        f"### `{kind.__name__}`",
        *prose,
        _entries("Member", attributes | _members(kind, names)),
    ]


def _record(place, record):
    prose, entries = _parts(record)
    names = ", ".join(f"`{field.name}`" for field in fields(record))
    body = _entries("Field", entries) if entries else f"Its fields are {names}."
    return [f"### `{record.__name__}`, in `{place}`", *prose, body]


def api():
    blocks = ["## Functions"]
    for function in FUNCTIONS:
        blocks += _function(function)
    blocks += ["## Shared arguments", _entries("Argument", DESCRIPTIONS)]
    blocks += ["## Results", "Every result has these members."]
    blocks.append(_entries("Member", _members(Result, _public(Result))))
    for kind in RESULTS:
        blocks += _result(kind)
    blocks += ["### `Table`", *_parts(cs.Table)[0]]
    blocks.append(_entries("Member", _members(cs.Table, ["from_counts", "n", "to_rows"])))
    blocks.append("## Records")
    for place, record in RECORDS.items():
        blocks += _record(place, record)
    return "\n\n".join(blocks)


def _flag(option):
    takes = option.takes or ""
    if isinstance(takes, list):
        takes = "{" + ",".join(takes) + "}"
    return f"`{f'{option.flag} {takes}'.strip()}`"


def commands():
    usages = (
        [f"`{name}`", verb.purpose, f"`clusterscore {name} {verb.usage}`"]
        for name, verb in VERBS.items()
    )
    blocks = [table(["Command", "Question", "Usage"], usages)]
    for title, options in OPTIONS.items():
        rows = (
            [_flag(x), x.help % (), "all" if x.verbs == ALL else ", ".join(x.verbs.split())]
            for x in options
        )
        blocks += [f"## {title.capitalize()}", table(["Option", "Meaning", "Commands"], rows)]
    facts = (
        [f"`{name}`", ", ".join(f"`{fact}`" for fact in verb.facts)]
        for name, verb in VERBS.items()
        if verb.facts
    )
    blocks += [
        "## Requirements",
        table(["Command", "Beside its measures, `--require` takes"], facts),
    ]
    return "\n\n".join(blocks)
