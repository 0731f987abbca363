"""A model's encoder and network as ONNX graphs, in the folder that `packaged.model` opens."""

import json
import shutil
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import safetensors.numpy
import torch
from torch import Tensor, nn

from models_ml.checksums import seal_folder
from models_ml.errors import BynameError, first_line
from models_ml.neural.encoder import Encoder
from models_ml.neural.export_checks import SAMPLES, check_encoder, check_network, sample_batch
from models_ml.neural.exporting_int8 import quantize_for_export
from models_ml.neural.inputs import Inputs, as_tensors
from models_ml.neural.int8 import SAMPLE
from models_ml.neural.network import Network
from models_ml.neural.tagger import Tagger, network_for
from models_ml.packaged.encoder import ENCODER_GRAPH, SIZES, TOKENIZER, OnnxEncoder
from models_ml.packaged.model import CHAIN_WEIGHTS, EMBEDDINGS_GRAPH, NETWORK_GRAPH, NETWORKS, open_model
from models_ml.progress import Progress
from models_ml.tagging.blocks import Block
from models_ml.tagging.pieces import framed
from models_ml.tagging.stored import GRAPH, copy_graph, model_files
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

OPSET = 20  # the first with GELU as one operator
STEPS = 4  # of an export, and then of writing its wheel
CPU = torch.device("cpu")


def export_model(tagger: Tagger, folder: Path, quantized: bool, progress: Progress) -> bool:
    """It is checked against torch. Says whether the encoder is in 8 bits, which it is not if that does it harm."""
    (folder / NETWORKS).mkdir(parents=True)
    progress(gettext_noop("Exporting the encoder"), 0, STEPS)
    quantized = _export_encoder(tagger, folder / NETWORKS, quantized) if tagger.reader.encoder else False
    progress(gettext_noop("Exporting the network"), 1, STEPS)
    _export_network(tagger, folder / NETWORKS)
    seal_folder(folder / NETWORKS)
    if tagger.reader.graph:
        copy_graph(tagger.reader.graph, folder / GRAPH)
    chain = {name: getattr(tagger.network.crf, name).detach().cpu().numpy() for name in CHAIN_WEIGHTS}
    for name, content in model_files(tagger, safetensors.numpy.save(chain), None).items():
        (folder / name).write_bytes(content)
    progress(gettext_noop("Checking it against torch"), 2, STEPS)
    check_network(tagger, open_model(folder))
    return quantized


def _export_encoder(tagger: Tagger, folder: Path, quantized: bool) -> bool:
    encoder = _exact_encoder(tagger)
    padding = encoder.tokenizer.pad_token_id or 0
    sizes = {"frame": encoder.frame, "padding": padding, "window": encoder.window}
    (folder / SIZES).write_text(json.dumps(sizes | {"layers": encoder.shape[0], "width": encoder.width}))
    encoder.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER), pretty=False)
    blocks = [Block.of(text) for text in SAMPLES]
    expected = [vectors.numpy() for vectors in encoder.encode(blocks)]
    pieces = encoder.pieces(blocks)[0][0]
    ids, mask = map(torch.from_numpy, framed([pieces[:9], pieces[:4]], encoder.frame, padding))
    for model in encoder.models if quantized else ():
        quantize_for_export(model, lambda: encoder.encode([Block(SAMPLE, ((0, 1),))]))
    try:
        inputs = {"ids": ids, "mask": mask}
        _trace(nn.ModuleList(encoder.models), lambda batch: encoder.states(**batch), inputs, folder / ENCODER_GRAPH)
        check_encoder(OnnxEncoder(folder).encode(blocks), expected, quantized)
    except OSError:
        raise
    except Exception as error:  # transformers, the exporter and ONNX Runtime each have their own
        if not quantized:
            reason = first_line(error)[:300]
            raise BynameError(
                _("the encoder {encoder} cannot be exported to ONNX: {reason}").format(
                    encoder=tagger.settings.encoder, reason=reason
                )
            ) from error
        shutil.rmtree(folder)
        folder.mkdir()
        return _export_encoder(tagger, folder, quantized=False)
    return quantized


def _exact_encoder(tagger: Tagger) -> Encoder:
    """A copy in full precision, since exporting changes it."""
    used = tagger.reader.encoder
    assert used
    encoder = Encoder(used.name, used.revision, CPU, used.layers, torch.float32)
    if tagger.settings.finetune:
        encoder.model.load_state_dict(used.model.state_dict())
    if tagger.settings.beside_frozen:
        encoder.add_untuned()
    for model in encoder.models:
        model.set_attn_implementation("eager")  # the others take short cuts that depend on the mask's values
    return encoder


def _export_network(tagger: Tagger, folder: Path) -> None:
    network = _without_encoder(tagger)
    inputs = as_tensors(sample_batch(tagger))

    def emissions(batch: Inputs) -> Tensor:
        scores: Tensor = network(batch | {"entities": batch["entities"].float()} if "entities" in batch else batch)
        return scores

    _trace(network, emissions, inputs, folder / NETWORK_GRAPH)
    if tagger.reader.encoder is None:
        spelt = {key: inputs[key] for key in ("words", "characters")}
        _trace(network, network.tokens.learned, spelt, folder / EMBEDDINGS_GRAPH)


def _without_encoder(tagger: Tagger) -> Network:
    """A copy on the processor that reads vectors, even if its encoder was tuned with it."""
    network = network_for(replace(tagger.settings, finetune=False), tagger.tags, tagger.reader)
    weights = tagger.network.state_dict()
    network.load_state_dict({key: weights[key] for key in network.state_dict()})
    return network


class _Traced(nn.Module):
    def __init__(self, owner: nn.Module, run: Callable[[Inputs], Tensor], names: list[str]) -> None:
        super().__init__()
        self.owner, self.run, self.names = owner, run, names

    def forward(self, *tensors: Tensor) -> Tensor:
        return self.run(dict(zip(self.names, tensors, strict=True)))


def _trace(owner: nn.Module, run: Callable[[Inputs], Tensor], inputs: Mapping[str, Tensor], file: Path) -> None:
    """`run` uses the weights of `owner`. The first two sizes of each input are left open."""
    axes = {name: {0: "rows", 1: f"length_of_{name}"} for name in inputs}
    # It warns of whatever might not hold for other sizes. The checks that follow try other sizes.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _Traced(owner, run, list(inputs)).eval(),
            tuple(inputs.values()),
            str(file),
            dynamo=False,  # the newer exporter cannot keep a loop over tokens
            opset_version=OPSET,
            input_names=list(inputs),
            dynamic_axes=axes,
        )
