"""What a Korean word owes to its neighbours."""

import re

from pnm_ray.lang.ko.grammar import KoreanGrammar
from pnm_ray.text.expansion import Expansion
from pnm_ray.text.normaliser import Normaliser

HANGUL = re.compile("[가-힣]+")
DEPENDENT_STARTS = frozenset("수것줄적데바듯거겁건걸게")
# Dependent nouns, which are tense after a verb's ㄹ: 할 수 is 할 쑤.
_TENSE_AFTER_VERB = re.compile(
    r"(?:수|것|줄|적|데|바|듯)(?:[가는도만은을이에]|밖에)?|거[야예지다라고죠]\w*|것[이입]\w+|겁니\w+|[건걸게]"
)
# An object's particle is far commoner than a verb's 을, and 를 is nothing else.
_ENDS_VERB = re.compile(r".*[^를들](?<!서울)(?<!오늘)(?<!내일)(?<!정말)")
# Every syllable whose coda is ㄹ.
WITH_L = frozenset(map(chr, range(ord("갈"), ord("힣"), 28)))
# After a vowel, and after a consonant.
_AGREEING_PARTICLES = ("가", "이"), ("는", "은"), ("를", "을"), ("와", "과")


class ParticleNormaliser(Normaliser):
    """The Hangul that follows a number is said in one word with it, so that their sounds link: 1일에 is 이리레."""

    grammar: KoreanGrammar

    def expand(self, token: str, text: str, start: int) -> Expansion | None:
        found = super().expand(token, text, start)
        if not found:
            return None
        # The minus sign has a reading of its own.
        if found.start < start and found.words.startswith(self.grammar.minus):
            found = found._replace(start=start, words=found.words.removeprefix(self.grammar.minus))
        following = HANGUL.match(text, found.end)
        if not following:
            return found
        words, particle = found.words.rstrip(), following[0]
        # A fraction ends with another numeral than it is written with, and its particle agrees: 4/7이 is 칠분의 사가.
        if self.grammar.parts_of in words:
            forms = next((forms for forms in _AGREEING_PARTICLES if particle in forms), (particle, particle))
            particle = forms[(ord(words[-1]) - ord("가")) % 28 > 0]
        return found._replace(end=following.end(), words=words + particle)


def are_dependent(tokens: list[str]) -> list[bool]:
    return [token[:1] in DEPENDENT_STARTS and bool(_TENSE_AFTER_VERB.fullmatch(token)) for token in tokens]


def end_in_l(tokens: list[str]) -> list[bool]:
    return [token[-1:] in WITH_L and bool(_ENDS_VERB.fullmatch(token)) for token in tokens]
