"""N-gram language models: estimating, combining, storing and querying them."""
