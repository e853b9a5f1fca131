"""Naming a language, a row's own language, and adding a language."""

import functools

import pyarrow as pa
import pytest

import pnm_ray
from pnm_ray import lang
from pnm_ray.lang import registry

TOY = """
from pnm_ray.inventory import Inventory
from pnm_ray.lang.base import Language


class Esperanto(Language):
    tag = "eo"
    name = "Esperanto"
    alphabet = "abdeiklmnorstuv"
    inventory = Inventory(alphabet + "ʃ")

    def guess(self, words):
        return [" ".join(word) for word in words]


LANGUAGES = (Esperanto(),)
"""


@pytest.fixture
def toy(tmp_path, monkeypatch):
    (tmp_path / "eo" / "data").mkdir(parents=True)
    (tmp_path / "eo" / "__init__.py").write_text(TOY, "utf-8")
    (tmp_path / "eo" / "data" / "exceptions.tsv").write_text("show\tʃ o u\n", "utf-8")
    monkeypatch.setattr(lang, "__path__", [*lang.__path__, str(tmp_path)])
    for name in ("languages", "_by_name"):
        monkeypatch.setattr(registry, name, functools.cache(getattr(registry, name).__wrapped__))


def test_a_language_is_one_folder(toy, pnm, tmp_path):
    row = pnm_ray.label("Saluton, 3 show 日本", language="Esperanto", words=True)
    assert row["phonemes"] == "s a l u t o n | t r i | ʃ o u"
    assert [word["source"] for word in row["words"]] == ["model", "number", "dictionary"]
    assert row["skipped"] == ["日本"]
    assert "Esperanto" in pnm("languages").stdout


@pytest.mark.parametrize("name", ["fr", "FR", "fr-CA", "fr_FR", "French", "fra", "French (Canada)"])
def test_a_code_a_tag_or_a_name(name):
    assert pnm_ray.label("oui", language=name) == "w i"


def test_an_unknown_language_lists_the_known():
    with pytest.raises(pnm_ray.PnmError, match=r"unknown language 'klingon'; choose from .*fr.* `pnm kit export`"):
        pnm_ray.label("x", language="klingon")


def test_a_folder_named_after_a_language_is_not_its_model(tmp_path, monkeypatch):
    (tmp_path / "fr").mkdir()
    monkeypatch.chdir(tmp_path)
    assert pnm_ray.label("oui", language="fr") == "w i"


MIXED = pa.table({"text": ["chat"] * 5, "language": ["fr", "English", None, "tlh", "fr-CA"]})


def test_a_rows_language_comes_before_the_option():
    rows = pnm_ray.label(MIXED, words=True).to_pydict()
    assert rows["phonemes"] == ["ʃ a", "CH AE T", "CH AE T", None, "ʃ a"]
    assert [words[0]["pos"] for words in rows["words"][:2]] == ["NOM", None]
    assert "unsupported language: 'tlh'" in rows["error"][3] and "--language-column none" in rows["error"][3]
    assert pnm_ray.label(MIXED, language="fr")["phonemes"][2].as_py() == "ʃ a"


def test_the_column_can_be_ignored():
    assert set(pnm_ray.label(MIXED, language_column="none")["phonemes"].to_pylist()) == {"CH AE T"}


def test_a_format_that_a_rows_language_lacks_fails_that_row():
    rows = pnm_ray.label(MIXED, format="ids").to_pydict()
    assert rows["phonemes"][:2] == [None, [8, 2, 31]] and "American English" in rows["error"][0]


def test_a_lexicon_is_for_the_language_of_the_option(tmp_path):
    (tmp_path / "own.dict").write_text("chat K AE1 T\n")
    assert pnm_ray.label(MIXED, lexicon=tmp_path / "own.dict")["phonemes"].to_pylist()[:2] == ["ʃ a", "K AE T"]


def test_the_list_says_what_each_language_supports():
    listed = {language["tag"]: language for language in pnm_ray.languages()}
    assert listed["en"]["phones"] == "ARPABET" and listed["fr"]["name"] == "French"
    assert listed["fr"]["language_model"] and "ids" not in listed["fr"]["formats"]
