"""Write iris.csv: each flower's species, and its average-linkage cluster at several k.

The measurements and species are Edgar Anderson's, published by R. A. Fisher in 1936, as
scikit-learn ships them.
"""

import csv
from pathlib import Path

from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import load_iris

iris = load_iris()
columns = {"flower": range(1, len(iris.data) + 1), "species": iris.target_names[iris.target]}
for k in (2, 3, 4, 6, 10, 30):
    columns[f"k{k}"] = AgglomerativeClustering(k, linkage="average").fit_predict(iris.data)

with Path(__file__).with_name("iris.csv").open("w", newline="") as file:
    csv.writer(file, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])
