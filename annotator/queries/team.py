"""How a project's people compare: agreement, each person's work, and what waits on whom."""

from collections import defaultdict
from collections.abc import Iterator
from typing import cast

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum

from annotator.models import Invitation, Membership, Project, Revision
from annotator.models.projects import MANAGER
from annotator.queries.corpus import Reader, with_passages
from annotator.queries.structure_agreement import StructureComparer
from annotator.shapes.team import Agreement, Awaited, Estimate, Person, SuggestionBias, Waiting
from annotator.store import queue
from annotator.store.corpus import StoredDocument
from annotator.store.packing import unpack
from annotator.store.settling import Stretch
from annotator.store.vocabulary import vocabulary_now
from models_ml import agreement as measures
from models_ml.records import ACCEPTED
from models_ml.scores import Scorer
from models_ml.text import tokenize

BIAS_SAMPLE, FEWEST_PASSAGES = 5000, 10
LISTED = 100


def standing_invitations() -> QuerySet[Invitation]:
    """Expired or not. The site's administration can take a manager's role or account without revoking theirs."""
    managers = Membership.objects.filter(role=MANAGER, user__is_active=True)
    makers = managers.filter(project=OuterRef("project"), user=OuterRef("made_by"))
    return Invitation.objects.filter(Q(made_by=None) | Exists(makers))


def invitations_of(project: Project) -> QuerySet[Invitation]:
    return standing_invitations().filter(project=project).select_related("made_by").order_by("pk")


def _compared(reader: Reader) -> Iterator[tuple[StoredDocument, list[Stretch]]]:
    """Wherever more than one acceptance stands."""
    for document in reader.documents(with_passages(reader.project, Q(opinions__gt=1))):
        stretches = (stretch for part in document.parts for stretch in part.standing.stretches)
        yield document, [stretch for stretch in stretches if stretch.opinions > 1]


def agreement(project: Project) -> Agreement:
    reader, measure = Reader(project), measures.Agreement()
    structure = StructureComparer(reader)
    for document, stretches in _compared(reader):
        structure.add(document, stretches)
        for stretch in stretches:
            contents = {word.name: word.content.clip(stretch.range) for word in stretch.people}
            opinions = {name: (reader.spans(content), content.known_pairs) for name, content in contents.items()}
            measure.add(tokenize(document.text, *stretch.range), opinions)
    conflicts = project.passages.filter(conflict=True, document__change_set__complete=True).count()
    return cast(Agreement, {**measure.report(), "conflicts": conflicts, **structure.report()})


def people(project: Project) -> list[Person]:
    reader = Reader(project)
    scorers: dict[str, Scorer] = defaultdict(Scorer)
    for stretch in (stretch for _, stretches in _compared(reader) for stretch in stretches):
        if stretch.gold and (stretch.ruling or len(stretch.people) > 1):
            gold = reader.spans(stretch.gold.content.clip(stretch.range))
            for word in stretch.people:
                scorers[word.name].compare("", gold, reader.spans(word.content.clip(stretch.range)))
    named = project.annotators.exclude(name="").order_by("name").values("name")
    sums = named.annotate(
        passages=Count("revisions__passage", Q(revisions__standing=True, revisions__status=ACCEPTED), distinct=True),
        timed=Count("revisions", Q(revisions__seconds__gt=0, revisions__status=ACCEPTED)),
        seconds=Sum("revisions__seconds", default=0),
        assisted=Count("revisions__changed"),
        changed=Count("revisions", Q(revisions__changed=True)),
    )
    return [
        Person(
            name=row["name"],
            passages=row["passages"],
            hours=round(row["seconds"] / 3600, 2),
            passages_an_hour=round(3600 * row["timed"] / row["seconds"]) if row["seconds"] else None,
            f1=scorers[row["name"]].report()["f1"] if scorers[row["name"]].confusion else None,
            changed_percent=round(100 * row["changed"] / row["assisted"], 1) if row["assisted"] else None,
        )
        for row in sums
    ]


def suggestion_bias(project: Project) -> SuggestionBias:
    """Passages shown with the model's suggestions, against those where they were withheld at random."""
    first_looks = Revision.objects.filter(
        annotator__project=project, status=ACCEPTED, seconds__gt=0, passage__held_out=False, shown__isnull=False
    )
    recent = list(first_looks.order_by("-pk").values_list("shown", "content", "seconds", "passage__text")[:BIAS_SAMPLE])
    names = vocabulary_now(project.pk).past_names
    # By whether the suggestions were withheld:
    times: dict[bool, list[tuple[float, float]]] = {True: [], False: []}
    likeness: dict[bool, list[tuple[float, float]]] = {True: [], False: []}
    for shown, content, seconds, text in recent:
        if shown and shown["model_version"]:
            guessed, given = (
                {(span.range, span.label) for span in unpack(packed).named_spans(names) if span.label}
                for packed in (shown, content)
            )
            times[shown["hidden"]].append((seconds or 0, len(tokenize(text)) / 100))
            likeness[shown["hidden"]].append((200 * len(guessed & given), len(guessed) + len(given)))
    bias = SuggestionBias(assisted=len(times[False]), unassisted=len(times[True]), seconds_saved=None, pull=None)
    if min(map(len, times.values())) >= FEWEST_PASSAGES:
        from models_ml.active.intervals import ratio_difference  # NumPy is large, and a web process seldom needs it

        bias["seconds_saved"] = cast(Estimate, ratio_difference(times[True], times[False]))
        bias["pull"] = cast(Estimate, ratio_difference(likeness[False], likeness[True]))
    return bias


def stalled(project: Project) -> int:
    """Open passages that the queue offers to nobody."""
    return len(queue.left_by_everyone(project.pk))


def waiting(project: Project) -> Waiting:
    left = queue.left_by_everyone(project.pk)
    skipped = sum(was_skipped for _, was_skipped in left)
    awaited = queue.awaited_assignees(project.pk) if project.has_assignments else {}
    return Waiting(
        assignees=[Awaited(username=name, passages=count) for name, count in awaited.items()],
        skipped=skipped,
        short_of_people=len(left) - skipped,
        passages=[pk for pk, _ in left[:LISTED]],
    )
