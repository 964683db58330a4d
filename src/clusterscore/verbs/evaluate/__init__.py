"""How good is this clustering?"""

from clusterscore.verbs.evaluate import caveats, sample_views, views  # noqa: F401 - its functions register themselves
