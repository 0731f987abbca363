"""Writing guidelines."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotator.errors import Conflict
from annotator.models import Project
from annotator.queries.guidelines import Guided, is_too_long, tidied, version_of
from annotator.services.activity import log
from annotator.shapes.guidelines import MAX_GUIDELINES, MAX_PROJECT_GUIDELINES
from annotator.store.locks import writing
from models_ml.errors import BynameError


def limit_for(subject: Guided) -> int:
    """The project's own route takes a longer text, as it always has. Such a text can still be edited."""
    if not isinstance(subject, Project):
        return MAX_GUIDELINES
    return len(subject.guidelines) + MAX_GUIDELINES if is_too_long(subject.guidelines) else MAX_PROJECT_GUIDELINES


def check_length(subject: Guided, text: str) -> None:
    if len(text) > (limit := limit_for(subject)):
        message = _("These guidelines may have at most {limit:,} characters, and have {count:,}.")
        raise BynameError(message.format(limit=limit, count=len(text)))


def write_guidelines(*, project: Project, subject: Guided, user: User | None, text: str, version: str | None) -> None:
    """`version` is that of the text which was edited. With none, whatever is there is replaced."""
    text = tidied(text)
    check_length(subject, text)
    row = type(subject)._base_manager.filter(pk=subject.pk)
    with writing(project.pk):
        subject.guidelines = present = row.values_list("guidelines", flat=True).get()
        is_same = text == tidied(present)
        if not is_same and version not in (None, version_of(present)):
            message = _("Someone has changed these guidelines since you opened them.")
            raise Conflict(message, text=present, version=version_of(present))
        subject.guidelines = text
        row.update(guidelines=text)
        if isinstance(subject, Project):
            subject.guidelines_are_plain = False
            subject.save(update_fields=["guidelines_are_plain"])
        if not is_same and isinstance(subject, Project):
            log(project, user, "guidelines-changed")
        elif not is_same:
            log(project, user, "guidelines-of-changed", {"name": subject.name})
