"""The options that choose a language, and what a labeller is asked for."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pnm_ray.options import Option

DEFAULT_LANGUAGE = "en"


@dataclass(frozen=True, kw_only=True)
class LanguageOptions:
    language: Annotated[str, Option("A code, a name, or the folder of `pnm kit export`.")] = DEFAULT_LANGUAGE
    language_column: Annotated[str | None, Option("The column that names each row's language, or none.")] = None


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    rules: Annotated[
        Literal["spoken", "g2p_en", "b2t"],
        Option("spoken is what a person would say; the others reproduce existing labels exactly."),
    ] = "spoken"
    format: Annotated[
        Literal["plain", "tokens", "ids", "ipa", "espeak"],
        Option("How phones are written. espeak is for Piper's English voices."),
    ] = "plain"
    words: Annotated[bool, Option("Add each word's phones, offsets and source.")] = False
    start_end: Annotated[bool, Option("In the tokens format, write the start and end tokens.")] = True
    silence: Annotated[bool, Option("Write a silence between words.")] = True
    stress: Annotated[bool, Option("Keep stress marks.")] = False
    punctuation: Annotated[bool, Option("Keep punctuation, as words of its own.")] = False
    lexicon: Annotated[str | None, Option("Your own pronunciations, in CMUdict or MFA format.")] = None
