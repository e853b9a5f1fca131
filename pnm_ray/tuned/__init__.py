"""Labelling and decoding with a model that `pnm train` made."""
