"""Builds the data of Korean, Mandarin and Cantonese."""
