from importlib.metadata import metadata
from pathlib import Path

import pytest

from models_ml.languages import LANGUAGES
from models_ml.licences import STARTER_GRAPH_SOURCES, known_terms
from models_ml.settings import default_encoder

PAGE = Path(__file__).parents[2] / "docs/terms.md"


def test_the_page_lists_exactly_what_the_data_file_does():
    lists = PAGE.read_text().partition("## What a model takes with it")[0]
    rows = [line for line in lists.splitlines() if line.startswith("| ") and not line.startswith("| What |")]
    assert rows == [terms.as_row() for terms in known_terms().values()]


def test_every_default_encoder_and_source_of_the_starter_graph_has_a_licence():
    encoders = {default_encoder(language, [], on_gpu) for language in [*LANGUAGES, "ja"] for on_gpu in (False, True)}
    assert [key for key in [*encoders, *STARTER_GRAPH_SOURCES] if not known_terms()[key].licence] == []


@pytest.mark.parametrize(("key", "package"), [("iso-codes", "pycountry"), ("sentencex", "sentencex")])
def test_a_licence_is_still_the_one_that_the_installed_package_states(key, package):
    assert known_terms()[key].licence == metadata(package)["License-Expression"]
