"""Labelling whole batches with arrays, so that Python sees each distinct token once. Any language can use it."""
