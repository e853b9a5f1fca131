# For a lexicon of about ten thousand words, such as a SIGMORPHON language.
direction: g2p
lexicon:
  epochs: 40
  patience: 60
  batch: 192
  embedding: 64
  hidden: 128
  dropout: 0.4
  weight_decay: 0.2
corrections: 0
