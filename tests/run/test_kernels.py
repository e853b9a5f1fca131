import os
import subprocess
import sys

import pytest

from tests.loopback import ROOT

KERNEL = "from pnm_ray.kernels import compiled\n@compiled()\ndef twice(x): return 2 * x\nprint(twice(21))\n"


@pytest.mark.parametrize("open_to_others", [False, True])
def test_a_kernel_runs_where_neither_the_install_nor_home_can_be_written(tmp_path, open_to_others):
    (tmp_path / "module.py").write_text(KERNEL)
    # A file in a folder's place stops root too, which permissions would not.
    for name in ("__pycache__", "home"):
        (tmp_path / name).touch()
    cache = tmp_path / f"pnm-kernels-{os.getuid()}"
    if open_to_others:
        cache.mkdir()
        cache.chmod(0o777)
    environment = {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path), "PYTHONPATH": str(ROOT)}
    run = subprocess.run([sys.executable, tmp_path / "module.py"], env=environment, capture_output=True, text=True)
    assert run.stdout == "42\n", run.stderr
    assert bool(list(cache.rglob("*.nbi"))) != open_to_others


def test_every_kernel_is_compiled_by_the_shared_decorator():
    assert [path.name for path in (ROOT / "pnm_ray").rglob("*.py") if "njit" in path.read_text()] == ["kernels.py"]
