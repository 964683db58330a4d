"""Text, plots and HTML from results."""
