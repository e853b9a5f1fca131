"""What a labeller is asked for."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    rules: str = "spoken"
    format: str = "plain"
    words: bool = False
    start_end: bool = True
    silence: bool = True
    stress: bool = False
    lexicon: str | None = None
