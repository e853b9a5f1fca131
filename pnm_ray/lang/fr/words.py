"""Reading tokens out of context: the user's lexicon, the shipped one, letters, compounds, and last the model."""

import re
from collections.abc import Callable, Sequence

from pnm_ray.lang.fr import letters
from pnm_ray.lang.fr.abbreviations import SHORT_FORMS
from pnm_ray.lang.fr.convention import spelling
from pnm_ray.lang.fr.grammar import GRAMMAR
from pnm_ray.lang.fr.items import Item, Spoken, link_within, new_item, new_spoken
from pnm_ray.lang.fr.lexicon import lexicon
from pnm_ray.lang.readings import DICTIONARY, LETTER, LEXICON, MODEL
from pnm_ray.phones import NO_LIAISON
from pnm_ray.text.letters import unaccented
from pnm_ray.text.tables import pairs
from pnm_ray.text.tokens import ADDRESS, ADDRESS_PART, TAG, is_silent

_ADDRESS_MARKS = pairs(".=point; @=arobase; /=slash; -=tiret; _=tiret bas; :=deux points")
_INITIALS = re.compile(r"[A-Z](?:\.-?[A-Z])+\.?")
_HUMP = re.compile(r"(?<=[a-zé]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_PARTICLE = re.compile(r"([a-zA-Z]{1,2}')(.+)")
_NUMBER_WORD = re.compile(r"(?:dix|vingt|trente|quarante|cinquante|soixante|quatre-vingt)-.*")
# No word is this long, and the time that the model takes must be bounded.
_MAX_LETTERS = 200
# Uses per million words.
_RARE, _COMMON = 8, 100

Guess = Callable[[list[str]], Sequence[str]]


class FrenchPronouncer:
    def __init__(self, user: dict[str, str], guess: Guess) -> None:
        self._user = user
        self._known = lexicon()
        self._guess = guess
        self._guessed: dict[str, str] = {}
        self._wanted: dict[str, None] = {}

    def items(self, tokens: Sequence[str]) -> list[Item]:
        """Each token's usual reading. The model is called once, for all that need it."""
        self._guessed, self._wanted = {}, {}
        items, waiting = [], []
        for index, token in enumerate(tokens):
            items.append(self._ordinary(token) or self._item(token))
            if self._wanted:
                waiting.append((index, self._wanted))
                self._wanted = {}
        if waiting:
            unknown = list({word: None for _, wanted in waiting for word in wanted})
            guesses = zip(unknown, self._guess(unknown), strict=True)
            self._guessed = {word: phones or letters.spell_out(word.lower()) for word, phones in guesses}
            for index, _ in waiting:
                items[index] = self._item(tokens[index])
        return items

    def phrase(self, words: str, source: str) -> tuple[Spoken, ...]:
        """The words of a number or an abbreviation, all of which the lexicon has or can compose."""
        found = [self._word(word) for word in words.split()]
        return link_within([word._replace(source=source) if word.source != LEXICON else word for word in found if word])

    def _ordinary(self, token: str) -> Item | None:
        """A word of the lexicon, with or without a capital: most tokens are that."""
        key = token.lower()
        usual = self._known.usual(key)
        if not usual or key in self._user or token in SHORT_FORMS:
            return None
        if key != token and (key[1:] != token[1:] or token in self._known.names):
            return None
        return new_item((token, (new_spoken((key, *usual, DICTIONARY, NO_LIAISON, "")),), False, False))

    def _item(self, token: str) -> Item:
        if not token:
            return Item()
        key = spelling(token)
        if key in self._user or key.rstrip(".") in self._user:
            usual = self._known.usual(key)
            phones = self._user.get(key) or self._user[key.rstrip(".")]
            return Item(token, (Spoken(key, phones, usual[1] if usual else "NOM", LEXICON),))
        if token in SHORT_FORMS:
            words = self.phrase(SHORT_FORMS[token], "abbreviation" if token[0].isalpha() else "symbol")
            if token == "+":
                words = (words[0]._replace(phones="p l y s"),)
            return Item(token, words, closed=not token[0].isalpha())
        if token.isdecimal():
            return Item(token, self.phrase(GRAMMAR.digits(token), "number"))
        if len(token) == 1 and not token.isalpha():
            return Item(token, skipped=token != "=" and not is_silent(token))
        if token[0] in "[<{" and re.fullmatch(TAG, token):
            return Item(token, skipped=True)
        if "." in token and re.fullmatch(ADDRESS, token):
            return self._address(token)
        if "." in token and _INITIALS.fullmatch(token):
            key = re.sub("[.-]", "", key)
            return Item(token, (Spoken(key, letters.ACRONYMS.get(key) or letters.spell_out(key), "NOM", LETTER),))
        word = self._word(token)
        return Item(token, (word,)) if word else Item(token, skipped=True)

    def _address(self, token: str) -> Item:
        words: list[Spoken] = []
        for part in ADDRESS_PART.findall(re.sub("^https?://", "", token)):
            if part in _ADDRESS_MARKS:
                words += self.phrase(_ADDRESS_MARKS[part], "symbol")
            elif part.isalnum():
                words += self._item(part.upper() if len(part) == 2 else part).words
        return Item(token, tuple(words), closed=True)

    def _word(self, written: str) -> Spoken | None:
        key = spelling(written)
        if key.startswith("-") and key not in self._known:
            word = self._word(key[1:])
            return word and word._replace(word=key, pos="PRO:per" if key not in ("-là", "-ci") else "ADV")
        usual = self._known.usual(key)
        if key in self._user:
            return Spoken(key, self._user[key], usual[1] if usual else "NOM", LEXICON)
        capitals = written.isupper() and len(written) > 1
        if capitals and key in letters.ACRONYMS:
            return Spoken(key, letters.ACRONYMS[key], "NOM", DICTIONARY)
        if usual and not (capitals and letters.is_initialism(key, capitals, self._is_likely_word(key))):
            name = written[0].isupper() and self._known.names.get(written.title())
            return Spoken(key, name, "NOM", DICTIONARY) if name else Spoken(key, *usual, DICTIONARY)
        if len(key) > _MAX_LETTERS:
            return None
        if "-" in key:
            return self._accented(key, written) or self._compound(key, self._hyphenated(written))
        bare = letters.in_alphabet(key)
        if bare is None:
            return None
        if not usual and (word := self._accented(key, written)):
            return word
        if letters.is_initialism(bare, capitals, is_word=False) and not (key in self._known.names and len(key) > 4):
            return Spoken(key, letters.spell_out(bare), "NOM", LETTER)
        if phones := self._known.names.get(key) or self._known.names.get(bare) or letters.ACRONYMS.get(key):
            return Spoken(key, phones, "NOM", DICTIONARY)
        if written.islower() and (word := self._other_number(key)):
            return word
        phones = self._known.english.get(key)
        return Spoken(key, phones, "NOM", DICTIONARY) if phones else self._unknown(key, bare, written)

    def _other_number(self, key: str) -> Spoken | None:
        """Lexique often has a noun in the singular or the plural alone."""
        usual = self._known.usual(key[:-1] if key.endswith("s") else key + "s")
        nominal = usual and usual[1] in ("NOM", "ADJ") and len(key) > 4 and not usual[0].endswith(("s", "z"))
        return Spoken(key, *usual, DICTIONARY) if usual and nominal else None

    def _is_likely_word(self, key: str) -> bool:
        """Whether a word of the lexicon, written in capitals, is that word rather than an initialism."""
        return len(key) > 3 or not key.isalpha() or not key.isascii() or self._known.senses(key)[0].frequency > _RARE

    def _accented(self, key: str, written: str) -> Spoken | None:
        """The word that was meant, if its accents are missing or wrong."""
        word = self._known.accented.get(key if key.isascii() else unaccented(key))
        if word is None:
            return None
        sense = self._known.senses(word)[0]
        if written.istitle():
            # Many names are a rare word without its accents, but a capital itself seldom has one.
            likely = key not in self._known.names and (sense.frequency > _RARE or len(key) > 7)
            meant = likely or key[1:] == word[1:] or sense.frequency > _COMMON
        else:
            # The lexicon lacks many a rare verb's present tense, whose participle it has.
            meant = written.isupper() or sense.pos != "VER" or sense.frequency > _RARE or not word.endswith(("é", "és"))
        return Spoken(word, sense.phones, sense.pos, DICTIONARY) if meant else None

    def _unknown(self, key: str, bare: str, written: str) -> Spoken | None:
        particle = _PARTICLE.fullmatch(written)
        parts = list(particle.groups()) if particle and spelling(particle[1]) in self._known else _HUMP.split(written)
        if len(parts) > 1:
            return self._compound(key, parts)
        shown = bare if written.islower() else bare.capitalize()
        if shown not in self._guessed:
            self._wanted[shown] = None
        return Spoken(key, self._guessed.get(shown, "a"), "NOM", MODEL)

    def _hyphenated(self, written: str) -> list[str]:
        """The parts between hyphens, keeping together a run that the lexicon has, such as quatre-vingt."""
        parts = written.split("-")
        found = []
        while parts:
            size = next(
                (n for n in range(min(len(parts), 4), 1, -1) if spelling("-".join(parts[:n])) in self._known), 1
            )
            found.append("-".join(parts[:size]))
            parts = parts[size:]
        return found

    def _compound(self, key: str, parts: list[str]) -> Spoken | None:
        found = [self._word(SHORT_FORMS[part] if part in ("St", "Ste") else part) for part in parts if part]
        words = [word for word in found if word]
        if not words or len(words) < len(found):
            return None
        if _NUMBER_WORD.fullmatch(key):
            words[0] = words[0]._replace(phones=words[0].phones + " t" * (words[0].word == "vingt"))
        else:
            words = list(link_within(words))
        source = MODEL if any(word.source == MODEL for word in words) else words[-1].source
        pos = "NOM" if words[-1].pos not in ("ADJ", "ADJ:num", "VER") or parts[0].istitle() else words[-1].pos
        return Spoken(key, " ".join(word.sounds() for word in words), pos, source)
