"""One language's models and a job's options, as something that reads rows of phones or logits."""

import dataclasses
import functools
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from pnm_ray.decoding.readings import Choice, ScoredText
from pnm_ray.decoding.task import DecodeTask
from pnm_ray.errors import PnmError, RowError
from pnm_ray.lang.base import Language
from pnm_ray.lang.decoding import Decoding
from pnm_ray.lang.search_lexicon import build_lexicon
from pnm_ray.ngram.files import load_model
from pnm_ray.ngram.model import NgramModel
from pnm_ray.search.decoder import Stretch, WordSearch
from pnm_ray.search.frames import Heard
from pnm_ray.search.inputs import SearchInput, search_input
from pnm_ray.search.lexicon import Lexicon
from pnm_ray.search.profile import Profile
from pnm_ray.search.settings import Settings
from pnm_ray.search.vocabulary import SearchVocabulary

if TYPE_CHECKING:
    from pnm_ray.decoding.fusion import FusedSearch

# Logits and ensembles gain from a wider search than a string does. Beside a neural model's time, it costs nothing.
WIDE = {"beam": 11.0, "node_beam": 11.0, "max_nodes": 24}
_WIDEST = {"beam": 15.0, "node_beam": 15.0, "max_nodes": 64}
# Decoders of one trial err alike, so each of n counts for n to this power.
_ENSEMBLE_POWER = -0.6


class Setup(NamedTuple):
    profile: Profile
    search: WordSearch


class Searched(NamedTuple):
    row: SearchInput
    profile: Profile
    stretches: list[Stretch]


