# The shipped fr-p2g. Agreement is seldom heard, so it also learns from raw text.
direction: p2g
lexicon:
  epochs: 6
  dropout: 0.05
  labels: 600
sentences:
  epochs: 14
  embedding: 112
  hidden: 128
  feedback: 128
  dropout: 0.15
  features: 7000
  text: 30000
