# The shipped fr-g2p.
direction: g2p
lexicon:
  epochs: 11
  hidden: 96
  dropout: 0.05
  labels: 150
sentences:
  epochs: 14
  hidden: 112
  features: 5000
