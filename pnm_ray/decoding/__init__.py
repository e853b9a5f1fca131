"""Phones or logits to text."""
