"""The labelling job: text to phones."""
