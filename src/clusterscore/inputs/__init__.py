"""From arrays, frames and files to a table, with the rows of the two sides rightly paired."""
