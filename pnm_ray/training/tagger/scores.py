"""The kit's measures. Each is a share from 0 to 1; one with nothing to count is left out."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pnm_ray.evaluation.edits import edit_distances, error_rate
from pnm_ray.kit.records import MORPH_FEATURES, PUNCTUATION, Direction, Symbols, Token
from pnm_ray.kit.vocabulary import key_of
from pnm_ray.phones import NO_LIAISON

Scores = dict[str, float]
# A treebank's token, and what was made of it.
Judged = tuple[Token, Token]


def _share(verdicts: Iterable[bool]) -> float:
    counts = Counter(verdicts)
    return counts[True] / counts.total()


def reading_scores(right: Sequence[Sequence[Symbols]], found: Sequence[Symbols], direction: Direction) -> Scores:
    """Each word is held to the nearest of its `right` readings."""
    if not found:
        return {}
    nearest = [
        own if own in known else known[int(edit_distances(known, [own] * len(known)).argmin())]
        for known, own in zip(right, found, strict=True)
    ]
    return {
        "words": len(found),
        "word accuracy": _share(one == other for one, other in zip(nearest, found, strict=True)),
        "PER" if direction == "g2p" else "CER": error_rate(nearest, found),
    }


def sentence_reading_scores(judged: Iterable[Judged], direction: Direction) -> Scores:
    """Over the words whose phones are known."""

    def read(token: Token) -> Symbols:
        return token.phones if direction == "g2p" else tuple(key_of(token.form))

    known = [(gold, own) for gold, own in judged if gold.phones]
    return reading_scores([[read(gold)] for gold, _ in known], [read(own) for _, own in known], direction)


def tag_scores(judged: Iterable[Judged]) -> Scores:
    """Over words, without punctuation. To have no value for a feature is an answer like any other."""
    words = [(gold, own) for gold, own in judged if gold.pos not in ("", PUNCTUATION)]
    if not any(own.pos for _, own in words):
        return {}
    scores = {"POS": _share(gold.pos == own.pos for gold, own in words)}
    for name in MORPH_FEATURES:
        scores[name] = _share(gold.morph.get(name) == own.morph.get(name) for gold, own in words)
    return scores | _liaison_scores([(gold.liaison, own.liaison) for gold, own in words if gold.liaison])


def _liaison_scores(sites: list[tuple[str, str | None]]) -> Scores:
    """F1 over all the liaisons, and its mean over the consonants that occur."""
    wanted = Counter(gold for gold, _ in sites if gold != NO_LIAISON)
    if not wanted or all(own is None for _, own in sites):
        return {}
    made = Counter(own for _, own in sites if own not in (None, NO_LIAISON))
    hits = Counter(gold for gold, own in sites if gold == own != NO_LIAISON)
    each = [2 * hits[kind] / (wanted[kind] + made[kind]) for kind in wanted]
    return {"liaison F1": 2 * hits.total() / (wanted.total() + made.total()), "liaison macro F1": sum(each) / len(each)}
