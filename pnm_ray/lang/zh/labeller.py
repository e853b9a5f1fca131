"""Mandarin's labeller."""

import numpy as np

from pnm_ray.lang.cjk.han import HanLabeller, Syllables, word_bounds
from pnm_ray.lang.cjk.language import UnspacedLanguage
from pnm_ray.lang.cjk.spoken_text import FREE, SpokenText
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.zh.pinyin import PinyinReader
from pnm_ray.lang.zh.sandhi import spoken_tones
from pnm_ray.lang.zh.syllables import TONES, toneless_phones, with_erhua, with_tone
from pnm_ray.lexicon.shipped import load_arrays
from pnm_ray.text.tables import pairs


class MandarinLabeller(HanLabeller):
    english_phones = pairs(
        """AA=a; AE=ɛ; AH=a; AO=ɔ; AW=a u̯; AY=a i̯; EH=ɛ; ER=ɤ ɻ; EY=e i̯; IH=i; IY=i; O=ɔ; OW=o u̯; OY=ɔ i̯; UH=u; UW=u;
        B=p; CH=ʈ͡ʂʰ; D=t; DH=t͡s; F=f; G=k; HH=x; JH=ʈ͡ʂ; K=kʰ; L=l; M=m; N=n; NG=ŋ; P=pʰ; R=ʐ; S=s; SH=ʂ; T=tʰ; TH=s;
        V=w; W=w; Y=j; Z=t͡s; ZH=ʐ"""
    )
    tidy = staticmethod(with_erhua)

    def __init__(self, language: UnspacedLanguage, options: LabelOptions) -> None:
        super().__init__(language, options)
        self._reader = PinyinReader(load_arrays(language.data / "mandarin.npz"), list(self.own))
        # After the empty one, the syllables come in fives: one for each tone.
        names = self._reader.syllables
        toneless = [toneless_phones(name[:-1]) or "" for name in names[1 :: len(TONES)]]
        self.syllable_names = [name + " " for name in names]
        self.syllable_phones = ["", *[with_tone(phones, tone) + " " for phones in toneless for tone in TONES]]
        self._tones = np.array([int(name[-1:] or 0) for name in names], np.int16)

    def syllables(self, text: SpokenText) -> Syllables:
        cut, cited, is_chosen = self._reader.read(text.codes)
        bounds = word_bounds(text, cut, cited)
        # The suffix 儿 is no word.
        starts = bounds[:-1]
        is_suffix = (cited[starts] == self._reader.suffix) & (cited[starts - 1] > 0) & (text.breaks[starts] == FREE)
        bounds = np.delete(bounds, np.flatnonzero(is_suffix))
        tones = self._tones[cited]
        spoken = cited - tones + spoken_tones(cut.folded, tones, self._reader.light(cut), bounds)
        return Syllables(bounds, cited, spoken, is_chosen)
