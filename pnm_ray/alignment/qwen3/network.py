"""transformers' own `Qwen3ASRForTokenClassification`, given a batch of spectrograms and tokens."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from pnm_ray.alignment.qwen3.mels import BANDS
from pnm_ray.devices import to_device

# The three convolutions halve the frames each.
_FRAMES_IN_TOKEN = 8


class Qwen3Network:
    def __init__(self, model: Any) -> None:
        self._model, self._chunk = model, 2 * model.config.audio_config.n_window

    def audio_tokens(self, frames: int) -> int:
        chunks, rest = divmod(frames, self._chunk)
        return chunks * -(-self._chunk // _FRAMES_IN_TOKEN) + -(-rest // _FRAMES_IN_TOKEN)

    def bytes_per_token(self) -> int:
        """An upper estimate of what is alive at once: the first convolution's maps, twice, or a slot's scores."""
        maps = self._model.config.audio_config.downsample_hidden_size * BANDS * _FRAMES_IN_TOKEN // 4
        return int(2 * maps * self._model.dtype.itemsize + 12 * self._model.num_labels)

    @torch.inference_mode()
    def __call__(self, mels: Sequence[np.ndarray], ids: Sequence[np.ndarray]) -> torch.Tensor:
        """Log-probabilities of the time classes at every clip's timestamp slots, in order."""
        model, frames = self._model, np.array([len(clip) for clip in mels])
        width, length = frames.max() + -frames.max() % self._chunk, max(map(len, ids))
        features = np.stack([np.pad(clip, ((0, width - len(clip)), (0, 0))).T for clip in mels])
        # Padding comes last, where causal attention hides it from every real token.
        filling = model.config.timestamp_token_id
        tokens = np.stack([np.pad(own, (0, length - len(own)), constant_values=filling) for own in ids])
        slots = np.concatenate([row * length + np.flatnonzero(own == filling) for row, own in enumerate(ids)])
        inputs = tokens, features, (np.arange(width) < frames[:, None]).astype(np.int64), slots
        sequences, spectrograms, heard, places = (to_device(torch.from_numpy(part), model.device) for part in inputs)
        states = model.model(sequences, spectrograms.to(model.dtype), heard, use_cache=False).last_hidden_state
        return model.score(states.flatten(0, 1)[places]).log_softmax(1, dtype=torch.float32)
