# The model card's recipe, as full fine-tuning, which is what its `full_finetuning=True` runs.
model: Qwen/Qwen3-0.6B
method: full
rules: g2p_en
max_length: 2048
batch_size: 24
gradient_accumulation: 2
epochs: 2
learning_rate: 5.0e-5
schedule: cosine
warmup_steps: 5
weight_decay: 0.001
seed: 3407
# The card saves memory with adamw_8bit and checkpointing. Turn them on if the GPU has under 24 GB.
optimizer: adamw
gradient_checkpointing: false
