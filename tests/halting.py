"""Settings under which batches are tiny, waits are short, and a file can halt a large write between two batches."""

import time
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from django.apps import AppConfig

from tests.server_settings import *  # noqa: F403
from webapp.settings import DATA_DIR, DATABASES, INSTALLED_APPS, POSTGRESQL_SESSION

INSTALLED_APPS = [*INSTALLED_APPS, "tests.halting.Config"]
POSTGRESQL_SESSION["lock_timeout"] = "3s"
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"]["timeout"] = 3


class Config(AppConfig):
    name = "tests.halting"
    path = str(Path(__file__).parent)

    def ready(self):
        from annotator.store import documents, locks, passages, turns

        real = locks.writing

        @contextmanager
        def writing(project):
            with real(project):
                yield
            halt_if_ordered(project)

        locks.writing = writing
        passages.BATCH_PASSAGES, documents.BATCH_ROWS, turns.SILENT = 5, 10, timedelta(seconds=2)


def halt_if_ordered(project):
    """The order says in which state. It is renamed once it is obeyed, and deleting it then lets the write go on."""
    from annotator.models import ChangeSet

    order, halted = DATA_DIR / f"halt-{project}", DATA_DIR / f"halted-{project}"
    states = {
        "importing": {"complete": False, "documents__isnull": False},
        "hidden": {"complete": False, "revisions__staged": True},
        "shown": {"complete": True, "revisions__staged": True},
    }
    if order.exists() and ChangeSet.objects.filter(project=project, **states[order.read_text()]).exists():
        order.rename(halted)
        while halted.exists():
            time.sleep(0.02)
