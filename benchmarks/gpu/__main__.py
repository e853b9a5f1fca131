"""Check each GPU path against the CPU, then time it beside plain transformers and peft. The aim is 2x.

    python -m benchmarks.gpu [--device cpu] [--full] [PART ...]

It needs neither Ray nor a download: Qwen3-0.6B and the Qwen3 aligner have their real architectures and random weights,
which take as long as trained ones. On a CPU they are small, unless --full is given. It fails if a check does.
"""

import argparse
import gc
import sys
import tempfile
import time
import traceback

import torch
import transformers

from benchmarks.gpu import alignment, generation, rescoring, small_networks, training
from benchmarks.gpu.bench import QWEN3_SIZES, SMALL_SIZES, Bench, Check, Speed, save_random_qwen3
from benchmarks.harness import print_table
from pnm_ray import devices
from pnm_ray.errors import PnmError

PARTS = {
    part.__name__.rpartition(".")[2]: part for part in (training, generation, rescoring, alignment, small_networks)
}
TARGET = 2


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--full", action="store_true")
    options, started = parser.parse_args(arguments), time.monotonic()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"unknown part {min(unknown)}")
    try:
        with devices.granted(int(options.device == "cuda")):
            device = devices.choose_device()
    except PnmError:
        parser.error("torch finds no GPU; --device cpu runs it small")
    transformers.logging.disable_progress_bar()
    results: list[Check | Speed] = []
    with tempfile.TemporaryDirectory(prefix="pnm-gpu-") as folder:
        bench = Bench(device, options.full or device == "cuda", folder)
        save_random_qwen3(folder, QWEN3_SIZES if bench.full else SMALL_SIZES)
        for name in options.parts or PARTS:
            print(f"{name}, from {time.monotonic() - started:.0f} s", file=sys.stderr, flush=True)
            # Time on a GPU is dear, so one part's fault must not cost the others' results.
            try:
                results += PARTS[name].run(bench)
            except Exception:
                traceback.print_exc()
                results.append(Check(name, "exceptions", 1, 0))
            gc.collect()
            torch.cuda.empty_cache()

    hardware = torch.cuda.get_device_name() if device == "cuda" else "CPU"
    print(f"{hardware}, torch {torch.__version__}, {time.monotonic() - started:.0f} s\n")
    checks = [(*row, "ok" if row.value <= row.most else "FAILED") for row in results if isinstance(row, Check)]
    print_table(["path", "against the CPU in float32", "measured", "at most", ""], checks)
    speeds = [(*row, f"{row.ours / row.peer:.2f}x") for row in results if isinstance(row, Speed)]
    second = "CPU-second" if device == "cpu" else "second"
    print_table(["work", f"per {second}", "pnm", "transformers and peft", f"target {TARGET}x"], speeds)
    return int(any(row[-1] != "ok" for row in checks))


if __name__ == "__main__":
    sys.exit(main())
