"""The command's options: one table, which says which verbs take each."""

import re
from argparse import (
    ArgumentTypeError,
)
from collections.abc import Callable
from dataclasses import dataclass

SCORING = "score compare sweep benchmark diff overlap"
ALL = f"{SCORING} to-label"


@dataclass(frozen=True)
class Verb:
    purpose: str
    usage: str
    examples: list[str]
    facts: tuple[str, ...]  # what --require takes beside the measures


# fmt: off
VERBS = {
    "score": Verb(
        "How good is this clustering?", "FILE [PRED_FILE] --truth COL --pred COL",
        ["iris.csv --truth species --pred k3",
         "truth.csv result.csv --id record --truth entity --pred cluster",
         "topics.csv --truth label --pred Topic --unassigned drop --html report.html",
         "cells.h5ad --truth cell_type --pred leiden --require 'ari>=0.8'"],
        ("n", "k", "n_classes", "floor")),
    "compare": Verb(
        "Which of these clusterings is best, on these items?",
        "FILE [PRED_FILE...] --truth COL --pred GLOB",
        ["iris.csv --truth species --pred 'k*'", "truth.txt kmeans.txt ward.txt --by ami"],
        ("n", "k", "n_classes", "floor")),
    "sweep": Verb(
        "Where should I cut these scored links, or this tree?",
        "TRUTH_FILE LINKS_OR_TREE_FILE --truth COL",
        ["truth.csv links.csv --truth entity --id id --pred score --pred-id a --pred-id b",
         "iris.csv linkage.npy --truth species"],
        ("n", "k")),
    "benchmark": Verb(
        "Which method is best, over datasets and seeds?", "FILE... --truth COL --pred GLOB",
        ["sections/*.csv --truth layer --pred '*PCA*' --table latex",
         "runs.csv --truth label --per dataset --method kmeans 'km_*' --method ward ward"],
        ("n", "k")),
    "diff": Verb(
        "What changed between two clusterings?", "FILE [NEW_FILE] --old COL --new COL",
        ["iris.csv --old k3 --new k6", "may.csv june.csv --id record --moved moved.csv"],
        ("n", "k_old", "k_new", "ari", "added", "removed", "strays", "splits", "merges")),
    "overlap": Verb(
        "How good are these overlapping groups?", "TRUTH_FILE PRED_FILE",
        ["complexes.txt found.txt --truth-format groups --pred-format groups",
         "community.dat tp --truth-id 1 --truth 2"],
        ("n", "k", "n_classes")),
    "to-label": Verb(
        "Which rows should I label, to find this clustering's purity?",
        "FILE --pred COL > SHEET",
        ["result.csv --pred cluster --id id --rows 500 > sheet.csv"],
        ()),
}
# fmt: on


