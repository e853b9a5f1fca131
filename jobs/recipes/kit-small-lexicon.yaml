# For a lexicon of about ten thousand words, such as a SIGMORPHON language.
direction: g2p
lexicon:
  epochs: 60
  patience: 60
  batch: 128
  dropout: 0.25
corrections: 0
