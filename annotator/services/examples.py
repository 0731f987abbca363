"""Making, changing and removing examples. None of it touches anyone's work on the passage."""

import json
from dataclasses import replace
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.errors import Conflict
from annotator.models import Job, ModelVersion, Project
from annotator.models.examples import Example
from annotator.queries.completing import completed_gold
from annotator.queries.examples import Spot, example_rows
from annotator.services.annotations import held_passage
from annotator.services.jobs import create_job
from annotator.services.labellings import check_relations, check_size, content_of, keyed_span
from annotator.services.versions import check_weights
from annotator.shapes.guidelines import MAX_EXAMPLE_TEXT, MAX_EXAMPLES, MAX_EXCEPTIONS, Labelling, NewExample
from annotator.shapes.jobs import ExamplesJob
from annotator.store.examples import essence, packed
from annotator.store.locks import writing
from annotator.store.passages import PassageState
from models_ml.content import Content, Reviewed
from models_ml.content_checks import check_inside
from models_ml.errors import BynameError
from models_ml.records import Range, contains
from models_ml.scheme import Scheme


class Made(NamedTuple):
    example: Example
    replaced: Example | None
    is_new: bool


def make_example(*, project: Project, user: User | None, passage: int, wanted: NewExample) -> Made:
    """A text has one example, so a second takes the place of the first, with its note. A repeat changes nothing."""
    with writing(project.pk):
        state = held_passage(project.pk, passage)
        if wanted.start not in (None, state.range[0]) or wanted.end not in (None, state.range[1]):
            raise Conflict(_("This passage was joined or split since you opened it."))
        if len(state.text) > MAX_EXAMPLE_TEXT:
            message = _("An example may have at most {count:,} characters. Split the passage first.")
            raise BynameError(message.format(count=MAX_EXAMPLE_TEXT))
        example = Example(project=project, document_id=state.document, text=state.text, tokens=state.tokens)
        example.start, example.end = state.range
        example.kind, example.author, example.note = wanted.kind, user, wanted.note
        example.content = json.loads(json.dumps(packed(_content(state, wanted))))  # as it will be read back
        earlier = _rival_of(example)
        if earlier and earlier.content == example.content:
            earlier.note = wanted.note or earlier.note
            earlier.save(update_fields=["note"])
            return Made(earlier, None, is_new=False)
        if earlier:
            example.note, example.elsewhere = wanted.note or earlier.note, earlier.elsewhere
            example.exceptions = earlier.exceptions
        _put_in_force(example, earlier)
    return Made(example, earlier, is_new=True)


def _content(state: PassageState, wanted: NewExample) -> Content:
    if wanted.kind == "counter":
        return _forbidden(state, wanted.labelling or Labelling())
    if not wanted.labelling:
        return _gold(state)
    content = content_of(wanted.labelling, state.range, state.vocabulary)
    check_relations(wanted.labelling, content, state.vocabulary)
    return content


def _forbidden(state: PassageState, labelling: Labelling) -> Content:
    if len(labelling.spans) != 1:
        raise BynameError(_("A counter-example has one span: the one that must not be given."))
    vocabulary = state.vocabulary
    span = keyed_span(replace(labelling.spans[0], attributes=()), labelling, vocabulary)
    span = replace(span, label=span.label and vocabulary.merged.get(span.label, span.label))
    content = Content.of([span], (), [Reviewed(state.range, frozenset(vocabulary.keys.values()), False)])
    check_inside(content, state.range)
    return content


def _gold(state: PassageState) -> Content:
    """For what all of it was reviewed for."""
    if not all(stretch.gold for stretch in state.standing.stretches):
        raise BynameError(_("This passage has no accepted work that everyone agrees on. Give the example’s spans."))
    gold = Content.join([piece.content for piece in completed_gold(state.standing, state.vocabulary.merged)])
    labels = frozenset.intersection(*(reviewed.labels for reviewed in gold.coverage)) | gold.labels
    types = [
        kind
        for kind in gold.coverage[0].scheme.relation_types
        if all(gold.looked_for(kind.name, reviewed.range[0]) for reviewed in gold.coverage)
    ]
    return check_size(essence(gold, state.range, labels, Scheme(tuple(types))))


def _live(project: Project) -> QuerySet[Example]:
    return example_rows(project).filter(removed=False)


def _rival_of(example: Example) -> Example | None:
    """The other example of its text, or the other counter-example of its span."""
    same_text = _live(example.project).filter(document=example.document_id, start=example.start, end=example.end)
    rivals = same_text.filter(kind=example.kind).exclude(pk=example.pk)
    is_counter = example.kind == Example.Kind.COUNTER
    return next((one for one in rivals if not is_counter or one.content["spans"] == example.content["spans"]), None)


def _put_in_force(example: Example, rival: Example | None) -> None:
    """Hold the project first."""
    project = example.project
    if rival:
        Example.objects.filter(pk=rival.pk).update(removed=True)
    elif _live(project).count() >= MAX_EXAMPLES:
        raise BynameError(_("A project may have at most {count:,} examples.").format(count=MAX_EXAMPLES))
    example.removed = False
    example.save()
    if active := Project.objects.values_list("active_model", flat=True).get(pk=project.pk):
        _queue_test(project, None, active)


def change_example(
    *, example: Example, note: str | None = None, elsewhere: bool | None = None, removed: bool | None = None
) -> None:
    """One that is brought back takes the place of any that has replaced it."""
    project = example.project
    with writing(project.pk):
        example.refresh_from_db(fields=["note", "elsewhere", "exceptions", "removed"])
        example.note = example.note if note is None else note
        example.elsewhere = example.elsewhere if elsewhere is None else elsewhere
        if example.removed and removed is False:
            _put_in_force(example, _rival_of(example))
        else:
            example.removed = example.removed or bool(removed)
            example.save(update_fields=["note", "elsewhere", "removed"])


def set_exception(*, example: Example, spot: Spot, excepted: bool = True) -> None:
    """Says that the words there are rightly labelled otherwise, or takes that back."""
    document, place = spot[0], spot[1:]
    with writing(example.project_id):
        if document == example.document_id and contains(_judged_by(example), place):
            raise BynameError(_("An example’s own passage cannot be an exception. Mend the work, or the example."))
        example.refresh_from_db(fields=["exceptions"])
        others = [other for other in example.exceptions if tuple(other) != spot]
        if excepted and len(others) >= MAX_EXCEPTIONS:
            message = _("An example may have at most {count:,} exceptions. Stop checking its words elsewhere.")
            raise BynameError(message.format(count=MAX_EXCEPTIONS))
        example.exceptions = [*others, list(spot)] if excepted else others
        example.save(update_fields=["exceptions"])


def _judged_by(example: Example) -> Range:
    """A counter-example speaks only of its span, so its words may rightly differ later in the same passage."""
    if example.kind == Example.Kind.COUNTER:
        start, end, *_rest = example.content["spans"][0]
        return start, end
    return example.start, example.end


def forget_exceptions(*, example: Example) -> None:
    Example.objects.filter(pk=example.pk).update(exceptions=[])


def start_test(*, version: ModelVersion, author: User) -> Job:
    """Tries the version on the examples that are newer than it."""
    check_weights(version)
    with writing(version.project_id):
        return _queue_test(version.project, author, version.pk)


def _queue_test(project: Project, author: User | None, version: int) -> Job:
    """One that still waits will see the newest examples too."""
    waiting = project.jobs.filter(kind=Job.Kind.EXAMPLES, state=Job.State.QUEUED, options__version=version)
    return waiting.first() or create_job(project, author, ExamplesJob(version))
