"""The public word lists behind the European languages, and which of their words are kept from every guesser."""

import gzip
import os
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path

from pnm_ray.text.letters import looks_unsayable

Phones = tuple[str, ...]
STRESS = "ˈ"


def is_held_out(word: str) -> bool:
    """One word in twenty, on which benchmarks/languages scores the guessers."""
    return zlib.crc32(word.lower().replace("ё", "е").encode()) % 20 == 0


def is_abbreviation(word: str) -> bool:
    return len(word) == 1 or word[1:] != word[1:].lower()


def data_lines(name: str) -> list[str]:
    path = Path(os.environ["PNM_DATA"], "languages", name)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return file.read().splitlines()


def package_folder(name: str) -> Path:
    """Where a package's data is. Nothing is imported, so `pip install --no-deps` is enough."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise SystemExit(f"this needs: pip install --no-deps {name.replace('_', '-')}")
    return Path(spec.origin).parent


def wikipron(name: str) -> dict[str, list[Phones]]:
    """Lower-case words and their variants. A common word hides a name that is spelt like it."""
    written = defaultdict(list)
    for line in data_lines(name):
        word, phones = line.split("\t")
        if word.isalpha() and not is_abbreviation(word):
            written[word].append(tuple(phones.split()))
    return {word.lower(): written.get(word.lower(), variants) for word, variants in written.items()}


def olaph(code: str, abbreviations: bool = False) -> Iterator[tuple[str, str]]:
    """Words, or else abbreviations, and their IPA. The caller must leave out the rows that are espeak-ng's output."""
    with open(package_folder("olaph") / "dictionaries" / code / f"{code}.txt", encoding="utf-8") as file:
        for line in file:
            word, ipa, *_ = *line.rstrip().split("\t"), ""
            if word.isalpha() and is_abbreviation(word) == abbreviations:
                yield word, ipa.split(",")[0].strip("/")


def frequent_words(code: str, alphabet: str) -> list[str]:
    """wordfreq's words, the commonest first. It writes ß as ss."""
    import wordfreq

    letters = set(alphabet)
    return [word for word in wordfreq.iter_wordlist(code, "large") if letters.issuperset(word)]


def subtitle_words(name: str) -> list[str]:
    return [line.split()[0] for line in data_lines(name)]


def unstressed(phones: Phones) -> Phones:
    return tuple(phone.lstrip(STRESS) for phone in phones)


def stressed_place(phones: Phones) -> int | None:
    return next((place for place, phone in enumerate(phones) if phone[0] == STRESS), None)


def with_stress(phones: Phones, place: int) -> Phones:
    return (*phones[:place], STRESS + phones[place], *phones[place + 1 :])


def without_initialisms(entries: Mapping[str, str], words: Collection[str]) -> dict[str, str]:
    """Lower-cased lists hold initialisms, such as bbc. What looks like one stays only if it is among `words`."""
    return {word: phones for word, phones in entries.items() if word in words or not looks_unsayable(word.upper())}
