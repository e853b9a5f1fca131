"""Decoding American English: its language model, its measured errors, and the spelling of new words."""
