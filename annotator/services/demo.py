"""A sample project of invented, model-labelled news, so that everything can be tried at once."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction

from annotator.models import Membership, Project
from annotator.models.projects import Declaration
from annotator.services.demo_guidelines import add_guidelines
from annotator.services.demo_news import LABELS, SCHEME, demo_records
from annotator.services.imports import run_import, start_import
from annotator.services.jobs import Attempt
from annotator.services.projects import create_project
from annotator.services.scheme import add_declaration
from annotator.shapes.requests import ImportSettings
from annotator.shapes.scheme import DeclarationFields
from models_ml.formats.dialects.jsonl import line_of
from models_ml.formats.fields import to_json


def add_demo() -> None:
    """Only once: a demo that was deleted stays deleted."""
    marker = settings.DATA_DIR / "demo-added"
    if marker.exists():
        return
    content = "".join(line_of(to_json(record)) for record in demo_records()).encode()
    with transaction.atomic():
        project = create_project(
            owner=None, settings={"name": "Demo: invented news", "holdout": 0.2}, labels=LABELS, is_demo=True
        )
        Membership.objects.bulk_create(Membership(project=project, user=user) for user in User.objects.all())
        _declare(project)
        news = ContentFile(content, "news.jsonl")
        job = start_import(project=project, author=None, files=[news], settings=ImportSettings(encoding="utf-8"))
        if attempt := Attempt.claim(job.pk):  # here and now, so that it is there on the first page
            run_import(attempt)
            add_guidelines(project)
    marker.touch()


def _declare(project: Project) -> None:
    """The type of whole documents comes last, so that the digits that are left go to what a passage needs."""
    ids = dict(project.labels.values_list("name", "pk"))

    def add_types(of_document: bool) -> None:
        for kind in (kind for kind in SCHEME.relation_types if kind.of_document == of_document):
            heads, tails = ([ids[label] for label in labels] for labels in (kind.heads, kind.tails))
            fields = DeclarationFields(kind.name, of_document=of_document, heads=heads, tails=tails)
            add_declaration(project, None, Declaration.Kind.RELATION, fields)

    add_types(of_document=False)
    for attribute in SCHEME.attributes:
        labels = [ids[label] for label in attribute.labels]
        fields = DeclarationFields(attribute.name, labels=labels, choices=attribute.choices, default=attribute.default)
        add_declaration(project, None, Declaration.Kind.ATTRIBUTE, fields)
    add_types(of_document=True)
