"""A member's practice on the examples: what is left to ask, and how they did."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.models import Project
from annotator.models.examples import Practice, Question
from annotator.queries.examples import (
    Known,
    Spot,
    differences_json,
    example_json,
    example_rows,
    in_force,
    known_examples,
    named_json,
)
from annotator.shapes.guidelines import Marked, OwnPractice, PracticeJson, PracticeQuestion
from annotator.store.examples import Comparable
from annotator.store.vocabulary import vocabulary_of
from models_ml.text import tokenize

Askable = Mapping[Spot, Sequence[Known]]


def askable(project: Project) -> Askable:
    """The examples of each text, unless they clash, or their answer would spoil an independent opinion on it."""
    examples = defaultdict(list)
    for known in in_force(known_examples(project)):
        if not known.withheld:
            examples[known.spot].append(known)
    return {spot: own for spot, own in examples.items() if not any(known.clashes for known in own)}


def spot_of(question: Question) -> Spot:
    return question.document_id, question.start, question.end


def questions_left(questions: Iterable[Question], examples: Askable) -> list[Question]:
    """One whose examples have gone is passed over."""
    return [question for question in questions if question.is_right is None and spot_of(question) in examples]


def must_practise(project: Project) -> bool:
    """Of whoever asked for the project. It makes no query unless they have been set a practice."""
    due = project.practice_due
    return bool(due and questions_left(Question.objects.filter(practice=due), askable(project)))


def practices_in(project: Project) -> QuerySet[Practice]:
    practices = Practice.objects.filter(membership__project=project)
    return practices.select_related("membership__user").prefetch_related("questions")


def questions_of(project: Project, user: User) -> QuerySet[Question]:
    return Question.objects.filter(practice__membership__project=project, practice__membership__user=user)


def practice_json(practice: Practice, examples: Askable) -> PracticeJson:
    questions = practice.questions.all()
    marks = [question.is_right for question in questions if question.is_right is not None]
    left = 0 if practice.state == Practice.State.DONE else len(questions_left(questions, examples))
    return PracticeJson(
        id=practice.pk,
        username=practice.membership.user.username,
        state=cast(
            Any, Practice.State.DONE.value if practice.state == Practice.State.DUE and not left else practice.state
        ),
        questions=len(marks) + left,
        answered=len(marks),
        right=sum(marks),
        created=practice.created,
    )


def own_practice(project: Project, user: User) -> OwnPractice:
    if (practice := practices_in(project).filter(membership__user=user).last()) is None:
        return OwnPractice(practice=None, question=None)
    examples = askable(project)
    left = questions_left(practice.questions.all(), examples) if practice.state == Practice.State.DUE else []
    question = _question_json(left[0], examples[spot_of(left[0])][0]) if left else None
    return OwnPractice(practice=practice_json(practice, examples), question=question)


def _question_json(question: Question, known: Known) -> PracticeQuestion:
    """It names neither its passage nor its document, where the answer could be looked up."""
    row = known.row
    tokens = row.tokens or [[row.start + first, row.start + last] for first, last in tokenize(row.text)]
    return PracticeQuestion(id=question.pk, start=row.start, end=row.end, text=row.text, tokens=tokens)


def marked(project: Project, question: Question) -> Marked:
    """Against the examples as they were then, even if those have been removed since."""
    comparable = Comparable(vocabulary_of(project))
    vocabulary = comparable.vocabulary
    # During a practice, an answer from an earlier one would give it away.
    if question.attempt is None or project.practice_due not in (None, question.practice_id):
        return Marked(question=question.pk, right=None, spans=[], relations=[], differences=[], examples=[])
    attempt = comparable.row(question.attempt)
    examples = known_examples(project, example_rows(project).filter(pk__in=question.example_ids))
    differences = [
        difference
        for known in in_force(examples)
        for difference in differences_json(known.case.differences(attempt), known.case.words, vocabulary)
    ]
    spans, relations = named_json(attempt, vocabulary)
    return Marked(
        question=question.pk,
        right=question.is_right,
        spans=spans,
        relations=relations,
        differences=differences,
        examples=[example_json(known, vocabulary) for known in examples],
    )
