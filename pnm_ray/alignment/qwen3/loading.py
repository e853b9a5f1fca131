"""A Qwen3 aligner from the Hugging Face hub, a folder or S3. Weights are safetensors, and no code is downloaded."""

from typing import Any

import torch
import transformers

from pnm_ray.alignment.qwen3 import mels
from pnm_ray.alignment.task import DEFAULT_CHECKPOINT
from pnm_ray.devices import choose_device, fast_dtype
from pnm_ray.errors import PnmError
from pnm_ray.folders import on_disk
from pnm_ray.llm.loading import SAFE_LOADING


def load_checkpoint(name: str, dtype: str = "auto") -> tuple[Any, Any]:
    """The model, on the worker's device, and its processor. `name` may be on S3."""
    device = choose_device()
    automatic = torch.float32 if device == "cpu" else fast_dtype(device, float16=True)
    with on_disk(name) as source:
        model, processor = _read(source, name, automatic if dtype == "auto" else getattr(torch, dtype))
    try:
        return model.to(device).eval(), processor
    except torch.OutOfMemoryError:
        raise PnmError(f"{name} does not fit in the GPU's free memory; give each worker more with --gpus") from None


def _read(source: str, name: str, precision: torch.dtype) -> tuple[Any, Any]:
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.Qwen3ASRConfig.get_config_dict(source)[0]
        if config.get("architectures") != ["Qwen3ASRForTokenClassification"]:
            raise PnmError(f"{name} is not a Qwen3 aligner in transformers' own format, as {DEFAULT_CHECKPOINT} is")
        processor = transformers.Qwen3ASRProcessor.from_pretrained(source, trust_remote_code=False)
        model, report = transformers.Qwen3ASRForTokenClassification.from_pretrained(
            source, dtype=precision, **SAFE_LOADING
        )
    except PnmError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise PnmError(f"cannot load {name} ({cause}); without the hub, give --model a copy of its folder") from None
    # transformers would fill the gaps with random numbers.
    if report["missing_keys"]:
        raise PnmError(f"{name} lacks weights, such as {min(report['missing_keys'])}")
    extractor = processor.feature_extractor
    if (extractor.feature_size, extractor.n_fft, extractor.hop_length) != (mels.BANDS, mels.WINDOW, mels.HOP):
        raise PnmError(f"{name} takes another spectrogram than {DEFAULT_CHECKPOINT}, which is the one that pnm makes")
    return model, processor
