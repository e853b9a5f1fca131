"""Reranking the search's readings with a causal language model."""
