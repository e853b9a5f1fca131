"""The network on ONNX Runtime, NumPy and pure Python."""
