"""Make the Korean stems that the qwen3 engine splits words by.

pip download --no-deps qwen-asr==0.0.6
python scripts/compile_korean_stems.py qwen_asr-0.0.6-py3-none-any.whl
"""

import gzip
import sys
import zipfile
from pathlib import Path

from pnm_ray.alignment.qwen3.words import KOREAN_STEMS

if __name__ == "__main__":
    package = Path(sys.argv[1])
    root = package if package.is_dir() else zipfile.Path(package)
    lines = (root / "qwen_asr/inference/assets/korean_dict_jieba.dict").read_text("utf-8").splitlines()
    stems = sorted({line.split()[0] for line in lines if line.strip()})
    KOREAN_STEMS.write_bytes(gzip.compress("\n".join(stems).encode(), mtime=0))
