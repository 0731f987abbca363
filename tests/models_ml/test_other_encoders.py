"""Each kind of encoder trains, is saved and loads again, or is refused with the cause before training starts."""

import json
import shutil
import string
from pathlib import Path

import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from models_ml.errors import BynameError
from models_ml.neural import folders
from models_ml.neural.encoder import Encoder
from models_ml.neural.training import train
from models_ml.records import Record, Span
from models_ml.settings import Settings
from models_ml.tagging.blocks import Block

pytestmark = pytest.mark.slow

CPU = torch.device("cpu")
SPECIAL = ["<pad>", "</s>", "<unk>"]
PIECES = [*SPECIAL, "▁", "▁Lima", *string.ascii_letters, *string.digits, *string.punctuation]
IDS = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 1}
SIZES = {"vocab_size": 250, "hidden_size": 32, "num_hidden_layers": 4, "num_attention_heads": 2}
BERT_LIKE = SIZES | {"intermediate_size": 32}
CONFIGS = {
    "modernbert": BERT_LIKE | IDS | {"cls_token_id": 1, "sep_token_id": 1},
    "xlnet": {"vocab_size": 250, "d_model": 32, "n_layer": 4, "n_head": 2, "d_inner": 32},
    "t5": {"vocab_size": 250, "d_model": 32, "num_layers": 4, "num_heads": 2, "d_kv": 16, "d_ff": 32},
    "gpt2": SIZES | IDS,
    "electra": BERT_LIKE | {"embedding_size": 16},
    "albert": BERT_LIKE | {"embedding_size": 16},
    "deberta-v2": BERT_LIKE,
    "longformer": BERT_LIKE | {"attention_window": [8] * 4},
    "roberta": BERT_LIKE,
    "bart": {"vocab_size": 250, "d_model": 32, "encoder_layers": 2, "decoder_layers": 1, "encoder_ffn_dim": 32},
}
WORKING = [kind for kind in CONFIGS if kind != "bart"]
RECORDS = [Record(f"We {verb} Lima.", spans=[Span(4 + len(verb), 8 + len(verb), "LOC")]) for verb in ("saw", "left")]


def weights_in(folder, kind):
    torch.manual_seed(0)
    transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **CONFIGS[kind])).save_pretrained(folder)
    return str(folder)


def encoder_in(folder, kind):
    scored = [(piece, -1.0) for piece in PIECES]
    if kind == "t5":
        tokenizer = transformers.T5Tokenizer(vocab=scored)
    elif kind == "xlnet":  # it pads on the left, and puts its special pieces last
        tokenizer = transformers.XLNetTokenizer(vocab=scored, unk_id=2)
    else:
        pieces = Tokenizer(models.Unigram(scored, 2))
        pieces.pre_tokenizer = pre_tokenizers.Metaspace()
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces, unk_token="<unk>")
    tokenizer.save_pretrained(folder)
    return weights_in(folder, kind)


def refusal(folder):
    steps = []
    with pytest.raises(BynameError) as error:
        train(RECORDS, Settings(encoder=str(folder)), progress=lambda step, *_: steps.append(step))
    assert steps == ["Loading the encoder"]
    return str(error.value)


@pytest.mark.parametrize("finetune", [False, True])
@pytest.mark.parametrize("kind", WORKING)
def test_it_trains_and_loads_again_from_its_own_folder(tmp_path, kind, finetune):
    source = encoder_in(tmp_path / "source", kind)
    tagger = train(RECORDS * 4, Settings(encoder=source, finetune=finetune, epochs=2 if finetune else 25))
    texts = ["We saw Lima.", "We left Lima and " * 80 + "went home."]  # the second is longer than any window
    before = [record.spans for record in tagger.tag(texts)]
    assert [span.range for span in before[0]] == [(7, 11)]
    folders.save(tagger, tmp_path / "model", with_encoder=True)
    shutil.rmtree(source)
    assert [record.spans for record in folders.load(tmp_path / "model").tag(texts)] == before


@pytest.mark.parametrize("kind", WORKING)
def test_a_text_has_the_same_vectors_beside_a_longer_one(tmp_path, kind):
    encoder = Encoder(encoder_in(tmp_path, kind), None, CPU, precision=torch.float32)
    short, longer = Block("Lima is", ((0, 4), (5, 7))), Block("We left Lima and went home.", ((0, 2),))
    assert torch.allclose(encoder.encode([short])[0], encoder.encode([longer, short])[1], atol=0.01)


@pytest.mark.parametrize("kind", WORKING)
def test_a_folder_with_no_tokenizer_files_is_refused(tmp_path, kind):
    assert "tokenizer files" in refusal(weights_in(tmp_path, kind))


def test_bertweets_tokenizer_is_refused_since_it_gives_no_offsets(tmp_path):
    (tmp_path / "vocab.txt").write_text("".join(f"{letter} 1\n" for letter in string.ascii_letters))
    (tmp_path / "bpe.codes").write_text("L i 1\n")
    transformers.BertweetTokenizer(str(tmp_path / "vocab.txt"), str(tmp_path / "bpe.codes")).save_pretrained(tmp_path)
    assert "BertweetTokenizer, cannot say where its pieces lie" in refusal(weights_in(tmp_path, "roberta"))


def test_an_encoder_that_needs_its_decoder_is_refused(tmp_path):
    assert "without its decoder" in refusal(encoder_in(tmp_path, "bart"))


def test_another_models_weights_or_tokenizer_are_refused(tmp_path):
    encoder_in(tmp_path / "a", "roberta")
    shutil.copy(Path(weights_in(tmp_path / "b", "xlnet"), "model.safetensors"), tmp_path / "a")
    assert "its weights lack" in refusal(tmp_path / "a")
    encoder_in(tmp_path / "c", "roberta")
    transformers.RobertaModel(transformers.RobertaConfig(**BERT_LIKE | {"vocab_size": 20})).save_pretrained(
        tmp_path / "c"
    )
    assert "its tokenizer is another model's" in refusal(tmp_path / "c")


def test_a_folder_cannot_ask_for_code_from_the_hub(tmp_path, monkeypatch):
    monkeypatch.setenv("USE_HUB_KERNELS", "YES")
    monkeypatch.setattr("transformers.integrations.hub_kernels.get_kernel_hub", pytest.fail)
    description = Path(encoder_in(tmp_path, "modernbert"), "config.json")
    description.write_text(json.dumps(json.loads(description.read_text()) | {"attn_implementation": "some/kernel"}))
    model = Encoder(str(tmp_path), None, CPU, precision=torch.float32).model
    assert model.config._attn_implementation == "sdpa"
    assert not model.train().use_kernels


def test_an_encoder_for_another_script_is_noted(tiny_encoder):
    encoder = Encoder(tiny_encoder, None, CPU)
    assert encoder.notes_on(["We left Lima."]) == []
    assert "cannot read 80% of this text" in encoder.notes_on(["我们离开 Lima"])[0]