def _from_zero(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0")
    return int(text)


def _tables(text: str) -> str | tuple[str, ...]:
    return tuple(text.split(",")) if "," in text else text


def _bound(text: str) -> tuple[str, float]:
    if not (found := re.fullmatch(r"\s*([\w-]+)\s*>?=\s*([-+]?\d*\.?\d+)\s*", text)):
        raise ArgumentTypeError(f"{text!r} is not of the form pair_precision=0.99")
    return found[1], float(found[2])


@dataclass(frozen=True)
class Option:
    flag: str
    takes: str | list[str] | None  # a value's name, with "..." if it may repeat; or its choices
    help: str
    verbs: str = SCORING
    dest: str = ""
    type: Callable[[str], object] = str

    @property
    def name(self) -> str:
        return self.dest or self.flag[2:].replace("-", "_")


WITH_TRUTH = "score compare sweep benchmark overlap"
TWO_FILES = "score compare sweep overlap"
TABLES = "score compare benchmark diff"
RANKS = "compare benchmark"
FORMS = ["groups", "links"]

OPTIONS = {
    "what to score": [
        Option(
            "--truth",
            "COL...",
            "the column of known labels; repeat it to combine columns into one label, such as "
            "department and category",
            WITH_TRUTH,
        ),
        Option("--old", "COL", "the column of the old clustering", "diff", "truth"),
        Option("--new", "COL", "the column of the new clustering", "diff"),
        Option("--pred", "COL...", "the column of clusters", "score overlap to-label"),
        Option(
            "--rows",
            "N",
            "about how many rows to pick (default: 500)",
            "to-label",
            "n_rows",
            type=_from_zero,
        ),
        Option("--seed", "N", "a seed, to pick the same rows again", "to-label", type=_from_zero),
        Option("--pred", "COL...", "the column of the links' scores", "sweep"),
        Option(
            "--pred",
            "GLOB...",
            "a column of clusters, or a pattern such as 'leiden_*' (default: every column)",
            RANKS,
        ),
        Option(
            "--method",
            "NAME GLOB...",
            "treat the columns that match GLOB as repeated runs (seeds) of one method, called NAME",
            "benchmark",
        ),
        Option(
            "--segments",
            "COL...",
            "also give scores for each value of this column, such as each country",
            "score",
        ),
        Option("--per", "COL...", "a column that names each row's dataset", "benchmark"),
        Option(
            "--per",
            "COL...",
            "split the rows by this column, and score each part as a separate dataset",
            "score",
        ),
        Option(
            "--average",
            ["datasets", "items"],
            "give every dataset the same weight in the mean (the default), or weight each by its "
            "number of items",
            "score benchmark",
        ),
        Option("--by", "MEASURE", "the measure to rank by (default: ari)", RANKS),
        Option(
            "--by", "MEASURE", "the measure by which to choose the best threshold or cut", "sweep"
        ),
        Option(
            "--at-least",
            "MEASURE=X...",
            "consider only thresholds or cuts at which MEASURE is X or more, as in "
            "pair_precision=0.99",
            "sweep",
            type=_bound,
        ),
    ],
    "pairing files": [
        Option("--id", "COL...", "the id column of every file", ALL),
        Option("--truth-id", "COL...", "the id column of the ground truth's file", TWO_FILES),
        Option(
            "--pred-id",
            "COL...",
            "the id column of the clustering's file. If each row is a pair of linked items, name "
            "both columns, as in --pred-id left --pred-id right",
            TWO_FILES,
        ),
        Option("--old-id", "COL...", "the id column of the old file", "diff", "truth_id"),
        Option("--new-id", "COL...", "the id column of the new file", "diff", "pred_id"),
        Option("--by-order", None, "pair rows by their order", "score compare diff overlap"),
        Option(
            "--exact-ids",
            None,
            "treat ids that only look alike, such as 7 and 007, as different items",
            f"{TWO_FILES} diff",
        ),
        Option(
            "--number-from",
            "N",
            "if a file has no ids, use its row numbers as ids, starting from N (0 or 1)",
            f"{TWO_FILES} diff",
            type=_from_zero,
        ),
        Option(
            "--tables",
            "A,B",
            "if each pair matches a record of one table to a record of another, make up a name "
            "for each table, as in --tables shop,supplier, so that equal ids stay different "
            "records. If all ids are from one table, use --tables one",
            f"{TWO_FILES} diff",
            type=_tables,
        ),
        Option("--strip-id", "TEXT", "a suffix or prefix to drop from ids", f"{TWO_FILES} diff"),
    ],
    "which rows count": [
        Option("--weight", "COL", "the column with each row's count or size", TABLES, "weights"),
        Option(
            "--weights-are",
            ["counts", "sizes"],
            "whether a row's weight is a number of separate items (counts), or the size of one "
            "item, such as its length (sizes)",
            TABLES,
        ),
        Option(
            "--ignore",
            "LABEL...",
            "leave out rows with this ground-truth label. A label such as 'unknown' is refused "
            "until you name it here, or give --ignore '' to score it as a class",
        ),
        Option(
            "--noise",
            "LABEL...",
            "the cluster label that marks outliers, if it is not a usual one such as -1; give '' "
            "if no label does",
            f"{TABLES} overlap to-label",
        ),
        Option(
            "--unassigned",
            ["cluster", "singletons", "drop"],
            "how to score outliers and rows with no cluster: as one extra cluster, as a cluster "
            "each (singletons), or not at all (drop)",
            f"{TABLES} to-label",
        ),
        Option(
            "--sample",
            ["rows", "within_clusters", "classes", "classes_by_size"],
            "if only some rows are labelled, say how you chose them, to estimate the scores of "
            "the whole clustering. Use 'within_clusters' if you picked random rows, overall or "
            "from each cluster. Use 'classes' if you picked random classes and labelled all "
            "their rows, or 'classes_by_size' if you picked random rows and then labelled their "
            "whole classes. To make no estimate and score only the labelled rows, use 'rows'",
            "score compare sweep benchmark",
        ),
        Option(
            "--similar",
            ["merge", "keep"],
            "merge or keep apart labels that differ only in case, spacing or spelling",
            ALL,
        ),
        Option(
            "--na",
            "TEXT...",
            "text that marks a missing value; it replaces the usual list (NA, NaN, null and so on)",
            ALL,
        ),
    ],
    "reading files": [
        Option(
            "--truth-format",
            [*FORMS, "judged"],
            "the layout of the ground truth's file: groups (one group on each line), links (two "
            "ids in each row) or judged (two ids, and a yes or no in the --truth column)",
            TWO_FILES,
        ),
        Option(
            "--pred-format",
            FORMS,
            "the layout of the clustering's file: groups (one group on each line) or links (two "
            "ids in each row)",
            TWO_FILES,
        ),
        Option(
            "--old-format",
            FORMS,
            "the layout of the old file: groups (one group on each line) or links (two ids in "
            "each row)",
            "diff",
            "truth_format",
        ),
        Option(
            "--new-format",
            FORMS,
            "the layout of the new file: groups (one group on each line) or links (two ids in "
            "each row)",
            "diff",
            "pred_format",
        ),
        Option(
            "--matrix",
            ["classes", "clusters"],
            "read FILE as a contingency table, and say whether its rows are classes or clusters",
            "score",
        ),
        Option(
            "--header",
            ["both", "truth", "pred", "none"],
            "which files have a header row: both, only the ground truth's, only the "
            "clustering's, or none",
            ALL,
        ),
        Option("--sep", "SEP", "the separator: a character, tab, space or none", ALL),
        Option(
            "--no-quotes",
            None,
            "treat quote marks as ordinary characters, and not as quoting a field",
            ALL,
        ),
        Option("--encoding", "NAME", "the text encoding", ALL),
        Option("--sheet", "SHEET", "a workbook's sheet, by name or number", ALL),
    ],
    "output": [
        Option("--json", None, "print the result as JSON"),
        Option("--table", ["markdown", "latex", "csv"], "print a table for a paper", RANKS),
        Option(
            "--table", ["csv"], "print the scores at every threshold or cut as a CSV table", "sweep"
        ),
        Option("--show", "MEASURE...", "another measure to show", RANKS),
        Option(
            "--show",
            "MEASURE...",
            "with --per, another measure to show for each value of that column",
            "score",
        ),
        Option(
            "--wide", None, "with --table, put the measures side by side in one wide table", RANKS
        ),
        Option("--percent", None, "with --table, multiply the scores by 100", RANKS),
        Option(
            "--digits", "N", "with --table, the number of decimal places", RANKS, type=_from_zero
        ),
        Option("--all", None, "print every measure, and lists in full"),
        Option(
            "--top",
            "N",
            "how many clusters or classes to show in each list and picture",
            type=_from_zero,
        ),
        Option("--html", "FILE", "also write the result as a web page that works offline"),
        Option(
            "--misplaced",
            "FILE",
            "also write the rows that are not of their cluster's most common class",
            "score compare",
            "rows",
        ),
        Option("--moved", "FILE", "also write the rows that changed cluster", "diff", "rows"),
        Option(
            "--merges",
            None,
            "with --moved, also list the rows of clusters that were merged into a larger one",
            "diff",
        ),
        Option(
            "--require",
            "TEST...",
            "exit with status 1 if TEST fails, for example 'ari>=0.8'; with several clusterings, "
            "the best one is tested",
        ),
    ],
}
