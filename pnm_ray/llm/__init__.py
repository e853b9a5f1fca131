"""Running causal language models."""
