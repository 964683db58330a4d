"""Which method is best, over datasets and seeds?"""

from clusterscore.verbs.benchmark import views  # noqa: F401 - its functions register themselves
