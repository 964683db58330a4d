"""Finding the measure, column or option that a user meant."""

from collections.abc import Collection

from clusterscore.errors import InputError

USUAL = {
    "acc": "matched_accuracy",
    "accuracy": "matched_accuracy",
    "clustering_accuracy": "matched_accuracy",
    "adjusted_rand": "ari",
    "adjusted_mutual_info": "ami",
    "normalized_mutual_info": "nmi",
    "mutual_info": "mi",
    "ri": "rand",
    "fmi": "fowlkes_mallows",
    "jaccard": "pair_jaccard",
}


def closest(wanted: str, choices: Collection[str]) -> list[str]:
    """The choices that end in this word, as 'pair_f1' does in 'f1', or else the most similar."""
    from difflib import get_close_matches

    return [x for x in choices if x.endswith(f"_{wanted}")] or get_close_matches(wanted, choices, 1)


def suggestion(wanted: str, choices: Collection[str]) -> str:
    found = closest(wanted, choices)
    return f"Did you mean {' or '.join(map(repr, found))}?" if found else ""


def measure_name(wanted: str, choices: Collection[str]) -> str:
    """A measure's own name, from that or from another name that it commonly has."""
    if wanted in choices:
        return wanted
    plain = str(wanted).lower().replace("-", "_").removesuffix("_score").removesuffix("_index")
    if (name := USUAL.get(plain, plain)) in choices:
        return name
    advice = suggestion(plain, choices) or f"Choose from {', '.join(choices)}."
    raise InputError(f"There is no measure called {wanted!r} here.", advice)
