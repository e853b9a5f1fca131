import pytest
import torch

from pnm_ray import devices
from pnm_ray.errors import PnmError


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    yield
    torch.backends.cuda.enable_cudnn_sdp(True)


def test_a_worker_keeps_to_its_grant_on_a_machine_with_a_gpu(gpu):
    with devices.granted(0):
        assert devices.choose_device() == "cpu"
        with devices.granted(None):
            assert devices.choose_device() == "cpu"
    assert devices.choose_device() == "cuda"
    assert not torch.backends.cuda.cudnn_sdp_enabled()


def test_a_granted_gpu_that_torch_cannot_see_stops_the_job(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert devices.choose_device() == "cpu"
    with devices.granted(0.5), pytest.raises(PnmError, match="torch finds none"):
        devices.choose_device()


def test_a_gpu_without_bfloat16_takes_float16_where_the_model_bears_it(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    assert (devices.fast_dtype("cuda", float16=True), devices.fast_dtype("cuda")) == (torch.float16, torch.float32)
