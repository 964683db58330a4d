"""Which column is what and how rows pair, settled before any row is counted."""
