"""Training the built-in engine on audio and transcripts."""
