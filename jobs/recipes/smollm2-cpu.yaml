# About one CPU-hour on short sentences where the CPU has bfloat16 instructions, and longer elsewhere.
model: HuggingFaceTB/SmolLM2-135M-Instruct
method: lora
lora:
  r: 32
  alpha: 32
rules: g2p_en
max_length: 512
eval_share: 0.005
test_share: 0.04
# With so little arithmetic to spend, many small steps and a high rate learn the most.
batch_size: 8
gradient_accumulation: 1
max_steps: 3000
optimizer: muon
learning_rate: 4.0e-3
token_learning_rate: 3.0e-3
schedule: linear
warmup_steps: 10
weight_decay: 0.01
eval_steps: 500
checkpoint_seconds: 120
