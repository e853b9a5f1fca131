"""The engine built on Qwen3-ForcedAligner."""
