"""Russian: the stress and ё of festvox-ru's words, and that silero-stress gives to common and inflected words."""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain, islice
from pathlib import Path

from pnm_ray.lang.ru import Russian
from pnm_ray.lang.ru.spelling import marked_stress
from pnm_ray.lexicon.shipped import first
from pnm_ray.text.letters import looks_unsayable
from scripts.european import sources
from scripts.european.examples import LetterExample, NetRecipe
from scripts.european.lexicons import save_lexicon

RECIPE = NetRecipe(bits=18, channels=48, epochs=7, forgetting=0.04)
_SECOND_RECIPE = RECIPE._replace(epochs=2, forgetting=0.08, continues=True)
ALPHABET = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
VOWELS = "аеёиоуыэюя"
_FESTVOX = "/usr/share/festival/voices/russian/msu_ru_nsh_clunits/dict/msu_ru_nsh_dict.scm"
# These make one word, with one stress, with each particle.
_PRONOUNS = """кто кого кому кем ком что чего чему чем чём где куда откуда когда как почему зачем сколько чей чья чьи
    какой какая какое какие какого какому каким каком какую каких какими"""
_PARTICLES = {"то": "t ə", "либо": "lʲ ɪ b ə", "нибудь": "nʲ ɪ b ʊ tʲ"}
# Loans whose consonant stays hard before е, which is written э here.
_HARD_LOANS = r"""интэрн интэрв интэрф интэрп интэрь интэракт интэгр интэнс компьютэр принтэр тэннис тэндэнц тэрмос
    тэзис тэмбр свитэр партэр эстэт синтэз синтэт протэз антэнн лотэре артэри бутэрбр коктэйл стэнд дэтэкт модэл модэрн
    модэм кодэкс индэкс шедэвр дэльт рандэв бизнэс энэрг тоннэл туннэл фонэт генэтик мэнэдж кашнэ ^пюрэ трэнд брэнд
    фрэнд продюсэр ^лазэр шоссэ ^эссэ$ ^сэкс сэнсор сэндвич хостэл ^атэи[сз] атэлье стэйк ^стэрео тэстир ^тэстов тэндэр
    контэйн контэнт адэкват идэнти дэзакт дэзинф критэри гротэск ^кафэ$ ^отэл[ьяюеи] ^мотэл
    ^тэ(?:ст|мп)(?:[ауеы]|ом|ов|ам|ами|ах)?$""".split()
_HARD_LOAN = re.compile("|".join(re.sub("(?<=[бдзмнрстф])э", "(е)", stem) for stem in _HARD_LOANS))


def festvox_stresses() -> list[tuple[str, int]]:
    """The dictionary of Debian's festvox-ru: each word, and how many vowels come before its stressed one."""
    text = Path(os.environ.get("FESTVOX_RU_DICT", _FESTVOX)).read_text(encoding="utf-8")
    return [(word, int(syllable) - 1) for word, syllable in re.findall(r'\("([а-я]+)" \S+ \(([1-9])\)', text)]


def inflected_forms() -> Iterator[str]:
    import dawg

    forms = dawg.RecordDAWG(">HH").load(str(sources.package_folder("pymorphy3_dicts_ru") / "data" / "words.dawg"))
    for form in forms.iterkeys():
        if zlib.adler32(form.encode()) % 7 == 0 and form.isalpha():
            yield form.replace("ё", "е")


def teacher_stresses(words: Sequence[str]) -> Iterator[tuple[int, bool] | None]:
    """Each word's stressed letter, and whether that is an unwritten ё; None where the teacher is unsure.

    Its n-grams are looked up here, which is twenty times faster than its own TorchScript loop.
    """
    import torch
    from silero_stress import load_accentor

    teacher = load_accentor().accentor
    model, rows = teacher.model, teacher.model.embedding.ngram_dict
    for start in range(0, len(words), 10_000):
        batch = words[start : start + 10_000]
        bags = [[rows[gram] for gram in _ngrams(f"<{word}>") if gram in rows] for word in batch]
        offsets = torch.tensor([0, *accumulate(map(len, bags))][:-1])
        with torch.no_grad():
            vectors = torch.nn.functional.embedding_bag(torch.tensor([*chain(*bags)]), model.embedding.weight, offsets)
            sureness, syllables = model.stress_clf(vectors).softmax(1).max(1)
            dotted = model.yo_clf(vectors).argmax(1)
        for word, sure, syllable, nth_e in zip(
            batch, sureness.tolist(), syllables.tolist(), dotted.tolist(), strict=True
        ):
            vowels = [place for place, letter in enumerate(word) if letter in VOWELS]
            if word in teacher.exceptions:
                stress, dots = teacher.exceptions[word]
                yield stress, dots == stress
            elif len(vowels) == 1 or (syllable < len(vowels) and sure > 0.5):
                stress = vowels[min(syllable, len(vowels) - 1)]
                yield stress, word[stress] == "е" and word[: stress + 1].count("е") == nth_e
            else:
                yield None
    torch.set_grad_enabled(True)


