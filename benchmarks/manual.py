"""Run the `sh` and `python` examples of the manual, each page in a new folder. Some download SmolLM2.

python -m benchmarks.manual [PAGE ...]
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
RUNNERS = {"sh": ("bash", "-euo", "pipefail", "-c"), "python": (sys.executable, "-c")}

for page in [*map(Path, sys.argv[1:])] or [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "examples").symlink_to(ROOT / "examples")
        for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M):
            print(f"== {page.name}\n{code}", flush=True)
            subprocess.run([*RUNNERS[language], code], cwd=folder, check=True)
