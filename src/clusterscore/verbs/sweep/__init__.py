"""Where should these links, or this tree, be cut?"""

from clusterscore.verbs.sweep import views  # noqa: F401 - its functions register themselves
