# The shipped en-g2p: CMUdict with stress. `pnm label` looks words up first, so it needs no corrections.
direction: g2p
lexicon:
  epochs: 24
  hidden: 96
  dropout: 0.08
  labels: 200
ngrams: 400000
corrections: 0
