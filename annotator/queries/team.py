"""How a project's people compare: agreement, each person's work, and what suggestions do to it."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, Q, Sum

from annotator.models import Project, Revision
from annotator.queries.corpus import pages, with_passages
from annotator.queries.review import contents
from models_ml.agreement import Agreement
from models_ml.records import ACCEPTED
from models_ml.scores import Scorer
from models_ml.text import tokenize

BIAS_SAMPLE, FEWEST_PASSAGES = 5000, 10


def agreement(project: Project) -> dict[str, Any]:
    measure, conflicts = Agreement(), 0
    for page in pages(with_passages(project, done__gt=1)):
        for stored in page:
            for part in stored.parts:
                conflicts += part.conflict
                if len(opinions := part.opinions()) > 1:
                    own = {name: (work.spans, work.pairs) for name, work in opinions.items()}
                    measure.add(tokenize(stored.text, *part.range), own)
    return measure.report() | {"conflicts": conflicts}


def people(project: Project) -> list[dict[str, Any]]:
    """`f1` compares a person with the final labels, on passages where somebody else had a say."""
    scorers: dict[str, Scorer] = defaultdict(Scorer)
    checked = with_passages(project, done__gt=1) | with_passages(project, done=1, settled=True)
    for page in pages(checked):
        for part in (part for stored in page for part in stored.parts):
            opinions, gold = part.opinions(), part.gold
            for name, work in opinions.items() if gold and (gold.final or len(opinions) > 1) else ():
                scorers[name].compare("", gold.spans if gold else [], work.spans)
    done = Q(revisions__standing=True, revisions__status=ACCEPTED)
    rows = project.annotators.exclude(name="").order_by("name").values("name")
    sums = rows.annotate(
        passages=Count("revisions", done),
        timed=Count("revisions", Q(revisions__seconds__gt=0, revisions__status=ACCEPTED)),
        seconds=Sum("revisions__seconds", default=0),
        assisted=Count("revisions__changed"),
        changed=Count("revisions", Q(revisions__changed=True)),
    )
    return [
        {
            "name": row["name"],
            "passages": row["passages"],
            "hours": round(row["seconds"] / 3600, 2),
            "passages_an_hour": round(3600 * row["timed"] / row["seconds"]) if row["seconds"] else None,
            "f1": scorers[row["name"]].report()["f1"] if scorers[row["name"]].confusion else None,
            "changed_percent": round(100 * row["changed"] / row["assisted"], 1) if row["assisted"] else None,
        }
        for row in sums
    ]


def suggestion_bias(project: Project) -> dict[str, Any]:
    """Passages shown with the model's suggestions, against those where they were withheld at random."""
    first_looks = Revision.objects.filter(
        annotator__project=project, status=ACCEPTED, seconds__gt=0, passage__held_out=False, shown__isnull=False
    )
    times: dict[bool, list[tuple[float, float]]] = {True: [], False: []}
    likeness: dict[bool, list[tuple[float, float]]] = {True: [], False: []}
    recent = first_looks.select_related("passage").order_by("-pk")[:BIAS_SAMPLE]
    for content in contents(one for one in recent if (one.shown or {}).get("model_version")):
        shown = content.revision.shown or {}
        guessed = {(span["start"], span["end"], span["label"]) for span in shown["spans"] if span["label"]}
        given = {(span.start, span.end, span.label) for span in content.spans}
        times[shown["hidden"]].append(
            (content.revision.seconds or 0, len(tokenize(content.revision.passage.text)) / 100)
        )
        likeness[shown["hidden"]].append((200 * len(guessed & given), len(guessed) + len(given)))
    report = {"assisted": len(times[False]), "unassisted": len(times[True]), "seconds_saved": None, "pull": None}
    if min(map(len, times.values())) < FEWEST_PASSAGES:
        return report
    from models_ml.active.intervals import ratio_difference  # NumPy is large for a web process that seldom needs it

    saved, pull = ratio_difference(times[True], times[False]), ratio_difference(likeness[False], likeness[True])
    return report | {"seconds_saved": saved, "pull": pull}
