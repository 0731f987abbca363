from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.models import Job, Label, Project
from annotator.services.sweeper import Sweeper
from tests.samples import corpus, marked

SCRIPT = "<script>alert(1)</script>"


def test_a_project_and_its_labels_are_made_in_the_browser(page):
    page.post("/", {"name": "Mine", "labels": "Person, Place,,Person"})
    project = Project.objects.get(name="Mine")
    labels = f"/projects/{project.pk}/labels/"
    page.post(labels, {"name": "Law"})
    law = project.labels.get(name="Law")
    assert b"belongs to Person" in page.post(f"{labels}{law.pk}/", {"name": "Act", "key": "1"}, follow=True).content
    page.post(f"{labels}{law.pk}/", {"name": "Act", "key": "A", "colour": "#112233"})
    assert list(project.labels.values_list("name", "key")) == [("Person", "1"), ("Place", "2"), ("Act", "a")]


def test_a_colour_cannot_carry_css(ada):
    assert ada.patch(f"{ada.base}/labels/{Label.objects.first().pk}/", {"colour": "red;x:y"}).status_code == 400


def test_users_text_stays_text(page, ada):
    ada.patch(f"{ada.base}/", {"name": f'{SCRIPT}"\r\nX: y', "labels": [SCRIPT]})
    ada.add(marked("[a|LOC]"), {SCRIPT: 1}, name="<img src=x>.jsonl")
    for tail in ("", "review/", "import/", "settings/"):
        content = page.get(f"/projects/{ada.project}/{tail}").content.decode()
        assert "&lt;script&gt;" in content
        assert SCRIPT not in content
        assert "<img src=x>" not in content
    disposition = ada.get(f"{ada.base}/export/conll/")["Content-Disposition"]
    assert disposition == 'attachment; filename="scriptalert1script-x-y.conll"'


def test_the_page_says_when_no_worker_is_running(page, ada):
    address = f"/projects/{ada.project}/import/"
    assert (
        b"No worker is running"
        in page.post(address, {"file": SimpleUploadedFile("a.txt", b"Hi.")}, follow=True).content
    )
    Sweeper("test", ["short"]).sweep()
    assert b"No worker is running" not in page.get(address).content


def test_training_with_nothing_accepted_says_what_is_missing(page, ada):
    assert b"accept some passages" in page.post(f"/projects/{ada.project}/train/", follow=True).content
    assert ada.post(f"{ada.base}/trainings/").status_code == 400
    assert not Job.objects.exists()


def test_the_admin_retrains_and_deletes_a_project(admin_client, ada):
    ada.add(*corpus(2))
    admin_client.post("/admin/annotator/project/", {"action": "retrain", "_selected_action": [ada.project]})
    assert Job.objects.filter(kind="training", state="queued").count() == 1
    for name in ("job", "worker", "modelversion", f"project/{ada.project}/change"):
        assert admin_client.get(f"/admin/annotator/{name}/").status_code == 200
    admin_client.post(f"/admin/annotator/project/{ada.project}/delete/", {"post": "yes"})
    assert Project.objects.get().deleted
