"""The guidelines of a project, and of its labels, relation types and attributes."""

import hashlib
from collections import defaultdict
from typing import cast

from django.db.models import Q
from django.shortcuts import get_object_or_404

from annotator.models import Label, Project
from annotator.models.projects import Declaration
from annotator.queries.markdown import markdown_html, plain_html
from annotator.shapes.guidelines import MAX_PROJECT_GUIDELINES, GuidelineJson, Subject
from annotator.store.vocabulary import vocabulary_of

Guided = Project | Label | Declaration


def tidied(text: str) -> str:
    """A form sends each line break as two characters."""
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip()


def version_of(text: str) -> str:
    return hashlib.sha256(tidied(text).encode()).hexdigest()[:16]


def is_too_long(text: str) -> bool:
    """To be read as Markdown."""
    return len(text) > MAX_PROJECT_GUIDELINES


def kind_of(subject: Guided) -> Subject:
    if isinstance(subject, Declaration):
        return cast(Subject, subject.kind)
    return "label" if isinstance(subject, Label) else "project"


def subject_or_404(project: Project, kind: str, pk: int) -> Guided:
    """A label may have been merged or deleted while its guidelines were being written, and keeps them for an undo."""
    if kind == "project":
        return project
    if kind == "label":
        return get_object_or_404(Label.with_retired, project=project, pk=pk)
    return get_object_or_404(Declaration.with_retired, project=project, kind=kind, hidden_by=None, pk=pk)


def guideline_json(subject: Guided, project: Project) -> GuidelineJson:
    text = subject.guidelines
    is_plain = isinstance(subject, Project) and (subject.guidelines_are_plain or is_too_long(text))
    into = vocabulary_of(project).merged.get(str(subject.pk)) if isinstance(subject, Label) else None
    return GuidelineJson(
        kind=kind_of(subject),
        id=subject.pk,
        name=subject.name,
        text=text,
        html=plain_html(text) if text and is_plain else markdown_html(text),
        plain=bool(text) and is_plain,
        version=version_of(text),
        merged_into=int(into) if into else None,
    )


def labels_with_merged(project: Project) -> list[Label]:
    """Those in use, each followed by any that was merged into it and has guidelines. So a merge loses none."""
    vocabulary = vocabulary_of(project)
    candidates = Label.with_retired.filter(Q(retired=False) | ~Q(guidelines=""), project=project)
    labels = [label for label in candidates if str(label.pk) in vocabulary.names]
    return sorted(labels, key=lambda label: (int(vocabulary.merged.get(str(label.pk), label.pk)), label.retired))


def label_guidelines(project: Project) -> dict[str, str]:
    """By the name of each label in use that has any, with those of the labels that were merged into it."""
    vocabulary, texts = vocabulary_of(project), defaultdict(list)
    for label in labels_with_merged(project):
        if label.guidelines:
            texts[vocabulary.names[str(label.pk)]].append(label.guidelines)
    return {name: "\n\n".join(parts) for name, parts in texts.items()}


def guidelines_of(project: Project) -> list[GuidelineJson]:
    subjects: list[Guided] = [project, *labels_with_merged(project), *project.declarations.order_by("-kind", "pk")]
    return [guideline_json(subject, project) for subject in subjects]


def guidelines_at_hand(project: Project, label: int, relation_type: int) -> list[GuidelineJson]:
    """Of the relation type and the label, either of which may be 0, and of what can be said of that label's spans."""
    vocabulary = vocabulary_of(project)
    key, declared = vocabulary.merged.get(str(label), str(label)), vocabulary.declared

    def allows(chosen: list[int]) -> bool:
        return bool(label) and (not chosen or int(key) in declared.label_ids(chosen))

    fitting = [row.id for row in declared.attributes.values() if allows(row.labels)]
    fitting += [row.id for row in declared.types.values() if allows(row.heads) or allows(row.tails)]
    family = vocabulary.family(key)
    subjects: list[Guided] = [
        *project.declarations.filter(pk=relation_type),
        *(member for member in labels_with_merged(project) if str(member.pk) in family),
        *project.declarations.filter(pk__in=fitting).exclude(pk=relation_type).order_by("kind", "pk"),
    ]
    return [guideline_json(subject, project) for subject in subjects]
