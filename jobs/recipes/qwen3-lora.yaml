# The model card's recipe, as LoRA. The card also lists embed_tokens and lm_head, but LoRA on tied embeddings
# merges into a corrupt model; the 44 new tokens' rows are trained in full instead.
model: Qwen/Qwen3-0.6B
method: lora
lora:
  r: 32
  alpha: 32
  dropout: 0
  target_modules: [q_proj, k_proj, v_proj, o_proj, gate_proj, up_proj, down_proj]
rules: g2p_en
max_length: 2048
batch_size: 24
gradient_accumulation: 2
epochs: 2
learning_rate: 5.0e-5
token_learning_rate: 5.0e-4
schedule: cosine
warmup_steps: 5
weight_decay: 0.001
seed: 3407
# The card saves memory with adamw_8bit and checkpointing. Neither is needed at this size, and both cost time.
optimizer: adamw
gradient_checkpointing: false
