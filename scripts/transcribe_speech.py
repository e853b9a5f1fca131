"""Give a manifest of untranscribed English audio model-labelled transcripts, from wav2vec2-base-960h (Apache-2.0).

Usage: python scripts/transcribe_speech.py MANIFEST.jsonl OUTPUT.jsonl
"""

import json
import sys
from pathlib import Path

import soundfile
import torch
from transformers import Wav2Vec2ForCTC, Wav2Vec2Processor

MODEL = "facebook/wav2vec2-base-960h"


def main(manifest: Path, output: Path) -> None:
    processor = Wav2Vec2Processor.from_pretrained(MODEL)
    model = Wav2Vec2ForCTC.from_pretrained(MODEL).eval()
    with output.open("w", encoding="utf-8") as lines, torch.inference_mode():
        for row in map(json.loads, manifest.read_text(encoding="utf-8").splitlines()):
            path = (manifest.parent / row["audio_filepath"]).resolve()
            samples, rate = soundfile.read(path, dtype="float32")
            inputs = processor(samples, sampling_rate=rate, return_tensors="pt").input_values
            best = model(inputs).logits.argmax(-1)
            text = processor.batch_decode(best)[0].lower()
            print(json.dumps({**row, "audio_filepath": str(path), "text": text}), file=lines, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
