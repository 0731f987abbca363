"""Handing someone their next passage, and taking it back."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from annotator.models import Annotator, Project
from annotator.queries.whole import begun_documents
from annotator.services.suggesters import read_ahead
from annotator.services.trainings import score_if_stale
from annotator.shapes.requests import FINISHING, NextPassage
from annotator.store import passages, queue
from annotator.store.locks import writing, writing_lightly
from annotator.store.passages import PassageState
from models_ml.errors import BynameError


def lease_next(annotator: Annotator, wanted: NextPassage) -> PassageState | None:
    """The annotator's oldest open lease, else a new one.

    With `fresh`, they first give back the leases that are not in `exclude`, so that the present ranking decides.
    """
    to_finish = wanted.queue == FINISHING
    # Ranked before the project is held, since that takes a while if much has been accepted.
    nearest_first = [begun.document for begun in begun_documents(annotator.project)] if to_finish else []
    with writing_lightly(annotator.project_id):
        if wanted.fresh and annotator.project.wants_a_corpus:
            queue.return_to_held_document(annotator)
        if wanted.fresh:
            queue.release_all_but(annotator.pk, wanted.exclude)
        served = held = queue.renew(annotator, wanted.exclude, to_finish)
        if not held and to_finish:
            served = queue.lease_to_finish(annotator, nearest_first, wanted.exclude)
        elif not held:
            served = queue.lease(annotator, wanted.exclude)
        if served is None:
            return None
        (state,) = passages.read(annotator.project_id, [served.id], to_show=True)
    if not held:
        score_if_stale(annotator, served)
        read_ahead(annotator, served)
    return state


def extend_leases(annotator: Annotator, ids: Sequence[int]) -> None:
    with writing_lightly(annotator.project.pk):
        queue.extend(annotator.pk, ids)


def end_leases(annotator: Annotator, ids: Sequence[int]) -> None:
    with writing_lightly(annotator.project.pk):
        queue.end(annotator.pk, ids)


def free_leases_of(project: Project, name: str) -> None:
    with writing(project.pk):
        if (annotator := project.annotators.filter(name=name).first()) is None:
            raise BynameError(_("Nobody called {name} has worked in this project.").format(name=name))
        queue.release_all_but(annotator.pk, ())
