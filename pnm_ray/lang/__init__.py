"""The languages, a folder each, and what they share. A folder's `LANGUAGES` lists the varieties that it has."""
