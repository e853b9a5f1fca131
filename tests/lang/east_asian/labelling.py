from functools import cache

import pyarrow as pa

from pnm_ray.lang import registry
from pnm_ray.lang.options import LabelOptions


@cache
def labeller(language, **options):
    return registry.find(language).labeller(LabelOptions(words=True, **options))


def label(language, text, **options):
    return labeller(language, **options)(pa.array([text])).to_pylist()[0]


def spoken(language, text):
    return "".join(word["word"] for word in label(language, text)["words"])


def reading(language, text, **options):
    return " ".join(word["reading"] for word in label(language, text, **options)["words"])
