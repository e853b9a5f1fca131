"""Write the manifests that the shipped aligner is made from.

FOLDER gets train.jsonl and rooms.jsonl; calibration.jsonl, of half the held-out speakers, is for the scores.
DEBIAN is where Debian's asterisk-core-sounds-{en,es,fr,it,ru}{,-g722} and festvox-ru were unpacked with `dpkg -x`.
Languages that have no labeller get espeak-ng's phones.
Usage: python -m scripts.gather_aligner_speech TRANSCRIBED.jsonl DEBIAN FOLDER
"""

import gzip
import json
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np
import soundfile

from benchmarks.align_hmm_measures import CALIBRATION, TRAINING, is_held_out_room, read_rows, split_of
from benchmarks.harness import data_dir
from pnm_ray.lang import registry

PROMPT_LANGUAGES = {"en": "en", "es": "es-MX", "fr": "fr", "it": "it", "ru": "ru"}
LONGEST_PROMPT_BYTES, RUSSIAN_SENTENCES = 25 * 8000, 400


def prompts(share: Path, folder: Path) -> Iterator[dict]:
    for code, language in PROMPT_LANGUAGES.items():
        (voice,) = (share / "asterisk/sounds").glob(f"{code}_*_*")
        script = gzip.decompress((share / f"doc/asterisk-core-sounds-{code}/core-sounds-{code}.txt.gz").read_bytes())
        # Tones, lone letters and key names such as # are left out.
        for name, text in re.findall(r"^(?!letters|silence)([\w/-]+): ([^\[<(*#\n]+)$", script.decode(), re.MULTILINE):
            source, copy = voice / f"{name}.g722", folder / f"{code}-{name.replace('/', '-')}.wav"
            if source.exists() and source.stat().st_size < LONGEST_PROMPT_BYTES:
                with av.open(source, format="g722") as sound:
                    samples = np.concatenate([frame.to_ndarray()[0] for frame in sound.decode(audio=0)])
                soundfile.write(copy, samples, 16_000)
                yield {"path": str(copy), "text": text, "language": language, "speaker": voice.name}


def russian(share: Path) -> Iterator[dict]:
    voice = share / "festival/voices/russian/msu_ru_nsh_clunits"
    for name, text in re.findall(r'\( (\S+) "(.*)" \)', (voice / "etc/txt.done.data").read_text())[:RUSSIAN_SENTENCES]:
        yield {"path": f"{voice}/wav/{name}.wav", "text": text.replace("+", ""), "language": "ru", "speaker": "nsh"}


def espeak_phones(text: str, language: str) -> str:
    command = ["espeak-ng", "-q", "--ipa", "--sep=_", "-v", language, "--", text]
    words = re.sub(r"\(\w+\)", "", subprocess.check_output(command, text=True)).replace("_ʲ", "ʲ").split()
    return " | ".join(" ".join(filter(None, word.split("_"))) for word in words)


def write(path: Path, rows: Iterable[dict]) -> None:
    with path.open("w", encoding="utf-8") as lines:
        for row in rows:
            kept = {"audio_filepath": row["path"]} | {name: row.get(name) for name in ("text", "speaker")}
            language = row.get("language", "en")
            phonemes = None if registry.named(language) else espeak_phones(row["text"], language)
            print(json.dumps(kept | {"language": language, "phonemes": phonemes}), file=lines)


def main(transcribed: Path, debian: Path, folder: Path) -> None:
    (folder / "prompts").mkdir(parents=True, exist_ok=True)
    speech, share = data_dir() / "speech", debian / "usr/share"
    volunteers = read_rows(speech / "common_voice.jsonl") + read_rows(speech / "speechocean.jsonl")
    others = [*read_rows(transcribed), *prompts(share, folder / "prompts"), *russian(share)]
    write(folder / "train.jsonl", [row for row in volunteers if split_of(row) == TRAINING] + others)
    write(folder / "calibration.jsonl", [row for row in volunteers if split_of(row) == CALIBRATION])
    rooms = read_rows(speech / "rooms.jsonl")
    write(folder / "rooms.jsonl", [room for number, room in enumerate(rooms) if not is_held_out_room(number)])


if __name__ == "__main__":
    main(*(Path(name).resolve() for name in sys.argv[1:]))
