"""The sparse, labelled contingency table."""
