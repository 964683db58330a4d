"""Which of these clusterings is best?"""

from clusterscore.verbs.compare import views  # noqa: F401 - its functions register themselves
