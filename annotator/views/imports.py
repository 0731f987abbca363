"""Importing, with a preview."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.api.imports import ImportSerializer
from annotator.models import Job, Project
from annotator.models.projects import MANAGER
from annotator.queries.access import project_or_404, user_of
from annotator.queries.overview import served_queues
from annotator.services.imports import start_import
from annotator.services.previews import MOST_RECORDS, MOST_SECONDS, preview_import
from annotator.services.uploads import Files
from annotator.shapes.corpus import Preview, PreviewQuestion
from annotator.shapes.records import RecordJson
from annotator.shapes.requests import ImportSettings
from annotator.store.vocabulary import vocabulary_of
from annotator.views.forms import checked, errors_shown, form_data
from models_ml.errors import BynameError
from models_ml.formats.catalogue import READERS

Pieces = list[tuple[str, str | None]]


class _Answer(NamedTuple):
    value: str
    meaning: str
    is_chosen: bool
    records: list[Pieces]


class _LabelRow(NamedTuple):
    name: str
    spans: int
    chosen: str | None
    is_new: bool
    others: list[str]  # new labels of the files that it can become


def _answers(request: HttpRequest) -> dict[str, str]:
    """To the preview's questions, by option."""
    given = {field.name: request.POST.get(f"answer_{field.name}") for field in fields(ImportSettings)}
    return {option: value for option, value in given.items() if value}


def _import_options(request: HttpRequest, answers: Mapping[str, str]) -> tuple[Files, ImportSettings]:
    data = form_data(request)
    data["label_map"] = json.dumps(dict(zip(data.getlist("label_from"), data.getlist("label_to"), strict=False)))
    data["text"] = request.POST.get("text", "").replace("\r\n", "\n")  # a browser sends every line break so
    if request.FILES and request.POST.get("text", "").strip():
        raise BynameError(_("There are both files and pasted text. Import one first, and then the other."))
    data["answers"] = json.dumps(answers)
    files, settings = checked(ImportSerializer, data)
    return files, settings


def imports(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    if request.method == "POST":
        with errors_shown(request):
            files, settings = _import_options(request, _answers(request))
            start_import(project=project, author=user_of(request), files=files, settings=settings)
        return redirect("import", pk)
    context = {"project": project, "jobs": project.jobs.filter(kind=Job.Kind.IMPORT)[:5], "served": served_queues()}
    context |= {"formats": READERS, "annotators": project.annotators.exclude(name="").order_by("name")[:200]}
    return render(request, "annotator/import.html", context)


@require_POST
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    if not request.FILES and not request.POST.get("text", "").strip():
        return HttpResponse()
    try:
        found, options, questions = _previewed(request, project)
    except BynameError as error:
        return render(request, "annotator/_preview.html", {"error": error})
    known = {name.casefold(): name for name in project.labels.values_list("name", flat=True)}
    answers = _answers(request)
    context = {
        "preview": found,
        "options": options,
        "budget": {"records": MOST_RECORDS, "seconds": MOST_SECONDS},
        "titles": [_(READERS[name].title) for name in found["formats"]],
        "records": [list(_pieces(record)) for record in found["records"]],
        "questions": [(one, _shown_answers(one, answers.get(one["option"]))) for one in questions],
        "tag_columns": zip((_("Tags"), _("Inner tags")), [*request.POST.getlist("tag_columns"), "", ""], strict=False),
        "posted": request.POST,
        "mapping": _mapping(found["labels"], options.label_map, known),
        "known": known.values(),
        "structure": _structure(project, found),
    }
    return render(request, "annotator/_preview.html", context)


def _previewed(request: HttpRequest, project: Project) -> tuple[Preview, ImportSettings, list[PreviewQuestion]]:
    """An answered question is no longer asked, so it is first read without the answers, to keep them on the page."""
    given = _answers(request)
    taken: dict[str, str] = {}
    questions: dict[str, PreviewQuestion] = {}
    while True:
        files, options = _import_options(request, taken)
        found = preview_import(project=project, files=files, settings=options)
        asked = {one["option"]: one for one in found["questions"] if one["option"] not in questions}
        questions |= asked
        answered = {option: given[option] for option, one in asked.items() if given.get(option) in one["answers"]}
        if not answered:
            return found, options, list(questions.values())
        taken |= answered


def _shown_answers(question: PreviewQuestion, chosen: str | None) -> list[_Answer]:
    return [
        _Answer(value, meaning, value == chosen, [list(_pieces(record)) for record in question["readings"][value]])
        for value, meaning in question["answers"].items()
    ]


def _mapping(labels: Mapping[str, int], given: Mapping[str, str | None], known: Mapping[str, str]) -> list[_LabelRow]:
    """`known` are the project's labels, by their names in any case. A choice that is no longer on offer lapses."""
    new = [name for name in labels if name.casefold() not in known]
    on_offer = {"", *new, *known.values()}
    rows = []
    for name, count in labels.items():
        chosen = given[name] if given.get(name) in on_offer else known.get(name.casefold(), name)
        rows.append(_LabelRow(name, count, chosen, name in new, [other for other in new if other != name]))
    return rows


def _structure(project: Project, preview: Preview) -> list[tuple[str, str, int, bool]]:
    """Each relation type and attribute, with its kind, its count and whether the project has it."""
    declared = vocabulary_of(project).declared
    types = [(name, "relation", count, name in declared.relation_ids) for name, count in preview["relations"].items()]
    attributes = preview["attributes"].items()
    return types + [(name, "attribute", count, name in declared.attribute_ids) for name, count in attributes]


def _pieces(record: RecordJson) -> Iterator[tuple[str, str | None]]:
    """The text cut at its outermost spans, each piece with its label and those of the spans that start inside it."""
    text, spans = record["text"], sorted(record["spans"], key=lambda span: (span["start"], -span["end"]))
    done = 0
    for span in spans:
        if span["start"] >= done:
            inside = (other["label"] for other in spans if span["start"] <= other["start"] < span["end"])
            yield text[done : span["start"]], None
            yield text[span["start"] : (done := span["end"])], " + ".join(dict.fromkeys(filter(None, inside)))
    yield text[done:], None
