"""Aligned recordings as clips for training."""
