"""A packaged model's card: what it finds, what it learned from, how well it scored, and on what terms it comes."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from models_ml.licences import STARTER_GRAPH_SOURCES, Terms, known_terms
from models_ml.settings import NO_ENCODER
from models_ml.tagging.model import Model
from models_ml.wheels.names import WheelName
from models_ml.wording import counted

_MARKUP = re.compile(r"[\\`*|<>\[\]&#]")


def model_card(model: Model[Any], name: WheelName, is_quantized: bool) -> str:
    """As Markdown."""
    sections = {
        "Using it": _use(name),
        "The model": _design(model, is_quantized),
        "Its data": _data(model),
        "Its scores": _scores(model.report.get("dev"), is_quantized),
        "Licences": _licences(model),
    }
    parts = [f"# {name.distribution} {name.version}\n\nA model of named entities, trained with Byname.\n"]
    parts += ["\n".join([f"## {title}\n", *lines, ""]) for title, lines in sections.items()]
    return "\n".join(parts)


def _plain(text: object) -> str:
    """People's names for labels stay text."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))


def _listed(names: Any) -> str:
    return ", ".join(map(_plain, names))


def _encoder(model: Model[Any]) -> str | None:
    """Of a folder only the name, since its path says nothing on another machine."""
    encoder = str(model.settings.encoder)
    return None if encoder == NO_ENCODER else Path(encoder).name if Path(encoder).is_absolute() else encoder


def _use(name: WheelName) -> Iterator[str]:
    yield f"""\
```sh
pip install {name.file}
byname-tag notes.txt  # or, beside other models: {name.distribution} tag notes.txt
{name.distribution} serve
```

```python
import {name.package}

(record,) = {name.package}.tag("The Harbour Safety Office (HSO) opened in Lima.")
```

In spaCy, `nlp.add_pipe("{name.package}")` adds it. It needs neither torch nor a network."""


def _design(model: Model[Any], is_quantized: bool) -> Iterator[str]:
    settings, reader = model.settings, model.reader
    yield f"- Network: {settings.model.upper()}, with a {'CRF' if settings.head == 'crf' else 'softmax'} head"
    if encoder := _encoder(model):
        precision = "8-bit integers" if is_quantized else "32-bit floats"
        state = (
            "both fine-tuned and frozen" if settings.beside_frozen else "fine-tuned" if settings.finetune else "frozen"
        )
        yield f"- Encoder: {_plain(encoder)}, {state}, in {precision}"
    lists = {
        "Labels": model.labels,
        "Labels of inner spans": model.structure.inner_labels if model.structure else (),
        "Attributes": [attribute.name for attribute in model.scheme.attributes],
        "Relations": [kind.name for kind in model.scheme.relation_types],
        "Term lists and patterns": list(reader.matchers),
    }
    yield from (f"- {title}: {_listed(names)}" for title, names in lists.items() if names)
    if reader.graph:
        yield f"- Graph: {counted(len(reader.graph), 'concept')}"


def _data(model: Model[Any]) -> Iterator[str]:
    report = model.report
    source = f" of {_plain(report['data'])}" if report.get("data") else ""
    size = f"{counted(report['passages'], 'passage')}{source}, with {counted(report['tokens'], 'token')}"
    yield f"It learned from {size}. Expect it to do worse on other kinds of text.\n"
    yield from ("| Label | Spans |", "|---|---|")
    yield from (f"| {_plain(label)} | {count:,} |" for label, count in sorted(report["spans"].items()))
    held = {
        "a digest of each labelled name, by which a guessed name can be confirmed": model.known,
        "the words of its training text": model.reader.vocabulary,
        "its term lists and patterns": model.reader.matchers,
        "the names that were linked to concepts": model.linker and model.linker.links,
    }
    if parts := [what for what, is_held in held.items() if is_held]:
        yield f"\nBesides its weights, the wheel holds {'; '.join(parts)}."


def _scores(scores: Mapping[str, Any] | None, is_quantized: bool) -> Iterator[str]:
    if not scores:
        yield "It has not been scored. `byname package --test FILE` puts scores here."
        return
    if "file" in scores:
        yield f"In percent, as this package scored on {_plain(scores['file'])}.\n"
    else:
        rounding = " Rounding the encoder to 8 bits may move them a little." if is_quantized else ""
        yield f"In percent, on text that was held out of training, before the model was packaged.{rounding}\n"
    rows = [("All spans", scores), *((f"Label {label}", own) for label, own in scores.get("labels", {}).items())]
    parts = {"unseen": "Names not seen in training", "inner": "Inner spans", "relations": "Relations"}
    parts["document_relations"] = "Relations of whole documents"
    rows += [(title, scores[key]) for key, title in parts.items() if scores.get(key)]
    rows += [(f"Attribute {name}", own) for name, own in scores.get("attributes", {}).items()]
    yield from ("| | Precision | Recall | F1 | Examples |", "|---|---|---|---|---|")
    for title, row in rows:
        figures = " | ".join(f"{row[measure]:.1f}" for measure in ("precision", "recall", "f1"))
        yield f"| {_plain(title)} | {figures} | {row['support']:,} |"


def _licences(model: Model[Any]) -> Iterator[str]:
    known, graph = known_terms(), model.reader.graph
    terms = [Terms("Its training data", "what the weights were learned from; its owner sets the terms")]
    if encoder := _encoder(model):
        default = known.get(encoder) or Terms(_plain(encoder), "")
        terms.append(Terms(default.title, "the encoder, under its publisher's terms", default.licence, default.url))
    if graph and "credit" in graph.report:  # which only the starter graph has
        terms += [known[key] for key in STARTER_GRAPH_SOURCES]
    elif graph:
        terms.append(Terms("Its graph", "concepts and their names, under their publisher's terms"))
    terms += [Terms("Byname's code", "all that runs the model"), known["word-lists"], known["sentencex"]]
    if model.linker:
        terms.append(known["linking-weights"])
    yield from ("| What | Used as | Licence |", "|---|---|---|", *(entry.as_row() for entry in terms))
    yield "\nThe libraries that pip installs beside it have their own licences."
