"""The options of `pnm align` and `pnm_ray.align`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pnm_ray.lang.options import LanguageOptions
from pnm_ray.options import Option

_INPUT, _QWEN3 = "Input", "The qwen3 engine"


@dataclass(frozen=True, kw_only=True)
class AlignOptions(LanguageOptions):
    engine: Annotated[
        Literal["auto", "hmm", "qwen3"], Option("auto is the built-in hmm, unless --model is a Qwen3 checkpoint.")
    ] = "auto"
    model: Annotated[str | None, Option("Your own hmm model, or a Qwen3 checkpoint or folder.")] = None
    lexicon: Annotated[str | None, Option("Your own pronunciations, in CMUdict or MFA format.")] = None
    stress: Annotated[bool, Option("Keep the phones' marks of stress or tone.")] = False
    transcript: Annotated[str | None, Option("The text, subtitles or TextGrid of a lone recording.", _INPUT)] = None
    audio_column: Annotated[str | None, Option("The column of audio, if it is not obvious.", _INPUT)] = None
    text_column: Annotated[str | None, Option("The column of transcripts, if it is not obvious.", _INPUT)] = None
    phonemes_column: Annotated[
        str | None, Option("A column of ARPABET or IPA to align, in place of the text's own phones.", _INPUT)
    ] = None
    audio_root: Annotated[
        str | None, Option("Where relative paths start. By default, the manifest's folder.", _INPUT)
    ] = None
    segments: Annotated[bool, Option("Align the part of the audio that a row's offset or start names.", _INPUT)] = True
    allow_private_urls: Annotated[bool, Option("Download from loopback and private addresses too.", _INPUT)] = False
    timestamps: Annotated[
        Literal["path", "reference"], Option("The best path inside the clip, or Qwen's own repair.", _QWEN3)
    ] = "path"
    dtype: Annotated[
        Literal["auto", "float32", "bfloat16", "float16"], Option("auto is 16 bits on a GPU and 32 on a CPU.", _QWEN3)
    ] = "auto"
    batch_mb: Annotated[float, Option("Memory for a batch's activations. It halves when that runs out.", _QWEN3)] = 2048
