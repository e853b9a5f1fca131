"""Each language's score through the labeller, and its peers' on the same sentences."""

import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import pyarrow as pa
from rapidfuzz.distance import Levenshtein

from benchmarks.east_asian.corpora import cpp, hkcancor, jsut, peoples_daily
from pnm_ray.lang import registry
from pnm_ray.lang.options import LabelOptions
from pnm_ray.text.tables import pairs

_BY_TAG = pairs(
    """为p=wei4; 为v=wei2; 地u=de5; 地n=di4; 得u=de5; 还d=hai2; 还v=huan2; 长a=chang2; 长v=zhang3; 只q=zhi1; 只d=zhi3;
    种q=zhong3; 种v=zhong4; 教v=jiao1; 了v=liao3; 干v=gan4; 干a=gan1; 重a=zhong4; 重d=chong2; 应v=ying1; 都d=dou1;
    更d=geng4"""
)
# Our phones in JSUT's symbols, which have no allophones and write a long sound twice.
_TO_JSUT = [
    (r"[mnŋ] (?=[^aiɯeo|])", "N "),
    ("ɴ", "N"),
    (r"([sɕ])ː", r"cl \1"),
    (r"[ptk]̚|ʔ", "cl"),
    (r"(.)ː", r"\1 \1"),
    (r"ʲ(?= i)", ""),
    ("ɲ i", "n i"),
    ("ç i", "h i"),
    ("d͡(?=[zʑ])", ""),
    (r"j", "y"),
]
_JSUT_SYMBOLS = {
    "ɯ": "u",
    "ɡ": "g",
    "ɾ": "r",
    "ɸ": "f",
    "ʑ": "j",
    "ɲ": "ny",
    "ç": "hy",
    "ʲ": "y",
    "ɕ": "sh",
    "\u0361": "",
}


def labelled(language: str, texts: Sequence[str]) -> list[dict]:
    return registry.find(language).labeller(LabelOptions(words=True))(pa.array(texts)).to_pylist()


def by_character(row: dict) -> dict[int, str]:
    """The syllable at each offset, for the words that have one for each character."""
    words = [(word, word["reading"].split()) for word in row["words"]]
    even = [(word["start"], syllables) for word, syllables in words if len(syllables) == word["end"] - word["start"]]
    return {place: syllable for start, syllables in even for place, syllable in enumerate(syllables, start)}


def mandarin(data: Path, peers: bool = True) -> dict[str, float]:
    """The share of CPP's test polyphones that are right."""
    return _pinyin_scores([(case.text, {case.place: case.reading}) for case in cpp(data, "test")], peers)


def mandarin_news() -> dict[str, float]:
    """The share that are right of the commonest polyphones, where one is a word whose tag tells its reading."""
    texts = []
    # The rules that teach these were written with the even paragraphs in view.
    for words in peoples_daily()[1::4]:
        places = accumulate((len(word) for word, _ in words), initial=0)
        found = {place: _BY_TAG.get(word + tag) for place, (word, tag) in zip(places, words, strict=False)}
        texts.append(("".join(word for word, _ in words), {at: said for at, said in found.items() if said}))
    return _pinyin_scores([text for text in texts if text[1]], peers=True)


def _pinyin_scores(cases: list[tuple[str, dict[int, str]]], peers: bool) -> dict[str, float]:
    texts = [text for text, _ in cases]
    found = {"pnm": list(map(by_character, labelled("zh", texts)))}
    if peers:
        from g2pM import G2pM
        from pypinyin import Style, lazy_pinyin

        g2pm, options = G2pM(), {"style": Style.TONE3, "neutral_tone_with_five": True, "errors": list}
        found["g2pM"] = [dict(enumerate(s.replace("u:", "v") for s in g2pm(text, char_split=True))) for text in texts]
        found["pypinyin"] = [dict(enumerate(lazy_pinyin(text, **options))) for text in texts]
    places = [(row, at) for row, (_, labels) in enumerate(cases) for at in labels]
    wanted = [cases[row][1][at] for row, at in places]
    return {name: _share([rows[row].get(at) for row, at in places], wanted) for name, rows in found.items()}


def cantonese() -> dict[str, float]:
    """The share of characters that are right in HKCanCor's held-out conversations."""
    from ToJyutping import get_jyutping_list

    utterances = hkcancor("test")
    texts = [utterance.text for utterance in utterances]
    places = [(row, at) for row, one in enumerate(utterances) for at, reading in enumerate(one.readings) if reading]
    found = {
        "pnm": list(map(by_character, labelled("yue", texts))),
        "ToJyutping": [dict(enumerate(reading for _, reading in get_jyutping_list(text))) for text in texts],
    }
    wanted = [utterances[row].readings[at] for row, at in places]
    return {name: _share([rows[row].get(at) for row, at in places], wanted) for name, rows in found.items()}


def japanese(data: Path, split: str = "test", every: int = 1) -> dict[str, float]:
    """The phone error rate on JSUT, without pauses and devoicing."""
    import pyopenjtalk

    texts, references = zip(*jsut(data, split)[::every], strict=True)
    found = {
        "pnm": [_in_jsut_symbols(row["phonemes"]) for row in labelled("ja", texts)],
        "pyopenjtalk-plus": [_plain(pyopenjtalk.g2p(text, join=False)) for text in texts],
        "pyopenjtalk-plus, 言う as ユー": [
            _plain(pyopenjtalk.g2p(text, join=False, iu_pronunciation="Yuu")) for text in texts
        ],
    }
    wanted = list(map(_plain, references))
    size = sum(map(len, wanted))
    return {name: sum(map(Levenshtein.distance, said, wanted)) / size for name, said in found.items()}


def korean() -> dict[str, float]:
    """The share of unseen WikiPron words whose phones are exactly right, tense consonants and allophones too."""
    from benchmarks.languages import korean as wikipron

    right = wikipron.references()
    found = {
        "pnm": wikipron.guess(list(right)),
        "pnm's rules alone": registry.find("ko").reader(list(right), plain=True),
    }
    hits = {name: list(map(list.__contains__, right.values(), said)) for name, said in found.items()}
    return {name: sum(found) / len(right) for name, found in hits.items()}


def _in_jsut_symbols(phones: str) -> list[str]:
    for pattern, replacement in _TO_JSUT:
        phones = re.sub(pattern, replacement, phones)
    return phones.replace("t͡ɕ", "ch").translate(str.maketrans(_JSUT_SYMBOLS)).replace("|", "").split()


def _plain(phones: Sequence[str]) -> list[str]:
    folds = {"I": "i", "U": "u", "v": "b"}
    return [folds.get(phone, phone) for phone in phones if phone not in ("pau", "sil")]


def _share(found: Sequence[str | None], wanted: Sequence[str]) -> float:
    return sum(one == other for one, other in zip(found, wanted, strict=True)) / len(wanted)
