"""Moves the relations that documents were imported with into their revisions, and declares their types."""

import uuid
from collections import defaultdict
from typing import Any

from django.db import migrations

BATCH = 500


class Mover:
    """For one project."""

    def __init__(self, apps: Any, project: int) -> None:
        self.apps, self.project = apps, project
        self.documents = self.table("Document").filter(project=project, change_set__complete=True).order_by("pk")
        self.annotators: dict[str, int] = {}
        self.keys: dict[str, str] = {}

    def table(self, name: str) -> Any:
        return self.apps.get_model("annotator", name)._base_manager

    def pages(self) -> Any:
        last = 0
        while page := list(self.documents.filter(pk__gt=last).values_list("pk", "change_set", "relations")[:BATCH]):
            yield page
            last = page[-1][0]

    def declare_types(self) -> None:
        stored = (relations for page in self.pages() for _, _, relations in page if relations)
        for name in dict.fromkeys(row[2] for relations in stored for own in relations.values() for row in own):
            declaration, _ = self.table("Declaration").get_or_create(
                project_id=self.project, kind="relation", name=name, retired=False, defaults={"of_document": True}
            )
            self.keys[name] = str(declaration.pk)
        self.table("Project").filter(pk=self.project).update(labels_stamp=uuid.uuid4().hex)

    def annotator(self, name: str) -> int:
        if name not in self.annotators:
            self.annotators[name] = self.table("Annotator").get_or_create(project_id=self.project, name=name)[0].pk
        return self.annotators[name]

    def move(self, page: list[Any]) -> None:
        imports = {pk: change for pk, change, _ in page}
        spans: dict[int, list[Any]] = defaultdict(list)
        looked: dict[int, dict[str, list[Any]]] = defaultdict(dict)  # the annotators who looked for relations
        revisions = self.table("Revision").filter(passage__document__in=imports, status="accepted").order_by("pk")
        for pk, change, name, content in revisions.values_list(
            "passage__document", "change_set", "annotator__name", "content"
        ):
            spans[pk] += content["spans"]
            if change == imports[pk] and "relations" in content:  # a file that gave none left no other trace
                looked[pk][name] = []
        for pk, change, relations in page:
            self.add_revisions(pk, change, looked[pk] | (relations or {}), spans[pk])

    def add_revisions(self, document: int, change: int, said: dict[str, list[Any]], spans: list[Any]) -> None:
        """What was gold stays so: as the annotators' agreement, as what they share, or as a ruling."""
        named = [{tuple(row[:3]) for row in rows} for name, rows in said.items() if name]
        gold = said.pop("", [] if named else None)
        if gold is not None and (not named or {tuple(row[:3]) for row in gold} != set.intersection(*named)):
            said[""] = gold
        for name, rows in said.items():
            self.table("DocumentRevision").create(
                project_id=self.project,
                document_id=document,
                annotator_id=self.annotator(name),
                number=1,
                status="accepted",
                links=[[self.keys[label], end_of(head, spans), end_of(tail, spans)] for head, tail, label, *_ in rows],
                reviewed_for=" ".join(sorted(self.keys.values(), key=int)),
                final=not name and bool(named),
                from_file=True,
                change_set_id=change,
            )
        for label, key in self.keys.items() if "" not in said else ():
            if len({frozenset(row for row in own if row[2] == label) for own in named}) > 1:
                self.table("DocumentConflict").create(document_id=document, type_key=key)


def end_of(concept: str, spans: list[Any]) -> list[Any]:
    """The concept, its first mention, and the other spans that overlap that."""
    anchor = min((span[:3] for span in spans if span[4:5] == [concept]), default=None)
    if anchor is None:
        return [concept]
    near = {tuple(span[:3]) for span in spans if span[0] < anchor[1] and anchor[0] < span[1]}
    return [concept, anchor, *sorted(near - {tuple(anchor)})]


def move_relations(apps: Any, _: Any) -> None:
    with_relations = apps.get_model("annotator", "Document").objects.filter(relations__isnull=False)
    for project in sorted(set(with_relations.filter(change_set__complete=True).values_list("project", flat=True))):
        mover = Mover(apps, project)
        mover.declare_types()
        for page in mover.pages():
            mover.move(page)


class Migration(migrations.Migration):
    dependencies = [("annotator", "0024_declare_what_is_stored")]
    operations = [migrations.RunPython(move_relations, migrations.RunPython.noop)]
