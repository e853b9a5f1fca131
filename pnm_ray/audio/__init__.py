"""Audio from any source and format, as 16 kHz mono."""
