import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")

app = Celery("byname")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # `annotator` sends tasks by name, from any thread
