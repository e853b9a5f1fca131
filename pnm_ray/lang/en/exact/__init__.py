"""The rule sets that reproduce other tools exactly, quirks included."""
