"""What each row asks for, and of which engine."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from pnm_ray.alignment.inputs.columns import Utterance
from pnm_ray.alignment.languages import ENGLISH, is_other_script, language_code
from pnm_ray.alignment.passages import Passage, split
from pnm_ray.errors import RowError

if TYPE_CHECKING:
    from pnm_ray.alignment.task import AlignTask
    from pnm_ray.audio.clip import Clip

HMM, QWEN3 = "hmm", "qwen3"


class Request(NamedTuple):
    clip: "Clip"
    text: str
    language: str
    engine: str
    # Where a timed transcript says to listen. Empty for a plain one.
    passages: Sequence[Passage] = ()


def engine_for(language: str, engine: str) -> str:
    if engine == HMM and language != ENGLISH:
        raise RowError(f"unsupported language: the hmm engine aligns English, and {language} needs qwen3")
    return QWEN3 if engine == QWEN3 or language != ENGLISH else HMM


def read_requests(task: "AlignTask", table: pa.Table) -> Iterator[Request | RowError]:
    for utterance in task.bound_columns().utterances(table, task.audio_root):
        try:
            yield utterance if isinstance(utterance, RowError) else _request(task, utterance)
        except RowError as error:
            yield error


def _request(task: "AlignTask", utterance: Utterance) -> Request:
    named = (utterance.language or "").strip() or task.language
    if not named and is_other_script(utterance.text):
        raise RowError("language not named: the text is not English; give --language or a language column")
    language = language_code(named) if named else ENGLISH
    passages = split(utterance.clip, utterance.text, utterance.cues, utterance.speaker)
    return Request(utterance.clip, utterance.text, language, engine_for(language, task.engine), passages)
