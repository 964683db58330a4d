"""Reports, comparisons and sweeps: scores with what is needed to read them."""
