"""Lexicons and treebanks made into training data."""
