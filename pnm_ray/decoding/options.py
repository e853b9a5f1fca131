"""The options of `pnm decode` and `pnm_ray.decode`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pnm_ray.options import Option


@dataclass(frozen=True, kw_only=True)
class DecodeOptions:
    language: Annotated[Literal["en", "fr"], Option("English reads ARPABET or IPA, French IPA.")] = "en"
    phonemes_column: Annotated[
        str | None, Option("The column to decode, if it is not obvious.", aliases=("--logits-column",))
    ] = None
    class_order: Annotated[
        Literal["sil-last", "sil-first", "blank-last"] | None,
        Option("BLANK, phones, SIL; BLANK, SIL, phones; or phones, SIL, BLANK. By default, judged."),
    ] = None
    lm: Annotated[str | None, Option("Your own n-gram model, from `pnm lm build` or in ARPA.")] = None
    lexicon: Annotated[str | None, Option("More pronunciations, in CMUdict or MFA format.")] = None
    closed_vocabulary: Annotated[bool, Option("Write only the words of --lm and --lexicon.")] = False
    correct: Annotated[
        Literal["auto", "never", "always"],
        Option("auto corrects the rows that show errors; always, also rows of nothing but real words."),
    ] = "auto"
    lm_weight: Annotated[float | None, Option("The n-gram model's weight against the input.")] = None
    beam: Annotated[float | None, Option("The search's width, in nats. Wider is slower.")] = None
    nbest: Annotated[int | None, Option("Add up to this many readings, with their scores.")] = None
    rescore: Annotated[str | None, Option("Rerank with a causal language model: a hub name, or a folder.")] = None
    rescore_weight: Annotated[float | None, Option("That model's weight.")] = None
