"""Italian: WikiPron's phones, with the stress of gruut's and olaph's entries, carried over to inflected forms."""

import re
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing

from pnm_ray.lang.it import Italian
from scripts.european import sources
from scripts.european.examples import UNKNOWN, LetterExample, NetRecipe, align_letters
from scripts.european.lexicons import commonest_guessed, finished, save_lexicon, without_accents
from scripts.european.loans import english_loans
from scripts.european.sources import STRESS, Phones, is_held_out

RECIPE = NetRecipe(bits=16, channels=64, epochs=12, forgetting=0.3, dropout=0.1)
ALPHABET = "abcdefghijklmnopqrstuvwxyzàèéìòóù"
VOWELS = set("aeɛioɔu")
_ENGLISH_SOUNDS = "AA=ɔ; AE=ɛ; AO=ɔ; EH=ɛ; ER=ɛr; EY=ɛj; AY=aj; AW=aw; OY=ɔj; V=v; Z=z; ZH=d͡ʒ"
_UNSTRESSED = """il lo la i gli le un di a ad da in con su per tra fra e ed o che se ma mi ti ci vi si ne li non al del
    nel dal sul ai dei nei dai sui col"""
_FROM_ESPEAK = re.compile("[ʊɪɾgˌ]|[^aeɛioɔu/]ˈ[aeɛioɔu]")
_VOWEL_LETTER = re.compile("[aeiouàèéìòóù]")
# The i of cia or glio, which spells no sound unless it is stressed.
_SILENT_I = re.compile("(?:(?<=[cg])|(?<=gl))i(?=[aeouàèéòù])")
_CLITICS = "(?:mi|ti|ci|vi|si|gli|l[oaie]|ne|(?:me|te|ce|ve|se|glie)(?:l[oaie]|ne))"
_CLEAR_CLITICS = "(?:mi|gli|l[oa]|(?:me|te|ce|ve|se|glie)(?:l[oaie]|ne))"
# Endings with a stress of their own, which is on the capital, by the infinitive that must exist for them.
_STRESSED_ENDINGS = {
    "are": f"""av(?:Amo|Ate) | er(?:Emo|Ete|Est[ei]|Emmo) | Ass[ei]
        | A(?:re?|t[oaie]|v[aoi]|vano|rono|ssero|ssimo|st[ei]|mmo|i) | er(?:Anno|Ebbe(?:ro)?|Ei|Ai) | iAmo
        | (?:Ar|Ando|Ate|iAmo){_CLITICS} | At[oa]si""",
    "ere": f"""ev(?:Amo|Ate) | e?r(?:Emo|Ete|Est[ei]|Emmo) | Ess[ei]
        | E(?:v[aoi]|vano|rono|ttero|ssero|ssimo|te) | er(?:Anno|Ebbe(?:ro)?|Ei|Ai) | i?Ut[oaie] | iAmo
        | (?:Endo|Ete|iAmo){_CLITICS}""",
    "ire": f"""iv(?:Amo|Ate) | ir(?:Emo|Ete|Est[ei]|Emmo) | Iss[ei] | Isc[oaie]
        | I(?:re?|t[oaie]|v[aoi]|vano|rono|ssero|ssimo|sc[oa]no) | ir(?:Anno|Ebbe(?:ro)?|Ei|Ai) | iAmo
        | (?:Ir|Endo|Ite|iAmo|Isci){_CLITICS}""",
}
_SUFFIXES = """[AI]bil[ei] | Evol[ei] | Issim[oaie] | Udin[ei] | Aggin[ei] | Icol[oaie]
    | [AIU](?!tr|f)[^aeiou]{1,3}ic(?:[oai]|he) | Al[ei] | A(?:r[ei]|t[oaie]|n[aei]) | Ire | Iv[oaie] | tOr[ei]
    | trIc[ei] | Os[oaie] | On[ei] | Ur[ae] | Es[ei] | Ari[oae] | (?<![dg])In[ae] | Ent[oaie] | Ett[oaie] | Ell[oaie]
    | Is[tm][oaie] | [AE]nz[ae] | Ant[ei] | [AE]ndo"""
