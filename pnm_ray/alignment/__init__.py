"""Audio and text to word and phone times."""