def _ngrams(text: str) -> list[str]:
    return [text[start:end] for end in range(len(text) + 1) for start in range(end)]


def respelt(word: str, stress: int, is_dotted: bool) -> LetterExample:
    letters = list(word)
    if loan := _HARD_LOAN.search(word):
        for start, _ in loan.regs[1:]:
            if start >= 0:
                letters[start] = "э"
    if is_dotted:
        letters[stress] = "ё"
    return LetterExample(word, tuple(letters), stress)


def examples() -> dict[str, LetterExample]:
    common = [word.replace("ё", "е") for word in sources.frequent_words("ru", ALPHABET + "ё")[:300_000]]
    words = [word for word in dict.fromkeys(chain(common, inflected_forms())) if set(word) <= set(ALPHABET)]
    stresses = zip(words, teacher_stresses(words), strict=True)
    return {word: respelt(word, *found) for word, found in stresses if found and word[found[0]] in VOWELS}


def dictionary_examples(taught: Mapping[str, LetterExample]) -> dict[str, LetterExample]:
    """festvox-ru's words. It is the better on names, and the teacher on the common words, which `taught` has first."""
    listed: dict[str, list[int]] = defaultdict(list)
    for word, syllable in festvox_stresses():
        listed[word] += [place for place, letter in enumerate(word) if letter in VOWELS][syllable : syllable + 1]
    commonest, found = set(islice(taught, 30_000)), {}
    for word, places in listed.items():
        if word in commonest or (word in taught and taught[word].stress in places):
            found[word] = taught[word]
        elif places:
            found[word] = respelt(word, places[0], is_dotted=False)
    return found


def write_lexicon(found: Mapping[str, LetterExample]) -> None:
    """Common words that OpenCorpora knows, with and without their ё."""
    from pymorphy3 import MorphAnalyzer

    language, analyser = Russian(), MorphAnalyzer()
    marked = {}
    for word in sources.frequent_words("ru", ALPHABET)[:140_000]:
        if word not in found or not analyser.word_is_known(word):
            continue
        if looks_unsayable(word.upper()) and "Abbr" in analyser.parse(word)[0].tag:
            continue
        _, letters, stress = found[word]
        marked[word] = "".join((*letters[:stress], letters[stress].upper(), *letters[stress + 1 :]))
        if "Ё" in marked[word]:
            dotted = word[:stress] + "ё" + word[stress + 1 :]
            is_compound = dotted.startswith(("трёх", "четырёх"))
            marked[word] = marked[dotted] = marked_stress(dotted) if is_compound else marked[word]
    entries = dict(zip(marked, language.rules(list(marked.values())), strict=True))
    for word, readings in _corrected_stresses().items():
        entries[word] = "|".join(language.rules(readings))
    for word in _PRONOUNS.split():
        entries |= {f"{word}-{particle}": f"{first(entries[word])} {phones}" for particle, phones in _PARTICLES.items()}
    save_lexicon(language, entries, "", language.data / "lexicon.npz")


def _corrected_stresses() -> dict[str, list[str]]:
    """In ru_stress.txt a capital is the stressed vowel, and a homograph's usual reading comes first."""
    readings: dict[str, list[str]] = {}
    for marked in (Path(__file__).parent / "corrections" / "ru_stress.txt").read_text(encoding="utf-8").split():
        readings.setdefault(marked.lower().replace("ё", "е"), []).append(marked)
        if "Ё" in marked:
            readings[marked.lower()] = [marked]
    return readings


def train(found: Mapping[str, LetterExample], path: Path) -> None:
    """First on the teacher's labels, then on the dictionary and half of those."""
    _train(found, RECIPE, path)
    _train(dict(islice(found.items(), 0, None, 2)) | dictionary_examples(found), _SECOND_RECIPE, path)


def _train(found: Mapping[str, LetterExample], recipe: NetRecipe, path: Path) -> None:
    from scripts.european.training import train_letter_net

    sample = {line.split()[0].replace("ё", "е") for line in sources.data_lines("ru/wiktionary_sample.tsv")}
    seen = [example for word, example in found.items() if not sources.is_held_out(word) and word not in sample]
    train_letter_net([seen], {vowel: vowel.upper() for vowel in VOWELS}, recipe, path)
