"""A kit model's folder as `--language`."""

import json
import shutil

import pytest

import pnm_ray
from pnm_ray.kit.folder import SHIPPED


def renamed(source, folder, language):
    shutil.copytree(source, folder)
    settings = json.loads((folder / "model.json").read_text("utf-8"))
    (folder / "model.json").write_text(json.dumps(settings | {"language": language}), "utf-8")
    return folder


def test_it_labels_with_its_lexicon_and_its_tagger(exported):
    row = pnm_ray.label("Il chapitoulaxi, 12 ☃", language=exported["g2p"], words=True)
    assert row["phonemes"] == "i l | ʃ a p i t u l a k s i"
    assert [word["source"] for word in row["words"]] == ["dictionary", "model"]
    assert row["skipped"] == ["12", "☃"]


def test_numbers_follow_cldr(exported, tmp_path):
    folder = renamed(exported["g2p"], tmp_path / "model", "Indonesian")
    (tmp_path / "own.dict").write_text("lima\tl i l a\n", "utf-8")
    words = pnm_ray.label("5", language=folder, lexicon=tmp_path / "own.dict", words=True)["words"]
    assert [(word["word"], word["phones"]) for word in words] == [("lima", "l i l a")]


def test_it_gives_the_same_on_ray(exported, pnm, tmp_path, ray_cluster):
    (tmp_path / "in.txt").write_text("il chapi\nlu taxi\n" * 50)
    for runner in ("local", "ray"):
        done = pnm(
            "label", tmp_path / "in.txt", tmp_path / f"{runner}.csv", "--language", exported["g2p"], "--runner", runner
        )
        assert done.returncode == 0, done.stderr
    assert (tmp_path / "ray.csv").read_text("utf-8") == (tmp_path / "local.csv").read_text("utf-8")
    assert "l u | t a k s i" in (tmp_path / "ray.csv").read_text("utf-8")


def test_a_retrained_tagger_keeps_the_rest_of_its_language(exported, tmp_path):
    folder = renamed(exported["g2p"], tmp_path / "fr-model", "fr")
    assert pnm_ray.label("les 2 amis chapitoulaxi", language=folder) == "l e | d ø z | a m i | ʃ a p i t u l a k s i"
    english = renamed(SHIPPED["en-g2p"], tmp_path / "english", "en")
    assert pnm_ray.label("$2 for zorblat", language=english) == pnm_ray.label("$2 for zorblat")


def test_a_p2g_model_is_refused(exported):
    with pytest.raises(pnm_ray.PnmError, match="--direction g2p"):
        pnm_ray.label("il", language=exported["p2g"])


def test_it_decodes_with_a_model_from_lm_build(exported, pnm, tmp_path):
    (tmp_path / "corpus.txt").write_text("il chapitou\nlu chapitous\n", "utf-8")
    assert (
        pnm("lm", "build", tmp_path / "corpus.txt", tmp_path / "own.npz", "--language", exported["g2p"]).returncode == 0
    )
    phones = pnm_ray.label("il chapitou", language=exported["g2p"])
    assert pnm_ray.decode(phones, language=exported["g2p"], lm=tmp_path / "own.npz") == "il chapitou"
