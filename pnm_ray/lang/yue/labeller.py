"""Cantonese's labeller."""

from pnm_ray.lang.cjk.han import HanLabeller, Syllables, word_bounds
from pnm_ray.lang.cjk.language import UnspacedLanguage
from pnm_ray.lang.cjk.spoken_text import SpokenText
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.yue.jyutping import JyutpingReader
from pnm_ray.lang.yue.syllables import jyutping_phones
from pnm_ray.lexicon.shipped import load_arrays
from pnm_ray.text.tables import pairs


class CantoneseLabeller(HanLabeller):
    english_phones = pairs(
        """AA=aː; AE=ɛː; AH=ɐ; AO=ɔː; AW=aː u̯; AY=aː i̯; EH=ɛː; ER=œː; EY=e i̯; IH=ɪ; IY=iː; O=ɔː; OW=o u̯; OY=ɔː i̯; UH=ʊ;
        UW=uː; B=p; CH=t͡sʰ; D=t; DH=t; F=f; G=k; HH=h; JH=t͡s; K=kʰ; L=l; M=m; N=n; NG=ŋ; P=pʰ; R=w; S=s; SH=s; T=tʰ;
        TH=f; V=w; W=w; Y=j; Z=s; ZH=s"""
    )

    def __init__(self, language: UnspacedLanguage, options: LabelOptions) -> None:
        super().__init__(language, options)
        self._reader = JyutpingReader(load_arrays(language.data / "cantonese.npz"), list(self.own))
        self.syllable_names, self.syllable_phones = [""], [""]

    def syllables(self, text: SpokenText) -> Syllables:
        cut, syllables, is_chosen = self._reader.read(text.codes)
        for name in self._reader.syllables.keys[len(self.syllable_names) :]:
            self.syllable_names.append(name + " ")
            self.syllable_phones.append(" ".join(jyutping_phones(name)) + " ")
        return Syllables(word_bounds(text, cut, syllables), syllables, syllables, is_chosen)
