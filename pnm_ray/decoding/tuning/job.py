"""Fit a profile, and measure it by cross-validation: each trial is scored with a profile that never saw it."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pnm_ray.corpus.ownership import OwnedFile
from pnm_ray.decoding.decoder import WIDE, TextDecoder, kinds_of
from pnm_ray.decoding.readings import ScoredText
from pnm_ray.decoding.task import DecodeTask
from pnm_ray.decoding.tuning import calibration
from pnm_ray.decoding.tuning.error_model import ErrorFitter
from pnm_ray.decoding.tuning.ranking import Contest, best_weights
from pnm_ray.decoding.tuning.trials import Trial, folds, read_validation
from pnm_ray.decoding.tuning.weights import WeightFitter, word_errors
from pnm_ray.errors import PnmError
from pnm_ray.run.options import RunOptions
from pnm_ray.run.user_files import named_paths
from pnm_ray.search.confidence import SIGNS, confidences
from pnm_ray.search.errors import ErrorModel
from pnm_ray.search.profile import Fusion, Profile

_FOLDS, _FEWEST_SENTENCES = 3, 20
# An error model is fitted to rows of up to this many phones, since aligning them is quadratic.
_LONGEST_PAIR = 2000
_FUSION_SPREAD = np.array([0.3, 0.3, 0.7, 0.1])


def tune(
    task: DecodeTask,
    source: str,
    output: str,
    run: RunOptions,
    references: str | None = None,
    reference_column: str | None = None,
    errors: str = "adapt",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Write the profile, and give the report that it holds too."""
    if not output.lower().endswith(".json"):
        raise PnmError(f"PROFILE names a .json file, not {output}")
    target = OwnedFile(output, [source, references, *named_paths(task)])
    task, trials, left_out = read_validation(task, source, references, reference_column, run)
    if len({tuple(trial.words) for trial in trials}) < _FEWEST_SENTENCES:
        reasons = "".join(f"; {count:,} rows left out: {reason}" for reason, count in left_out.items())
        raise PnmError(f"tuning needs trials of at least {_FEWEST_SENTENCES} different sentences{reasons}")
    if len({kinds_of(trial.outputs) for trial in trials}) > 1:
        raise PnmError("a column holds both phones and logits; tune each kind by itself")
    tuner = _Tuner(TextDecoder(task, task.default_language()), trials, errors)
    profile, report = tuner.run(progress)
    report |= {"left_out": dict(left_out)}
    decoding = tuner.decoder.decoding
    target.write(profile.to_json(task.language, decoding.phones, decoding.errors, report))
    return report


