"""The files that clustering tools write."""
