"""Write cells.csv: a made-up `obs` table, in which one cell type is split by batch."""

from pathlib import Path

import numpy as np
import pandas as pd

rng = np.random.default_rng(0)
names = np.array(["T cell", "B cell", "Monocyte", "NK cell", "Doublet", ""])
kind = rng.choice(6, 600, p=[0.4, 0.2, 0.22, 0.12, 0.03, 0.03])
batch = rng.integers(2, size=600)
looks_like = np.where((kind > 3) | (rng.random(600) < 0.06), rng.integers(4, size=600), kind)
by_batch = np.where((looks_like == 2) & (batch == 1), 4, looks_like)
cells = {
    "cell_type": names[kind],
    "batch": np.array(["day 1", "day 2"])[batch],
    "leiden_0.2": looks_like % 3,
    "leiden_0.5": by_batch,
    "leiden_1.0": 2 * by_batch + rng.integers(2, size=600),
}
barcodes = ["".join(letters) + "-1" for letters in rng.choice(list("ACGT"), (600, 12))]
pd.DataFrame(cells, index=barcodes).to_csv(Path(__file__).with_name("cells.csv"))
