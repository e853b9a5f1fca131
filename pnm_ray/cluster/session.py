"""Joining the cluster that a job was submitted to, or starting a private local one."""

import contextlib
import logging
import os
import secrets
import site
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import pnm_ray
from pnm_ray.errors import PnmError


def _has_address() -> bool:
    return bool(os.environ.get("RAY_ADDRESS") or os.environ.get("RAY_JOB_CONFIG_JSON_ENV_VAR"))


@contextlib.contextmanager
def connect() -> Iterator[None]:
    """Be connected to Ray inside the block. A connection that the caller made is used and left open."""
    import ray

    if ray.is_initialized():
        yield
        return
    try:
        _join() if _has_address() else _start_local()
        yield
    finally:
        ray.shutdown()


def _join() -> None:
    import ray

    # A submitted job brings its own code; a driver that only has an address must send it.
    submitted = "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ
    runtime_env = None if submitted else {"py_modules": [pnm_ray]}
    try:
        ray.init(runtime_env=runtime_env, logging_level=logging.ERROR)
    except ConnectionError as error:
        raise PnmError(f"cannot reach the Ray cluster at RAY_ADDRESS: {error}") from None


def _start_local() -> None:
    """A Ray on loopback, behind a fresh token, that contacts no other host."""
    import ray

    os.environ.setdefault("RAY_AUTH_MODE", "token")
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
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


def capacity() -> list[tuple[dict[str, float], int]]:
    """Each kind of node that the cluster has or can start: its resources, and how many there can be."""
    import ray

    alive = [(node["Resources"], 1) for node in ray.nodes() if node["Alive"]]
    config: Any = ray._private.state.state.get_cluster_config()
    groups = [(dict(group.resources), group.max_count) for group in config.node_group_configs] if config else []
    groups = [(resources, 10_000 if count < 0 else count) for resources, count in groups if count]
    # Without an autoscaler, the configuration is empty or only repeats the nodes.
    return groups if sum(count for _, count in groups) > len(alive) else alive


def worker_slots(cpus: float, gpus: float) -> int:
    """How many workers of this size the cluster can ever run at once. None at all is an error, not a wait."""
    nodes = capacity()
    needs = {name: amount for name, amount in (("CPU", cpus), ("GPU", gpus)) if amount}
    slots = sum(count * int(min(node.get(name, 0) / amount for name, amount in needs.items())) for node, count in nodes)
    if not slots:
        most = max((node.get("GPU", 0) for node, _ in nodes), default=0)
        if gpus > most:
            raise PnmError(
                f"each worker needs {gpus:g} GPU, but no node that this cluster has or can start has more than"
                f" {most:g}; add a GPU worker group, or give --gpus 0"
            )
        raise PnmError(f"no node that this cluster has or can start has {cpus:g} CPU for a worker")
    return slots


def can_have_gpus() -> bool:
    return any(resources.get("GPU", 0) for resources, _ in capacity())
