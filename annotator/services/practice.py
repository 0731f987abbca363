"""Setting a member a practice on the examples, and marking their attempts. Nothing of it enters the ledger."""

from collections import Counter
from dataclasses import replace

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotator.errors import Conflict
from annotator.models import Membership, Project
from annotator.models.examples import Practice, Question
from annotator.models.projects import ANNOTATOR
from annotator.queries.examples import Spot, example_rows
from annotator.queries.practice import Askable, askable, must_practise, questions_left, spot_of
from annotator.services.activity import log
from annotator.services.labellings import content_of
from annotator.shapes.guidelines import MAX_QUESTIONS, Labelling
from annotator.store.examples import Comparable, packed
from annotator.store.locks import writing
from annotator.store.vocabulary import Vocabulary, vocabulary_now
from models_ml.content import Content
from models_ml.errors import BynameError
from models_ml.records import Span

DUE, DONE, WAIVED = Practice.State.DUE, Practice.State.DONE, Practice.State.WAIVED


def set_practice(*, project: Project, by: User, username: str) -> Practice:
    """Someone who is in the middle of one goes on with that. Earlier ones keep their scores."""
    with writing(project.pk):
        if (membership := project.memberships.filter(user__username=username).first()) is None:
            raise BynameError(_("{name} is not a member of this project.").format(name=username))
        if not (examples := askable(project)):
            raise BynameError(_why_nothing_is_asked(project))
        due = membership.practices.filter(state=DUE).first()
        if due and not _end_if_answered(due, examples):
            return due
        log(project, by, "practice-set", {"name": username})
        return _begin(membership, examples)


def _why_nothing_is_asked(project: Project) -> str:
    if example_rows(project).filter(removed=False).exists():
        return _("None of the examples can be asked yet. The note under each on the Guidelines page says why.")
    return _("The project has no examples to practise on yet.")


def welcome(membership: Membership) -> None:
    """For someone who has just joined. Hold the project first."""
    wants_practice = Project.objects.filter(pk=membership.project_id, practice_first=True)
    project = wants_practice.first() if membership.role == ANNOTATOR else None
    if project and (examples := askable(project)):
        _begin(membership, examples)


def set_practice_first(*, project: Project, is_wanted: bool) -> None:
    project.practice_first = is_wanted
    project.save(update_fields=["practice_first"])


def _begin(membership: Membership, examples: Askable) -> Practice:
    practice = Practice.objects.create(membership=membership)
    Question.objects.bulk_create(
        Question(practice=practice, document_id=document, start=start, end=end)
        for document, start, end in _chosen(examples)
    )
    return practice


def _chosen(examples: Askable) -> list[Spot]:
    """Oldest first. Of too many, those are taken that show the labels which have come up least."""
    labels = {spot: set[str]().union(*(known.subjects[0] for known in own)) or {""} for spot, own in examples.items()}
    shown: Counter[str] = Counter()
    for _question in range(min(MAX_QUESTIONS, len(examples))):
        shown.update(labels.pop(min(labels, key=lambda spot: min(shown[label] for label in labels[spot]))))
    return [spot for spot in examples if spot not in labels]


def waive_practice(*, project: Project, by: User, practice: Practice) -> None:
    with writing(project.pk):
        if Practice.objects.filter(pk=practice.pk, state=DUE).update(state=WAIVED):
            log(project, by, "practice-waived", {"name": practice.membership.user.username})


def require_no_practice(project: Project) -> None:
    """Before whoever asked for the project is served a passage. A practice whose examples have gone ends here."""
    if must_practise(project):
        raise Conflict(_("Label the examples first. Your practice opens when you go to Review."), practice=True)
    if project.practice_due:
        Practice.objects.filter(pk=project.practice_due, state=DUE).update(state=DONE)


def answer(*, project: Project, question: Question, labelling: Labelling) -> None:
    """Only the first attempt counts, so a second tab or a repeated request changes nothing."""
    with writing(project.pk):
        question.refresh_from_db()
        practice, examples = Practice.objects.get(pk=question.practice_id), askable(project)
        if practice.state != DUE:
            return
        if questions_left([question], examples):
            vocabulary, own = vocabulary_now(project.pk), examples[spot_of(question)]
            attempt = _attempt(labelling, question, vocabulary)
            compared = Comparable(vocabulary).content(attempt)
            question.attempt, question.example_ids = packed(attempt), [known.row.pk for known in own]
            question.is_right = not any(known.case.differences(compared) for known in own)
            question.save()
        _end_if_answered(practice, examples)


def _attempt(labelling: Labelling, question: Question, vocabulary: Vocabulary) -> Content:
    """It speaks of everything, so that nothing is right for being left out: an attribute then has its default."""
    scheme = vocabulary.declared.stored_scheme
    labelling = replace(labelling, relations=labelling.relations or ())
    content = content_of(labelling, (question.start, question.end), vocabulary).reviewed_for(vocabulary.keys.values())

    def with_defaults(span: Span) -> Span:
        defaults = {one.name: one.default for one in scheme.attributes if one.applies_to(span.label or "")}
        return replace(span, attributes=tuple(sorted((defaults | dict(span.attributes)).items())))

    content = content.with_scheme(replace(scheme, attributes=())).with_relations(content.relations, content.ranges)
    return content.with_spans(map(with_defaults, content.spans))


def _end_if_answered(practice: Practice, examples: Askable) -> bool:
    if questions_left(practice.questions.all(), examples):
        return False
    Practice.objects.filter(pk=practice.pk).update(state=DONE)
    return True
