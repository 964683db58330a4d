"""What changed between two clusterings?"""

from clusterscore.verbs.diff import views  # noqa: F401 - its functions register themselves
