"""How good are these overlapping groups?"""

from clusterscore.verbs.overlap import views  # noqa: F401 - its functions register themselves
