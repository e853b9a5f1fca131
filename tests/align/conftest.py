import pytest

import pnm_ray
from tests.align.speech import EXAMPLE, TEXT, read_rows


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """The folder of a small Qwen3 aligner of the real class, with random weights."""
    from benchmarks.align_qwen3_model import TINY_SIZES, random_aligner

    folder = tmp_path_factory.mktemp("qwen3")
    for part in random_aligner([TEXT], TINY_SIZES, spread=0.2):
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
        # --overwrite keeps an earlier output from a job whose rows all fail.
        output.unlink(missing_ok=True)
        result = pnm("align", source, output, "--runner", "local", "--overwrite", *options)
        assert result.returncode in (0, 1), result.stderr
        return read_rows(output)

    return run
