"""Every decision about labels and ids. Executors count; only these modules decide."""