# Endings that leave the stress where another form has it: (ending, that form's endings, infinitives that must exist).
_WEAK_ENDINGS = [
    (re.compile(f"(.+?)(?:{ending})"), bases, infinitives)
    for ending, bases, infinitives in (
        ("ano", ("a", "o", "i"), ("are",)),
        ("ono|ano", ("e", "o", "a", "ere"), ("ere", "ire")),
        ("h?[oaie]", ("o", "a", "e", "i", "he", "hi"), ()),
        ("h?ino", ("a", "o", "i"), ("are",)),
        (f"a{_CLEAR_CLITICS}", ("a", "o"), ("are",)),
        (f"i{_CLEAR_CLITICS}", ("i", "e", "ere"), ("ere", "ire")),
        (f"er{_CLITICS}", ("ere",), ()),
        ("(?<=[aeiou][lnr])", ("e", "o"), ()),
    )
]


def _ending_pattern(endings: str) -> re.Pattern[str]:
    """The stem is group 1, and the stressed vowel is the other group that matches."""
    grouped = re.sub(r"\[[AEIOU]+\]|[AEIOU]", lambda vowel: f"({vowel[0].lower()})", endings)
    return re.compile(f"(.{{2,}}?)(?:{grouped})", re.VERBOSE)


_VERB_ENDINGS = {infinitive: _ending_pattern(endings) for infinitive, endings in _STRESSED_ENDINGS.items()}
# These are more to be trusted than an entry.
_SURE_SUFFIX = re.compile("(?:[sz]ion[ei]|ment[eoi]|issim[oaie]|[ai]bil[ei]|ator[ei]|is[tm][aeio])$")
_SUFFIX = _ending_pattern(_SUFFIXES)


def _marked_vowel(match: re.Match[str]) -> int:
    return next(start for start, _ in match.regs[2:] if start >= 0)


def marked_entries() -> Iterator[tuple[str, str]]:
    with closing(sqlite3.connect(sources.package_folder("gruut_lang_it") / "lexicon.db")) as database:
        for word, phones in database.execute("select word, phonemes from word_phonemes order by pron_order"):
            yield word, phones.replace(" ", "")
    yield from ((word, ipa) for word, ipa in sources.olaph("it") if not _FROM_ESPEAK.search(ipa))


def wiktionary_stresses() -> dict[str, int]:
    """Each word's stressed letter, found by matching vowel letters with the vowels and glides of its IPA."""
    found: dict[str, int] = {}
    for written, ipa in marked_entries():
        word = written.lower()
        sounds = re.findall("[ˈaeɛioɔujw]", ipa)
        # Some entries are those of an English word that is spelt alike.
        is_foreign = word[-1] in "aeio" and ipa[-1:] not in VOWELS
        if is_foreign or sounds.count(STRESS) != 1 or not set(word) <= set(ALPHABET):
            continue
        start = sounds.index(STRESS)
        sounds.remove(STRESS)
        nucleus = next((place for place in range(start, len(sounds)) if sounds[place] in VOWELS), None)
        letters = [match.start() for match in _VOWEL_LETTER.finditer(word)]
        if len(letters) != len(sounds):
            letters = [place for place in letters if not _SILENT_I.match(word, place)]
        if nucleus is not None and len(letters) == len(sounds):
            # A glide that the entry writes as a vowel is not the stressed one.
            is_glide = re.match("(?:uo|ie|io|ia|ua|ue)[^aeiou]+[aeiou]", word[letters[nucleus] :]) is not None
            stress = letters[nucleus + (is_glide and "ano" not in word[-3:] and "ino" not in word[-3:])]
            if word[-1] in "àèéìòóù":
                found[word] = len(word) - 1
            elif stress < len(word) - 1 and len(re.findall("[aeiou]+", word[stress:])) <= 3 + word.endswith("no"):
                # A misplaced mark is nearly always too early.
                found[word] = max(stress, found.get(word, 0))
    return found


def evident_stress(example: LetterExample) -> int:
    """The stress that WikiPron's phones give away: an open vowel near the end, or a closed last-but-one syllable."""
    word, labels, _ = example
    assert labels is not None
    nuclei = [place for place, label in enumerate(labels) if VOWELS.intersection(label.split())]
    if word[-1] in "àèéìòóù" or len(nuclei) == 1:
        return nuclei[-1] if nuclei else UNKNOWN
    if word[-1] not in "aeio" or not nuclei or re.search("[aeo][iu]|^(?:io|u[aeio])$", word[nuclei[-2] :]):
        return UNKNOWN
    if opened := [place for place in nuclei[-3:-1] if labels[place][-1] in "ɛɔ"]:
        return opened[-1]
    is_closed = re.match("[lmnrs][^aeiouh]|(.)\\1|gn|gl|z|i?[aeio]$", word[nuclei[-2] + 1 :])
    is_verb_with_clitic = re.search(f"r{_CLITICS}$", word)
    return (
        nuclei[-2] if len(nuclei) == 2 or (is_closed and not is_verb_with_clitic and "e" not in word[-2]) else UNKNOWN
    )


