"""Every GPU path, checked against the CPU and timed beside plain transformers and peft."""
