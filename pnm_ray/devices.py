"""Where a model runs and in what precision: chosen here alone, from what the worker was granted."""

import contextlib
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pnm_ray.errors import PnmError

if TYPE_CHECKING:
    import torch

# In the environment, so that a worker's child processes keep to its grant.
_GRANTED = "PNM_GRANTED_GPUS"


def grant(gpus: float | None) -> None:
    """Say how many GPUs this process may use. Ray does not hide the others. None leaves the choice to torch."""
    if gpus is not None:
        os.environ[_GRANTED] = str(gpus)


@contextlib.contextmanager
def granted(gpus: float | None) -> Iterator[None]:
    """`grant`, for a job that runs in the caller's own process."""
    before = os.environ.get(_GRANTED)
    grant(gpus)
    try:
        yield
    finally:
        os.environ.pop(_GRANTED, None)
        grant(None if before is None else float(before))


def choose_device() -> str:
    """`cuda` or `cpu`. A granted GPU that torch cannot see is an error, never a slow run on the CPU."""
    gpus = float(os.environ[_GRANTED]) if _GRANTED in os.environ else None
    if gpus == 0:
        return "cpu"
    import torch

    if torch.cuda.is_available():
        # cuDNN's attention, torch's choice on an H100, spends some 30 ms on a plan for every new shape.
        torch.backends.cuda.enable_cudnn_sdp(False)
        return "cuda"
    if gpus:
        cuda = torch.version.cuda
        way_out = f"install a driver for CUDA {cuda}" if cuda else "install a CUDA build of torch"
        raise PnmError(f"this worker was given a GPU, but torch finds none; {way_out}, or give --gpus 0")
    return "cpu"


def fast_dtype(device: str, float16: bool = False) -> "torch.dtype":
    """bfloat16 where the device has instructions for it; emulated, it is many times slower than float32.

    An older GPU, such as a T4, takes float16 if the caller's model is known to stay within its range.
    """
    import torch

    if device == "cpu":
        return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    if torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.bfloat16
    return torch.float16 if float16 else torch.float32


def to_device(values: "torch.Tensor", device: "str | torch.device") -> "torch.Tensor":
    """A copy that does not wait for the GPU to finish what it has been given."""
    return values if str(device) == "cpu" else values.pin_memory().to(device, non_blocking=True)
