"""Speech whose phone boundaries are known, from Festival's diphone voices, to fit the aligner's offsets on.

Needs Debian's festival and festvox-{kallpc16k,kdlpc16k,italp16k,itapc16k,czech-ph,czech-dita,suopuhe-lj,suopuhe-mv}.
The voices that are not English read random words of the WORDS lists by their own spelling rules.
Writes FOLDER/VOICE.jsonl. Usage: python scripts/synthesise_boundaries.py FOLDER ENGLISH.txt.gz WORDS.gz...
"""

import gzip
import itertools
import json
import random
import re
import subprocess
import sys
from pathlib import Path

from pnm_ray.phones import ARPABET_TO_IPA

SENTENCES = 70
# Each phone set's symbols that are not IPA.
SYMBOLS = {
    "en": {phone.lower(): ipa for phone, ipa in ARPABET_TO_IPA.items()} | {"ax": "ə"},
    "it": {"E": "ɛ", "O": "ɔ", "S": "ʃ", "tS": "tʃ", "dZ": "dʒ", "L": "ʎ", "J": "ɲ", "nf": "ɱ", "ng": "ŋ"},
    "cs": {"c": "ts", "c~": "tʃ", "ch": "x", "d~": "ɟ", "t~": "c", "n~": "ɲ", "n*": "ŋ", "h": "ɦ", "e": "ɛ", "_": "ʔ"}
    | {"s~": "ʃ", "z~": "ʒ", "dz~": "dʒ", "i": "ɪ"},
    "fi": {"a": "ɑ", "@": "æ", "7": "ø", "N": "ŋ", "N:": "ŋː", "S": "ʃ", "T": "θ", "D": "ð", "L": "l", "v": "ʋ"},
}
VOICES = {
    **dict.fromkeys(("kal_diphone", "ked_diphone"), "en"),
    **dict.fromkeys(("lp_diphone", "pc_diphone"), "it"),
    **dict.fromkeys(("czech_ph", "czech_dita"), "cs"),
    **dict.fromkeys(("suo_fi_lj_diphone", "hy_fi_mv_diphone"), "fi"),
}
PAUSES = ("pau", "#", "##")
SAY = """
(define (say text file)
  (let ((utterance (SynthText text)))
    (utt.wave.resample utterance 16000)
    (utt.save.wave utterance file 'riff)
    (mapcar (lambda (phone)
              (format t "%s %s %f %f %s\\n" file (item.name phone) (item.feat phone 'segment_start)
                (item.feat phone 'end) (item.feat phone 'R:SylStructure.parent.parent.id)))
            (utt.relation.items utterance 'Segment))))
"""


def find_all(pattern: str, path: Path) -> list[str]:
    return list(dict.fromkeys(re.findall(pattern, gzip.decompress(path.read_bytes()).decode(), re.MULTILINE)))


def rows(voice: str, texts: list[str], folder: Path) -> list[dict]:
    calls = [f'(say "{text}" "{voice}-{n}.wav")' for n, text in enumerate(texts)]
    script, language = "\n".join([f"(voice_{voice})", SAY, *calls]), VOICES[voice]
    said = subprocess.run(["festival", "--pipe"], input=script, cwd=folder, capture_output=True, text=True, check=True)
    found = []
    for file, lines in itertools.groupby(map(str.split, said.stdout.splitlines()), lambda line: line[0]):
        phones: list[list] = []
        symbols, latest = [], None
        for _, phone, start, end, word in (line for line in lines if line[1] not in PAUSES):
            # One voice splits ER in two, and the added R belongs to no word. Another says a long consonant twice.
            ipa = SYMBOLS[language].get(phone.rstrip("1"), phone.rstrip("1"))
            if (word == "0" and language == "en") or (word == latest and ipa == phones[-1][0]):
                phones[-1][2] = float(end)
                continue
            symbols += ["|", ipa] if latest not in (None, word) else [ipa]
            phones.append([ipa, float(start), float(end)])
            latest = word
        row = {"audio_filepath": file, "language": language, "phonemes": " ".join(symbols), "gold_phones": phones}
        found.append(row)
    return found


def main(folder: Path, english: Path, lists: list[Path]) -> None:
    random.seed(0)
    folder.mkdir(parents=True, exist_ok=True)
    sentences = find_all(r"(?<=\. )[A-Z][a-z ,]{45,90}\.", english)
    words = [word for path in lists for word in find_all(r"^[a-pr-vz]{2,9}(?=\s)", path)[:3000]]
    for voice, language in VOICES.items():
        nonsense = [" ".join(random.sample(words, 8)) + "." for _ in range(SENTENCES)]
        made = rows(voice, random.sample(sentences, SENTENCES) if language == "en" else nonsense, folder)
        (folder / f"{voice}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in made), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), [Path(name) for name in sys.argv[3:]])
