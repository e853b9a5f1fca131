"""Error rates of any output against its references."""
