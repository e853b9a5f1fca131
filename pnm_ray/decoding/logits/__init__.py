"""Per-frame CTC output: finding it in files and columns, and turning it into the search's slots."""
