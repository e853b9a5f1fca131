"""What the shipped lexicons share: finishing a word's phones, corrections, and words that bear no stress."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from rapidfuzz.distance import Prefix

from pnm_ray.kit.letter_net import LetterNet
from pnm_ray.lang.base import Language
from pnm_ray.lexicon.shipped import save_dictionary
from pnm_ray.text.letters import looks_unsayable
from scripts.european.examples import UNKNOWN, LetterExample, spell_example
from scripts.european.sources import STRESS, stressed_place, subtitle_words, unstressed, with_stress


def finished(examples: Iterable[LetterExample], net: LetterNet, vowels: Collection[str]) -> dict[str, str]:
    """Each word's phones. The network supplies the stress, or the phones, that a source does not give."""
    readable = [example for example in examples if not example.word.strip(net.alphabet)]
    guesses = net.read([example.word for example in readable], [example.stress for example in readable])
    entries = {}
    for example, guess in zip(readable, guesses, strict=True):
        if phones := spell_example(example, vowels):
            entries[example.word] = " ".join(phones)
        elif example.labels is not None:
            entries[example.word] = stressed_like("".join(example.labels).strip(), guess, vowels)
        elif example.stress != UNKNOWN:
            entries[example.word] = guess
    return entries


def stressed_like(phones: str, model: str, vowels: Collection[str]) -> str:
    """The phones, stressed on the vowel that has as much after it as the stressed vowel of `model` has."""
    own, other = tuple(phones.split()), tuple(model.split())
    places = [place for place, phone in enumerate(own) if phone in vowels]
    if not places:
        return phones
    wanted = stressed_place(other) or 0
    shared = Prefix.similarity(own, unstressed(other))
    wanted += 0 if wanted <= shared else len(own) - len(other)
    return " ".join(with_stress(own, min(places, key=lambda place: abs(place - wanted))))


def corrections(name: str) -> dict[str, str]:
    """The model-labelled entries of corrections/<name>.tsv: a word, a tab, and its IPA with `|` between variants."""
    lines = (Path(__file__).parent / "corrections" / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines)


def save_lexicon(language: Language, entries: Mapping[str, str], clitics: str, path: Path) -> None:
    """`clitics` lists the words that lean on a neighbour and have no stress."""
    entries = {word: phones for word, phones in entries.items() if phones}
    entries |= {letter: name for letter, name in language.letter_names.items() if letter in language.alphabet}
    for word, written in corrections(language.tag).items():
        entries[word] = "|".join(" ".join(language.inventory.parse(variant)) for variant in written.split("|"))
    for word in clitics.split():
        entries[word] = (entries.get(word) or language.guess([word])[0]).replace(STRESS, "")
    strange = {phone.lstrip("ˈˌ") for entry in entries.values() for phone in entry.replace("|", " ").split()}
    if strange := strange - set(language.inventory.phones):
        raise SystemExit(f"not in the inventory of {language.name}: {strange}")
    save_dictionary(path, entries)
    print(f"{path}: {len(entries):,} words, {path.stat().st_size:,} bytes")


def without_accents(entries: Mapping[str, str]) -> dict[str, str]:
    """The entries as hurried writers spell them. Of two that then look alike, the earlier wins."""
    plain = str.maketrans("áéíóúàèìòù", "aeiouaeiou")
    return {word.translate(plain): phones for word, phones in reversed(list(entries.items())) if len(word) > 2}


def commonest_guessed(language: Language, frequencies: str) -> dict[str, str]:
    """The network's readings of the commonest words, which would otherwise crowd the summary's list of guesses."""
    words = [word for word in subtitle_words(frequencies)[:1500] if not word.strip(language.alphabet)]
    words = [word for word in words if len(word) > 3 or not looks_unsayable(word.upper())]
    return dict(zip(words, language.guess(words), strict=True))
