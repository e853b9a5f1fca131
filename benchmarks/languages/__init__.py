"""Labelling in the languages that espeak-ng is the usual tool for."""
