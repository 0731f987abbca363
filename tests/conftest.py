import string

import pytest
from django.utils.translation import trans_real
from hypothesis import HealthCheck, settings

from tests.servers import Server

pytest.register_assert_rewrite("tests.browser.review")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _in_english():
    """A download that a test never reads leaves its request's language active."""
    yield
    trans_real.deactivate()  # unlike the public function, this needs no settings


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """A web process and a worker, for tests that make a project of their own and leave both running."""
    with Server.with_user(tmp_path_factory.mktemp("shared"), HF_HUB_OFFLINE="1") as server:
        server.spawn("worker")
        yield server.start("web")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A randomly initialised BERT whose pieces are single letters, with a window of 64 of them."""
    import torch
    import transformers

    letters = string.ascii_letters + string.digits + string.punctuation
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        "Lima",
        "left",
        *letters,
        *(f"##{c}" for c in letters),
    ]
    folder = tmp_path_factory.mktemp("encoder")
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=66, **sizes)
    model = transformers.BertModel(config)
    model.embeddings.position_embeddings.weight.data *= 0.1
    model.save_pretrained(folder)
    return str(folder)
