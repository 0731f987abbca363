"""A project's examples: which there are, who may see them, and how a difference from one is put into words."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import cast

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotator.models import Passage, Project, Revision
from annotator.models.examples import Example, Question
from annotator.shapes.guidelines import ExampleDifference, ExampleKind, GuidelineExample
from annotator.shapes.records import RelationJson, SpanJson, relation_json, span_json
from annotator.store.examples import Comparable
from annotator.store.vocabulary import Vocabulary, vocabulary_of
from models_ml.content import Content
from models_ml.examples import Case, Difference, Fault, clashing
from models_ml.records import ACCEPTED, Range

Spot = tuple[int, int, int]  # a document's id, a start and an end

_MESSAGES: dict[Fault, str] = {
    "missing": gettext_noop("“{words}” should be {expected}, and has no label."),
    "extra": gettext_noop("“{words}” is {given}, which the example does not have."),
    "label": gettext_noop("“{words}” should be {expected}, and is {given}."),
    "borders": gettext_noop("The {expected} should be “{words}”, and is “{other}”."),
    "forbidden": gettext_noop("“{words}” must not be {given}."),
    "attribute": gettext_noop("The {name} of “{words}” should be {expected}, and is {given}."),
    "missing-relation": gettext_noop("The relation {name} from “{words}” to “{other}” is missing."),
    "extra-relation": gettext_noop("The relation {name} from “{words}” to “{other}” is not in the example."),
}


@dataclass
class Known:
    """An example, with how things stand at its place."""

    row: Example
    case: Case
    passage: int
    held_out: bool
    withheld: bool
    is_suspended: bool
    clashes: bool = False  # with another of those that were read with it

    @property
    def spot(self) -> Spot:
        return self.row.document_id, self.row.start, self.row.end

    @property
    def subjects(self) -> tuple[set[str], set[str]]:
        """The keys of the labels that it shows, and of the relation types and attributes."""
        content = self.case.content
        attributes = {name for span in content.spans for name, value in span.attributes if value is not False}
        return content.labels, attributes | {relation.label for relation in content.relations}


def example_rows(project: Project) -> QuerySet[Example]:
    """With the removed ones, and without those of an import that was undone or a document that is being erased."""
    return project.examples.filter(document__change_set__complete=True)


def known_examples(project: Project, rows: QuerySet[Example] | None = None, annotator: int = 0) -> list[Known]:
    """By default, all that are not removed. No passage that the annotator has accepted makes one `withheld`."""
    rows = example_rows(project).filter(removed=False) if rows is None else rows
    there = Passage.objects.filter(document=OuterRef("document"), start__lt=OuterRef("end"), end__gt=OuterRef("start"))
    accepted = Revision.objects.filter(passage=OuterRef("pk"), annotator=annotator, standing=True, status=ACCEPTED)
    holding = Passage.objects.filter(document=OuterRef("document"), start__lte=OuterRef("start")).order_by("-start")
    placed = rows.select_related("author").annotate(
        passage=Subquery(holding.values("pk")[:1]),
        held_out=Subquery(holding.values("held_out")[:1]),
        withheld=Exists(there.filter(~Exists(accepted), open=True, wanted__gt=1)),
    )
    comparable = Comparable(vocabulary_of(project))
    examples = [_known(row, row.passage, bool(row.held_out), row.withheld, comparable) for row in placed]
    by_document = defaultdict(list)
    for known in in_force(examples):
        if not known.row.removed:
            by_document[known.row.document_id].append(known.case)
    at_odds = set[int]().union(*map(clashing, by_document.values()))
    return [replace(known, clashes=known.row.pk in at_odds) for known in examples]


def _known(row: Example, passage: int, held_out: bool, withheld: bool, comparable: Comparable) -> Known:
    case = Case(row.pk, row.text, comparable.row(row.content), row.kind == Example.Kind.COUNTER)
    return Known(row, case, passage, held_out, withheld, case.is_counter and _has_lost_its_sense(row, comparable))


def _has_lost_its_sense(counter: Example, comparable: Comparable) -> bool:
    """If Paris must not be ORG, and ORG and LOC have since become one label, it would forbid what is right."""
    if (label := counter.content["spans"][0][2]) is None:
        return False
    successors = [comparable.labels.get(key) for key in counter.content["labels"]]
    return label not in comparable.labels or successors.count(comparable.labels[label]) > 1


def in_force(examples: Iterable[Known]) -> list[Known]:
    return [known for known in examples if not known.is_suspended]


def visible_examples(project: Project) -> list[Known]:
    """To whoever asked for the project. Nobody sees what they are still to be asked in a practice."""
    annotator = project.viewer.pk if project.viewer and not project.can_review else 0
    examples = known_examples(project, annotator=annotator)
    if project.practice_due:
        unanswered = Question.objects.filter(practice=project.practice_due, is_right=None)
        asked = list(unanswered.values_list("document", "start", "end"))
        examples = [known for known in examples if not any(_meet(known.spot, spot) for spot in asked)]
    return examples if project.can_review else [known for known in in_force(examples) if not known.withheld]


def _meet(one: Spot, other: Spot) -> bool:
    return one[0] == other[0] and one[1] < other[2] and other[1] < one[2]


def about(examples: Iterable[Known], label: int = 0, declaration: int = 0) -> list[Known]:
    """Those that show the label, and the relation type or attribute. 0 asks for none."""
    return [
        known
        for known in examples
        if (not label or str(label) in known.subjects[0]) and (not declaration or str(declaration) in known.subjects[1])
    ]


def named_json(content: Content, vocabulary: Vocabulary) -> tuple[list[SpanJson], list[RelationJson]]:
    named = vocabulary.named(content)
    return list(map(span_json, named.spans)), list(map(relation_json, named.relations))


def example_json(known: Known, vocabulary: Vocabulary) -> GuidelineExample:
    row, (spans, relations) = known.row, named_json(known.case.content, vocabulary)
    return GuidelineExample(
        id=row.pk,
        kind=cast(ExampleKind, row.kind),
        document_id=row.document_id,
        passage=known.passage,
        start=row.start,
        end=row.end,
        text=row.text,
        spans=spans,
        relations=relations,
        note=row.note,
        elsewhere=row.elsewhere,
        exceptions=len(row.exceptions),
        held_out=known.held_out,
        withheld=known.withheld,
        suspended=known.is_suspended,
        clashes=known.clashes,
        author=row.author.username if row.author else None,
        created=row.created,
    )


def differences_json(
    differences: Sequence[Difference], words: Callable[[Range], str], vocabulary: Vocabulary
) -> list[ExampleDifference]:
    return [
        ExampleDifference(
            fault=one.fault, start=one.range[0], end=one.range[1], message=_worded(one, words, vocabulary)
        )
        for one in differences
    ]


def _worded(difference: Difference, words: Callable[[Range], str], vocabulary: Vocabulary) -> str:
    declared = vocabulary.declared.rows.get(difference.name)

    def named(value: str | bool | None) -> str:
        if isinstance(value, bool):
            return _("yes") if value else _("no")
        return (declared.choices if declared else vocabulary.names).get(value or "", "")

    return _(_MESSAGES[difference.fault]).format(
        words=words(difference.range),
        other=words(difference.other) if difference.other else "",
        expected=named(difference.expected),
        given=named(difference.given),
        name=declared.name if declared else "",
    )
