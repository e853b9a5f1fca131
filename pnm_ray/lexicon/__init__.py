"""Lexicons: one entry type, one parser, and the form in which they ship."""
