"""Mandarin, Cantonese and Japanese beside their peers."""
