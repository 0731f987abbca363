"""Exported networks against torch's, and wheels as pip and their users meet them."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from click.testing import CliRunner

from models_ml.errors import BynameError
from models_ml.neural import exporting, folders
from models_ml.neural.exporting import export_model
from models_ml.neural.packaging import build_wheel
from models_ml.packaged.model import open_model
from models_ml.progress import silent
from models_ml.records import Relation
from models_ml.wheels.card import model_card
from models_ml.wheels.names import wheel_name
from models_ml.wheels.sources import LIBRARY, REQUIREMENTS, imports_of, needed_modules
from tests.lending import lend
from tests.models_ml.tiny_models import tiny_model
from tests.samples import corpus, jsonl, marked
from webapp.cli import cli

TEXTS = [
    *(record.text for record in corpus(3, seed=1)),
    "",
    " \u200b\n",
    "Zanzibar [SEP] Porto",
    "远帆科技股份有限公司（以下简称“远帆”）位于北京。",
    "We left Lima and " * 40,
]


def related(count):
    """With a relation of each kind, an attribute and an inner span in every record."""
    records = []
    for record in corpus(count):
        office, _, place, *others = record.spans
        inner = replace(office, end=record.text.index(" ", office.start), label="KIND")
        spans = [replace(office, concept="office"), inner, record.spans[1], replace(place, concept="place"), *others]
        spans[3:5] = replace(spans[3], attributes=(("way", "in"),)), replace(spans[4], attributes=(("way", "out"),))
        relations = [Relation(office.range, place.range, "in"), Relation("office", "place", "serves")]
        records.append(replace(record, spans=spans, relations=relations))
    return records


def rounded(value):
    """JSON without the confidences, whose last digits differ."""
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items() if "confidence" not in key}
    return [rounded(item) for item in value] if isinstance(value, list) else value


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"model": "kawr", "terms": True, "query": True},
        {"model": "kawr", "encoder": "tiny", "terms": True, "entity": False, "relation": False},
        {"model": "kawr", "encoder": "tiny", "finetune": True, "layer_heads": True, "embeddings": True},
        {"model": "kawr", "head": "softmax", "wide": False, "geru": False},
        {"encoder": "tiny", "meanings": False},
    ],
    ids=str,
)
def test_an_exported_model_tags_as_torch_does(settings, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("models_ml.neural.encoder.frozen_precision", lambda device: torch.float32)
    monkeypatch.setattr("models_ml.neural.training.frozen_encoder", exporting.Encoder)
    settings = settings | ({"encoder": tiny_encoder} if "encoder" in settings else {})
    tagger = tiny_model(tmp_path, records=related(8), epochs=6, **settings)
    export_model(tagger, tmp_path / "exported", False, silent)
    exported, expected = (list(model.tag(TEXTS)) for model in (open_model(tmp_path / "exported"), tagger))
    assert any(record.spans for record in expected)
    assert rounded([json.loads(jsonl(record)) for record in exported]) == rounded(
        [json.loads(jsonl(record)) for record in expected]
    )
    for ours, theirs in zip(exported, expected, strict=True):
        chances = [span.confidence or 0 for span in theirs.spans]
        assert [span.confidence or 0 for span in ours.spans] == pytest.approx(chances, abs=0.01)


@pytest.mark.slow
def test_a_network_that_is_exported_wrongly_gives_no_wheel(tmp_path, monkeypatch):
    tagger, copy = tiny_model(tmp_path), exporting._without_encoder

    def spoilt(tagger):
        network = copy(tagger)
        network.lstm.back.weight_hh_l0.data.zero_()
        return network

    monkeypatch.setattr(exporting, "_without_encoder", spoilt)
    with pytest.raises(BynameError, match="differ from torch"):
        build_wheel(tagger, tmp_path / "wheels", "spoilt")
    assert not list((tmp_path / "wheels").iterdir())


@pytest.mark.slow
def test_an_encoder_that_eight_bits_would_harm_keeps_its_precision(tiny_encoder, tmp_path, monkeypatch):
    tagger = tiny_model(tmp_path, tiny_encoder)
    assert export_model(tagger, tmp_path / "usual", True, silent)
    monkeypatch.setattr("models_ml.neural.int8.WEIGHT_RANGE", 0.4)  # every weight is rounded to 0
    monkeypatch.setattr("models_ml.neural.export_checks.MOST_QUANTIZED_ERROR", 0.01)
    assert not export_model(tagger, tmp_path / "harmed", True, silent)


def test_the_copied_code_imports_only_what_the_wheel_asks_for():
    libraries = {name.partition(".")[0] for file in needed_modules() for name in imports_of(file)}
    assert libraries - sys.stdlib_module_names - {LIBRARY} == set(REQUIREMENTS)


@pytest.mark.parametrize(
    ("name", "package"),
    [("Tide Board", "byname_tide_board"), ("Zürich--2.0", "byname_zurich_2_0"), ("byname-news", "byname_news")],
)
def test_a_wheel_is_named_after_any_text(name, package):
    assert wheel_name(name, "3").file == f"{package}-3-py3-none-any.whl"


def test_names_that_lose_their_letters_stay_apart_and_a_bad_version_is_refused():
    names = {wheel_name(name, "1").distribution for name in ("新闻", "法律", "tag", "", "x" * 300, "x" * 301)}
    assert len(names) == 6
    assert "byname-tag" not in names
    assert all(name.isascii() and len(name) < 80 for name in names)
    with pytest.raises(BynameError, match="not a version"):
        wheel_name("news", "../3")


def test_the_card_has_the_data_the_scores_and_the_licences(tmp_path):
    records = [marked("We left [Lima|LOC].")]
    records[0].spans[0] = replace(records[0].spans[0], label="a|<b>")
    tagger, name = tiny_model(tmp_path, records=records), wheel_name("news", "1")
    assert "has not been scored" in model_card(tagger, name, False)
    tagger.report["dev"] = tagger.evaluate(records) | {"precision": 81.25, "recall": 50, "f1": 61.9}
    tagger.reader.settings = replace(tagger.settings, encoder="distilbert/distilroberta-base")
    card = model_card(tagger, name, True)
    for line in (
        "1 passage, with 4 tokens",
        r"| a\|\<b\> | 1 |",
        "| All spans | 81.2 | 50.0 | 61.9 | 1 |",
        "Apache-2.0",
    ):
        assert line in card


SPACY = """
import importlib.util, json, spacy, byname_news, byname_plain
assert not any(map(importlib.util.find_spec, ["torch", "django", "transformers", "models_ml"]))
nlp = spacy.blank("en")
nlp.add_pipe("byname_news")
nlp.add_pipe("byname_plain")
nlp.to_disk("pipeline")
doc = spacy.load("pipeline")("We left Porto today.")
records = [byname_news.to_json(record) for record in byname_news.tag(doc.text)]
assert records == [doc._.byname["byname_news"]] and "byname_plain" in doc.spans
print(json.dumps([[span.text, span.label_, span.kb_id_] for span in doc.ents]))
"""


@pytest.mark.slow
def test_two_wheels_install_together_and_tag_without_torch_or_django(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("BYNAME_DATA_DIR", str(tmp_path / "data"))
    folders.save(tiny_model(tmp_path, records=related(12), epochs=12, model="kawr", terms=True), tmp_path / "news")
    folders.save(tiny_model(tmp_path, tiny_encoder), tmp_path / "plain")
    (file := tmp_path / "texts.jsonl").write_bytes(jsonl(*related(2), *({"text": text} for text in TEXTS if text)))

    def byname(*arguments):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        return result.stdout.strip()

    news, plain = (byname("package", tmp_path / name, "--out", tmp_path, "--test", file) for name in ("news", "plain"))
    assert not [name for name in zipfile.ZipFile(news).namelist() if not name.startswith("byname_news")]
    venv.create(tmp_path / "env", symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": tmp_path / "env"}))
    lend([*REQUIREMENTS.values(), "spacy"], site)
    python = tmp_path / "env/bin/python"

    def run(command, *arguments, check=True):
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        command = [tmp_path / "env/bin" / command, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
        assert (done.returncode == 0) == check, done.stderr
        return done.stdout if check else done.stderr

    def records(output):
        return rounded([json.loads(line) for line in output.splitlines()])

    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", news)
    tagged = records(run("byname-tag", file))
    assert tagged == records(byname("tag", tmp_path / "news", file))
    assert {"entity", "role", "attributes", "full_name"} <= {key for span in tagged[0]["spans"] for key in span}
    assert tagged[0]["pairs"] and tagged[0]["relations"]

    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", plain)
    assert "byname-news tag FILE or byname-plain tag FILE" in run("byname-tag", file, check=False)
    given = records(run("byname-news", "tag", file, "--given", "spans"))
    assert given == records(byname("tag", tmp_path / "news", file, "--given", "spans"))
    assert "as this package scored on texts.jsonl" in run("byname-plain", "card")
    assert json.loads(run("python", "-c", SPACY))[0] == ["Porto", "LOC", "GEO:porto"]

    encoder = site / "byname_plain/model/networks/encoder.onnx"
    encoder.write_bytes(encoder.read_bytes()[:-100])
    assert "encoder.onnx does not match its checksum" in run("byname-plain", "tag", file, check=False)
