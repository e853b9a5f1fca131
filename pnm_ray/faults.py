"""Telling a fault of the machine, which says nothing about a row, from a fault of the row."""

import errno
import re

from pnm_ray.errors import PnmError

_MACHINE_ERRNOS = {errno.ENOMEM, errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOSPC, errno.EDQUOT, errno.ESTALE}
# torch and ONNX Runtime give most of these no class of their own.
_NO_MEMORY = re.compile(
    r"out of memory|not enough memory|allocate memory|bad_alloc|alloc(ation)?[ _]failed", re.IGNORECASE
)
_BROKEN = re.compile(
    r"\b(CUDA|CUBLAS|CUDNN|CUFFT|NCCL|NVML|HIP|ECC|Xid|NVLink|NVIDIA|GPU)(?![a-z])|start new thread", re.IGNORECASE
)


class MachineFault(PnmError):
    """The device or the memory failed. The same rows may well succeed in another process."""

    @classmethod
    def of(cls, error: BaseException) -> "MachineFault":
        cause = f"{type(error).__name__}: {str(error).strip().splitlines()[0]}" if str(error).strip() else repr(error)
        if is_out_of_memory(error):
            return cls(f"memory ran out ({cause}); rerun with more memory or fewer --workers to resume")
        return cls(f"the machine failed ({cause}); rerun the command to resume")


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno == errno.ENOMEM
    named = isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"
    return named or bool(_NO_MEMORY.search(_library_message(error)))


def is_machine_fault(error: BaseException | None) -> bool:
    """Whether `error`, or one that it was raised for, comes from the device, the disk or a lack of memory."""
    while error is not None:
        # FFmpeg reports some damaged files with the numbers of a machine's faults.
        if not type(error).__module__.startswith("av."):
            if isinstance(error, MachineFault) or is_out_of_memory(error) or _BROKEN.search(_library_message(error)):
                return True
            if isinstance(error, OSError) and error.errno in _MACHINE_ERRNOS:
                return True
        error = error.__cause__ or error.__context__
    return False


def _library_message(error: BaseException) -> str:
    """Other errors may quote a row, and a row may say anything."""
    native = type(error).__module__.startswith(("torch", "onnxruntime", "triton"))
    return str(error) if native or type(error) is RuntimeError else ""
