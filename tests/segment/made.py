"""Alignments written by hand, so that what a test expects does not depend on the aligner's model."""

import re

import numpy as np
import soundfile

from tests.align.speech import write_rows

RATE = 22_050
WORD_SECONDS = 0.5


def aligned_row(script, start=0.0, **columns):
    """A word takes half a second. `word?` scores low and `-word` is not said; `_0.4` is a pause of 0.4 s, `~1` a
    second of untranscribed speech, and `[JOHN:]` markup."""
    text, time, words, phones, gaps = "", start, [], [], []
    for item in script.split():
        if item[0] in "_~":
            end = round(time + float(item[1:]), 3)
            gaps.append({"start": time, "end": end, "kind": "pause" if item[0] == "_" else "speech"})
            time = end
            continue
        if item[0] == "[":
            text += item[1:-1] + " "
            continue
        written, is_said = item.strip("-?"), not item.startswith("-")
        found = re.search(r"\w+", written)
        end = round(time + WORD_SECONDS, 3)
        word = {"word": found[0], "start": time if is_said else None, "end": end if is_said else None}
        word |= {"score": 0.01 if "?" in item or not is_said else 0.9, "spoken": found[0].lower()}
        if is_said:
            phones += [
                {"phone": "N", "start": time, "end": round(time + 0.004, 3), "word": len(words)},
                {"phone": "OW1", "start": round(time + 0.004, 3), "end": end, "word": len(words)},
            ]
            time = end
        words.append(word | {"text_start": len(text) + found.start(), "text_end": len(text) + found.end()})
        text += written + " "
    results = {"words": words, "phones": phones, "score": 0.9, "gaps": gaps, "error": None}
    return {"audio_filepath": "book.wav", "text": text.strip(), **columns, **results}


def write_aligned(folder, rows, seconds=60):
    """The rows as an output beside their recording. Returns its path and the recording's samples."""
    samples = np.random.default_rng(0).integers(-3000, 3000, seconds * RATE, dtype=np.int16)
    path = write_rows(folder / "aligned.jsonl", rows)
    soundfile.write(folder / "book.wav", np.stack([samples, samples], 1), RATE)
    return path, samples
