"""What a project's added suggesters offer, and how far they are trusted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from django.core.files.storage import default_storage
from django.utils.translation import gettext_noop

from annotator.models import Passage, Project, Suggestion
from annotator.models.suggesters import Suggester
from annotator.store import suggestions
from annotator.store.passages import PassageState
from annotator.store.roster import Listed, Roster, roster_of
from annotator.store.suggestions import Suggested
from annotator.store.vocabulary import Vocabulary, vocabulary_now
from models_ml.content import Content
from models_ml.records import Span
from models_ml.suggesters.combining import combine
from models_ml.suggesters.matchers import Matcher
from models_ml.suggesters.trust import MODEL, Trust

MODELS_NAME = gettext_noop("Model")  # a span names its suggesters in English, since programs read it
_PAGE = 2000  # passages


class OfferReader:
    """Turns stored rows into each source's offers, with the key of the label that each span has now."""

    def __init__(self, suggesters: Iterable[Listed], vocabulary: Vocabulary) -> None:
        self._suggesters = {listed.edition: listed for listed in suggesters}
        self._present_keys = {key: vocabulary.keys[name] for key, name in vocabulary.names.items()}
        self._keys = {
            edition: {str(listed.label_ids[name]): key for name, key in listed.present_keys(vocabulary).items()}
            for edition, listed in self._suggesters.items()
        }

    def added(self, document: int, stored: Iterable[Suggested]) -> dict[str, list[Span]]:
        """Of those that have read the passage, which is in that document and has those rows."""
        offers: dict[str, list[Span]] = {
            listed.source: [] for listed in self._suggesters.values() if document <= listed.read_up_to
        }
        for row in stored:
            if row.edition in self._suggesters and (row.content.spans or row.content.coverage):
                own = offers.setdefault(self._suggesters[row.edition].source, [])
                own += row.content.named_spans(self._keys[row.edition])
        return offers

    def with_present_keys(self, content: Content) -> list[Span]:
        """The spans of a model's row, or of people's work."""
        return content.named_spans(self._present_keys)


class Combiner:
    """Gives what is shown of the model's and the added suggesters' spans."""

    def __init__(self, roster: Roster, vocabulary: Vocabulary) -> None:
        self._reader, self._trust, self._labels = (
            OfferReader(roster.enabled, vocabulary),
            roster.trust,
            vocabulary.names,
        )
        self._names = {listed.source: listed.name for listed in roster.enabled} | {MODEL: MODELS_NAME}
        self._editions = {listed.edition for listed in roster.enabled}

    def is_enabled(self, row: Suggested) -> bool:
        """Whether it is of an added suggester that is switched on."""
        return row.edition in self._editions

    def spans(self, state: PassageState, stored: Sequence[Suggested]) -> list[Span]:
        """Under their labels' names. Each has the source of the most trusted that offers it."""
        offers = self._reader.added(state.document, stored)
        if rows := [row for row in stored if row.source == Suggestion.Source.MODEL]:
            offers[MODEL] = [span for row in rows for span in self._reader.with_present_keys(row.content)]
        return [
            replace(
                span,
                label=self._labels[span.label or ""],
                source=(Suggestion.Source.MODEL if span.suggesters[0] == MODEL else Suggestion.Source.SUGGESTER).value,
                suggesters=() if span.suggesters == (MODEL,) else tuple(map(self._names.__getitem__, span.suggesters)),
            )
            for span in combine(state.text, state.range[0], offers, self._trust)
        ]


def rows_by_passage(ids: Sequence[int]) -> dict[int, list[Suggested]]:
    rows = defaultdict(list)
    for first in range(0, len(ids), _PAGE):
        for row in suggestions.of_passages(ids[first : first + _PAGE]):
            rows[row.passage].append(row)
    return rows


def foreseen(stored: Sequence[Suggested]) -> list[Suggested]:
    """The rows that hold what the model said of a passage before it could have learned it."""
    kept = [row for row in stored if row.source == Suggestion.Source.FORECAST]
    return kept or [row for row in stored if row.source == Suggestion.Source.MODEL and not row.hindsight]


def offers_for(project: Project, passage_ids: Sequence[int]) -> dict[int, dict[str, list[Span]]]:
    """For each passage, the offers of the suggesters that are switched on and have read it. Labels are keys."""
    offers: dict[int, dict[str, list[Span]]] = {pk: {} for pk in passage_ids}
    if not (enabled := roster_of(project).enabled):
        return offers
    reader = OfferReader(enabled, vocabulary_now(project.pk))
    for first in range(0, len(passage_ids), _PAGE):
        ids = passage_ids[first : first + _PAGE]
        rows = rows_by_passage(ids)
        for pk, document in Passage.objects.filter(pk__in=ids).values_list("pk", "document"):
            offers[pk] = reader.added(document, rows[pk])
    return offers


def trust_of(project: Project) -> Trust:
    """Its labels are keys. It is shared, so do not teach it."""
    return roster_of(project).trust


def matchers_of(project: Project) -> dict[str, Matcher]:
    """Of the term lists, patterns and branches that are switched on: by source, with the labels' present names."""
    matchers = {}
    for listed in (listed for listed in roster_of(project).enabled if listed.kind in Suggester.MATCHING):
        matcher, vocabulary = stored_matcher(listed.file), vocabulary_now(project.pk)
        names = {name: vocabulary.names[key] for name, key in listed.present_keys(vocabulary).items()}
        matchers[listed.source] = matcher.relabelled({name: names.get(name) for name in matcher.labels})
    return matchers


@lru_cache(maxsize=4)
def stored_matcher(file: str) -> Matcher:
    """No file's name is used twice."""
    with default_storage.open(file) as stream:
        return Matcher.from_bytes(stream.read())
