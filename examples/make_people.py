"""Write the three `people` files: made-up records, a linker's scores, and judged pairs."""

import csv
from itertools import combinations
from pathlib import Path

import numpy as np

rng = np.random.default_rng(0)
person = np.arange(400).repeat(rng.integers(1, 5, 400))
is_checked = np.isin(person, rng.choice(400, 80, replace=False))
right = [pair for pair in combinations(range(len(person)), 2) if person[pair[0]] == person[pair[1]]]
wrong = rng.integers(len(person), size=(300, 2)).tolist()
links = [(*pair, rng.beta(5, 2)) for pair in right] + [(*pair, rng.beta(2, 5)) for pair in wrong]
rows = enumerate(zip(person, is_checked, strict=True))
judged = [links[i] for i in rng.choice(len(links), 200, replace=False)]
files = {
    "people": [
        ("unique_id", "person", "checked"),
        *((f"r{i}", x, x if y else "") for i, (x, y) in rows),
    ],
    "people_links": [
        ("unique_id_l", "unique_id_r", "match_probability"),
        *((f"r{a}", f"r{b}", f"{x:.2f}") for a, b, x in links),
    ],
    "people_judged": [
        ("unique_id_l", "unique_id_r", "is_match"),
        *((f"r{a}", f"r{b}", int(person[a] == person[b])) for a, b, _ in judged if a != b),
    ],
}
for name, lines in files.items():
    with Path(__file__).with_name(f"{name}.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(lines)
