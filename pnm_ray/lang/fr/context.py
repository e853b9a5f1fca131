"""What a sentence does to its words: homographs, liaison, and the tags that `--words` shows."""

from typing import TYPE_CHECKING

import numpy as np

from pnm_ray.lang.fr import homographs
from pnm_ray.lang.fr.annotate import features
from pnm_ray.lang.fr.items import Item, Spoken
from pnm_ray.lang.fr.lexicon import lexicon
from pnm_ray.lang.fr.liaison import LOOK_BACK, can_link, depends_on_next, takes_liaison
from pnm_ray.lang.fr.line import Line
from pnm_ray.lang.readings import DICTIONARY

if TYPE_CHECKING:
    from collections.abc import Callable

    from pnm_ray.kit.tagger import Tagger

# How many tokens on each side of a homograph the model reads.
_REACH = 6
_LONGEST_SENTENCE = 100


def _are_homographs(items: list[Item]) -> list[bool]:
    return [
        len(item.words) == 1
        and item.words[0].source == DICTIONARY
        and homographs.is_homograph(item.words[0].word)
        and item.written not in lexicon().names
        for item in items
    ]


def _link_flags(items: list[Item]) -> list[tuple[bool, bool, bool, bool]]:
    """Whether each item may give a liaison, takes one, is a hyphenated pronoun, and may change in another way."""
    flags = []
    for item in items:
        if item.words:
            first, last = item.words[0], item.words[-1].word
            takes = first.source != "symbol" and takes_liaison(first.word, first.phones)
            is_open = not item.closed
            flags.append((is_open and can_link(last), takes, first.word[0] == "-", is_open and depends_on_next(last)))
        else:
            flags.append((False, False, False, False))
    return flags


def read_homographs(line: Line, tagger: "Callable[[], Tagger]") -> None:
    items: list[Item] = line.table.keys
    positions = np.flatnonzero(line.values(_are_homographs))
    found: dict[int, Item] = {}
    doubtful: dict[int, list[Item]] = {}
    for position, ids in zip(positions.tolist(), line.window(positions, _REACH, _REACH).tolist(), strict=True):
        window = [items[number] for number in ids]
        item = window[_REACH]
        word = item.words[0]
        before = [other.last_word() for other in window[_REACH - 4 : _REACH]]
        sense = homographs.settle(word.word, before, [other.first_word() for other in window[_REACH + 1 : _REACH + 3]])
        if sense is None:
            doubtful[position] = window
        elif sense.phones != word.phones:
            found[position] = item.ending_in(word._replace(phones=sense.phones, pos=sense.pos))
    if doubtful:
        texts = [[token for item in window for token in _tokens(item)] for window in doubtful.values()]
        for (position, window), tags in zip(doubtful.items(), tagger().tag(texts, readings=False), strict=True):
            pos = tags[sum(len(_tokens(item)) for item in window[:_REACH])].pos
            word = window[_REACH].words[0]
            phones = lexicon().phones(word.word, pos) or word.phones
            found[position] = window[_REACH].ending_in(word._replace(phones=phones, pos=pos))
    line.put(list(found), list(found.values()))


def link(line: Line) -> None:
    items: list[Item] = line.table.keys
    gives, takes, hyphenated, changes = line.values(_link_flags).T
    changes[:-1] |= (gives[:-1] | hyphenated[1:]) & takes[1:]
    positions = np.flatnonzero(changes)
    found: dict[int, Item] = {}
    for position, ids in zip(positions.tolist(), line.window(positions, LOOK_BACK, 2).tolist(), strict=True):
        item = items[ids[LOOK_BACK]]
        if not item.words:
            continue
        before = [items[number].last_word() for number in ids[:LOOK_BACK]] + [word.word for word in item.words[:-1]]
        word = item.words[-1].followed_by(before, items[ids[-2]].as_following(items[ids[-1]].first_word()))
        if word is not item.words[-1]:
            found[position] = item.ending_in(word)
    line.put(list(found), list(found.values()))


def _is_written_out(item: Item) -> bool:
    return len(item.words) == 1 and item.words[0].source not in ("number", "abbreviation", "symbol")


def _tokens(item: Item) -> list[str]:
    """An item as the model reads it."""
    if item.words and not _is_written_out(item):
        return [word.word for word in item.words]
    return [item.written] if item.written else []


def _morphology(values: dict[str, str]) -> str:
    return "|".join(f"{name}={value}" for name, value in sorted(values.items()))


def _from_lexicon(word: Spoken) -> Spoken:
    """A word of a number or an abbreviation is seldom in doubt, and the model has seen few."""
    senses = lexicon().senses(word.word)
    numeral = next((sense for sense in senses if sense.pos == "ADJ:num"), None)
    if word.source == "number" and (numeral or word.word in ("un", "une", "zéro")):
        return word._replace(pos="ADJ:num")
    if word.word.endswith(("ième", "ièmes")):
        return word._replace(pos="ADJ", morph="Number=Plur" if word.word.endswith("s") else "Number=Sing")
    sense = next((sense for sense in senses if sense.pos == word.pos), None)
    nominal = features(sense.inflection.partition(";")[0]) if sense else ()
    return word._replace(morph="|".join(sorted(nominal)))


def tag(line: Line, tagger: "Tagger") -> None:
    items: list[Item] = [line.table.keys[number] for number in line.ids.tolist()]
    sentences = list(line.sentences(_LONGEST_SENTENCE))
    tokens = [_tokens(item) for item in items]
    texts = [[token for position in sentence for token in tokens[position]] for sentence in sentences]
    for sentence, tags in zip(sentences, tagger.tag(texts, readings=False), strict=True):
        index = 0
        for position in sentence:
            item = items[position]
            if _is_written_out(item):
                word, found = item.words[0], tags[index]
                # The tag must agree with the phones that a homograph was given, and no word is punctuation.
                fits = found.pos != "PUNCT" and (
                    not homographs.is_homograph(word.word)
                    or lexicon().phones(word.word, found.pos) == lexicon().phones(word.word, word.pos)
                )
                if fits:
                    items[position] = item.ending_in(word._replace(pos=found.pos, morph=_morphology(found.morph)))
            elif item.words:
                items[position] = item._replace(words=tuple(map(_from_lexicon, item.words)))
            index += len(tokens[position])
    line.put(np.arange(len(items)), items)
