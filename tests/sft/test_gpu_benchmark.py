import sys

from benchmarks.gpu.__main__ import main


def test_every_check_passes_on_the_cpu_without_ray(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert main(["--device", "cpu"]) == 0
    printed = capsys.readouterr().out
    assert all(f"| {work}" in printed for work in ("training, compiled", "generation", "rescoring", "alignment"))
