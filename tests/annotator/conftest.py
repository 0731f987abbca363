import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from annotator.models import Job
from annotator.services.accounts import add_user, create_token
from tests.samples import jsonl
from worker.tasks import run_job


class Caller(APIClient):
    """One user of the REST API, whose jobs run in the test's own process."""

    default_format = "json"

    def __init__(self, name, admin=False):
        super().__init__()
        self.user = add_user(name=name, password="long-password", admin=admin)
        self.credentials(HTTP_AUTHORIZATION=f"Token {create_token(user=self.user)}")

    def start(self, labels=("ORG", "LOC"), **settings):
        reply = self.post(
            "/api/v1/projects/", {"name": "Test", "labels": list(labels), "holdout": 0, "auto_train": False, **settings}
        )
        self.project = reply.json()["id"]
        self.base = f"/api/v1/projects/{self.project}"
        return self

    def colleague(self, name, role="annotator"):
        other = Caller(name)
        assert self.post(f"{self.base}/members/", {"username": name, "role": role}).status_code == 201
        other.project, other.base = self.project, self.base
        return other

    def view(self, passage):
        return self.get(f"/api/v1/passages/{passage['id']}/").json()

    def spans(self):
        """The gold ones, as words and labels."""
        return [(one["text"][s["start"] : s["end"]], s["label"]) for one in self.export() for s in one.get("spans", [])]

    def run_waiting(self):
        """Run the jobs that the product started by itself."""
        ids = []
        while job := Job.objects.filter(state="queued").exclude(pk__in=ids).last():
            ids.append(job.pk)
            run_job(job.pk)
        return list(Job.objects.filter(pk__in=ids).order_by("pk"))

    def file(self, job):
        return b"".join(self.get(job["file"]).streaming_content)

    def run(self, reply):
        assert reply.status_code == 202, reply.content
        run_job(reply.json()["id"])
        return self.get(f"/api/v1/jobs/{reply.json()['id']}/").json()

    def upload(self, *records, content=None, name="data.jsonl", **options):
        file = SimpleUploadedFile(name, jsonl(*records) if content is None else content)
        return self.post(f"{self.base}/imports/", {"file": file, **options}, format="multipart")

    def add(self, *records, **options):
        return self.run(self.upload(*records, **options))

    def train(self, **options):
        return self.run(self.post(f"{self.base}/trainings/", {"encoder": "none", "epochs": 6, **options}))

    def next(self, **body):
        reply = self.post(f"{self.base}/next/", body)
        return None if reply.status_code == 204 else reply.json()

    def queue(self):
        passages = []
        while passage := self.next(exclude=[one["id"] for one in passages]):
            passages.append(passage)
        return passages

    def save(self, passage, status="accepted", **changes):
        body = {key: passage[key] for key in ("revision", "spans", "pairs")} | {"status": status, **changes}
        return self.put(f"/api/v1/passages/{passage['id']}/annotation/", body)

    def download(self, format, **filters):
        return b"".join(self.get(f"{self.base}/export/{format}/", filters).streaming_content)

    def export(self, **filters):
        return [json.loads(line) for line in self.download("jsonl", **filters).splitlines()]


@pytest.fixture
def caller(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"  # ids start again in each test
    return Caller


@pytest.fixture
def ada(caller):
    return caller("ada").start()


@pytest.fixture
def page(ada, client):
    client.force_login(ada.user)
    return client
