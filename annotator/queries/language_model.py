"""The installation's language model, what a project has spent on it, and the examples that it is shown."""

from collections.abc import Iterator, Mapping

from django.conf import settings
from django.utils.translation import gettext as _

from annotator.models import Project
from annotator.models.language_model import Spending
from annotator.queries.access import visible_documents, visible_passages
from annotator.queries.corpus import Reader, gold_of, sentences_of
from models_ml.content import Content
from models_ml.errors import BynameError
from models_ml.records import Span
from models_ml.suggesters.endpoint import Endpoint
from models_ml.suggesters.examples import Example

EXAMPLE_POOL = 2000  # accepted passages among which the nearest are sought


def endpoint_now() -> Endpoint:
    if not settings.LLM_URL:
        raise BynameError(_("No language model is set up. An administrator can name one in BYNAME_LLM_URL."))
    return Endpoint(settings.LLM_URL, settings.LLM_MODEL, settings.LLM_KEY, settings.LLM_TIMEOUT)


def spending_of(project: int) -> Spending:
    return Spending.objects.filter(project=project).first() or Spending()


def examples_of(project: Project, label_ids: Mapping[str, int]) -> Iterator[Example]:
    """Gold passages that are not held out, and that were reviewed for all of these labels. They have no others."""
    accepted = visible_passages().filter(project=project, accepted=True, opinions__gt=0, held_out=False)
    passages = dict(accepted.order_by("-pk").values_list("pk", "document")[:EXAMPLE_POOL])
    reader = Reader(project, label_ids)
    for document in reader.documents(visible_documents(project).filter(pk__in=set(passages.values()))):
        for (start, end), part, pieces in sentences_of(document, gold_of(document)):
            if not pieces or part.id not in passages or part.held_out:
                continue
            if label_ids.keys().isdisjoint(reader.missing_from(pieces[0].content.coverage[0].labels)):
                spans = reader.spans(Content.join([piece.content for piece in pieces]))
                own = [Span(one.start - start, one.end - start, one.label) for one in spans if one.label in label_ids]
                yield Example(document.text[start:end], own)
