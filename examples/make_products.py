"""Write products.csv: a made-up catalogue, with two releases of its clustering."""

from pathlib import Path

import numpy as np
import pandas as pd

NOUNS = ["Smartphone", "USB charger", "Phone case", "Camera body", "Zoom lens", "Camera strap"]

rng = np.random.default_rng(0)
taxonomy = np.array(
    [
        *(("Phones", category) for category in ("Handsets", "Chargers", "Accessories")),
        *(("Cameras", category) for category in ("Bodies", "Lenses", "Accessories")),
    ]
)
leaf = rng.integers(6, size=900)
country = rng.choice(["DE", "FR", "JP"], 900, p=[0.5, 0.3, 0.2])
is_wrong = rng.random(900) < np.where(country == "JP", 0.4, 0.08)
june = np.where(is_wrong, rng.integers(6, size=900), leaf)
products = {
    "sku": [f"p{i}" for i in range(900)],
    "title": [
        f"{NOUNS[x]} {size}" for x, size in zip(leaf, rng.integers(10, 99, 900), strict=True)
    ],
    "country": country,
    "department": taxonomy[leaf, 0],
    "category": taxonomy[leaf, 1],
    "may": np.where(june == 5, 2, june),  # both kinds of accessories are in one cluster
    "june": june,
}
pd.DataFrame(products).to_csv(Path(__file__).with_name("products.csv"), index=False)
