"""The job that gives a model version's wheel."""

import io
import zipfile

import pytest

from annotator.models import ModelVersion
from tests.samples import corpus


def test_asking_twice_builds_one_and_a_pruned_version_is_refused(ada):
    version = ModelVersion.objects.create(project_id=ada.project, number=1, settings={}, report={}, revision_ids=[])
    address = f"{ada.base}/models/{version.pk}/package/"
    assert ada.post(address).json()["id"] == ada.post(address).json()["id"]
    ModelVersion.objects.update(pruned=True)
    refused = ada.post(address)
    assert (refused.status_code, "no weights" in refused.content.decode()) == (400, True)


@pytest.mark.slow
def test_the_button_gives_a_wheel_under_the_name_that_pip_needs(ada, page):
    ada.patch(f"{ada.base}/", {"name": "Tide Board", "holdout": 0.2})
    ada.add(*corpus(10))
    scores = ada.train()["report"]["scores"]
    models = f"/projects/{ada.project}/models/"
    page.post(f"{models}{ModelVersion.objects.get().pk}/", {"action": "package"})
    (job,) = ada.run_waiting()
    name = "byname_tide_board-1-py3-none-any.whl"
    assert f"Download {name}" in page.get(models).content.decode(), job.error
    reply = ada.get(f"/api/v1/jobs/{job.pk}/file/")
    assert name in reply["Content-Disposition"]
    with zipfile.ZipFile(io.BytesIO(b"".join(reply.streaming_content))) as wheel:
        card = wheel.read("byname_tide_board-1.dist-info/METADATA").decode()
    assert f"{scores['f1']:.1f}" in card
