import copy
import json
from pathlib import Path

import pytest
import yaml

from pnm_ray.cluster import session
from pnm_ray.errors import PnmError

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def merged():
    """cluster.yaml with Ray's defaults filled in, which is where the unsafe settings would come from."""
    from ray.autoscaler._private.util import prepare_config, validate_config

    config = prepare_config(yaml.safe_load((ROOT / "cluster.yaml").read_text()))
    validate_config(config)
    return config


def test_nothing_is_open_to_the_world(merged):
    assert merged["auth_mode"] == "token"
    assert "--dashboard-host=127.0.0.1" in " ".join(merged["head_start_ray_commands"])
    assert "0.0.0.0" not in json.dumps(merged)
    for kind in merged["available_node_types"].values():
        assert kind["node_config"]["SecurityGroupIds"] and kind["node_config"]["IamInstanceProfile"]
    resources = (ROOT / "examples/aws-resources.yaml").read_text()
    assert not any(text in resources for text in ("FullAccess", "0.0.0.0", '"s3:*"', '"ec2:*"'))


def test_versions_are_pinned(merged):
    import ray

    images = [merged["docker"]["head_image"], merged["docker"]["worker_image"]]
    images.append(merged["available_node_types"]["gpu"]["docker"]["worker_image"])
    assert all(image.startswith(f"rayproject/ray:{ray.__version__}-") for image in images)
    installs = merged["head_setup_commands"] + merged["worker_setup_commands"]
    assert installs and all("constraints.txt" in command for command in installs)


def test_every_node_names_a_current_image_and_only_gpu_nodes_install_cuda(merged):
    kinds = merged["available_node_types"]
    assert all("nvidia-driver-gpu-ubuntu-24.04/latest" in kind["node_config"]["ImageId"] for kind in kinds.values())
    for commands in (merged["head_setup_commands"], merged["worker_setup_commands"]):
        assert "whl/cpu" in commands[0] and "[torch]" in commands[1]
    assert "whl/cpu" not in " ".join(kinds["gpu"]["worker_setup_commands"])


def test_the_head_may_do_what_a_first_launch_needs(merged):
    resources = yaml.safe_load((ROOT / "examples/aws-resources.yaml").read_text())["Resources"]
    statements = resources["HeadRole"]["Properties"]["Policies"][0]["PolicyDocument"]["Statement"]
    assert {"ssm:GetParameters", "iam:CreateServiceLinkedRole"} <= {str(each["Action"]) for each in statements}
    assert "availability_zone" not in merged["provider"]


def test_cpu_work_counts_on_gpu_nodes_only_where_they_cost_nothing_more(merged, monkeypatch):
    config = copy.deepcopy(merged)
    monkeypatch.setattr(session, "_autoscaler_config", lambda: config)
    config["available_node_types"]["gpu"]["min_workers"] = 1
    assert session.worker_slots(1, 0) == 20 * 16 + 8
    del config["available_node_types"]["cpu"]
    assert session.worker_slots(1, 0) == 4 * 8


def test_groups_that_scale_from_zero_count_as_capacity(merged, monkeypatch):
    assert [merged["available_node_types"][name]["min_workers"] for name in ("cpu", "gpu")] == [0, 0]
    monkeypatch.setattr(session, "_autoscaler_config", lambda: merged)
    assert (session.worker_slots(1, 0), session.worker_slots(1, 1)) == (20 * 16, 4)
    with pytest.raises(PnmError, match="needs 2 GPU"):
        session.worker_slots(1, 2)


def test_the_kuberay_example_can_have_gpus(monkeypatch):
    from ray.autoscaler._private.kuberay import node_provider

    spec = yaml.safe_load((ROOT / "examples/rayjob.yaml").read_text())["spec"]["rayClusterSpec"]

    class Kubernetes:
        def __init__(self, namespace):
            pass

        def get(self, path):
            return {"metadata": {"name": "job", "namespace": "default"}, "spec": spec}

    monkeypatch.setattr(node_provider, "KubernetesHttpApiClient", Kubernetes)
    monkeypatch.setattr(session, "_autoscaler_config", lambda: session._kuberay_config("job", "default"))
    assert spec["authOptions"] == {"mode": "token"}
    assert session.worker_slots(1, 1) == 4
