import numpy as np
import pytest

import pnm_ray
from tests.decode.logits import TEXTS, simulate


@pytest.fixture(scope="session")
def trials():
    return [simulate(phones, np.random.default_rng(0)) for phones in pnm_ray.label(TEXTS, rules="b2t")]
