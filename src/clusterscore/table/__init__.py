"""The sparse, labelled contingency table, and the rules for which of its rows count."""
