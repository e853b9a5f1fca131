"""What each row asks for."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from pnm_ray.alignment.inputs.columns import Utterance
from pnm_ray.alignment.passages import Passage, split
from pnm_ray.errors import RowError
from pnm_ray.lang import registry
from pnm_ray.lang.base import Language
from pnm_ray.lang.rows import row_language

if TYPE_CHECKING:
    from pnm_ray.alignment.task import AlignTask
    from pnm_ray.audio.clip import Clip

HMM, QWEN3 = "hmm", "qwen3"
# IPA has neither capitals nor the numbers that stand for ARPABET's phones.
_NOT_IPA = re.compile(r"[^a-z\x80-\U0010ffff]*")


class Request(NamedTuple):
    clip: "Clip"
    text: str
    # None only beside `phonemes`, which may be in any language.
    language: Language | None
    # The language's code. Empty if it is not known.
    code: str
    # Those to align in place of the text's own.
    phonemes: str | None = None
    speaker: str | None = None
    # Where a timed transcript says to listen. Empty for a plain one.
    passages: Sequence[Passage] = ()

    @property
    def characters(self) -> int:
        return len(self.text) + len(self.phonemes or "")


def read_requests(task: "AlignTask", table: pa.Table) -> Iterator[Request | RowError]:
    default = task.default_language()
    for row in task.bound_columns().utterances(table, task.audio_root):
        try:
            if isinstance(row, RowError):
                raise row
            if row.phonemes is None:
                language = row_language(row.language, default)
                passages = split(row.clip, row.text, row.cues, row.speaker)
                yield Request(row.clip, row.text, language, language.code, None, row.speaker, passages)
            else:
                known, code = _language_of_phones(row, task, default)
                yield Request(row.clip, row.text, known, code, row.phonemes, row.speaker)
        except RowError as error:
            yield error


def _language_of_phones(row: Utterance, task: "AlignTask", default: Language) -> tuple[Language | None, str]:
    """IPA whose language nobody names is not taken for the default one."""
    name = (row.language or "").strip() or task.other_language
    if not name and task.language == registry.DEFAULT and not _NOT_IPA.fullmatch(row.phonemes or ""):
        return None, ""
    try:
        language = row_language(name, default)
    except RowError:
        return None, registry.for_training(name).code
    return language if row.text else None, language.code
