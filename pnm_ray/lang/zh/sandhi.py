"""The tones that Mandarin syllables take beside one another."""

import numpy as np

from pnm_ray.lang.cjk.keys import code_points

NEUTRAL = 5
_DIGITS = code_points("〇零一二三四五六七八九")
# 一 keeps its first tone after these, and before those that make it an ordinal or a name.
_BEFORE_PLAIN_ONE = np.append(_DIGITS, code_points("第初十点期周之"))
_AFTER_PLAIN_ONE = np.append(_DIGITS, code_points("十月号日楼"))


def spoken_tones(characters: np.ndarray, tones: np.ndarray, light: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Each character's tone in speech. `tones` is 0 where there is no syllable, as at the closing newline."""
    ends_word = np.zeros(len(tones), bool)
    ends_word[bounds[1:] - 1] = True
    spoken = np.where(light & (tones > 0), NEUTRAL, tones)

    at = np.flatnonzero((characters == ord("不")) & (spoken == 4))
    spoken[at[tones[at + 1] == 4]] = 2
    spoken[at[_between_twins(characters, tones, at) & (characters[at - 2] != ord("不"))]] = NEUTRAL

    at = np.flatnonzero((characters == ord("一")) & (spoken == 1))
    closes_longer_word = ends_word[at] & ~ends_word[at - 1]
    is_plain = np.isin(characters[at - 1], _BEFORE_PLAIN_ONE) | np.isin(characters[at + 1], _AFTER_PLAIN_ONE)
    # In 一点五, 点 is the decimal point.
    is_plain |= (characters[at + 1] == ord("点")) & np.isin(characters.take(at + 2, mode="clip"), _DIGITS)
    at = at[~closes_longer_word & ~is_plain & (tones[at + 1] > 0)]
    spoken[at] = np.where(tones[at + 1] >= 4, 2, 4)
    spoken[at[_between_twins(characters, tones, at) & (characters[at - 2] != ord("一"))]] = NEUTRAL

    # A third tone rises before another: first inside words, then between them.
    for is_joint in (~ends_word[:-1], ends_word[:-1]):
        spoken[:-1][(spoken[:-1] == 3) & (spoken[1:] == 3) & is_joint] = 2
    return spoken


def _between_twins(characters: np.ndarray, tones: np.ndarray, at: np.ndarray) -> np.ndarray:
    """As in 是不是 and 看一看."""
    return (characters[at - 1] == characters[at + 1]) & (tones[at - 1] > 0)
