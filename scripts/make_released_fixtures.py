"""Write one tiny sample of each stored format, for tests/released. Run it from a checkout of the release:

    PYTHONPATH=. python THIS_FILE ARCHIVE.tar.xz

The commands that are stopped at their first checkpoint are in `commands.json`, for the tests to finish.
"""

import contextlib
import json
import os
import shlex
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from pnm_ray.cli.main import main
from pnm_ray.run.train_output import TrainOutput
from tests.sft.tiny import build_tiny_qwen3, sentences

SOUNDS = {"ch": "ʃ", "p": "p", "t": "t", "x": "k s", "a": "a", "i": "i", "ou": "u"}
TRAIN = "train sentences.txt {} --model base --max-steps 3 --gpus 0" + "".join(
    f" --set {setting}" for setting in ("lora.r=2", "batch_size=2", "checkpoint_seconds=0", "precision=fp32")
)
ALIGNER = "aligner train speech {} --recipe aligner-scratch --max-steps 4 --gpus 0" + "".join(
    f" --set {setting}" for setting in ("width=6", "round_steps=2", "batch_seconds=2")
)
KIT = "kit train kit-data {} --gpus 0" + "".join(
    f" --set lexicon.{setting}" for setting in ("epochs=30", "patience=30", "hidden=8", "embedding=8", "batch=16")
)
FINISHED = [
    "label sentences.txt labelled",
    "label sentences.txt labelled.csv",
    "decode labelled decoded",
    "align speech aligned",
    "lm build sentences.txt lm.npz",
    TRAIN.format("tuned"),
    ALIGNER.format("aligner"),
    "kit prepare kit-data --lexicon lexicon.tsv --test-share 0.1",
    KIT.format("kit-model"),
    "kit export kit-model kit-exported",
]
STOPPED = [TRAIN.format("tuned-stopped"), ALIGNER.format("aligner-stopped"), KIT.format("kit-stopped")]


def write_inputs(examples: Path) -> None:
    Path("sentences.txt").write_text("\n".join(sentences(30)) + "\n")
    syllables = [(first, second) for first in list(SOUNDS)[:4] for second in list(SOUNDS)[4:]]
    words = [(*first, *second) for first in syllables for second in syllables]
    Path("lexicon.tsv").write_text("".join(f"{''.join(word)}\t{' '.join(map(SOUNDS.get, word))}\n" for word in words))
    build_tiny_qwen3("base", hidden=16, layers=1)
    os.mkdir("speech")
    shutil.copy(examples / "speech.flac", "speech/a.flac")
    Path("speech/a.lab").write_text((examples / "speech.lab").read_text())


def pnm(command: str) -> int:
    with contextlib.suppress(KeyboardInterrupt):
        try:
            main(shlex.split(command))
        except SystemExit as end:
            return int(end.code or 0)
    return 130


def stop_at_first_checkpoint() -> None:
    save = TrainOutput.save_checkpoint

    def save_and_stop(*arguments: object) -> None:
        save(*arguments)
        raise KeyboardInterrupt

    TrainOutput.save_checkpoint = save_and_stop


if __name__ == "__main__":
    archive, examples = Path(sys.argv[1]).absolute(), Path("examples").absolute()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs(examples)
        assert not any(map(pnm, FINISHED))
        stop_at_first_checkpoint()
        assert all(map(pnm, STOPPED))
        Path("commands.json").write_text(json.dumps({"finished": FINISHED, "stopped": STOPPED}, indent=2))
        # The tests put examples/speech.flac back.
        os.remove("speech/a.flac")
        with tarfile.open(archive, "w:xz") as tar:
            tar.add(".")
