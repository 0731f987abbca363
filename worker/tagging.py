"""Running a model over every unreviewed passage of a project, a batch at a time."""

from collections.abc import Iterator
from itertools import islice

from django.db.models import QuerySet

from annotator.models import ModelVersion, Passage
from annotator.queries.sample import awaiting_relations
from annotator.services.jobs import Attempt
from annotator.services.tagging import TAGGING_SHARE, finish_tagging, keep_links, keep_tags, to_tag
from annotator.shapes.register import TaggingJob
from models_ml.wording import gettext_noop
from worker.predicting import Predictor
from worker.versions import tagger_of

READ = 10_000  # passages, give or take a document, whose documents are read together
WRITTEN = 500  # in one transaction


def run_tagging(attempt: Attempt) -> None:
    project = attempt.job.project
    version = ModelVersion.objects.get(pk=attempt.options(TaggingJob).version)
    attempt.report(gettext_noop("Loading the model"), 0)
    predictor, waiting = Predictor(project, version, tagger_of(version)), to_tag(project)
    total, done, passages, spans = waiting.count(), 0, 0, 0
    for ids in _by_whole_documents(waiting):
        tagged = (predicted.scored() for predicted in predictor.passages(ids))
        while batch := list(islice(tagged, WRITTEN)):
            kept = keep_tags(attempt, version, batch)
            keep_links(attempt, version, predictor.take_links())
            passages, spans = passages + len(kept), spans + sum(len(one.content.spans) for one in kept)
            done += len(batch)
            attempt.report(gettext_noop("Tagging"), TAGGING_SHARE * done / max(done, total))
    unrelated = awaiting_relations(project, predictor.document_types).values_list("pk", flat=True)
    for _ in predictor.documents(list(unrelated)):
        keep_links(attempt, version, predictor.take_links())
        attempt.report(gettext_noop("Relating entities"), TAGGING_SHARE)
    keep_links(attempt, version, predictor.take_links())
    finish_tagging(attempt, version, passages, spans)


def _by_whole_documents(passages: QuerySet[Passage]) -> Iterator[list[int]]:
    """Their ids, so that the relations of a document are predicted from all of it."""
    last = 0
    while documents := list(passages.filter(document__gt=last).order_by("document").values_list("document")[:READ]):
        first, (last,) = last, documents[-1]
        yield list(passages.filter(document__gt=first, document__lte=last).values_list("pk", flat=True))
