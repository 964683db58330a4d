"""The executor for lazy frames and large files."""
