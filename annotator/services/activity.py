from django.contrib.auth.models import User

from annotator.models import ChangeSet, Project


def log(project: Project, user: User | None, kind: str, text: str, change: ChangeSet | None = None) -> None:
    project.activities.create(who=user.username if user else "", kind=kind, text=text, change_set=change)
