"""Phonemise, decode and force-align speech corpora."""
