"""Which juncture each pair of Korean syllables has: in dictionaries' words, and in the inflected forms of speech."""

import gzip
import re
import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path

from pnm_ray.buffers import strings_of
from pnm_ray.lang.ko.hangul import joints_of, meeting_phones
from pnm_ray.lang.ko.sounds import Juncture

HANGUL = re.compile("[가-힣]+")
# For each syllable of a word, the juncture before it, or None if that is not known.
Labels = list[int | None]

_phones = cache(meeting_phones)


def regular(phones: str) -> str:
    """WikiPron's phones without length, and without the marks that a vowel always has."""
    return re.sub("[ː\u031d\u031e\u0320\u0339]", "", phones).replace("ɘ", "ʌ")


def wikipron(folder: Path) -> dict[str, list[str]]:
    found = defaultdict(list)
    with gzip.open(folder / "wikipron.tsv.gz", "rt", encoding="utf-8") as lines:
        for word, phones in (line.rstrip("\n").split("\t") for line in lines):
            if HANGUL.fullmatch(word):
                found[word].append(regular(phones))
    return found


def explain(word: str, pronunciations: list[str]) -> Labels | None:
    """The junctures that give one of the pronunciations, or None if none do."""
    paths: list[tuple[Labels, str]] = [([], phones + " ") for phones in pronunciations]
    for meeting in joints_of(strings_of([word])).meetings.tolist():
        runs = ["".join(phone + " " for phone in phones) for phones in _phones(meeting)]
        options = {run: runs.index(run) for run in runs}
        paths = [
            ([*labels, juncture], rest[len(run) :])
            for labels, rest in paths
            for run, juncture in options.items()
            if rest.startswith(run)
        ]
    return next((labels[:-1] for labels, rest in paths if not rest), None)


def _coda(syllable: str) -> str:
    return unicodedata.normalize("NFD", syllable)[2:]


def inflected_labels(form: str, morphemes: list, known: dict[str, Labels]) -> Labels:
    """Labels for a form from MeCab's morphemes: a stem's are the dictionary's, and an ending's follow by rule."""
    labels: Labels = [None] * len(form)
    previous = ""
    for morpheme in morphemes:
        start, end = morpheme.span.start, morpheme.span.end
        tags, parts = morpheme.pos.split("+"), morpheme.feature.expression or morpheme.surface
        is_ending = tags[0][0] in "JE" or tags[0] in ("VCP", "XSV", "XSA") or (tags[0], parts) == ("XSN", "들")
        if is_ending or len(tags) > 1:
            labels[start + 1 : end] = [Juncture.PLAIN] * (end - start - 1)
        if start and is_ending:
            labels[start] = Juncture.PLAIN
            if previous in ("VV", "VA", "VX") and _coda(form[start - 1]) in ("ᆫ", "ᆷ", "ᆱ"):
                labels[start] = Juncture.TENSE
            elif previous in ("VV", "VA") and (
                form[start - 1] == "밟" or re.match("[읽맑밝늙긁굵낡붉묽][가-깋]", form[start - 1 :])
            ):
                labels[start] = Juncture.OTHER_LETTER
        if start and previous == "ETM" and _coda(form[start - 1]) == "ᆯ":
            labels[start] = Juncture.TENSE
        # The ㄹ of an ending tenses what follows it: 할게, 먹을수록.
        if tags[-1][0] == "E" and (ending := re.search("(?:^|[+])[ᆯ을]([가-힣]+)", parts)):
            place = form.find(ending[1][0], start + 1, end)
            if place > 0:
                labels[place] = Juncture.TENSE
        for first in (start, 0):
            lemma = form[first:start] + parts.partition("/")[0] + "다" * (tags[0][0] == "V")
            stem = known.get(lemma) or []
            for place, label in enumerate(stem[: len(stem) - (tags[0][0] == "V")], first):
                if form[first : place + 1] == lemma[: place + 1 - first] and not is_ending:
                    labels[place] = label
        previous = tags[-1]
    return labels
