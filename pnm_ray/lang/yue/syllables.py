"""Jyutping syllables as phones."""

import re

from pnm_ray.text.tables import pairs

_TONES = pairs("1=˥; 2=˧˥; 3=˧; 4=˨˩; 5=˩˧; 6=˨")
_INITIALS = pairs(
    "b=p; p=pʰ; m=m; f=f; d=t; t=tʰ; n=n; l=l; g=k; k=kʰ; ng=ŋ; h=h; gw=kʷ; kw=kʷʰ; w=w; z=t͡s; c=t͡sʰ; s=s; j=j"
)
_NUCLEI = pairs("aa=aː; a=ɐ; e=ɛː; i=iː; o=ɔː; u=uː; oe=œː; eo=ɵ; yu=yː; m=m̩; ng=ŋ̍")
# The finals whose vowel is not the usual one.
_SHORT_NUCLEI = pairs("ei=e; ing=ɪ; ik=ɪ; ou=o; ung=ʊ; uk=ʊ")
_CODAS = pairs("i=i̯; u=u̯; m=m; n=n; ng=ŋ; p=p̚; t=t̚; k=k̚")
_SYLLABLE = re.compile(f"({'|'.join(_INITIALS)})?({'|'.join(_NUCLEI)})({'|'.join(_CODAS)})?([1-6])")

PHONES = list(dict.fromkeys([*_NUCLEI.values(), *_SHORT_NUCLEI.values(), "y̯", *_CODAS.values(), *_INITIALS.values()]))


def syllable_phones(syllable: str) -> list[str]:
    """No phones if it is not Jyutping."""
    match = _SYLLABLE.fullmatch(syllable)
    if not match:
        return []
    initial, nucleus, coda, tone = match.groups("")
    vowel = _SHORT_NUCLEI.get(nucleus + coda, _NUCLEI[nucleus]) + _TONES[tone]
    ending = "y̯" if coda == "i" and nucleus in ("eo", "oe") else _CODAS.get(coda, "")
    return [phone for phone in (_INITIALS.get(initial), vowel, ending) if phone]


def jyutping_phones(reading: str) -> list[str]:
    return [phone for syllable in reading.split() for phone in syllable_phones(syllable)]


def spaced_jyutping(written: str) -> str:
    """Jyutping as `reading` has it, or "" if it is not Jyutping."""
    syllables = re.findall(r"[^\s\d]+\d?|\d", written.lower())
    return " ".join(syllables) if all(map(syllable_phones, syllables)) else ""
