"""`pnm tune`: fitting a profile to a validation set."""
