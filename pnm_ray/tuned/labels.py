"""The lexicon's phones for a model: its training labels, and later its drafts."""

import re
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from pnm_ray.errors import RowError
from pnm_ray.lang.base import Language
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.rows import ByLanguage, LanguageTask
from pnm_ray.llm.prompts import PromptStyle
from pnm_ray.task import ERROR, Stage

_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[.!?…][\"'”’)\]])\s+|(?<=[。！？])(?![」』”）])|\s*\n\s*")


def split_sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def in_one_language(task: LanguageTask, build: Callable[[Language], Stage]) -> Stage:
    """A model has one language, so a row whose column names another gets an error."""
    own = task.default_language()

    def build_own(language: Language) -> Stage:
        if language.tag != own.tag:
            raise RowError(f"another language: the row is in {language.name}, and the model is for {own.name}")
        return build(language)

    return ByLanguage(task, build_own)


class PhoneLabeller:
    def __init__(self, language: Language, rules: str, style: PromptStyle) -> None:
        """`rules` that the language does not have stand for its own."""
        language.check_installed()
        self._labeller = language.labeller(LabelOptions(rules=rules_for(language, rules)))
        self._style = style

    def with_skipped(self, texts: list[str]) -> tuple[list[bytes | RowError], list[list[str]]]:
        """Each text's phone ids, and its tokens that have no reading."""
        if not texts:
            return [], []
        labels = self._labeller(pa.array(texts, pa.string()), ()).to_pydict()
        rows = zip(labels["phonemes"], labels[ERROR], strict=True)
        return [RowError(error) if error else self._ids(line) for line, error in rows], labels["skipped"]

    def _ids(self, line: str) -> bytes | RowError:
        try:
            return self._style.ids(line.split())
        except RowError as error:
            return error

    def __call__(self, texts: list[str]) -> list[bytes | RowError]:
        return self.with_skipped(texts)[0]


def rules_for(language: Language, rules: str) -> Any:
    return rules if rules in language.rule_sets else language.rule_sets[0]