def inflected(word: str, known: Mapping[str, LetterExample], words: set[str]) -> LetterExample | None:
    """What a verb's ending, another form of the same word, or else a suffix says of its stress."""
    for infinitive, pattern in _VERB_ENDINGS.items():
        match = pattern.fullmatch(word)
        if match and any(stem + infinitive in words for stem in (match[1].removesuffix("h"), match[1] + "i")):
            return LetterExample(word, None, _marked_vowel(match))
    for pattern, bases, infinitives in _WEAK_ENDINGS:
        match = pattern.fullmatch(word)
        if not match or (infinitives and not any(match[1] + ending in words for ending in infinitives)):
            continue
        stem = match[1]
        # With a plural, this is a noun such as romano or contadino, and no verb.
        if word.endswith(("ano", "ino")) and infinitives and word[:-1] + "i" in words:
            continue
        for base in filter(None, (known.get(stem + ending) for ending in bases)):
            if base.stress < len(stem):
                labels = None
                if (
                    base.labels
                    and stem[-1] not in "cgi"
                    and word[len(stem) :] in ("o", "a", "e", "i", "ano", "ono", "ino")
                ):
                    labels = (*base.labels[: len(stem)], *(f" {letter}" for letter in word[len(stem) :]))
                return LetterExample(word, labels, base.stress)
    match = _SUFFIX.fullmatch(word)
    return match and LetterExample(word, None, _marked_vowel(match))


def _standardness(phones: Phones) -> tuple[int, int]:
    """The unclipped variant, and the one with s voiced between vowels, as most speakers now say it."""
    return min(len(phones), 3), phones.count("z")


def _opened(entries: Mapping[str, str], listed: Collection[str]) -> dict[str, str]:
    """Words that WikiPron lacks, with the open vowel that Wiktionary gives them or another of their forms."""
    stems = {word.rstrip("aeio") for word, ipa in marked_entries() if re.search("ˈ[^aeiou]*[ɛɔ]", ipa)}
    unlisted = (word for word in entries if word not in listed and word.rstrip("aeio") in stems)
    return {word: entries[word].replace("ˈe", "ˈɛ").replace("ˈo", "ˈɔ") for word in unlisted}


def examples() -> dict[str, LetterExample]:
    listed = sources.wikipron("it/wikipron.tsv.gz")
    chosen = {word: max(variants, key=_standardness) for word, variants in listed.items()}
    found = align_letters({word: phones for word, phones in chosen.items() if set(word) <= set(ALPHABET)})
    found = {word: example._replace(stress=evident_stress(example)) for word, example in found.items()}
    for word, stress in wiktionary_stresses().items():
        example = found.get(word, LetterExample(word, None, UNKNOWN))
        if example.stress == UNKNOWN and not _SURE_SUFFIX.search(word):
            found[word] = example._replace(stress=stress)
        else:
            found[word] = example

    running = sources.frequent_words("it", ALPHABET)[:150_000]
    words = {*running, *found}
    known = {word: example for word, example in found.items() if example.stress != UNKNOWN and not is_held_out(word)}
    for word in sorted(words):
        example = found.get(word, LetterExample(word, None, UNKNOWN))
        if example.stress == UNKNOWN and (derived := inflected(word, known, words)):
            found[word] = LetterExample(word, example.labels or derived.labels, derived.stress)
    return found


def write_lexicon(found: Mapping[str, LetterExample]) -> None:
    language = Italian()
    listed = sources.wikipron("it/wikipron.tsv.gz")
    common = set(sources.frequent_words("it", ALPHABET)[:120_000])
    entries = finished((found[word] for word in found if word in listed or word in common), language.net, VOWELS)
    entries |= {word[:-1] + "è": phones for word, phones in entries.items() if word.endswith("ché")}
    entries = sources.without_initialisms(entries | _opened(entries, listed), listed)
    entries = without_accents(entries) | entries | english_loans(language, listed, _ENGLISH_SOUNDS)
    entries = commonest_guessed(language, "it/frequencies.txt.gz") | entries
    save_lexicon(language, entries, _UNSTRESSED, language.data / "lexicon.npz")
