"""How good is this clustering?"""

from clusterscore.verbs.evaluate import views  # noqa: F401 - its functions register themselves
