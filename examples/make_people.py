"""Write people.csv and people_links.csv: made-up records, and a made-up linker's scores."""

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
files = {
    "people": [("id", "person", "checked"), *((f"r{i}", x, x if y else "") for i, (x, y) in rows)],
    "people_links": [
        ("left", "right", "score"),
        *((f"r{a}", f"r{b}", f"{x:.2f}") for a, b, x in links),
    ],
}
for name, lines in files.items():
    with Path(__file__).with_name(f"{name}.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(lines)
