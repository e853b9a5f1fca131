"""Spanish spelling, which says everything: the phones and the stress."""

from pnm_ray.text.rewrites import Rewrites

_VOWEL = "[aeiouáéíóú]"
_NO_VOWEL = "[^aeiouáéíóú#]"

# Later in the word comes a spelling that no Spanish word has.
_IS_FOREIGN = "(?=[^#]*?(?:[kw]|[stp]h|[^aeiouáéíóú]y#|(?:[bcfgmpt]|ll|[^aeiouáéíóú]d|ch)s?#|bb|ff|gg|pp|ss|tt|zz))"
_LOANS = [
    (f"#j{_IS_FOREIGN}", "#Y"),
    (f"#h(?![ií]|ue|ua|áb){_IS_FOREIGN}", "#j"),
    (f"oo(?:{_IS_FOREIGN}|(?=gl))", "u"),
    (f"e[ea]{_IS_FOREIGN}", "i"),
    (f"oa{_IS_FOREIGN}", "o"),
    (f"ll{_IS_FOREIGN}", "l"),
    ("ight", "ait"),
    ("byte", "bait"),
    ("ware#", "wer#"),
    ("ette#", "et#"),
    ("gge", "gue"),
    ("cy", "zy"),
    ("ç", "z"),
]
# Capitals stand for phones whose letter is still to be rewritten, and I and U for the end of a diphthong.
_CONSONANTS = [
    ("#p(?=[snt])|#m(?=n)", "#"),
    ("x(?<=m[eé]x)(?=ic)|x(?<=#oax)", "j"),
    ("#x", "#s"),
    ("#s(?=[bcdfgklmnpqrtv])(?!c[eiéí])", "#es"),
    ("ing(?=s?#)", "in"),
    ("t?ch|tx", "C"),
    ("ph", "f"),
    (r"([bdfgkmptz])\1", r"\1"),
    ("sh(?<!desh)(?<!transh)(?<!trash)", "S"),
    ("ll(?=#)", "l"),
    ("ll", "Y"),
    ("x(?=c[eiéí])", "Gs"),
    ("c(?=[eiéí])", "z"),
    ("qu(?=[eiéí])|ck|[cq]", "k"),
    ("g(?=[eiéí])", "J"),
    ("gu(?=[eiéí])", "G"),
    ("j", "J"),
    ("x", "Gs"),
    ("ü", "u"),
    ("b?v", "b"),
    ("r(?<=[#lnsz]r)r?|rr|r(?<=subr)(?<!nsubr)|r(?<=abr)(?=og)", "R"),
    ("n(?=[bpm])", "m"),
    ("k(?=[tzsndmfbpS])", "G"),
    ("p(?=[tzsnk])", "b"),
    ("t(?=[mnbfkpdgJ])", "d"),
]
_VOWELS = [
    # The y of rey ends the word as a consonant does, so that the stress falls on the last syllable.
    ("y(?<=[aeoáéó]y)(?=#)|y(?<=uy)(?=#)", "I"),
    (f"y(?={_VOWEL})", "Y"),
    ("y", "i"),
    ("hi(?<=#hi)(?=[aeoáéó])|hi(?<=[sn]hi)(?=[eé])|i(?<=#i)(?=[aeoáéó])", "Y"),
    (f"u(?={_VOWEL})", "w"),
    ("i(?=[aeouáéóú])", "j"),
    ("i(?<=[aeoáéó]i)", "I"),
    ("u(?<=[aeoáéó]u)", "U"),
    ("h", ""),
]
_STRESS = [
    (f"#[^áéíóú#]*(?=[aeiou]{_NO_VOWEL}*[aeiou][ns]?#)", r"\g<0>ˈ"),
    (f"#[^áéíóúˈ#]*(?=[aeiou]{_NO_VOWEL}*#)", r"\g<0>ˈ"),
    # An adverb keeps its adjective's written accent, but its main stress is on the ending.
    *((f"{accented}(?=[^#]*mente#)", plain) for accented, plain in zip("áéíóú", "aeiou", strict=True)),
    ("mente#", "mˈente#"),
]
_PHONES = {letter: letter for letter in "abdefijklmnopstuwˈ"}
_PHONES |= {accented: f"ˈ{plain}" for accented, plain in zip("áéíóú", "aeiou", strict=True)}
_PHONES |= {
    "C": "t͡ʃ",
    "S": "ʃ",
    "Y": "ʝ",
    "G": "ɡ",
    "g": "ɡ",
    "J": "x",
    "R": "r",
    "r": "ɾ",
    "ñ": "ɲ",
    "I": "i",
    "U": "u",
}


def spelling_rules(seseo: bool) -> Rewrites:
    """With `seseo`, as in Latin America, z is read as s."""
    sibilants = [("z", "s"), ("ss+", "s")] if seseo else [("ss+", "s")]
    return Rewrites([*_LOANS, *_CONSONANTS, *sibilants, *_VOWELS, *_STRESS], _PHONES | {"z": "θ"})
