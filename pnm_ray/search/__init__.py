"""The language-neutral beam search from phones to words."""
