"""Intervals, p-values, tests between clusterings, and estimates from samples."""
