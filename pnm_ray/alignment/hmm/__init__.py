"""The built-in English engine: a small network scores phone states, and a compiled search aligns them."""
