"""Containers, frames, files and links, each as named columns."""
