"""Training on a cluster that is scaled to zero is sized by what the cluster can start."""

import pytest
import ray

from pnm_ray.cluster import session
from pnm_ray.cluster.train import RayTrainExecutor
from pnm_ray.run.options import RunOptions

HEAD, CPU_NODE, GPU_NODE = {"CPU": 0}, {"CPU": 16}, {"CPU": 48, "GPU": 4}


@pytest.mark.parametrize(
    ("nodes", "options", "expected"),
    [
        ([(CPU_NODE, 10), (GPU_NODE, 1)], {}, (4, 1, 4)),
        ([(GPU_NODE, 10)], {}, (8, 1, 4)),
        ([(GPU_NODE, 10)], {"workers": 40}, (40, 1, 4)),
        ([(CPU_NODE, 10)], {}, (1, 0, 16)),
        ([(CPU_NODE, 2), (GPU_NODE, 1)], {"gpus": 0, "workers": 4}, (4, 0, 8)),
    ],
)
def test_workers_and_their_cpus(monkeypatch, nodes, options, expected):
    kinds = [session.NodeKind(resources, fewest=0, most=most) for resources, most in [(HEAD, 1), *nodes]]
    monkeypatch.setattr(session, "capacity", lambda: kinds)
    for name in ("cluster_resources", "available_resources"):
        monkeypatch.setattr(ray, name, dict)
    executor = RayTrainExecutor.sized(RunOptions(**options))
    assert (executor.workers, executor.gpus, executor.cpus_each()) == expected
