import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # Django's checks would load every view into every worker

app = Celery("byname")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # `annotator` sends tasks by name, from any thread
