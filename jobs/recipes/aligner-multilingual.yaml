# `pnm aligner train`: a long run on hours of speech in many languages, as the shipped model's last one was.
steps: 5600
round_steps: 2000
batch_seconds: 77
learning_rate: 0.002
weight_decay: 0.08
augment: {reverberation: 0.3, babble: 0.28, noise: 0.18, music: 0.04, telephone: 0.1, no_speech: 0.03}
