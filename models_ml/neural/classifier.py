"""A Hugging Face token classifier. Only JSON, vocabularies and safetensors are fetched or read."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from models_ml.errors import BynameError, first_line
from models_ml.neural.devices import DeviceError, best_device, device_errors, frozen_precision, in_parts
from models_ml.neural.encoder_loading import check_tokenizer, window_of
from models_ml.neural.int8 import SAMPLE, quantize
from models_ml.records import Range, Span
from models_ml.suggesters.piece_tags import Piece, read_tags, spans_of
from models_ml.tagging.pieces import BATCH_PIECES
from models_ml.text import UNSTORABLE
from models_ml.wording import gettext, gettext_noop

CONFIG = "config.json"
_FETCHED = ["*.json", "*.txt", "*.model", "*.safetensors"]


class Window(NamedTuple):
    text: int  # which one
    ids: list[int]
    own: list[int]  # the places of the text's pieces, among the special ones
    ranges: list[Range]  # of those


class TokenClassifier:
    def __init__(self, name: str) -> None:
        """From a folder or a hub."""
        self.device = best_device()
        try:
            with device_errors(gettext_noop("loading the tagger {name}"), name):
                self._load(name)
        except DeviceError:
            raise
        except Exception as error:  # the hub client, the file system and transformers each have their own
            reason = first_line(error).rstrip(".")
            raise BynameError(
                gettext("the tagger {name} could not be loaded: {reason}").format(name=name, reason=reason)
            ) from error
        self.labels = list(dict.fromkeys(tag.label for tag in self.tags if tag.label))

    def _load(self, name: str) -> None:
        import transformers  # slow

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = _folder_of(name)
        if not any(folder.glob("*.safetensors")):
            raise BynameError(
                gettext("it has no weights in safetensors, and pickled ones are never loaded. Convert them")
            )
        source: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
        precision = frozen_precision(self.device)
        dtype = precision if precision.is_floating_point else torch.float32
        model, loading = transformers.AutoModelForTokenClassification.from_pretrained(
            folder,
            use_safetensors=True,
            output_loading_info=True,
            dtype=dtype,
            use_kernels=False,
            attn_implementation=None,
            **source,
        )
        if missing := sorted(loading["missing_keys"]):  # they would be random numbers
            raise BynameError(
                gettext("it is not a trained token classifier: its weights lack {name}").format(name=missing[0])
            )
        self.model, config = model.to(self.device).eval(), model.config
        self.tags = read_tags([str(config.id2label[index]) for index in range(config.num_labels)])
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **source)
        check_tokenizer(self.tokenizer)
        self.window = window_of(config, self.tokenizer)
        if precision == torch.int8:
            quantize(self.model.base_model, lambda: self.find([SAMPLE]))
        self.find([SAMPLE])  # one that needs more than text, such as a page's layout, fails here

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        windows = self._windows(texts)
        pieces: list[list[Piece]] = [[] for _ in texts]
        for window, found in zip(windows, self._classified(windows), strict=True):
            so_far = pieces[window.text]
            # Of the pieces that two windows share, each keeps the half that is further from its own edge.
            shared = self._overlap if so_far else 0
            so_far[len(so_far) - shared // 2 :] = found[shared - shared // 2 :]
        return [spans_of(text, found) for text, found in zip(texts, pieces, strict=True)]

    @property
    def _overlap(self) -> int:
        return self.window // 4

    def _windows(self, texts: Sequence[str]) -> list[Window]:
        if not texts:
            return []
        clean = [UNSTORABLE.sub("\ufffd", text) for text in texts]
        cut = self.tokenizer(clean, return_offsets_mapping=True, split_special_tokens=True, truncation=False)
        windows = []
        for text, (ids, offsets) in enumerate(zip(cut["input_ids"], cut["offset_mapping"], strict=True)):
            own = [place for place, part in enumerate(cut.sequence_ids(text)) if part is not None]
            if not own:
                continue
            before, after = ids[: own[0]], ids[own[-1] + 1 :]
            size = self.window - len(before) - len(after)
            for start in range(0, max(1, len(own) - self._overlap), size - self._overlap):
                seen = own[start : start + size]
                framed = [*before, *(ids[place] for place in seen), *after]
                windows.append(Window(text, framed, own[: len(seen)], [offsets[place] for place in seen]))
        return windows

    def _classified(self, windows: Sequence[Window]) -> list[list[Piece]]:
        results: list[list[Piece]] = [[] for _ in windows]
        waiting = sorted(range(len(windows)), key=lambda index: -len(windows[index].ids))
        while waiting:
            count = max(1, BATCH_PIECES[self.device.type] // len(windows[waiting[0]].ids))
            batch, waiting = waiting[:count], waiting[count:]
            found = in_parts(self._run, [windows[index] for index in batch], gettext_noop("tagging"))
            for index, pieces in zip(batch, found, strict=True):
                results[index] = pieces
        return results

    @torch.inference_mode()
    def _run(self, windows: Sequence[Window]) -> list[list[Piece]]:
        rows = [torch.tensor(window.ids) for window in windows]
        ids = torch.nn.utils.rnn.pad_sequence(rows, True, self.tokenizer.pad_token_id or 0)
        mask = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
        logits = self.model(input_ids=ids.to(self.device), attention_mask=mask.long().to(self.device)).logits
        best = logits.float().softmax(-1).max(-1)  # each (rows, pieces)
        results = []
        for window, chances, classes in zip(windows, best.values.tolist(), best.indices.tolist(), strict=True):
            places = zip(window.own, window.ranges, strict=True)
            results.append([Piece(where, self.tags[classes[at]], chances[at]) for at, where in places])
        return results


def _folder_of(name: str) -> Path:
    """A hub's model is judged by its description before its weights are fetched. A copy on disk keeps its revision."""
    from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache
    from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError, RepositoryNotFoundError

    folder = Path(name).expanduser()
    if folder.is_dir():
        _check_description(folder / CONFIG)
        return folder
    if folder.is_absolute() or name.startswith("."):
        raise BynameError(gettext("there is no such folder"))
    cached = try_to_load_from_cache(name, CONFIG)
    try:
        config = Path(cached if isinstance(cached, str) else hf_hub_download(name, CONFIG))
    except RepositoryNotFoundError:
        raise BynameError(
            gettext("the hub has no such model, or shows it only to the holder of a token in HF_TOKEN")
        ) from None
    except RemoteEntryNotFoundError:
        raise BynameError(
            gettext("it has no {config}, so it was not made with transformers").format(config=CONFIG)
        ) from None
    except LocalEntryNotFoundError:
        raise BynameError(
            gettext("the hub did not give it, and this machine has no copy. A folder needs no network")
        ) from None
    _check_description(config)
    return Path(snapshot_download(name, revision=config.parent.name, allow_patterns=_FETCHED, ignore_patterns="*/*"))


def _check_description(file: Path) -> None:
    if not file.is_file():
        raise BynameError(
            gettext(
                "it has no {config}, as a Hugging Face model does, and no model.json, as a Byname model does"
            ).format(config=CONFIG)
        )
    config = json.loads(file.read_bytes())
    if "AutoModelForTokenClassification" in config.get("auto_map", {}):
        raise BynameError(gettext("it needs code of its own, which is never run"))
    kinds = config.get("architectures") or []
    if kinds and not any(kind.endswith("ForTokenClassification") for kind in kinds):
        raise BynameError(
            gettext("it is a {kind}, not a token classifier. Choose a model that was trained to tag names").format(
                kind=kinds[0]
            )
        )
