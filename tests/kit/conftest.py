"""A made-up language, small enough to learn in seconds. A final `s` is heard in verbs and silent in nouns."""

import random

import pytest

from pnm_ray.run.options import RunOptions
from pnm_ray.training.tagger.export import export
from pnm_ray.training.tagger.job import train
from pnm_ray.training.tagger.prepare.job import Sources, prepare
from pnm_ray.training.tagger.recipe import KitRecipe

SOUNDS = {"ch": "ʃ", "p": "p", "t": "t", "l": "l", "x": "k s", "a": "a", "i": "i", "ou": "u"}
SMALL = {"hidden": 24, "embedding": 16, "layers": 2, "dropout": 0.0, "learning_rate": 0.02, "batch": 64}
LOCAL = RunOptions(runner="local", gpus=0)


def stems(count):
    generator, found = random.Random(0), {}
    while len(found) < count:
        syllables = range(generator.randint(1, 3))
        parts = [generator.choice(group) for _ in syllables for group in (list(SOUNDS)[:5], list(SOUNDS)[5:])]
        found["".join(parts)] = "".join(SOUNDS[part] for part in parts).replace(" ", "")
    return found


@pytest.fixture(scope="session")
def sources(tmp_path_factory):
    folder, words, generator = tmp_path_factory.mktemp("sources"), stems(300), random.Random(1)
    lines = ["lu|Da-mp|lu|lu|lu", "il|Pp3ms|il|il|il"]
    for stem, ipa in words.items():
        lines += [f"{stem}s|Ncmp|{stem}|{ipa}|-", f"{stem}s|Vmip3s-|{stem}|{ipa}s|-", f"{stem}|Ncms|{stem}|{ipa}|-"]
    (folder / "glaff.txt").write_text("\n".join(lines), "utf-8")
    kinds = [("lu", "DET", "NOUN", "Number=Plur"), ("il", "PRON", "VERB", "Person=3")]
    for name, count in (("train", 300), ("test", 60)):
        blocks = []
        for (first, own, pos, morph), stem in ((generator.choice(kinds), s) for s in generator.sample([*words], count)):
            rows = [f"1\t{first}\t{first}\t{own}\t_\t_", f"2\t{stem}s\t{stem}\t{pos}\t_\t{morph}"]
            blocks.append(f"# text = {first} {stem}s\n" + "".join(f"{row}\t_\t_\t_\t_\n" for row in rows))
        (folder / f"{name}.conllu").write_text("\n".join(blocks), "utf-8")
    files = {name: [str(folder / name)] for name in ("glaff.txt", "train.conllu", "test.conllu")}
    return Sources(
        lexicons=files["glaff.txt"],
        treebanks=files["train.conllu"],
        test_treebanks=files["test.conllu"],
        dev_share=0.05,
        test_share=0.15,
    )


@pytest.fixture(scope="session")
def prepared(sources, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit") / "data"
    prepare(sources, str(folder), LOCAL)
    return folder


@pytest.fixture(scope="session")
def fit(prepared):
    def run(output, direction="g2p", epochs=8, options=LOCAL, on_report=lambda _: None):
        phase = SMALL | {"epochs": epochs}
        recipe = KitRecipe(direction=direction, lexicon=phase, sentences=phase | {"feedback": 16})
        return train(str(prepared), str(output), recipe, None, options, on_report)

    return run


@pytest.fixture(scope="session")
def exported(fit, tmp_path_factory):
    """By direction. The trained model is beside each, as `trained`."""
    folders = {direction: tmp_path_factory.mktemp(direction) for direction in ("g2p", "p2g")}
    for direction, folder in folders.items():
        fit(folder / "trained", direction)
        export(str(folder / "trained"), str(folder / "exported"))
    return {direction: folder / "exported" for direction, folder in folders.items()}
