"""Text, tables, plots and HTML from views. Nothing here knows a result or computes a score."""
