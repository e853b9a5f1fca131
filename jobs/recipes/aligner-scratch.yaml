# `pnm aligner train`: a new aligner, from random weights.
from_scratch: true
steps: 4800
round_steps: 1600
learning_rate: 0.005
weight_decay: 0.1
