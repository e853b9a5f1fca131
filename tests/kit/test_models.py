import json
import subprocess
import sys

import numpy as np
import pytest

from pnm_ray.errors import PnmError
from pnm_ray.kit.folder import SHIPPED
from pnm_ray.kit.records import Token
from pnm_ray.kit.tagger import Tagger
from pnm_ray.training.tagger.evaluate import evaluate
from pnm_ray.training.tagger.scores import reading_scores, tag_scores

SENTENCES = {
    "g2p": [["lu", "chapis"], ["il", "chapis"], ["taxou"]],
    "p2g": [[("l", "u"), ("ʃ", "a", "p", "i")], [("t", "a", "k", "s", "u")]],
}


def answers(tagger, sentences):
    tagged = [[(word.output, word.pos, word.morph, word.liaison) for word in row] for row in tagger.tag(sentences)]
    return tagged, tagger.words([word for row in sentences for word in row])


def test_context_decides_the_reading(exported):
    (noun, verb, _), _ = answers(Tagger(exported["g2p"], tables=False), SENTENCES["g2p"])
    assert noun[1][:3] == (("ʃ", "a", "p", "i"), "NOUN", {"Number": "Plur"})
    assert verb[1][:3] == (("ʃ", "a", "p", "i", "s"), "VERB", {"Person": "3"})


@pytest.mark.parametrize("direction", ["g2p", "p2g"])
def test_both_directions_are_learnt_and_int8_loses_nothing(prepared, exported, direction):
    scores = evaluate(str(prepared), str(exported[direction]))
    assert scores == evaluate(str(prepared), str(exported[direction].with_name("trained")))
    assert scores["held-out words"]["word accuracy"] > 0.9
    assert scores["sentences, model alone, all"]["POS"] > 0.95
    seen, unseen, every = (scores[f"sentences, pipeline, {part}"]["words"] for part in ("seen", "unseen", "all"))
    assert seen + unseen == every


@pytest.mark.parametrize("direction", ["g2p", "p2g"])
def test_the_three_runtimes_agree_whatever_the_batch(exported, direction):
    onnx, *others = (Tagger(exported[direction], runtime) for runtime in ("onnx", "numpy", "python"))
    wanted = answers(onnx, SENTENCES[direction])
    assert [answers(tagger, SENTENCES[direction]) for tagger in others] == [wanted] * 2
    assert [answers(Tagger(exported[direction]), [row])[0][0] for row in SENTENCES[direction]] == wanted[0]


def test_the_python_runtime_needs_no_library(exported):
    code = "import sys; from pnm_ray.kit.tagger import Tagger; print(Tagger(sys.argv[1], 'python').words(['taxi']))"
    done = subprocess.run([sys.executable, "-S", "-c", code, exported["g2p"]], capture_output=True, text=True)
    assert done.stdout == "[('t', 'a', 'k', 's', 'i')]\n", done.stderr


@pytest.mark.parametrize("stop", [(1, 2), (2, 1)])
def test_a_resumed_run_gives_the_unbroken_runs_weights(fit, tmp_path, stop):
    def interrupt(metrics):
        if (metrics["phase"], metrics["epoch"]) == stop:
            raise KeyboardInterrupt

    fit(tmp_path / "whole", epochs=3)
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "broken", epochs=3, on_report=interrupt)
    with pytest.raises(PnmError):
        Tagger(tmp_path / "broken")
    fit(tmp_path / "broken", epochs=3)
    whole, broken = (dict(np.load(tmp_path / name / "weights.npz")) for name in ("whole", "broken"))
    assert all(np.array_equal(whole[name], broken[name]) for name in whole)


def test_the_evaluate_command(pnm, prepared, exported):
    assert "word accuracy" in pnm("kit", "evaluate", prepared, exported["g2p"]).stdout
    assert "held-out words" in json.loads(pnm("kit", "evaluate", prepared, exported["g2p"], "--json").stdout)


def test_the_measures():
    assert reading_scores([[("a", "b"), ("a", "c", "d")], [("e",)]], [("a", "c", "x"), ("e",)], "g2p") == {
        "words": 2,
        "word accuracy": 0.5,
        "PER": 0.25,
    }
    sites = [("z", "z"), ("z", "none"), ("t", "t"), ("none", "t"), ("none", "none")]
    scores = tag_scores([tuple(Token("w", "NOM", liaison=kind) for kind in site) for site in sites])
    assert (scores["POS"], scores["liaison F1"]) == (1, pytest.approx(2 / 3))


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_models_are_small_and_their_runtimes_agree(name):
    assert sum(path.stat().st_size for path in SHIPPED[name].glob("*.onnx")) < (2.6e6 if "p2g" in name else 1.8e6)
    words = [("b", "ɔ̃", "ʒ", "u", "ʁ")] if "p2g" in name else ["bonjour"]
    onnx, *others = (Tagger(name, runtime).words(words) for runtime in ("onnx", "numpy", "python"))
    assert others == [onnx] * 2
