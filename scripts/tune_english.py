"""Make the shipped English profiles with `pnm tune`, from the even trials. The odd ones are for reporting.

python scripts/tune_english.py $PNM_DATA
"""

import gzip
import json
import shutil
import sys
import tempfile
from pathlib import Path

from pnm_ray.cli.main import build_app
from pnm_ray.lang.en import ENGLISH

FILES = ENGLISH.decoding().profile_files


def tune(kind, rows, errors):
    FILES[kind].unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        arguments = ["tune", f"{folder}/rows.jsonl", f"{folder}/profile.json", "--errors", errors]
        build_app(["tune"])(arguments, standalone_mode=False)
        shutil.copy(f"{folder}/profile.json", FILES[kind])


def main(data):
    trials = map(
        json.loads, gzip.decompress((data / "brain_to_text/decoder_outputs.jsonl.gz").read_bytes()).splitlines()[::2]
    )
    tune(
        "phones",
        [{"text": row["text"], "phonemes": row[name]} for row in trials for name in ("transformer", "gru")],
        "fresh",
    )
    clips = map(json.loads, (data / "logits/references.jsonl").read_text("utf-8").splitlines()[::2])
    rows = [
        {"text": row["text"], "logits": f"{data}/logits/model_{name}.npz#{row['id']}"} for row in clips for name in "ab"
    ]
    # These logits come from speech, so the errors that they do not show are still taken to be a neural decoder's.
    tune("logits", rows, "keep")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
