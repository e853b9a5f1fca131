# The shipped en-g2p: the dictionary, with stress. `pnm label` looks words up first, so it needs no corrections.
direction: g2p
lexicon:
  epochs: 16
  hidden: 96
  dropout: 0.08
  labels: 200
ngrams: 400000
corrections: 0
