"""A training loop that adds up a number, for tests of what runs it."""

import json
import os
import signal
import tempfile
from pathlib import Path

import torch

from pnm_ray.errors import PnmError


def count(config, context):
    state = json.loads((context.checkpoint / "state.json").read_text()) if context.checkpoint else {}
    total = state.get("total", 0)
    for step in range(state.get("step", 0) + 1, config["steps"] + 1):
        if step == config.get("stop_at"):
            raise PnmError("stopped")
        if step == config.get("kill_at") and context.rank == 0 and not os.path.exists(config["marker"]):
            Path(config["marker"]).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        value = torch.tensor(int(context.files["data"].read_text()))
        if context.world_size > 1:
            torch.distributed.all_reduce(value)
        total += int(value)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "state.json").write_text(json.dumps({"step": step, "total": total}))
            context.report({"step": step}, None if step % 2 else Path(folder))
