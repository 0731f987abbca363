"""Relation types, attributes and choices that work has as plain text are declared, and the work gets their ids."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import Q
from django.utils import timezone

BATCH = 1000
FAR_BLOCK = 1000  # characters that share a mark
NO_CHOICE = "unspecified"  # the default, so that accepting a passage gives no span a choice that it never had


def in_batches(revisions: Any) -> Iterator[list[Any]]:
    last = 0
    while batch := list(revisions.filter(pk__gt=last).order_by("pk")[:BATCH]):
        yield batch
        last = batch[-1].pk


def as_choice(value: str | bool) -> str:
    return str(value).lower() if isinstance(value, bool) else value.strip()


class Conversion:
    """Of one project."""

    def __init__(self, apps: Any, project: Any, revisions: Any) -> None:
        self.apps, self.project, self.revisions = apps, project, revisions
        self.types: dict[str, Any] = {}
        self.attributes: dict[str, Any] = {}
        self.imports: set[int] = set()  # that had attributes, and so were reviewed for them throughout
        self.sets: dict[tuple[int, bool, bool], int] = {}

    def declare(self) -> None:
        types: dict[str, None] = {}
        values: dict[str, dict[str | bool, None]] = defaultdict(dict)
        labels: dict[str, set[int]] = defaultdict(set)
        for revision in (revision for batch in in_batches(self.revisions) for revision in batch):
            types.update(dict.fromkeys(row[2] for row in revision.content.get("relations", ())))
            for index, attributes in revision.content.get("attributes", ()):
                self.imports.update([revision.change_set_id] if revision.from_file and revision.change_set_id else [])
                for name, value in attributes:
                    values[name.strip()][value] = None
                    labels[name.strip()].add(int(revision.content["spans"][index][2]))
        for name in types:
            self.types[name] = self.add("relation", name)
        for name, own in values.items():
            fields: dict[str, Any] = {"labels": sorted(labels[name])}
            if any(isinstance(value, str) for value in own):
                choices = dict.fromkeys([NO_CHOICE, *map(as_choice, own)])
                fields |= {"choices": [[str(code), one] for code, one in enumerate(choices, 1)], "default": "1"}
            self.attributes[name] = self.add("attribute", name, **fields)

    def add(self, kind: str, name: str, **fields: Any) -> Any:
        """A relation type may be there already, for the relations of whole documents."""
        declarations = self.apps.get_model("annotator", "Declaration").objects.filter(project=self.project)
        labels = self.apps.get_model("annotator", "Label").objects.filter(project=self.project, retired=False)
        taken = {*labels.values_list("key", flat=True), *declarations.values_list("key", flat=True)}
        fields["key"] = next((key for key in "123456789" if key not in taken), "")
        return declarations.get_or_create(project=self.project, kind=kind, name=name, defaults=fields)[0]

    def convert(self) -> None:
        model = self.revisions.model
        of_imports = Q(change_set__in=self.imports, from_file=True)
        sources = model.objects.filter(of_imports).values("pk")
        # A copy stands for the revision that it came from.
        plain = model.objects.filter(of_imports | Q(act__in=sources)).exclude(pk__in=self.revisions.values("pk"))
        for revisions, is_imported in ((plain, True), (self.revisions, False)):
            for batch in in_batches(revisions):
                marks: dict[int, set[str]] = defaultdict(set)
                for revision in batch:
                    content = revision.content
                    has_attributes = is_imported or "attributes" in content or revision.change_set_id in self.imports
                    marks[revision.passage_id].update(self.put_ids_in(content))
                    revision.reviewed_for_id = self.set_id(
                        revision.reviewed_for_id, "relations" in content, has_attributes
                    )
                model.objects.bulk_update(batch, ["content", "reviewed_for"])
                self.mark(marks)

    def put_ids_in(self, content: dict[str, Any]) -> set[str]:
        """It gives the marks that its passage needs."""
        marks: set[str] = set()
        for row in content.get("relations", ()):
            row[2] = str(self.types[row[2]].pk)
            starts = (end[0] for end in row[:2] if not isinstance(end, str))
            far = (start for start in starts if not any(low <= start < high for low, high in content.get("ranges", ())))
            marks.update([f"t{row[2]}"], (f"f{start // FAR_BLOCK}" for start in far))
        for entry in content.get("attributes", ()):
            entry[1] = sorted(dict(self.stored(name.strip(), value) for name, value in entry[1]).items())
            marks.update(f"a{key}={value}" for key, value in entry[1])
        return marks

    def stored(self, name: str, value: str | bool) -> tuple[str, str | bool]:
        attribute = self.attributes[name]
        codes = {choice: code for code, choice in attribute.choices}
        return str(attribute.pk), codes[as_choice(value)] if codes else value

    def set_id(self, old: int, has_relations: bool, has_attributes: bool) -> int:
        if (old, has_relations, has_attributes) not in self.sets:
            scheme: list[list[Any]] = [[one.pk, [], []] for one in self.types.values() if has_relations]
            scheme += [[one.pk, [], False] for one in self.attributes.values() if has_attributes]
            label_sets = self.apps.get_model("annotator", "LabelSet").objects
            label_ids, scheme = label_sets.get(pk=old).label_ids, sorted(scheme, key=lambda row: row[0])
            new = label_sets.create(project=self.project, label_ids=label_ids, scheme=scheme).pk if scheme else old
            self.sets[old, has_relations, has_attributes] = new
        return self.sets[old, has_relations, has_attributes]

    def mark(self, marks: dict[int, set[str]]) -> None:
        model = self.apps.get_model("annotator", "Passage")
        passages = list(model.objects.filter(pk__in=[pk for pk, own in marks.items() if own]).only("marks"))
        for passage in passages:
            passage.marks = f" {' '.join(sorted(marks[passage.pk].union(passage.marks.split())))} "
        model.objects.bulk_update(passages, ["marks"])

    def finish(self) -> None:
        """People may now be in conflict. A change that looks abandoned has a worker settle their passages anew."""
        self.project.labels_stamp = uuid.uuid4().hex
        self.project.save(update_fields=["labels_stamp"])
        keys = [str(one.pk) for one in (*self.types.values(), *self.attributes.values())]
        if keys and self.revisions.filter(passage__opinions__gt=1).exists():
            self.apps.get_model("annotator", "ChangeSet").objects.create(
                project=self.project,
                kind="label",
                details={"disputable": keys},
                complete=True,
                lagging=True,
                heartbeat=timezone.now() - timedelta(hours=1),
            )


def declare(apps: Any, _: Any) -> None:
    revisions = apps.get_model("annotator", "Revision").objects.filter(
        content__has_any_keys=["relations", "attributes"]
    )
    projects = set(revisions.values_list("annotator__project", flat=True).distinct())
    for project in apps.get_model("annotator", "Project").objects.filter(pk__in=projects):
        conversion = Conversion(apps, project, revisions.filter(annotator__project=project))
        conversion.declare()
        conversion.convert()
        conversion.finish()


class Migration(migrations.Migration):
    dependencies = [("annotator", "0023_document_revisions")]

    operations = [migrations.RunPython(declare)]
