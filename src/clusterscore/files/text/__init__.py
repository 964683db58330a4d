"""Text files: their lines, dialect, header and rows."""
