"""Training: the only part of the kit that imports torch."""
