"""Run tests against the lowest versions that pyproject.toml allows.

python scripts/lowest_versions.py [--extra NAME] [--try 'typer==0.19'] [-- PYTEST_ARGUMENTS]

The test tools, and whatever pyproject.toml does not name itself, are as new as those versions allow. Needs `uv`.
"""

import argparse
import re
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
TEST_TOOLS = ["pytest", "pytest-timeout", "hypothesis", "psutil", "moto[server]"]
# The tests that need no extra and no other tool.
DEFAULT_TESTS = ["tests/run", "tests/corpus", "-k", "not hugging_face_folders"]


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")


def declared_requirements(extras: list[str]) -> dict[str, str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = project["dependencies"] + [
        item for name in extras for item in project["optional-dependencies"][name]
    ]
    return {name_of(item): item for item in requirements if name_of(item) != "pnm-ray"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--folder", type=Path, default=ROOT / "build/lowest", help="for the virtual environment")
    parser.add_argument("--extra", action="append", default=[], help="also install this extra")
    parser.add_argument("--try", dest="tried", action="append", default=[], help="a requirement to use instead")
    parser.add_argument("tests", nargs="*", help="pytest's arguments, after --")
    options = parser.parse_args()

    requirements = declared_requirements(options.extra) | {name_of(item): item for item in options.tried}
    python = options.folder / "bin/python"
    if not python.exists():
        subprocess.run(["uv", "venv", "--python", sys.executable, options.folder], check=True)
    resolve = ["uv", "pip", "compile", "-", "--quiet", "--python", python, "--resolution", "lowest-direct"]
    resolved = subprocess.check_output([*resolve, "--no-annotate"], input="\n".join(requirements.values()), text=True)
    pins = [line for line in resolved.splitlines() if name_of(line) in requirements]
    print("Testing with", ", ".join(pins), flush=True)
    subprocess.run(
        ["uv", "pip", "install", "-q", "--python", python, *requirements.values(), *pins, *TEST_TOOLS], check=True
    )
    sys.exit(subprocess.call([python, "-m", "pytest", *(options.tests or DEFAULT_TESTS)], cwd=ROOT))


if __name__ == "__main__":
    main()
