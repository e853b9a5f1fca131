"""Trials in the array files of a lab: NumPy, HDF5, MATLAB, PyTorch and safetensors."""
