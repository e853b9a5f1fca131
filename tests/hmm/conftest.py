from pathlib import Path

import pytest
import soundfile

from pnm_ray.alignment.hmm.engine import HmmAligner

EXAMPLE = Path(__file__).parents[2] / "examples" / "speech.flac"


@pytest.fixture(scope="session")
def aligner():
    return HmmAligner()


@pytest.fixture(scope="session")
def speech():
    samples, rate = soundfile.read(EXAMPLE, dtype="float32")
    assert rate == 16_000
    return samples[: len(samples) // 320 * 320]


@pytest.fixture(scope="session")
def text():
    return EXAMPLE.with_suffix(".lab").read_text().strip()


@pytest.fixture(scope="session")
def alone(aligner, speech, text):
    """The example's alignment when nothing is wrong with it."""
    return aligner.align(text, [speech])
