"""Cutting text into pieces and reading numbers, dates, money and abbreviations, for any language."""
