"""Opening a pretrained encoder with transformers, and refusing with the cause one that would not work."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from models_ml.errors import BynameError, first_line
from models_ml.neural.devices import DeviceError, device_errors
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

LONGEST_WINDOW = 512  # pieces
_SHORTEST_WINDOW = 16
_FEWEST_PIECES = 10  # besides the special ones, in a tokenizer that was not made up for want of files


class EncoderUnavailable(BynameError):
    pass


@contextmanager
def loading(name: str) -> Iterator[None]:
    import transformers  # slow, and not needed by a model without an encoder

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        with device_errors(gettext_noop("loading the encoder {name}"), name):
            yield
    except DeviceError:
        raise
    except Exception as error:  # the hub client, the file system and transformers each have their own
        reason = first_line(error) or type(error).__name__
        raise EncoderUnavailable(
            _("the encoder {name} could not be loaded: {reason}").format(name=name, reason=reason)
        ) from error


def open_config(name: str, revision: str | None) -> Any:
    import transformers

    config = transformers.AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)
    if not all(hasattr(config, size) for size in ("num_hidden_layers", "hidden_size", "vocab_size")):
        raise BynameError(
            _("it is a {model_type} model, which is not a plain encoder of text").format(model_type=config.model_type)
        )
    return config


def with_depth(config: Any, depth: int) -> Any:
    """For its first layers alone. What it lists for each layer is cut too, or it could not be saved."""
    whole = config.num_hidden_layers
    for key, value in list(vars(config).items()):
        if isinstance(value, list) and len(value) == whole and ("layer" in key or "attention" in key):
            setattr(config, key, value[:depth])
    config.num_hidden_layers = depth
    config.use_cache = False
    config._attn_implementation = None  # the folder's own choice may name code on the hub
    return config


def open_tokenizer(name: str, revision: str | None) -> Any:
    import transformers

    try:
        return transformers.AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
    except (ValueError, TypeError, AttributeError) as error:  # each kind of tokenizer misses its files in its own way
        reason = first_line(error)
        raise BynameError(
            _("its tokenizer files are missing, or cannot be read ({reason})").format(reason=reason)
        ) from error


def check_tokenizer(tokenizer: Any) -> None:
    if len(tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys()) < _FEWEST_PIECES:
        raise BynameError(_("it has no tokenizer files, so it would read every word as unknown"))
    if not tokenizer.is_fast:
        kind = type(tokenizer).__name__
        raise BynameError(_("its tokenizer, {kind}, cannot say where its pieces lie in the text").format(kind=kind))


def open_model(name: str, revision: str | None, config: Any, dtype: torch.dtype) -> Any:
    """Of a model with two halves, such as T5, only the one that reads."""
    import transformers

    has_decoder = type(config) in transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING
    if has_decoder and type(config) not in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING:
        raise BynameError(
            _("it is a {model_type} model, whose encoder cannot be loaded without its decoder").format(
                model_type=config.model_type
            )
        )
    kind = transformers.AutoModelForTextEncoding if has_decoder else transformers.AutoModel
    model, report = kind.from_pretrained(
        name,
        revision=revision,
        config=config,
        dtype=dtype,
        trust_remote_code=False,
        use_kernels=False,
        output_loading_info=True,
    )
    # They would be random numbers, and other ones at the next loading. Nothing here reads the pooler.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise BynameError(_("its weights lack {name}").format(name=missing[0]))
    return model


def check_together(tokenizer: Any, model: Any) -> None:
    pieces, vectors = tokenizer.vocab_size, len(model.get_input_embeddings().weight)
    if pieces > vectors:
        raise BynameError(
            _("its tokenizer is another model's: it has {pieces:,} pieces, and the weights {vectors:,}").format(
                pieces=pieces, vectors=vectors
            )
        )


def window_of(config: Any, tokenizer: Any) -> int:
    """The most pieces in one pass. RoBERTa's positions start at 2; XLNet and T5 have no last one."""
    positions = getattr(config, "max_position_embeddings", 0)
    window: int = min(LONGEST_WINDOW, tokenizer.model_max_length, positions - 2 if positions > 0 else LONGEST_WINDOW)
    if window < _SHORTEST_WINDOW:
        raise BynameError(_("it reads only {window} pieces at a time").format(window=window))
    return window
