"""The training jobs, and what their loops share."""
