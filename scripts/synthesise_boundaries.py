"""Speech whose word and phone boundaries are known, from Festival's diphone voices, to fit the aligner's offsets on.

Needs Debian's festival, festvox-kallpc16k and festvox-kdlpc16k. Writes FOLDER/VOICE.jsonl in timit.jsonl's layout.
Usage: python scripts/synthesise_boundaries.py TEXT.txt.gz FOLDER [SENTENCES]
"""

import gzip
import itertools
import json
import random
import re
import subprocess
import sys
from pathlib import Path

from pnm_ray.lang.en.dictionary import cmudict

VOICES = ("kal", "ked")
SAY = """
(define (say text file stretch)
  (Parameter.set 'Duration_Stretch stretch)
  (let ((utterance (SynthText text)))
    (utt.save.wave utterance file 'riff)
    (mapcar (lambda (phone)
              (format t "%s %s %f %f %s %s\\n" file (item.name phone) (item.feat phone 'segment_start)
                (item.feat phone 'end) (item.feat phone 'R:SylStructure.parent.parent.id)
                (item.feat phone 'R:SylStructure.parent.parent.name)))
            (utt.relation.items utterance 'Segment))))
"""


def sentences(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        found = re.findall(r"(?<=\. )[A-Z][a-z ,]{45,90}\.", lines.read())
    return [
        text for text in dict.fromkeys(found) if all(word in cmudict() for word in re.findall(r"\w+", text.lower()))
    ]


def rows(voice: str, texts: list[str], folder: Path) -> list[dict]:
    calls = [f'(say "{text}" "{voice}-{n}.wav" {random.uniform(0.85, 1.1):.2f})' for n, text in enumerate(texts)]
    script = "\n".join([f"(voice_{voice}_diphone)", SAY, *calls])
    said = subprocess.run(["festival", "--pipe"], input=script, cwd=folder, capture_output=True, text=True, check=True)
    found = []
    for file, lines in itertools.groupby(map(str.split, said.stdout.splitlines()), lambda line: line[0]):
        words, phones, latest = [], [], None
        for _, phone, start, end, word_id, word in (line for line in lines if line[1] != "pau"):
            # One voice splits ER in two, and the added R belongs to no word.
            if word_id == "0":
                phones[-1][2] = words[-1][2] = float(end)
                continue
            phones.append(["AH" if phone == "ax" else phone.upper(), float(start), float(end)])
            if word_id != latest:
                words.append([word.lower(), float(start), 0.0])
            words[-1][2], latest = float(end), word_id
        text = " ".join(word for word, _, _ in words)
        found.append({"audio_filepath": file, "text": text, "gold_words": words, "gold_phones": phones})
    return found


def main(text: Path, folder: Path, count: int) -> None:
    random.seed(0)
    folder.mkdir(parents=True, exist_ok=True)
    pool = sentences(text)
    for voice in VOICES:
        made = rows(voice, random.sample(pool, count), folder)
        (folder / f"{voice}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in made), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 100)
