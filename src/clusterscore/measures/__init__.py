"""Short functions of a table, a file for each family, and the catalogue that lists them."""
