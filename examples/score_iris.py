"""Cluster the Iris flowers, score one cut of the tree, and then every cut. Needs scikit-learn."""

from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.datasets import load_iris

import clusterscore as cs

iris = load_iris()
species = iris.target_names[iris.target]
tree = linkage(iris.data, "average")

print(cs.evaluate(species, fcluster(tree, 2, "maxclust")), end="\n\n")
print(cs.sweep(species, tree))
