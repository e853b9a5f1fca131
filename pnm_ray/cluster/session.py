"""Joining the cluster that a job was submitted to, or starting a private local one."""

import contextlib
import functools
import logging
import os
import secrets
import site
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pnm_ray.errors import PnmError

_NAMESPACE_FILE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")


def _has_address() -> bool:
    return bool(os.environ.get("RAY_ADDRESS") or os.environ.get("RAY_JOB_CONFIG_JSON_ENV_VAR"))


def on_cluster() -> bool:
    """Whether this process was submitted to, pointed at or already connected to a Ray cluster."""
    ray = sys.modules.get("ray")
    return _has_address() or bool(ray and ray.is_initialized())


@contextlib.contextmanager
def connect() -> Iterator[None]:
    """Be connected to Ray inside the block. A connection that the caller made is used and left open."""
    from unittest import mock

    import ray

    if ray.is_initialized():
        yield
        return
    try:
        # Ray's native log would print a false alarm about Ray Data's own actors at every start.
        quiet = {"RAY_BACKEND_LOG_LEVEL": os.environ.get("RAY_BACKEND_LOG_LEVEL", "fatal")}
        if not _has_address():
            os.environ.setdefault("RAY_AUTH_MODE", "token")
            os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
        with mock.patch.dict(os.environ, quiet):
            _join() if _has_address() else _start_local()
        yield
    finally:
        ray.shutdown()


def _join() -> None:
    import ray

    # A submitted job brings its own code; a driver that only has an address must send it.
    submitted = "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ
    runtime_env = None if submitted else {"py_modules": [str(Path(__file__).parents[1])]}
    try:
        ray.init(runtime_env=runtime_env, logging_level=logging.ERROR)
    except ConnectionError as error:
        raise PnmError(f"cannot reach the Ray cluster at RAY_ADDRESS: {error}") from None


def _start_local() -> None:
    """A Ray on loopback, behind a fresh token, that contacts no other host."""
    from unittest import mock

    import ray

    # Unless its home holds this file, Ray asks the clouds' metadata addresses where it runs.
    home = Path(tempfile.gettempdir(), f"pnm-ray-home-{os.getuid()}")
    home.mkdir(mode=0o700, exist_ok=True)
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    private = {"HOME": str(home), "PYTHONUSERBASE": site.getuserbase(), "RAY_USAGE_STATS_ENABLED": "0"}
    workers_env = {"HOME": str(Path.home())}
    with mock.patch.dict(os.environ, private), mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False):
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        ray.init(
            address="local", include_dashboard=False, logging_level=logging.ERROR, runtime_env={"env_vars": workers_env}
        )


class NodeKind(NamedTuple):
    resources: dict[str, float]
    # How many are up whatever the load, and how many there can be.
    fewest: int
    most: int


def capacity() -> list[NodeKind]:
    """Each kind of node that the cluster has or can start."""
    import ray

    config = _autoscaler_config()
    if not config.get("available_node_types"):
        return [NodeKind(node["Resources"], 1, 1) for node in ray.nodes() if node["Alive"]]
    kinds, limit = [], config.get("max_workers", 0)
    for name, kind in config["available_node_types"].items():
        counts = kind.get("min_workers", 0), min(kind.get("max_workers", limit), limit)
        kinds.append(NodeKind(kind.get("resources", {}), *((1, 1) if name == config["head_node_type"] else counts)))
    return kinds


def _autoscaler_config() -> dict[str, Any]:
    """Ray tells a driver nothing of nodes that aren't running, so this reads what its autoscaler reads."""
    import ray
    import yaml

    # Only an autoscaler gives a node a type.
    if not any(node.get("NodeTypeName") or "ray.io/node-group" in node.get("Labels", {}) for node in ray.nodes()):
        return {}
    launched = Path("~/ray_bootstrap_config.yaml").expanduser()
    if launched.exists():
        return dict(yaml.safe_load(launched.read_text()))
    if "RAY_CLUSTER_NAME" in os.environ and _NAMESPACE_FILE.exists():
        return _kuberay_config(os.environ["RAY_CLUSTER_NAME"], _NAMESPACE_FILE.read_text().strip())
    return {}


@functools.cache
def _kuberay_config(name: str, namespace: str) -> dict[str, Any]:
    from ray.autoscaler._private.kuberay import autoscaling_config, node_provider

    try:
        resource = node_provider.KubernetesHttpApiClient(namespace).get(f"rayclusters/{name}")
    except OSError:
        # The head may read its own description only when it autoscales.
        return {}
    return dict(autoscaling_config._derive_autoscaling_config_from_ray_cr(resource))


def worker_slots(cpus: float, gpus: float) -> int:
    """How many workers of this size the cluster can ever run at once. None at all is an error, not a wait.

    Work that needs no GPU does not count on GPU nodes that would have to be started, unless there are no others.
    """
    kinds = capacity()
    needs = {name: amount for name, amount in (("CPU", cpus), ("GPU", gpus)) if amount}

    def fit(kind: NodeKind) -> int:
        return int(min(kind.resources.get(name, 0) / amount for name, amount in needs.items()))

    spare_gpus = not gpus and any(kind.most and kind.resources.get("CPU") and not _has_gpu(kind) for kind in kinds)
    slots = sum(fit(kind) * (kind.fewest if spare_gpus and _has_gpu(kind) else kind.most) for kind in kinds)
    if not slots:
        most = max((kind.resources.get("GPU", 0) for kind in kinds), default=0)
        if gpus > most:
            raise PnmError(
                f"each worker needs {gpus:g} GPU, but no node that this cluster has or can start has more than"
                f" {most:g}; add a GPU worker group, or give --gpus 0"
            )
        raise PnmError(f"no node that this cluster has or can start has {cpus:g} CPU for a worker")
    return slots


def _has_gpu(kind: NodeKind) -> bool:
    return bool(kind.resources.get("GPU"))


def can_have_gpus() -> bool:
    return any(kind.most and _has_gpu(kind) for kind in capacity())
