"""A model folder: the network as ONNX, and how far to move each kind of boundary."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
import pyarrow as pa

from pnm_ray.alignment.hmm.features import LEVEL_FRAMES, MELS, normalise
from pnm_ray.alignment.hmm.states import CLASSES, to_costs
from pnm_ray.corpus.discover import UNFINISHED_MARKER
from pnm_ray.errors import PnmError
from pnm_ray.phones import ARPABET

SHIPPED = Path(__file__).parent / "data"
NETWORK_FILE, SETTINGS_FILE = "aligner.onnx", "aligner.json"
VERSION = 1
# The rows and columns of the offsets. The pause is last, so that `PHONE_OF`'s -1 finds it.
SIDES = (*ARPABET, "pause")
# The network halves the frame rate inside, and sees this far to either side.
STRIDE, CONTEXT = 2, 32
_NORMALISED_AT_ONCE, _SCORED_AT_ONCE = 32_000, 2_000


def read_offsets(folder: Path) -> np.ndarray:
    """Milliseconds to add to the boundary between two of `SIDES`."""
    if (folder / UNFINISHED_MARKER).exists():
        raise PnmError(f"the training of {folder} has not finished; rerun its command to finish it")
    for name in (SETTINGS_FILE, NETWORK_FILE):
        if not (folder / name).is_file():
            raise PnmError(f"{folder} has no {name}; the hmm engine's model is an OUTPUT of `pnm aligner train`")
    try:
        settings = json.loads((folder / SETTINGS_FILE).read_bytes())
        if settings["version"] != VERSION:
            raise PnmError(f"{folder} is a model of version {settings['version']}, and this pnm reads {VERSION}")
        offsets = np.array([settings["offsets_ms"][side] for side in SIDES], float).reshape(len(SIDES), len(SIDES))
        return np.asarray_chkfinite(offsets)
    except (ValueError, KeyError, TypeError) as error:
        raise PnmError(f"{folder / SETTINGS_FILE} is damaged: {error}") from None


def write_offsets(folder: Path, offsets: np.ndarray) -> None:
    rows = ",\n".join(f'  "{side}": {row.round(1).tolist()}' for side, row in zip(SIDES, offsets, strict=True))
    (folder / SETTINGS_FILE).write_text(f'{{"version": {VERSION}, "offsets_ms": {{\n{rows}\n}}}}\n')


class Scorer:
    """Runs the network. It is given as bytes, so it cannot name other files to read."""

    def __init__(self, network: bytes) -> None:
        options = onnxruntime.SessionOptions()
        # The network is so small that more threads than this only wait for each other.
        options.intra_op_num_threads = min(pa.cpu_count(), 4)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])

    @classmethod
    def load(cls, folder: Path) -> "Scorer":
        try:
            scorer = cls((folder / NETWORK_FILE).read_bytes())
            scorer.costs(np.ones((STRIDE, MELS), np.float32))
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise PnmError(f"{folder / NETWORK_FILE} is damaged, or is not an aligner: {error}") from None
        return scorer

    def _run(self, features: np.ndarray) -> np.ndarray:
        padded = np.zeros((1, MELS, 1, len(features) + -len(features) % STRIDE), np.float32)
        padded[0, :, 0, : len(features)] = features.T
        return to_costs(self._session.run(None, {"features": padded})[0][0, 0])

    def costs(self, amplitudes: np.ndarray) -> np.ndarray:
        """Made in overlapping pieces, which give the same result as the whole in far less memory."""
        costs = np.empty((len(amplitudes), CLASSES + 1), np.uint8)
        for block in range(0, len(costs), _NORMALISED_AT_ONCE):
            origin = max(0, block - LEVEL_FRAMES - CONTEXT)
            features = normalise(amplitudes[origin : block + _NORMALISED_AT_ONCE + LEVEL_FRAMES + CONTEXT])
            for start in range(block, min(block + _NORMALISED_AT_ONCE, len(costs)), _SCORED_AT_ONCE):
                first, end = max(0, start - CONTEXT), min(start + _SCORED_AT_ONCE, len(costs))
                piece = self._run(features[first - origin : end + CONTEXT - origin])
                costs[start:end] = piece[start - first : end - first]
        return costs
