"""Loading a causal language model: a hub name, a model folder, a LoRA adapter or the OUTPUT of `pnm train`.

Weights are read from safetensors only, and no code that comes with a model is run.
"""

import contextlib
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pnm_ray import storage
from pnm_ray.errors import PnmError, require_extra
from pnm_ray.run.train_output import copy_folder, refuse_unfinished

if TYPE_CHECKING:
    import torch

FORMAT_VERSION = 1
# Beside an exported model: the format's version and the rules that labelled its training text.
INFO_FILE = "pnm_sft.json"
_ADAPTER_CONFIG = "adapter_config.json"
# Left to itself, transformers downloads compiled kernels from the hub and runs them.
SAFE_LOADING = {"use_safetensors": True, "trust_remote_code": False, "use_kernels": False, "output_loading_info": True}


def model_source(name: str | os.PathLike[str]) -> str:
    """The folder or hub name to load. For a training run's OUTPUT, that is its merged model."""
    name = os.fspath(name)
    if not storage.is_remote(name) and not os.path.isdir(os.path.expanduser(name)):
        if os.path.exists(name) or name.startswith(("/", ".", "~")) or name.count("/") > 1:
            raise PnmError(f"{storage.redact(name)} is not a model folder")
        return name
    url = storage.absolute(name)
    refuse_unfinished(url)
    for folder in (url, f"{url}/merged"):
        if storage.stat(f"{folder}/config.json") or storage.stat(f"{folder}/{_ADAPTER_CONFIG}"):
            return folder
    raise PnmError(f"{name} is not a model folder: it has no config.json, {_ADAPTER_CONFIG} or merged/")


def is_folder(source: str) -> bool:
    """Whether `model_source` gave a folder, rather than a hub name."""
    return storage.is_remote(source) or os.path.isabs(source)


def best_device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def fast_dtype(device: str) -> "torch.dtype":
    """bfloat16 where the device has instructions for it. Emulated, it is many times slower than float32."""
    import torch

    if device.startswith("cuda"):
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def _optional_json(source: str, name: str) -> dict[str, Any] | None:
    from transformers.utils import cached_file

    if storage.is_remote(source):
        return json.loads(storage.read_bytes(f"{source}/{name}")) if storage.stat(f"{source}/{name}") else None
    with _readable(source):
        path = cached_file(
            source, name, _raise_exceptions_for_missing_entries=False, _raise_exceptions_for_connection_errors=False
        )
        return json.loads(Path(path).read_bytes()) if path else None


def is_adapter(source: str) -> bool:
    return _optional_json(source, _ADAPTER_CONFIG) is not None


def model_info(source: str) -> dict[str, Any]:
    """What `pnm train` recorded, or nothing for a model from elsewhere."""
    info = _optional_json(source, INFO_FILE) or {}
    if info.get("format_version", 0) > FORMAT_VERSION:
        raise PnmError(f"{source} was written by a newer pnm; upgrade")
    return info


@contextlib.contextmanager
def _readable(source: str) -> Iterator[None]:
    from safetensors import SafetensorError

    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        raise PnmError(f"cannot load the model {source}: {' '.join(str(error).split())[:400]}") from None


@contextlib.contextmanager
def on_disk(source: str) -> Iterator[str]:
    if not storage.is_remote(source):
        yield source
        return
    with tempfile.TemporaryDirectory(prefix="pnm-model-") as folder:
        storage.outlast_outage(lambda: copy_folder(source, folder))
        yield folder


def load_config(source: str) -> Any:
    from transformers import AutoConfig

    with _readable(source):
        return AutoConfig.from_pretrained(source, trust_remote_code=False)


def load_tokenizer(source: str) -> Any:
    from transformers import AutoTokenizer

    with _readable(source):
        return AutoTokenizer.from_pretrained(source, trust_remote_code=False)


def grow_embeddings(model: Any, size: int) -> None:
    """Never shrinks: Qwen3's vocabulary is padded, and has room for new tokens."""
    if size > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(size, mean_resizing=False)


def load_causal_lm(
    name: str | os.PathLike[str], device: str | None = None, dtype: "torch.dtype | None" = None
) -> tuple[Any, Any]:
    """A transformers model, ready for inference with any adapter merged in, and its tokenizer."""
    require_extra("torch", "torch", "transformers", "peft")
    import torch
    from transformers import AutoModelForCausalLM
    from transformers.utils import logging

    logging.disable_progress_bar()
    device = device or best_device()
    dtype = dtype or fast_dtype(device)
    with on_disk(model_source(name)) as source, _readable(os.fspath(name)):
        model_info(source)
        adapter = _optional_json(source, _ADAPTER_CONFIG)
        if adapter is None:
            model, report = AutoModelForCausalLM.from_pretrained(source, dtype=dtype, **SAFE_LOADING)
            if report["missing_keys"]:
                raise ValueError(f"it has no weights for {min(report['missing_keys'])}")
            return model.to(device).eval(), load_tokenizer(source)
        model, tokenizer = _merged_adapter(source, adapter["base_model_name_or_path"])
    # Only the weights are cast: rotary frequencies must stay in float32.
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.data = parameter.data.to(dtype)
    model.config.dtype = dtype
    return model.to(device).eval(), tokenizer


def _merged_adapter(source: str, base: str) -> tuple[Any, Any]:
    import peft
    import torch
    from transformers.utils import cached_file

    # Without this file, peft would unpickle adapter_model.bin.
    if not cached_file(source, "adapter_model.safetensors", _raise_exceptions_for_missing_entries=False):
        raise ValueError("it has no adapter_model.safetensors")
    if is_adapter(model_source(base)):
        raise ValueError(f"its base model, {base}, is itself an adapter")
    model, tokenizer = load_causal_lm(base, "cpu", torch.float32)
    if _optional_json(source, "tokenizer_config.json"):
        tokenizer = load_tokenizer(source)
    config = peft.PeftConfig.from_pretrained(source)
    weights = peft.load_peft_weights(source, device="cpu")
    # The card's notebook resizes the vocabulary to the tokenizer's, and its adapter holds the embeddings whole.
    whole = [len(weight) for key, weight in weights.items() if key.endswith("embed_tokens.base_layer.weight")]
    if whole:
        model.resize_token_embeddings(whole[0], mean_resizing=False)
    grow_embeddings(model, len(tokenizer))
    targets = {*(getattr(config, "target_modules", None) or ()), *(getattr(config, "modules_to_save", None) or ())}
    if {"embed_tokens", "lm_head"} & targets:
        # Merging two different updates into one tied matrix would corrupt it.
        head = model.get_output_embeddings()
        head.weight = torch.nn.Parameter(head.weight.detach().clone())
        model.config.tie_word_embeddings = False
    return peft.PeftModel.from_pretrained(model, source, config=config).merge_and_unload(), tokenizer
