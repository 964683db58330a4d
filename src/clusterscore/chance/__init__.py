"""Means over all shuffles of the labels. They depend only on the two lists of group sizes."""
