"""Corpora of audio and transcripts, as rows."""
