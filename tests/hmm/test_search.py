"""The compiled search, on made-up costs whose answer is known."""

import functools
import itertools

import numpy as np
import pytest

from pnm_ray.alignment.hmm import boundaries, viterbi
from pnm_ray.alignment.hmm.anchors import find_band
from pnm_ray.alignment.hmm.graph import build_graph
from pnm_ray.alignment.hmm.search import edges_of, search
from pnm_ray.alignment.hmm.states import FILLER, FIRST_PHONE, NAT, PAUSE, to_costs
from pnm_ray.alignment.hmm.viterbi import Band, Penalties, best_path

PHONES, CLASSES = 40, 121
DH, AH, IY, EH, N, D, S = range(7)


def states_of(phones):
    return [FIRST_PHONE + 3 * phone + part for phone in phones for part in range(3)]


def costs_of(classes):
    log_probabilities = np.full((len(classes), CLASSES), -8.0, np.float32)
    log_probabilities[np.arange(len(classes)), np.maximum(classes, PAUSE) - PAUSE] = 0
    return to_costs(log_probabilities)


def random_words(rng, count):
    return [(tuple(rng.choice(PHONES, rng.integers(2, 7))),) for _ in range(count)]


def said(words):
    return np.repeat(states_of(phone for variants in words for phone in variants[0]), 2)


def cheapest_by_recursion(costs, words, penalties):
    @functools.cache
    def through(frame, chain, word, skipping=False):
        if chain:
            if frame == len(costs):
                return np.inf, ()
            cost, path = min(through(frame + 1, chain, word), through(frame + 1, chain[1:], word))
            return cost + int(costs[frame, chain[0]]), (chain[0], *path)
        if frame == len(costs) and word == len(words):
            return 0, ()
        ways = [(penalties.pause, (PAUSE,) * 4, word), (penalties.filler, (FILLER,), word)]
        for number, variant in enumerate(words[word] if word < len(words) else ()):
            ways.append((penalties.variant * bool(number), tuple(states_of(variant)), word + 1))
            ways.append(
                (penalties.skip * (not skipping) + penalties.skipped_phone * len(words[word][0]), (), word + 1, True)
            )
        return min((entry + through(frame, *way)[0], through(frame, *way)[1]) for entry, *way in ways)

    return through(0, (), 0)


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("cells", [1 << 20, 150])
def test_the_path_is_the_cheapest_however_little_memory_it_has(seed, cells, monkeypatch):
    monkeypatch.setattr(viterbi, "_MAX_CELLS", cells)
    rng = np.random.default_rng(seed)
    words = [tuple(tuple(rng.choice(PHONES, rng.integers(1, 3))) for _ in range(2)) for _ in range(4)]
    costs = rng.integers(0, 1 << 20, (rng.integers(5, 36), CLASSES + 1))
    penalties = Penalties(*rng.integers(0, 1 << 20, 5).tolist())
    graph, band = build_graph(words), Band(np.zeros(len(costs), int), np.full(len(costs), 4))
    path = best_path(costs, graph, band, penalties)
    assert (path.cost, tuple(graph.classes[path.states])) == cheapest_by_recursion(costs, words, penalties)


def test_boundaries_are_the_mean_over_every_path():
    costs = np.random.default_rng(0).integers(0, 255, (9, CLASSES + 1), np.uint8)
    classes, total, sums = np.arange(1, 5, dtype=np.uint8), 0, np.zeros(5)
    for visited in map(np.array, itertools.combinations_with_replacement(range(4), 9)):
        moves = np.diff(visited, prepend=-1, append=4)
        if moves.max() <= 2:
            paid = costs[range(9), classes[visited]].sum(dtype=float) / NAT
            weight = np.exp(-paid * boundaries._FRAME_WEIGHT) * boundaries._JUMP_WEIGHT ** (moves == 2).sum()
            total, sums = total + weight, sums + weight * np.searchsorted(visited, range(5))
    assert boundaries.refine(costs, classes, np.array([0, 2, 4, 6])) == pytest.approx(sums / total)


def test_the_variant_and_the_pause_that_were_said_are_chosen():
    words = [((DH, AH), (DH, IY)), ((EH, N, D),)]
    classes = np.repeat([*states_of([DH, IY]), PAUSE, *states_of([EH, N, D])], [4] * 6 + [20] + [4] * 9)
    visits = search(costs_of(classes), build_graph(words))
    assert np.repeat(visits.classes, np.diff(visits.frames)).tolist() == classes.tolist()
    assert edges_of(costs_of(classes), visits) == pytest.approx(visits.frames, abs=0.3)


def test_no_word_swallows_a_held_note_that_sounds_like_it():
    words = [((S, IY),)]
    visits = search(costs_of(np.r_[said(words), [states_of([IY])[2]] * 6000]), build_graph(words))
    assert np.diff(visits.frames)[visits.spoken()].sum() < 100


def test_a_teaser_from_later_in_the_text_does_not_lead_the_search_astray():
    words = random_words(np.random.default_rng(0), 1000)
    teaser = said(words[700:780])
    visits = search(costs_of(np.r_[teaser, said(words)]), build_graph(words))
    assert visits.classes[0] == FILLER and visits.frames[1] == len(teaser)
    assert visits.classes[1:].tolist() == said(words)[::2].tolist()


@pytest.mark.parametrize("audio", ["right", "wrong", "silent"])
def test_the_band_does_not_grow_with_the_recording(audio):
    rng, widths = np.random.default_rng(0), []
    for count in (1500, 6000):
        words = random_words(rng, count)
        classes = said(words if audio == "right" else random_words(rng, count)) * (audio != "silent")
        band = find_band(costs_of(classes), build_graph(words))
        assert band.first[0] == 0 and band.last[-1] == count and (band.first[1:] <= band.last[:-1]).all()
        widths.append((band.last - band.first).mean())
    assert widths[1] < 2 * widths[0]
