"""French IPA to text: lexicon candidates, ranked by a language model and the kit's P2G tagger."""