class _Tuner:
    def __init__(self, decoder: TextDecoder, trials: list[Trial], errors: str) -> None:
        self.decoder, self._trials, self._keeps_errors = decoder, trials, errors == "keep"
        self._usual = decoder.profile(kinds_of(trials[0].outputs))
        settings = dataclasses.replace(self._usual.settings, correct="always")
        # Only the last search of each trial needs a causal language model's wide beam.
        self._widths = {name: getattr(settings, name) for name in WIDE}
        settings = dataclasses.replace(settings, **WIDE) if decoder.fused else settings  # type: ignore[arg-type]
        self._weights = WeightFitter(decoder, dataclasses.replace(self._usual, settings=settings))
        self._starts = [
            decoder.decoding.generic_errors if errors == "fresh" else one.errors for one in self._usual.channels
        ]
        inventory = decoder.decoding.language.inventory
        self._fitter = ErrorFitter([inventory.to_ipa(phone) for phone in inventory.phones])

    def run(self, progress: Callable[[int, int], None]) -> tuple[Profile, dict[str, Any]]:
        trials, numbers = self._trials, folds(self._trials, _FOLDS)
        before = self._read(trials, self._usual)
        held_out: dict[int, ScoredText | None] = {}
        for fold in range(_FOLDS):
            progress(fold, _FOLDS + 2)
            own = [at for at, number in enumerate(numbers) if number == fold]
            fitted = self._fit([trial for trial, number in zip(trials, numbers, strict=True) if number != fold])
            held_out |= zip(own, self._read([trials[at] for at in own], fitted), strict=True)
        progress(_FOLDS, _FOLDS + 2)
        after = [held_out[at] for at in range(len(trials))]
        weights, measures = self._calibrate(after, numbers)
        profile = dataclasses.replace(self._fit(trials), calibration=weights, fusion=self._fusion(after))
        words = sum(len(trial.words) for trial in trials)
        rates = {"wer_before": self._errors(before) / words, "wer_after": self._errors(after) / words} | measures
        rounded = {name: None if rate is None else round(rate, 4) for name, rate in rates.items()}
        return profile, {"trials": len(trials), "words": words, **rounded}

    def _read(self, trials: Sequence[Trial], profile: Profile) -> list[ScoredText | None]:
        self.decoder.use(profile)
        found = self.decoder.decode([trial.outputs for trial in trials], with_words=True)
        return [reading if isinstance(reading, ScoredText) else None for reading in found]

    def _errors(self, readings: Sequence[ScoredText | None]) -> int:
        pairs = zip(self._trials, readings, strict=True)
        return sum(int(word_errors(self.decoder, trial, [one.words if one else []])[0]) for trial, one in pairs)

    def _error_models(self, trials: Sequence[Trial]) -> list[ErrorModel]:
        if self._keeps_errors:
            return self._starts
        pairs = [[(trial.said, trial.outputs[at].ids.tobytes()) for trial in trials] for at in range(len(self._starts))]
        usable = [[pair for pair in own if all(0 < len(side) <= _LONGEST_PAIR for side in pair)] for own in pairs]
        return [self._fitter.fit(own, start) if own else start for own, start in zip(usable, self._starts, strict=True)]

    def _fit(self, trials: list[Trial]) -> Profile:
        numbers = folds(trials, _FOLDS)
        parts = []
        for fold in range(_FOLDS):
            inside, outside = (
                [t for t, n in zip(trials, numbers, strict=True) if (n == fold) == side] for side in (True, False)
            )
            parts.append((inside, self._error_models(outside)))
        profile = self._weights.profile(self._weights.fit(parts), self._error_models(trials))
        return dataclasses.replace(profile, settings=dataclasses.replace(profile.settings, **self._widths))

    def _calibrate(
        self, readings: Sequence[ScoredText | None], numbers: list[int]
    ) -> tuple[dict[str, float], dict[str, Any]]:
        found = [
            (one, trial, number) for one, trial, number in zip(readings, self._trials, numbers, strict=True) if one
        ]
        signs = np.concatenate([np.zeros((0, len(SIGNS))), *(one.signs() for one, _, _ in found)])
        decoding, start = self.decoder.decoding, self._usual.calibration
        right = np.array(
            [flag for one, trial, _ in found for flag in calibration.right_words(one.words, trial.words, decoding)],
            bool,
        )
        fold_of = np.array([number for one, _, number in found for _ in one.words])
        chances = np.zeros(len(right))
        for fold in range(_FOLDS):
            own = fold_of == fold
            chances[own] = confidences(signs[own], calibration.fit_calibration(signs[~own], right[~own], start))
        measures = {
            "ece": calibration.calibration_error(chances, right),
            "auc": calibration.area_under_curve(chances, right),
        }
        return calibration.fit_calibration(signs, right, start), measures

    def _fusion(self, readings: Sequence[ScoredText | None]) -> Fusion:
        """Fitted last, to the readings that the model scored. The report's figures have its starting weights."""
        start = self._usual.fusion
        if not self.decoder.fused or self.decoder.task.rescore_weight is not None:
            return start
        contests = []
        for trial, reading in zip(self._trials, readings, strict=True):
            if reading and len(reading.choices) == 1 and (fused := reading.choices[0].fused):
                errors = word_errors(self.decoder, trial, [[word.spelling for word in one.path] for one in fused])
                slopes = np.array(
                    [
                        (one.model_cost, -one.ngram_cost, len(one.path), sum(len(word.spelling) for word in one.path))
                        for one in fused
                    ]
                )
                contests.append(Contest(np.array([one.search_cost for one in fused]), slopes, errors))
        centre = start.weight * np.array([1, start.ngram_refund, start.word_cost, start.letter_cost])
        weight, *others = best_weights(contests, centre, _FUSION_SPREAD).tolist()
        weight = max(weight, 0.01)
        return Fusion(weight, *(other / weight for other in others))
