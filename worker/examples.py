"""Trying a model version on the project's examples: as it is trained, and in a job for those that came later."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from annotator.models import ModelVersion, Passage, Project, Revision, Verdict
from annotator.models.examples import Example
from annotator.queries.examples import example_rows
from annotator.queries.model_names import ModelNames
from annotator.services.jobs import Attempt
from annotator.shapes.jobs import ExamplesJob
from annotator.shapes.reports import ScoringReport
from annotator.store.examples import essence, packed
from annotator.store.vocabulary import vocabulary_now
from models_ml.content import Content
from models_ml.neural.tagger import Tagger
from models_ml.progress import Progress
from models_ml.records import Range, overlaps
from models_ml.scheme import Scheme
from models_ml.wording import gettext_noop
from worker.predicting import Predictor
from worker.progress import progress_of
from worker.versions import tagger_of

Answers = dict[str, dict[str, Any]]  # by an example's id


def run_examples(attempt: Attempt) -> None:
    project = attempt.job.project
    version = project.model_versions.get(pk=attempt.options(ExamplesJob).version)
    answers = answers_of(project, version, tagger_of(version), progress_of(attempt)) if _untried(version) else {}
    with attempt.writing():
        version.refresh_from_db(fields=["example_answers"])
        version.example_answers = (version.example_answers or {}) | answers
        version.save(update_fields=["example_answers"])
        attempt.finish(ScoringReport(model_version=version.number, predicted=len(answers)))


def _untried(version: ModelVersion) -> list[Example]:
    examples = example_rows(version.project).filter(removed=False).defer("text", "content", "tokens")
    return [example for example in examples if str(example.pk) not in (version.example_answers or {})]


def answers_of(project: Project, version: ModelVersion, tagger: Tagger, progress: Progress) -> Answers:
    """To the examples that it has not been tried on. It reads each in its document, as it does to suggest."""
    if not (examples := _untried(version)):
        return {}
    ids = {pk for example in examples for pk in _passages_of(example)}
    documents = dict(Passage.objects.filter(pk__in=ids).values_list("pk", "document"))
    names, said = ModelNames(version), defaultdict(list)
    for done, predicted in enumerate(Predictor(project, version, tagger).passages(ids)):
        progress(gettext_noop("Scoring"), done, len(ids))
        said[documents[predicted.part.id]].append((predicted.part.range, names.stored(predicted.scored().content)))
    vocabulary = vocabulary_now(project.pk)
    taught = {names.type_keys.get(kind.name) for kind in tagger.scheme.relation_types}
    scheme = Scheme(tuple(kind for kind in vocabulary.declared.stored_scheme.relation_types if kind.name in taught))
    learned = {document: _learned_in(version, document) for document in said}
    answers: Answers = {}
    for example in examples:
        place = example.start, example.end
        if parts := [content for part, content in said.get(example.document_id, ()) if overlaps(part, place)]:
            # A label that it has never met counts as looked for: not to know it is to get it wrong.
            content = essence(Content.join(parts), place, frozenset(vocabulary.names), scheme)
            was_learned = any(overlaps(part, place) for part in learned[example.document_id])
            answers[str(example.pk)] = packed(content) | {"learned": was_learned}
    return answers


def _passages_of(example: Example) -> Sequence[int]:
    passages = Passage.objects.filter(document=example.document_id, start__lt=example.end, end__gt=example.start)
    return list(passages.values_list("pk", flat=True))


def _learned_in(version: ModelVersion, document: int) -> list[Range]:
    """The ranges that it was trained on, however they have been joined or split since."""
    revisions, verdicts = set(version.revision_ids), set(version.verdict_ids or ())
    work = Revision.objects.filter(passage__document=document).values_list("pk", "content__ranges")
    decided = Verdict.objects.filter(passage__document=document).values_list("pk", "start", "end")
    read = [(start, end) for pk, ranges in work if pk in revisions for start, end in ranges or ()]
    return read + [(start, end) for pk, start, end in decided if pk in verdicts]
