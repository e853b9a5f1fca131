"""The default English rules: what a person would say."""
