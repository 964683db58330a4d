"""Settings for the site: sphinx-build -W docs docs/_build"""

project = "clusterscore"
extensions = ["myst_parser"]
exclude_patterns = ["_build"]
html_theme = "furo"
html_title = project
html_show_copyright = False
myst_heading_anchors = 3
