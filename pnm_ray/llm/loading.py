"""Loading a causal language model: a hub name, a model folder, a LoRA adapter or the OUTPUT of `pnm train`.

Weights are read from safetensors only, and no code that comes with a model is run.
"""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pnm_ray import storage
from pnm_ray.devices import choose_device, fast_dtype
from pnm_ray.errors import PnmError, require_extra
from pnm_ray.folders import on_disk, refuse_unfinished

if TYPE_CHECKING:
    import torch

FORMAT_VERSION = 2
# Beside an exported model: the format's version and how it was trained to be asked.
INFO_FILE = "pnm_sft.json"
# Beside it too, for a language that is known only by a model of the kit: that model.
LANGUAGE_FOLDER = "language"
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


def _optional_json(source: str, name: str) -> dict[str, Any] | None:
    url = f"{source}/{name}"
    with _readable(source):
        if is_folder(source):
            return json.loads(storage.read_bytes(url)) if storage.stat(url) else None
        from transformers.utils import cached_file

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


def load_config(source: str) -> Any:
    from transformers import AutoConfig

    with _readable(source):
        return AutoConfig.from_pretrained(source, trust_remote_code=False)


def load_skeleton(source: str) -> Any:
    """The model's modules, without its weights."""
    import torch
    from transformers import AutoModelForCausalLM

    with _readable(source), torch.device("meta"):
        return AutoModelForCausalLM.from_config(load_config(source), trust_remote_code=False)


def load_tokenizer(source: str) -> Any:
    from transformers import AutoTokenizer

    with _readable(source):
        return AutoTokenizer.from_pretrained(source, trust_remote_code=False)


def grow_embeddings(model: Any, size: int) -> None:
    """Never shrinks: Qwen3's vocabulary is padded, and has room for new tokens."""
    if size > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(size, mean_resizing=False)


def model_dtype(config: Any, device: str) -> "torch.dtype":
    """Some models off the fast path, such as Gemma, overflow in float16."""
    from pnm_ray.llm.backbone import has_fast_path

    return fast_dtype(device, float16=has_fast_path(config))


def _quantisation(bits: int | None, dtype: "torch.dtype") -> dict[str, Any]:
    from transformers import BitsAndBytesConfig

    if bits == 4:
        nf4 = {"bnb_4bit_quant_type": "nf4", "bnb_4bit_use_double_quant": True, "bnb_4bit_compute_dtype": dtype}
        return {"quantization_config": BitsAndBytesConfig(load_in_4bit=True, **nf4)}
    return {"quantization_config": BitsAndBytesConfig(load_in_8bit=True)} if bits else {}


def load_causal_lm(
    name: str | os.PathLike[str], device: str | None = None, dtype: "torch.dtype | None" = None, bits: int | None = None
) -> tuple[Any, Any]:
    """A transformers model, ready for inference with any adapter merged in, and its tokenizer.

    With `bits` of 4 or 8, bitsandbytes holds the weights of a whole model's projections.
    """
    require_extra("torch", "torch", "transformers", "peft")
    import torch
    from transformers import AutoModelForCausalLM
    from transformers.utils import logging

    logging.disable_progress_bar()
    device = device or choose_device()
    with on_disk(model_source(name)) as source, _readable(os.fspath(name)):
        model_info(source)
        adapter = _optional_json(source, _ADAPTER_CONFIG)
        if adapter is None:
            dtype = dtype or model_dtype(load_config(source), device)
            settings = {"dtype": dtype, "device_map": {"": device}, **_quantisation(bits, dtype), **SAFE_LOADING}
            model, report = AutoModelForCausalLM.from_pretrained(source, **settings)
            if report["missing_keys"]:
                raise ValueError(f"it has no weights for {min(report['missing_keys'])}")
            return model.eval(), load_tokenizer(source)
        model, tokenizer = _merged_adapter(source, adapter["base_model_name_or_path"])
    dtype = dtype or model_dtype(model.config, device)
    # Only the weights are cast: rotary frequencies must stay in float32.
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.data = parameter.data.to(dtype)
    model.config.dtype = dtype
    return model.to(device).eval(), tokenizer


def load_for_merging(name: str) -> tuple[Any, Any]:
    """In float32 on the CPU, whatever it is stored in."""
    import torch

    model, tokenizer = load_causal_lm(name, "cpu", torch.float32)
    if getattr(model.config, "quantization_config", None):
        model = model.dequantize(dtype=torch.float32)
    return model, tokenizer


def _merged_adapter(source: str, base: str) -> tuple[Any, Any]:
    import peft
    import torch
    from transformers.utils import cached_file

    # Without this file, peft would unpickle adapter_model.bin.
    if not cached_file(source, "adapter_model.safetensors", _raise_exceptions_for_missing_entries=False):
        raise ValueError("it has no adapter_model.safetensors")
    if is_adapter(model_source(base)):
        raise ValueError(f"its base model, {base}, is itself an adapter")
    model, tokenizer = load_for_merging(base)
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
