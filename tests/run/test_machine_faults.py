"""A fault of the machine retries or stops the job, and never becomes a row's error."""

import dataclasses
import errno
import os
import signal
from pathlib import Path

import pytest

from pnm_ray.errors import PnmError, RowError
from pnm_ray.faults import is_machine_fault
from tests.toy import Shout, ShoutStage, numbered_lines, read_parts, shout

FAULTS = {
    "ecc": RuntimeError("CUDA error: uncorrectable ECC error encountered"),
    "cublas": RuntimeError("CUBLAS_STATUS_EXECUTION_FAILED when calling cublasGemmEx"),
    "memory": MemoryError(),
    "allocator": RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes"),
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Fragile(Shout):
    """Fails as its switch file says, for as long as that exists."""

    switch: str = ""

    def build(self):
        return FragileStage(self)


class FragileStage(ShoutStage):
    def __call__(self, table):
        switch = Path(self.task.switch)
        fault = switch.read_text() if switch.exists() else ""
        if fault == "once":
            switch.unlink()
            raise FAULTS["ecc"]
        if fault == "batches" and len(table) > 2:
            raise MemoryError
        if fault.startswith("SIG"):
            if os.environ["TEST_DRIVER"] == str(os.getpid()):
                raise FAULTS["ecc"]
            os.kill(os.getpid(), getattr(signal, fault))
        if fault in FAULTS:
            raise FAULTS[fault]
        return super().__call__(table)


def run(folder, rows):
    lines = numbered_lines(folder / "in.txt", rows)
    summary = shout(folder / "in.txt", folder / "out", Fragile(switch=str(folder / "switch")))
    assert not summary["failures"]
    assert read_parts(folder / "out")["decoded"].to_pylist() == [line.upper() for line in lines]


@pytest.mark.parametrize("fault", ["ecc", "memory", "SIGKILL", "SIGALRM"])
def test_a_lasting_fault_stops_the_job_and_a_rerun_has_every_row(tmp_path, monkeypatch, fault):
    monkeypatch.setenv("TEST_DRIVER", str(os.getpid()))
    (tmp_path / "switch").write_text(fault)
    with pytest.raises(PnmError, match="to resume"):
        run(tmp_path, 2)
    assert not list((tmp_path / "out").glob("part-*"))
    (tmp_path / "switch").unlink()
    run(tmp_path, 2)


@pytest.mark.parametrize("fault", ["once", "batches"])
def test_a_passing_fault_costs_nothing(tmp_path, fault):
    (tmp_path / "switch").write_text(fault)
    run(tmp_path, 9)


def test_faults_are_told_from_rows_that_speak_of_them():
    assert all(map(is_machine_fault, FAULTS.values()))
    wrapped = RowError("unreadable audio: a.wav")
    assert not is_machine_fault(wrapped)
    wrapped.__context__ = OSError(errno.EIO, "Input/output error")
    assert is_machine_fault(wrapped)
    assert not any(map(is_machine_fault, [KeyError("CUDA error"), RowError("missing audio: out of memory.wav")]))
