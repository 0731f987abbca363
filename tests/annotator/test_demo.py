"""The demo project has some of everything, and nothing in it waits to be revisited."""

from collections import Counter

from annotator.models import Project
from annotator.queries.walks import lacking_labels
from annotator.services.demo import add_demo
from models_ml.records import contains


def test_it_has_relations_attributes_and_nested_spans(caller, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    ada = caller("ada")
    add_demo()
    project = Project.objects.get()
    ada.base = f"/api/v1/projects/{project.pk}"
    records = [record for record in ada.export() if "spans" in record]
    types = Counter(relation["label"] for record in records for relation in record["relations"])
    values = {value for record in records for span in record["spans"] for value in span.get("attributes", {}).values()}
    places = [[(span["start"], span["end"]) for span in record["spans"]] for record in records]
    assert types == {"works_for": 10, "operates_in": 6, "works_on": 7}
    assert values >= {"company", "public", "other", True}
    assert sum(one != other and contains(one, other) for own in places for one in own for other in own) == 5
    assert project.declarations.get(key="0").name == "works_on"
    assert not lacking_labels(project).exists()
