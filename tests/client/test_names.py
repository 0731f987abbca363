"""What `import byname` gives, and that its types say what the server takes."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest

import byname
from annotator.api import documents, exports, imports, learning, outside_requests, projects
from annotator.shapes.documents import DocumentRow
from byname import _shapes

CHECKOUT = Path(__file__).parents[2]


def test_nothing_heavy_is_imported_before_it_is_needed():
    script = """
import json, sys, byname
def loaded(): return sorted({"celery", "django", "requests", "torch", "transformers"} & sys.modules.keys())
print(json.dumps([name for name in sys.modules if name.startswith("models_ml")]))
byname.Record, byname.BynameError, byname.find_pairs("the Tide Board (TB)"), byname.read_records
print(json.dumps(loaded()))
byname.Client(token="t")
print(json.dumps(loaded()))
"""
    lines = subprocess.run([sys.executable, "-c", script], cwd=CHECKOUT, capture_output=True, check=True).stdout
    assert list(map(json.loads, lines.splitlines())) == [[], [], ["requests"]]


def test_type_checkers_the_interpreter_and_the_manual_know_the_same_names():
    imported = (
        node for node in ast.walk(ast.parse(Path(byname.__file__).read_text())) if isinstance(node, ast.ImportFrom)
    )
    typed = {node.module: [alias.name for alias in node.names] for node in imported}
    del typed["importlib"], typed["typing"]
    assert typed == byname._NAMES_BY_MODULE
    assert sorted(name for names in typed.values() for name in names) == dir(byname)
    methods = [name for kind in (byname.Client, byname.Project, byname.Job) for name in vars(kind) if name[0] != "_"]
    documented = re.findall(r"`(?:\w+\.)?(\w+)[`(]", (CHECKOUT / "docs/python.md").read_text())
    assert {*dir(byname), *methods} - {*documented} == set()
    with pytest.raises(AttributeError):
        _ = byname.Recrod


@pytest.mark.parametrize(
    ("shape", "serializer", "not_options"),
    [
        (_shapes.ProjectSettings, projects.ProjectSerializer, "id name labels role created"),
        (_shapes.FileImportOptions, imports.ImportSerializer, "file text"),
        (_shapes.TrainingOptions, learning.TrainingSerializer, ""),
        (_shapes.ExportFilters, exports.FiltersSerializer, ""),
        (_shapes.DocumentFilters, documents.DocumentFilterSerializer, ""),
        (_shapes.ModelRow, learning.VersionSerializer, ""),
        (_shapes.PushOptions, outside_requests.NewPushedSerializer, None),  # the rest are about reading a file
    ],
)
def test_options_are_the_servers(shape, serializer, not_options):
    fields = serializer().fields
    if not_options is not None:
        assert fields.keys() - shape.__annotations__.keys() == set(not_options.split())
    for name, hint in shape.__annotations__.items():
        assert name in fields
        if get_origin(hint) is Literal:
            assert set(get_args(hint)) == set(fields[name].choices), name


def test_a_documents_row_is_the_servers():
    assert _shapes.DocumentRow.__annotations__ == DocumentRow.__annotations__
