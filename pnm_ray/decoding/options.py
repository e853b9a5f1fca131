"""The options of `pnm decode`, `pnm tune` and `pnm_ray.Stream`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pnm_ray.errors import PnmError, require_extra
from pnm_ray.lang.options import LanguageOptions
from pnm_ray.options import Option, check_choices

MAX_NBEST = 1000
_INPUT, _SEARCH = "Input", "Search"


@dataclass(frozen=True, kw_only=True)
class DecodeOptions(LanguageOptions):
    phonemes_column: Annotated[
        str | tuple[str, ...] | None,
        Option(
            "The column to decode. Repeat it for several decoders of the same trials.", _INPUT, ("--logits-column",)
        ),
    ] = None
    class_order: Annotated[
        Literal["sil-last", "sil-first", "blank-last", "sil-first-blank-last", "no-sil", "no-blank"] | None,
        Option("Where BLANK and SIL stand among the classes of logits. By default it is judged.", _INPUT),
    ] = None
    classes: Annotated[
        str | None,
        Option("Your own classes in order: a file with one on each line, JSON, or a list with commas.", _INPUT),
    ] = None
    time_major: Annotated[
        bool | None, Option("Whether a batch is frames x trials x classes. By default it is judged.", _INPUT)
    ] = None
    profile: Annotated[str | None, Option("What `pnm tune` fitted to your decoder.", _SEARCH)] = None
    lm: Annotated[str | None, Option("Your own n-gram model, from `pnm lm build` or in ARPA.", _SEARCH)] = None
    lexicon: Annotated[str | None, Option("More pronunciations, in CMUdict or MFA format.", _SEARCH)] = None
    closed_vocabulary: Annotated[bool, Option("Write only the words of --lm and --lexicon.", _SEARCH)] = False
    correct: Annotated[
        Literal["auto", "never", "always"],
        Option("auto corrects the rows that show errors; always, also rows of nothing but real words.", _SEARCH),
    ] = "auto"
    lm_weight: Annotated[float | None, Option("The n-gram model's weight against the input.", _SEARCH)] = None
    beam: Annotated[float | None, Option("The search's width, in nats. Wider is slower.", _SEARCH)] = None
    rescore: Annotated[
        str | None, Option("Search with a causal language model too: a hub name, or a folder.", _SEARCH)
    ] = None
    rescore_weight: Annotated[float | None, Option("That model's weight.", _SEARCH)] = None
    nbest: Annotated[int | None, Option("Add up to this many readings, with their scores.")] = None
    words: Annotated[bool, Option("Add each word's confidence, start and end.")] = False
    frame_seconds: Annotated[float | None, Option("The length of a frame. Without it, times are in frames.")] = None

    def check_decoding(self) -> None:
        check_choices(self)
        if self.nbest is not None and not 1 <= self.nbest <= MAX_NBEST:
            raise PnmError(f"--nbest must be from 1 to {MAX_NBEST}")
        ranges = (("lm_weight", 0, 10), ("beam", 4, 20), ("rescore_weight", 0, 10), ("frame_seconds", 0.001, 10))
        for option, low, high in ranges:
            if (value := getattr(self, option)) is not None and not low <= value <= high:
                raise PnmError(f"--{option.replace('_', '-')} must be from {low} to {high}")
        if self.closed_vocabulary and not self.lm:
            raise PnmError("--closed-vocabulary keeps to the words of your own language model; give it with --lm")
        if self.classes and self.class_order:
            raise PnmError("--classes already gives the order of the classes; leave out --class-order")
        if self.rescore:
            require_extra("torch", "torch", "transformers", "peft")
        elif self.rescore_weight is not None:
            raise PnmError("--rescore-weight needs a model; give it with --rescore")
