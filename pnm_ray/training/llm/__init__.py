"""Fine-tuning an LLM for text-to-phoneme and phoneme-to-text, and generating with it."""
