import subprocess
import sys

from tests.loopback import ROOT


def test_every_folder_of_shipped_data_has_a_notice():
    folders = list((ROOT / "pnm_ray").rglob("data/"))
    assert len(folders) > 5
    assert [folder for folder in folders if not (folder / "NOTICE").is_file()] == []


def test_labelling_a_file_loads_no_heavy_library(tmp_path):
    code = (
        "import sys; from pnm_ray.cli.main import main\n"
        "try: main(sys.argv[1:])\n"
        "finally: print(sorted({'torch', 'ray', 'pandas', 'numba', 'nltk'} & sys.modules.keys()))"
    )
    command = [sys.executable, "-c", code, "label", ROOT / "examples/sentences.txt", tmp_path / "out"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "[]\n"
