import pytest

import pnm_ray
from tests.align.speech import EXAMPLE, TEXT, read_rows

TINY = {
    "audio_config": {
        "encoder_layers": 2,
        "encoder_attention_heads": 2,
        "encoder_ffn_dim": 64,
        "d_model": 32,
        "output_dim": 32,
        "downsample_hidden_size": 8,
    },
    "text_config": {
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": 16,
    },
}


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """The folder of a small Qwen3 aligner of the real class, with random weights."""
    from benchmarks.align_qwen3_model import random_aligner

    folder = tmp_path_factory.mktemp("qwen3")
    for part in random_aligner([TEXT], TINY, spread=0.2):
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def clean():
    """The example's alignment."""
    return pnm_ray.align(EXAMPLE)


@pytest.fixture
def align(pnm, tmp_path):
    """Run the whole job on `source`, and give its output's rows."""

    def run(source, *options):
        output = tmp_path / "aligned.jsonl"
        result = pnm("align", source, output, "--runner", "local", "--overwrite", *options)
        assert result.returncode in (0, 1), result.stderr
        return read_rows(output)

    return run