class TextDecoder:
    def __init__(self, task: DecodeTask, language: Language, decoding: Decoding | None = None) -> None:
        """The task's own files belong to its `--language`. `decoding` replaces the language's."""
        self.task, self.decoding = task, decoding or language.decoding()
        is_main = language.tag == task.language
        lm = load_model(task.lm, language.tag).opened() if task.lm and is_main else self.decoding.shipped_model()
        if lm is None:
            advice = f"make one with `pnm lm build CORPUS MODEL.npz --language {language.tag}`, and give it with --lm"
            raise (PnmError if is_main else RowError)(f"no language model: none ships for {language.name}; {advice}")
        closed = task.closed_vocabulary and is_main
        self.lm = lm
        own = language.own_lexicon(task.lexicon if is_main else None)
        is_usual = not own and not (task.lm and is_main)
        self.lexicon = _usual_lexicon(language, lm) if is_usual else build_lexicon(self.decoding, lm, own, closed)
        self._spell = None if closed else self.decoding.speller()
        self._suggest = self.decoding.suggester(self.lexicon, lm)
        self._setups: dict[tuple[str, ...], Setup] = {}
        self._own: Profile | None = None
        if task.profile and is_main:
            self._own = Profile.load(task.profile, self.decoding.phones, self.decoding.settings, self.decoding.errors)
        self.fused: FusedSearch | None = None
        if task.rescore:
            from pnm_ray.decoding import fusion

            self.fused = fusion.FusedSearch(task.rescore, self.decoding, lm.capitals)

    def setup(self, kinds: tuple[str, ...]) -> Setup:
        """For decoders that give these kinds of input: "phones" or "logits"."""
        if kinds not in self._setups:
            self.use(self.profile(kinds))
        return self._setups[kinds]

    def use(self, profile: Profile) -> None:
        """Read input of the profile's kinds with it from now on."""
        vocabulary = SearchVocabulary(self.lexicon, self.lm, profile.settings)
        self._setups[profile.kinds] = Setup(profile, WordSearch(vocabulary, self._spell))

    def profile(self, kinds: tuple[str, ...]) -> Profile:
        """The user's or the language's, with the options that the user set."""
        columns, own = self.task.required_columns(), self._own
        profile = own or self.decoding.profile("logits" if "logits" in kinds else "phones")
        if own and (set(own.kinds) != set(kinds) or len(own.kinds) not in (1, len(kinds))):
            tuned, given = " and ".join(own.kinds), " and ".join(kinds)
            raise PnmError(f"{self.task.profile} was tuned on {tuned}, and the input is {given}")
        if own and len(own.kinds) == len(kinds):
            by_name = sorted(own.columns) == sorted(columns)
            channels = [own.channels[own.columns.index(name)] for name in columns] if by_name else list(own.channels)
        else:
            alone = [(own or self.decoding.profile(kind)).channels[0] for kind in kinds]
            channels = [dataclasses.replace(one, weight=len(kinds) ** _ENSEMBLE_POWER) for one in alone]
        weight = self.task.rescore_weight
        fusion = profile.fusion if weight is None else dataclasses.replace(profile.fusion, weight=weight)
        return Profile(
            self._chosen(profile.settings, kinds), tuple(channels), profile.calibration, fusion, kinds, columns
        )

    def _chosen(self, usual: Settings, kinds: tuple[str, ...]) -> Settings:
        task = self.task
        given = {"lm_weight": task.lm_weight, "beam": task.beam}
        widths = _WIDEST if task.rescore else {} if kinds == ("phones",) else WIDE
        changes = {name: max(value, getattr(usual, name)) for name, value in widths.items()}
        changes |= {name: value for name, value in given.items() if value is not None}
        # A profile says that the decoder makes errors.
        correct = "always" if self._own and task.correct == "auto" else task.correct
        return dataclasses.replace(usual, correct=correct, **changes)  # type: ignore[arg-type]

    def take_new_words(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for _, search in self._setups.values():
            counts.update(search.new_words)
            search.new_words.clear()
        return counts

    def search(
        self, rows: Sequence[list[Heard] | RowError], with_lattice: bool, with_doubts: bool
    ) -> list[Searched | RowError]:
        """Each row has what each decoder heard."""
        lone = {at: row[0] for at, row in enumerate(rows) if isinstance(row, list) and len(row) == 1}
        strings = {at: heard.ids.tobytes() for at, heard in lone.items() if self._suggest and not heard.from_logits}
        suggested = dict(zip(strings, self._suggest(list(strings.values())), strict=True)) if self._suggest else {}
        results: list[Searched | RowError] = []
        for at, row in enumerate(rows):
            try:
                if isinstance(row, RowError):
                    raise row
                profile, search = self.setup(kinds_of(row))
                given = search_input(list(zip(row, profile.channels, strict=True)), profile.settings.correct)
                stretches = search.stretches(given, with_lattice, with_doubts, suggested.get(at, ()), bool(self.fused))
                results.append(Searched(given, profile, list(stretches)))
            except RowError as error:
                results.append(error)
        return results

    def decode(
        self, rows: Sequence[list[Heard] | RowError], nbest: int = 1, with_words: bool = False
    ) -> list[ScoredText | RowError]:
        return self.read_out(self.search(rows, nbest > 1 or bool(self.fused), with_words), nbest)

    def read_out(self, rows: Sequence[Searched | RowError], nbest: int) -> list[ScoredText | RowError]:
        searched = [(stretch, row.profile) for row in rows if isinstance(row, Searched) for stretch in row.stretches]
        if self.fused:
            choices = iter(self.fused.choose([(stretch, profile.fusion) for stretch, profile in searched], nbest))
        else:
            choices = (Choice.of(stretch, nbest) for stretch, _ in searched)
        return [
            row
            if isinstance(row, RowError)
            else ScoredText(row.row, row.profile, [next(choices) for _ in row.stretches])
            for row in rows
        ]


@functools.lru_cache(maxsize=2)
def _usual_lexicon(language: Language, lm: NgramModel) -> Lexicon:
    return build_lexicon(language.decoding(), lm, {})


def kinds_of(row: Sequence[Heard]) -> tuple[str, ...]:
    return tuple(["logits" if heard.from_logits else "phones" for heard in row])
