"""Where and how a phone is made, roughly, from its IPA. A decoder mostly mistakes a phone for a like one."""

import unicodedata
from typing import NamedTuple

from pnm_ray.ipa import is_vowel

_PLACES = {
    "lips": "pbmwɸβɥʍ", "teeth": "fvʋɱ", "tongue": "θð", "ridge": "tdnszlɾrɬɫ", "palate": "ʃʒɕʑʂʐjɲʎcɟçʝʈɖɳɭ",
    "velum": "kɡgŋxɣɰ", "throat": "hɦʔʁχʀqɴ", "curled": "ɹɻɝɚɽ", "front": "iɪeɛæyʏøœ", "middle": "ʌəɐaɑɨʉɜɘɵ",
    "back": "uʊoɔɒɯɤ",
}  # fmt: skip
# For a vowel, its height.
_MANNERS = {
    "stop": "pbtdkɡgcɟqʔʈɖ", "hiss": "szʃʒɕʑʂʐ", "breath": "fvθðhɦɸβxɣχʁçʝɬʍ", "nasal": "mnŋɲɱɳɴ",
    "glide": "wjɥɹɻlɫʎɭɾrʀɽʋɰ", "high": "iɪuʊyʏɨʉɯ", "mid": "eɛʌəɝɚoɔøœɜɘɵɤ", "low": "æaɑɐɒ",
}  # fmt: skip
_VOICELESS = "ptkcqʈʔfθsʃɕʂxχhçɸɬʍ"


class Articulation(NamedTuple):
    kind: str
    place: str
    manner: str
    is_voiceless: bool = False


NOTHING, BOUNDARY = Articulation("none", "none", "none"), Articulation("pause", "pause", "pause")


def articulation(phone: str) -> Articulation:
    letters = [letter for letter in unicodedata.normalize("NFD", phone) if unicodedata.category(letter) in ("Ll", "Lo")]
    vowel = is_vowel(phone)
    # A diphthong goes by how it begins, and an affricate by how it ends.
    letter = letters[0 if vowel else -1] if letters else "?"
    place, manner = (next((name for name in table if letter in table[name]), letter) for table in (_PLACES, _MANNERS))
    return Articulation("vowel" if vowel else "consonant", place, manner, letter in _VOICELESS)
