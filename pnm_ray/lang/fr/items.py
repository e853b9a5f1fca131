"""What a written token is read as, while the context is still at work on it."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from pnm_ray.lang.fr.lexicon import lexicon
from pnm_ray.lang.fr.liaison import LOOK_BACK, Following, connect
from pnm_ray.lang.readings import LEXICON, Reading, Word
from pnm_ray.phones import LIAISON_PHONES, NO_LIAISON


class Spoken(NamedTuple):
    # Its `spelling`, with the hyphen of a pronoun such as `-il`.
    word: str
    # Space-separated, without the liaison consonant.
    phones: str
    pos: str
    source: str
    liaison: str = NO_LIAISON
    morph: str = ""

    def sounds(self) -> str:
        return self.phones if self.liaison == NO_LIAISON else f"{self.phones} {LIAISON_PHONES[self.liaison]}"

    def followed_by(self, before: Sequence[str], following: Following) -> "Spoken":
        phones, kind = connect(before, self.word, self.phones, following)
        if self.source == LEXICON:
            phones = self.phones
            kind = NO_LIAISON if phones.endswith(LIAISON_PHONES.get(kind, " ")) else kind
        return self if phones == self.phones and kind == self.liaison else self._replace(phones=phones, liaison=kind)


class Item(NamedTuple):
    """A token's words. Punctuation has none, and neither has a token that is skipped."""

    written: str = ""
    words: tuple[Spoken, ...] = ()
    skipped: bool = False
    # Its last word is not linked to the next token.
    closed: bool = False

    def as_following(self, after: str) -> Following:
        if not self.words:
            return Following()
        first = self.words[0]
        pos = "NOM" if first.pos in ("VER", "AUX") and _is_often_a_noun(first.word) else first.pos
        return Following(first.word, first.phones, pos, self.words[1].word if len(self.words) > 1 else after)

    def first_word(self) -> str:
        return self.words[0].word if self.words else self.written

    def last_word(self) -> str:
        return self.words[-1].word if self.words else self.written

    def ending_in(self, word: Spoken) -> "Item":
        return Item(self.written, (*self.words[:-1], word), self.skipped, self.closed)


# These make a record from a tuple of all its fields, in a third of the time that its constructor takes.
new_spoken, new_item = partial(tuple.__new__, Spoken), partial(tuple.__new__, Item)
_new_word, _new_reading = partial(tuple.__new__, Word), partial(tuple.__new__, Reading)


def _as_word(spoken: Spoken) -> Word:
    word, phones, pos, source, liaison, morph = spoken
    sounds = phones if liaison == NO_LIAISON else spoken.sounds()
    return _new_word((word.lstrip("-"), sounds, source, (liaison, pos, morph)))


def readings_of(items: list[Item]) -> list[Reading]:
    return [
        _new_reading((tuple(map(_as_word, words)), (written,) if skipped else (), None))
        for written, words, skipped, _ in items
    ]


@cache
def _is_often_a_noun(verb: str) -> bool:
    """After a word that links to nouns, "avions" is one, though it is mostly a verb."""
    senses = lexicon().senses(verb)
    return any(sense.pos == "NOM" and 30 * sense.frequency > senses[0].frequency for sense in senses)


def link_within(words: Sequence[Spoken]) -> tuple[Spoken, ...]:
    """A run of words with the liaisons between them."""
    spellings = [""] * LOOK_BACK + [word.word for word in words] + [""]
    linked = [
        word.followed_by(
            spellings[index : index + LOOK_BACK],
            Following(following.word, following.phones, following.pos, spellings[index + LOOK_BACK + 2]),
        )
        for index, (word, following) in enumerate(pairwise(words))
    ]
    return (*linked, *words[-1:])
