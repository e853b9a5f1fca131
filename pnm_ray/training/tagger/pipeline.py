"""What `pnm label` and `pnm decode` make of a treebank's sentences, token by token, for `pnm kit evaluate`."""

from collections.abc import Sequence

import pyarrow as pa
from rapidfuzz.distance import Levenshtein

from pnm_ray.decoding.decoder import TextDecoder
from pnm_ray.decoding.task import DecodeTask
from pnm_ray.kit.records import PUNCTUATION, Direction, Sentence, Token
from pnm_ray.lang.base import Language
from pnm_ray.lang.options import LabelOptions
from pnm_ray.phones import NO_LIAISON
from pnm_ray.search.frames import Heard
from pnm_ray.text.tokens import typewritten

_NOTHING = Token("", "")
# How far past the last token the next one may begin: spaces, or the -t- of a-t-il.
_MAX_GAP = 6


def has_pipeline(language: Language) -> bool:
    """Whether its labeller tags words in context."""
    return {"pos", "morph", "liaison"} <= set(language.word_fields)


def pipeline(language: Language, sentences: Sequence[Sentence], direction: Direction, model: str) -> list[list[Token]]:
    """A token for each of the treebank's. Both directions start from the sentence's text, not from its tokens."""
    language = language.with_tagger(model) if direction == "g2p" else language
    texts = pa.array([sentence.text for sentence in sentences], pa.string())
    rows = language.labeller(LabelOptions(words=True))(texts).to_pylist()
    if direction == "g2p":
        return [
            [
                _labelled(token, [row["words"][index] for index in found])
                for token, found in _matched(language, sentence, row)
            ]
            for sentence, row in zip(sentences, rows, strict=True)
        ]
    decoding, reader = language.decoding(), language.phone_reader
    decoding.p2g = model
    decoder = TextDecoder(DecodeTask(language=language.tag), language, decoding)
    found = decoder.decode([[Heard.of_phones(reader.read(row["phonemes"] or ""), reader.boundary)] for row in rows])
    readings = [[] if isinstance(reading, Exception) else reading.words for reading in found]
    return [_decoded(language, *found) for found in zip(sentences, rows, readings, strict=True)]


def _matched(language: Language, sentence: Sentence, row: dict) -> list[tuple[Token, list[int]]]:
    """Each token, with the indices of the labeller's words that were read from its characters."""
    text, cursor, matched = typewritten(sentence.text), 0, []
    for token in sentence.tokens:
        form = typewritten(token.form).removeprefix("-") or "-"
        start = text.find(form, cursor, cursor + _MAX_GAP + len(form))
        start = text.find(form, cursor) if start < 0 else start
        cursor = start + len(form) if start >= 0 else cursor
        overlapping = [
            at for at, word in enumerate(row["words"]) if word["start"] < cursor and word["end"] > start >= 0
        ]
        # "20 euros" is read as a whole, and the treebank has two tokens for it.
        same = [at for at in overlapping if row["words"][at]["word"] == language.spelling(form)]
        matched.append((token, same[:1], [] if token.pos == PUNCTUATION else overlapping))
    taken = {at for _, same, _ in matched for at in same}
    return [(token, same or [at for at in overlapping if at not in taken]) for token, same, overlapping in matched]


def _labelled(token: Token, words: list[dict]) -> Token:
    if not words:
        return Token(token.form, PUNCTUATION, liaison=NO_LIAISON) if token.pos == PUNCTUATION else _NOTHING
    last = words[-1]
    phones = " ".join(word["phones"] for word in words).split()
    morph = dict(feature.split("=") for feature in last["morph"].split("|") if feature)
    return Token(
        token.form, last["pos"], tuple(phones[: -1 if last["liaison"] != NO_LIAISON else None]), morph, last["liaison"]
    )


def _decoded(language: Language, sentence: Sentence, row: dict, words: Sequence[str]) -> list[Token]:
    said = [word["word"] for word in row["words"]]
    written = [word.lstrip("-") for word in words]
    if len(written) != len(said):
        places: dict[int, int] = {}
        for edit in Levenshtein.opcodes(said, written):
            places.update(zip(range(edit.src_start, edit.src_end), range(edit.dest_start, edit.dest_end), strict=False))
        written = [written[places[at]] if at in places else "" for at in range(len(said))]
    tokens = []
    for token, found in _matched(language, sentence, row):
        form = "".join(written[at] for at in found)
        # Whether a pronoun is hyphenated is not its spelling, and phones don't tell œ from oe.
        same = form == language.spelling(token.form).removeprefix("-")
        tokens.append(Token(token.form if same else form, "") if form else _NOTHING)
    return tokens
