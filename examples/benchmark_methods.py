"""Cluster three of scikit-learn's data sets under several seeds, and print a table for a paper."""

from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

import clusterscore as cs

truths, runs = {}, {}
for name, load in {"iris": load_iris, "wine": load_wine, "cancer": load_breast_cancer}.items():
    features, truths[name] = load(return_X_y=True)
    features, k, seeds = scale(features), len(set(truths[name])), range(10)
    runs[name] = {
        "k-means": [KMeans(k, random_state=seed).fit_predict(features) for seed in seeds],
        "mixture": [GaussianMixture(k, random_state=seed).fit_predict(features) for seed in seeds],
    }

study = cs.benchmark(truths, runs)
print(study, study.to_markdown(show=["ari", "nmi"]), sep="\n\n")
