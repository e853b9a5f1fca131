"""What a sentence does to its words: homographs, liaison, and the tags that `--words` shows."""

from typing import TYPE_CHECKING

import numpy as np

from pnm_ray.lang.fr import homographs
from pnm_ray.lang.fr.annotate import features
from pnm_ray.lang.fr.items import Item, Spoken
from pnm_ray.lang.fr.lexicon import lexicon
from pnm_ray.lang.fr.liaison import LOOK_BACK, NAMED_AFTER, NAMED_BEFORE, can_link, depends_on_next, takes_liaison
from pnm_ray.lang.fr.line import Line
from pnm_ray.lang.readings import DICTIONARY

if TYPE_CHECKING:
    from collections.abc import Callable

    from pnm_ray.kit.tagger import Tagger

# How many tokens on each side of a homograph the model reads.
_REACH = 6
# How many tokens before it the rules look for its subject.
_CLAUSE = 10
_LONGEST_SENTENCE = 100
# There are some hundreds of these, from closed lists of words and tags.
_LABELS: dict[object, int] = {}


def _are_homographs(items: list[Item]) -> list[bool]:
    return [
        len(item.words) == 1
        and item.words[0].source == DICTIONARY
        and homographs.is_homograph(item.words[0].word)
        and item.written not in lexicon().names
        for item in items
    ]


def _est_flags(items: list[Item]) -> list[tuple[bool, bool]]:
    return [(word == "est", word in homographs.BEFORE_EAST) for word in map(Item.last_word, items)]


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
    # "Est" is most of them, and is the verb unless one of a few words stands before it.
    flags = line.described(line.window(positions, 1, 0), _est_flags, 2)
    positions = positions[(flags[:, 1, 0] == 0) | (flags[:, 0, 1] == 1)]
    found: dict[int, Item] = {}
    doubtful: dict[int, list[Item]] = {}
    for position, ids in zip(positions.tolist(), line.window(positions, _CLAUSE, _REACH).tolist(), strict=True):
        before = [items[number].last_word() for number in ids[:_CLAUSE]]
        window = [items[number] for number in ids[_CLAUSE - _REACH :]]
        item = window[_REACH]
        word = item.words[0]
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


def _label(value: object) -> int:
    return _LABELS.setdefault(value, len(_LABELS))


def _neighbour_kinds(items: list[Item]) -> list[tuple[int, int, int]]:
    """A number for all that `connect` can tell of each item: before a word, after it, and after the next."""
    kinds = []
    for item in items:
        last, following = item.last_word(), item.as_following("")
        named = item.first_word() if item.first_word() in NAMED_AFTER else ""
        after = following.after if following.after in NAMED_AFTER or not following.after else "?"
        sound = following.phones and (takes_liaison(following.word, following.phones), following.word[0] == "-")
        kinds.append(
            (_label(last in NAMED_BEFORE and last), _label((named, sound, following.pos, after)), _label(named))
        )
    return kinds


def link(line: Line) -> None:
    """Most words that may link stand in one of a few surroundings, and each of those is judged once."""
    items: list[Item] = line.table.keys
    gives, takes, hyphenated, changes = line.values(_link_flags).T
    changes[:-1] |= (gives[:-1] | hyphenated[1:]) & takes[1:]
    positions = np.flatnonzero(changes)
    if not positions.size:
        return
    windows = line.window(positions, LOOK_BACK, 2)
    near = windows[:, LOOK_BACK - 1 :]
    kinds = line.described(near, _neighbour_kinds, 3)
    surroundings = near[:, 1].astype(np.int64) << 36 | kinds[:, 0, 0] << 24 | kinds[:, 2, 1] << 12 | kinds[:, 3, 2]
    # "Plus" depends on more of its clause.
    far_sighted = line.described(near[:, 1], _are_plus, 1)[:, 0] == 1
    surroundings[far_sighted] = -1 - np.flatnonzero(far_sighted)
    _, examples, cases = np.unique(surroundings, return_index=True, return_inverse=True)
    linked = [_linked([items[number] for number in ids]) for ids in windows[examples].tolist()]
    line.ids[positions] = line.table.ids(linked)[cases]


def _are_plus(items: list[Item]) -> list[bool]:
    return [item.last_word() == "plus" for item in items]


def _linked(window: list[Item]) -> Item:
    *earlier, item, following, after = window
    if not item.words:
        return item
    before = [other.last_word() for other in earlier] + [word.word for word in item.words[:-1]]
    word = item.words[-1].followed_by(before, following.as_following(after.first_word()))
    return item if word is item.words[-1] else item.ending_in(word)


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
