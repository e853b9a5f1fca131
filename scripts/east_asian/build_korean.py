"""Trains the model of Korean junctures: python -m scripts.east_asian.build_korean $PNM_DATA

It needs python-mecab-ko, which analyses the inflected forms.
"""

import argparse
import gzip
import random
from collections.abc import Callable
from pathlib import Path

import numpy as np

from pnm_ray.buffers import strings_of
from pnm_ray.lang.cjk.classifier import CHOICES, feature_keys
from pnm_ray.lang.ko.hangul import HangulReader, joints_of, juncture_features
from scripts.east_asian.fitting import UNTRAINED, fit, save
from scripts.east_asian.korean_labels import HANGUL, Labels, explain, inflected_labels, wikipron

OUTPUT = Path(__file__).parents[2] / "pnm_ray/lang/ko/data/junctures.npz"
# After a vowel, and after a consonant. No particle changes the sound that begins it.
PARTICLES = (
    "가 는 를 와 로 도 만 의 에 에서 들 들도 들이 보다 부터 까지 조차 다 야 지".split(),
    ("이 은 을 과 으로 도 만 의 에 에서 들 들도 들이 보다 부터 까지 조차 이다 입니다 이야 이지 이에요 이요".split()),
)
# Common words that WikiPron lacks, model-labelled.
RESPELT = """몇월=며둴 서울역=서울력 첫인상=처딘상 닭고기=닥꼬기 할거야=할꺼야 할거예요=할꺼예요 갈거야=갈꺼야
될거야=될꺼야 할수=할쑤 할수록=할쑤록 그럴지도=그럴찌도 할지도=할찌도 있을지도=있을찌도 못잊어=몬니저 무슨일=무슨닐
그런일=그런닐 부산역=부산녁 강남역=강남녁 열여섯=열려섯 열일곱=열릴곱 열여덟=열려덟 스물여섯=스물려섯 스물일곱=스물릴곱
스물여덟=스물려덟 서른여섯=서른녀섯 여덟개=여덜깨 일조=일쪼 일도=일또 칠도=칠또 팔도=팔또 일점=일쩜 영점=영쩜 이점=이쩜
삼점=삼쩜 사점=사쩜 오점=오쩜 칠점=칠쩜 팔점=팔쩜 구점=구쩜"""


def with_particles(known: dict[str, Labels]) -> list[tuple[str, Labels]]:
    """Nouns with a particle each, and more of those with a hidden juncture, so that it holds in running text."""
    draw = random.Random(0)
    found = []
    for word, labels in known.items():
        if not word.endswith("다"):
            has_coda = (ord(word[-1]) - ord("가")) % 28 > 0
            for particle in draw.sample(PARTICLES[has_coda], 2 if any(labels) else 1):
                found.append((word + particle, labels + [0] * len(particle)))
    return found


def respelt_words() -> dict[str, Labels]:
    """Labels from the way in which a word would be spelt if it were spelt as it is said."""
    rows = [pair.split("=") for pair in RESPELT.split()]
    numbers = [f"{tens}십" for tens in ("", *"이삼사오칠팔구")] + ["백", "천", "만", "천구백"]
    rows += [[f"{number}육{rest}", f"{number}뉵{rest}"] for number in numbers for rest in ("", *"년일분초십백천만")]
    said = HangulReader(UNTRAINED)([respelt for _, respelt in rows])
    found = {word: explain(word, [phones]) for (word, _), phones in zip(rows, said, strict=True)}
    return {word: labels for word, labels in found.items() if labels is not None}


def spoken_forms(
    folder: Path, known: dict[str, Labels], is_held_out: Callable[[str], bool]
) -> list[tuple[str, Labels]]:
    from mecab import MeCab

    analyser = MeCab()
    with gzip.open(folder / "frequencies.txt.gz", "rt", encoding="utf-8") as lines:
        forms = [line.split()[0] for line in lines]
    forms = [form for form in forms if HANGUL.fullmatch(form) and form not in known and not is_held_out(form)]
    return [(form, inflected_labels(form, analyser.parse(form), known)) for form in forms]


def train(folder: Path, is_held_out: Callable[[str], bool] = lambda word: False) -> dict[str, np.ndarray]:
    listed = {word: found for word, found in wikipron(folder).items() if not is_held_out(word)}
    known = {word: labels for word, found in listed.items() if (labels := explain(word, found)) is not None}
    known = {word: labels for word, labels in respelt_words().items() if not is_held_out(word)} | known
    examples = [*known.items(), *with_particles(known), *spoken_forms(folder, known, is_held_out)]
    joints = joints_of(strings_of([word for word, _ in examples]))
    at, allowed = HangulReader(UNTRAINED).choices(joints)
    labels = np.array([-1 if label is None else label for _, labels in examples for label in (*labels, None)])[at]
    at, allowed, labels = at[labels >= 0], allowed[labels >= 0], labels[labels >= 0]
    # A juncture that makes no difference here is the plain one.
    labels[~allowed[np.arange(len(at)), labels]] = 0
    keys = np.stack(feature_keys(juncture_features(joints, at)), axis=1)
    return fit(keys, allowed, np.eye(CHOICES)[labels], np.ones(len(at)), penalty=0.05, smallest=0.15)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    save(OUTPUT, train(parser.parse_args().data / "languages/ko"))
