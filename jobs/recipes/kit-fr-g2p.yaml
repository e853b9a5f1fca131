# The shipped fr-g2p.
direction: g2p
lexicon:
  epochs: 8
  dropout: 0.05
  labels: 150
sentences:
  epochs: 24
  hidden: 112
  features: 5000
