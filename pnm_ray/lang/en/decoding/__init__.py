"""English: its dictionary, error model, spelling of new words and text normalisation."""
