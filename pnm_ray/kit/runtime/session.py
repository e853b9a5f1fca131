"""The ONNX Runtime runtime."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import onnxruntime

from pnm_ray.errors import PnmError
from pnm_ray.kit.folder import SENTENCES_ONNX, WORDS_ONNX, ModelFolder
from pnm_ray.kit.runtime.arrays import ArrayRuntime


class OnnxRuntime(ArrayRuntime):
    def __init__(self, folder: ModelFolder) -> None:
        self._folder = folder
        self._words = self._open(WORDS_ONNX)
        self._word_outputs = [output.name for output in self._words.get_outputs()]

    def _open(self, name: str) -> Any:
        options = onnxruntime.SessionOptions()
        # The matrices are too small to share out; workers are the unit of parallel work.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        model = self._folder.read(name)
        try:
            return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        except Exception as error:
            raise PnmError(f"{self._folder.url}/{name} cannot be loaded; export the model again: {error}") from None

    @cached_property
    def _sentences(self) -> tuple[Any, int]:
        session = self._open(SENTENCES_ONNX)
        return session, next(value.shape[1] for value in session.get_inputs() if value.name == "states")

    def words(self, symbols: list[int], lengths: list[int]) -> dict[str, np.ndarray]:
        inputs = {"symbols": np.array(symbols, np.int32), "lengths": np.array(lengths, np.int32)}
        return dict(zip(self._word_outputs, self._words.run(self._word_outputs, inputs), strict=True))

    def sentences(
        self, features: Sequence[Any], summaries: Sequence[Any], lengths: list[int], states: Sequence[Any]
    ) -> tuple[list[list[int]], np.ndarray]:
        session, width = self._sentences
        inputs = self._sentence_inputs(features, summaries, lengths, states, width)
        tags, scores = session.run(["tags", "scores"], inputs)
        return tags.tolist(), scores
