"""Pinyin syllables as phones."""

import re
import unicodedata

from pnm_ray.text.tables import pairs

# By tone number. The fifth is the neutral one.
TONES = {"1": "˥", "2": "˧˥", "3": "˨˩˦", "4": "˥˩", "5": ""}
_INITIALS = pairs(
    """b=p; p=pʰ; m=m; f=f; d=t; t=tʰ; n=n; l=l; g=k; k=kʰ; h=x; j=t͡ɕ; q=t͡ɕʰ; x=ɕ; zh=ʈ͡ʂ; ch=ʈ͡ʂʰ; sh=ʂ; r=ʐ; z=t͡s;
    c=t͡sʰ; s=s"""
)
# A star follows the phone that bears the tone.
_FINALS = pairs(
    """a=a*; o=ɔ*; e=ɤ*; ai=a* i̯; ei=e* i̯; ao=a* u̯; ou=o* u̯; an=a* n; en=ə* n; ang=a* ŋ; eng=ɤ* ŋ; ong=ʊ* ŋ; er=ɤ* ɻ;
    i=i*; ia=j a*; io=j ɔ*; ie=j ɛ*; iao=j a* u̯; iu=j o* u̯; ian=j ɛ* n; in=i* n; iang=j a* ŋ; ing=i* ŋ; iong=j ʊ* ŋ;
    u=u*; ua=w a*; uo=w ɔ*; uai=w a* i̯; ui=w e* i̯; uan=w a* n; un=w ə* n; uang=w a* ŋ; ueng=w ɤ* ŋ; uong=w ʊ* ŋ;
    v=y*; ve=ɥ ɛ*; van=ɥ ɛ* n; vn=y* n"""
)
_WHOLE_SYLLABLES = pairs("r=ɻ; m=m̩*; n=n̩*; ng=n̩*; hm=x m̩*; hng=x n̩*")
# Pinyin's spelling conventions, undone in this order.
_RESPELLINGS = [
    tuple(rule.split(">"))
    for rule in "^yu>v ^yi?>i ^wu?>u ^iou>iu ^uei>ui ^uen$>un (?<=[jqx])u>v (?<=[ln])ue>ve (?<=[bpmf])o$>uo".split()
]
_TONE_MARKS = {"\u0304": "1", "\u0301": "2", "\u030c": "3", "\u0300": "4"}

PHONES = """a ɛ e ə ɤ i o ɔ u ʊ y z̩ ʐ̩ m̩ n̩ j w ɥ i̯ u̯ ɻ p pʰ t tʰ k kʰ t͡s t͡sʰ ʈ͡ʂ ʈ͡ʂʰ t͡ɕ t͡ɕʰ f s ʂ ʐ ɕ x m n ŋ l""".split()


def toneless_phones(syllable: str) -> str | None:
    """The phones of a syllable without its tone number, with a star for the tone. None if it is not pinyin."""
    if syllable in _WHOLE_SYLLABLES:
        return _WHOLE_SYLLABLES[syllable]
    for pattern, replacement in _RESPELLINGS:
        syllable = re.sub(pattern, replacement, syllable)
    initial = next((start for start in (syllable[:2], syllable[:1]) if start in _INITIALS), "")
    final = syllable[len(initial) :]
    if final == "i" and initial[:1] in ("z", "c", "s", "r"):
        return f"{_INITIALS[initial]} {'z̩' if initial in ('z', 'c', 's') else 'ʐ̩'}*"
    return f"{_INITIALS.get(initial, '')} {_FINALS[final]}".lstrip() if final in _FINALS else None


def with_tone(phones: str, tone: str) -> str:
    toned = phones.replace("*", TONES[tone])
    return toned.replace("ɤ", "ə") if tone == "5" and toned.endswith("ɤ") else toned


def numbered_pinyin(written: str) -> str:
    """Pinyin with tone numbers or marks as `reading` has it, or "" if it is not pinyin."""
    letters = unicodedata.normalize("NFD", written.lower()).replace("u\u0308", "v").replace("u:", "v")
    syllables, has_tones = [], False
    for syllable in re.findall(r"[^\s\d'-]+\d?|\d", letters):
        tones = [_TONE_MARKS.get(c, c) for c in syllable if c in _TONE_MARKS or c.isdigit()]
        bare, tone = re.sub(f"[\\d{''.join(_TONE_MARKS)}]", "", syllable), "".join(tones).replace("0", "5") or "5"
        if tone not in TONES or not toneless_phones(bare):
            return ""
        syllables.append(bare + tone)
        has_tones |= bool(tones)
    return " ".join(syllables) if has_tones else ""


def with_erhua(phones: str) -> str:
    """The suffix 儿 takes the place of a final n or i."""
    return phones.replace(" n ɻ", " ɻ").replace(" i̯ ɻ", " ɻ") if "ɻ" in phones else phones
