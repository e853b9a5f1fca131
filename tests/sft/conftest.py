import pytest

from tests.sft.tiny import build_tiny_qwen3, sentences, train


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    return build_tiny_qwen3(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "sentences.txt"
    path.write_text("\n".join(sentences(60)) + "\n")
    return path


@pytest.fixture(scope="session")
def trained(tmp_path_factory, base):
    """The OUTPUT of a run that is long enough to learn both tasks on short sentences."""
    folder = tmp_path_factory.mktemp("trained")
    (folder / "corpus.txt").write_text("\n".join(sentences(3000, longest=2)))
    settings = {"max_steps": 260, "batch_size": 8, "optimizer": "muon", "token_learning_rate": 1e-2, "log_steps": 20}
    train(folder / "corpus.txt", folder / "model", base, held_out_sentences=30, **settings)
    return folder / "model"
