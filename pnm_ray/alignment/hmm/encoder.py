"""Running the network, which gives each frame a vector."""

from collections.abc import Iterator

import numpy as np
import onnxruntime
import pyarrow as pa

from pnm_ray.alignment.hmm.features import LEVEL_FRAMES, MELS, normalise

# The network quarters the frame rate inside, and sees this far to either side.
STRIDE, CONTEXT = 4, 64
_NORMALISED_AT_ONCE, _ENCODED_AT_ONCE = 32_000, 2_000


class FrameEncoder:
    """The network is given as bytes, so it cannot name other files to read."""

    def __init__(self, network: bytes) -> None:
        options = onnxruntime.SessionOptions()
        # The network is so small that more threads than this only wait for each other.
        options.intra_op_num_threads = min(pa.cpu_count(), 4)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        self.size = self._run(np.zeros((STRIDE, MELS), np.float32)).shape[1]

    def _run(self, features: np.ndarray) -> np.ndarray:
        padded = np.zeros((1, MELS, 1, len(features) + -len(features) % STRIDE), np.float32)
        padded[0, :, 0, : len(features)] = features.T
        return np.asarray(self._session.run(None, {"features": padded})[0][0, 0])

    def __call__(self, amplitudes: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Runs of frames and their vectors. They are made from overlapping pieces, which keeps memory small."""
        count = len(amplitudes)
        for block in range(0, count, _NORMALISED_AT_ONCE):
            origin = max(0, block - LEVEL_FRAMES - CONTEXT)
            features = normalise(amplitudes[origin : block + _NORMALISED_AT_ONCE + LEVEL_FRAMES + CONTEXT])
            for start in range(block, min(block + _NORMALISED_AT_ONCE, count), _ENCODED_AT_ONCE):
                first, end = max(0, start - CONTEXT), min(start + _ENCODED_AT_ONCE, count)
                piece = self._run(features[first - origin : end + CONTEXT - origin])
                yield slice(start, end), piece[start - first : end - first]
