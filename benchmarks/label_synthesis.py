"""`--format espeak` beside espeak-ng: how many characters differ, and how well a Piper voice is understood on each.

    python -m benchmarks.label_synthesis [--listen]

--listen needs piper-tts, and downloads a voice and Whisper. It takes some minutes.
"""

import json
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from rapidfuzz.distance import Levenshtein

import pnm_ray
from benchmarks.harness import data_dir, print_table, read_lines
from benchmarks.languages.espeak import phonemise
from scripts.english.sentences import plain_sentences

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
LISTENER, LISTENER_RATE = "openai/whisper-base", 16_000


def differences() -> Iterator[tuple[object, ...]]:
    """Spaces and stress marks count. Punctuation, which espeak-ng's library does not give, is left out."""
    texts = plain_sentences(data_dir() / "english", held_out=True)[:2000]
    for language, voice in (("en", "en-us"), ("en-GB", "en")):
        ours = [re.sub("[,.;:!?]", "", line) for line in pnm_ray.label(texts, language=language, format="espeak")]
        theirs = [" ".join(line.split()) for line in phonemise(texts, voice)]
        yield language, len(texts), f"{sum(map(Levenshtein.distance, ours, theirs)) / sum(map(len, theirs)):.2%}"


def hard_sentences() -> list[str]:
    """A hundred of Dolly's, drawn by their checksums: a third each with a number, a homograph and a rare name."""
    lines = read_lines("english/dolly.txt.gz")
    whole = [line for line in lines if re.fullmatch(r"[A-Z][A-Za-z0-9$%,' ]{40,110}[.?]", line)]
    texts = sorted(set(whole), key=lambda text: zlib.crc32(text.encode()))[:3000]
    kinds: dict[str, list[str]] = {"number": [], "homograph": [], "model": []}
    for text, row in zip(texts, pnm_ray.label(texts, words=True), strict=True):
        found = {word["source"] for word in row["words"] if word["source"] != "model" or text[word["start"]].isupper()}
        found |= {"number"} if re.search("[0-9]{2}", text) else set()
        if kind := next((kind for kind in kinds if kind in found), None):
            kinds[kind].append(text)
    return kinds["number"][:34] + kinds["homograph"][:33] + kinds["model"][:33]


def listen() -> Iterator[tuple[object, ...]]:
    import onnxruntime
    import torch
    from huggingface_hub import hf_hub_download
    from piper import PiperConfig, PiperVoice
    from scipy.signal import resample_poly
    from transformers import AutoProcessor, WhisperForConditionalGeneration

    onnxruntime.set_seed(0)
    model, config = (hf_hub_download("rhasspy/piper-voices", name) for name in (VOICE, VOICE + ".json"))
    one_thread = onnxruntime.SessionOptions()
    one_thread.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, one_thread)
    voice = PiperVoice(session, PiperConfig.from_dict(json.loads(Path(config).read_bytes())))
    processor = AutoProcessor.from_pretrained(LISTENER)
    whisper = WhisperForConditionalGeneration.from_pretrained(LISTENER, dtype=torch.bfloat16)

    def hear(lines: list[str]) -> list[str]:
        clips = [voice.phoneme_ids_to_audio(voice.phonemes_to_ids(list(line))) for line in lines]
        clips = [resample_poly(clip, LISTENER_RATE, voice.config.sample_rate) for clip in clips]
        features = processor(clips, sampling_rate=LISTENER_RATE, return_tensors="pt").input_features
        tokens = whisper.generate(features.bfloat16(), language="en", max_new_tokens=60)
        return processor.batch_decode(tokens, skip_special_tokens=True)

    texts = hard_sentences()
    # Whatever its speaker's accent, a voice knows the symbols that it was trained on.
    language = "en" if voice.config.espeak_voice == "en-us" else "en-GB"
    systems = {
        f"pnm label --format espeak --language {language}": pnm_ray.label(texts, format="espeak", language=language),
        "Piper's own espeak-ng": [" ".join(map("".join, voice.phonemize(text))) for text in texts],
    }
    wanted = [processor.tokenizer.normalize(text).split() for text in texts]
    for name, lines in systems.items():
        heard = [text for start in range(0, len(lines), 10) for text in hear(lines[start : start + 10])]
        errors = list(
            map(Levenshtein.distance, wanted, [processor.tokenizer.normalize(text).split() for text in heard])
        )
        yield (
            name,
            len(texts),
            sum(errors),
            f"{sum(errors) / sum(map(len, wanted)):.1%}",
            *map(sum, (errors[:34], errors[34:67], errors[67:])),
        )


if __name__ == "__main__":
    print_table(["language", "held-out sentences", "characters that differ"], differences())
    if "--listen" in sys.argv:
        print_table(["phonemes", "sentences", "word errors", "WER", "numbers", "homographs", "names"], listen())
