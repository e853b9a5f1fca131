"""French text to IPA: the lexicon, its convention, liaison, and the reading of numbers and abbreviations."""
