"""Suggesting a span's label wherever its words recur in its document."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotator.models import Annotator, Suggestion
from annotator.queries.search import Search
from annotator.shapes.requests import SearchTerms
from annotator.shapes.review import Repeats
from annotator.store import passages, suggestions
from annotator.store.locks import writing_a_batch
from annotator.store.passages import PassageState
from annotator.store.suggestions import NewSuggestion
from models_ml.content import Content
from models_ml.errors import BynameError
from models_ml.records import Span, check_range, contains


def suggest_repeats(state: PassageState, annotator: Annotator, span: Span, label_id: int | None = None) -> Repeats:
    """In the document's other open passages, and to this annotator alone.

    Letter case counts here: the Bank is not every bank.
    """
    assert state.surroundings
    project, label = annotator.project, span.label or ""
    key = state.vocabulary.key_for(label, {label: label_id} if label_id else {})
    if key is None or not contains(state.range, check_range(gettext_noop("span"), *span.range, state.range[1])):
        raise BynameError(_("A repeat needs a span inside the passage, and one of the project's labels."))
    name, repeats = state.text_at(span.range), Repeats(suggestions=0, passages=[])
    if not name.strip():
        return repeats
    terms = SearchTerms(name, whole=True, match_case=True, document=str(state.surroundings.document_key))
    search = Search(annotator, terms)
    others = search.candidates().filter(open=True).exclude(pk=state.id).order_by("pk").values_list("pk", flat=True)
    for batch in passages.batches(list(others)):
        with writing_a_batch(project.pk):
            new = []
            for other in passages.read(project.pk, batch):
                if places := [hit.range for hit in search.hits_in(other)]:
                    content = suggestions.packed(Content.of(Span(*place, key) for place in places))
                    source = Suggestion.Source.PROPAGATION.value
                    new.append(NewSuggestion(other.id, source, content, annotator_id=annotator.pk))
                    repeats["suggestions"] += len(places)
                    repeats["passages"].append(other.id)
            suggestions.add(new)
    return repeats
