"""What a model version says of a project's passages and documents, read a page at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from annotator.models import Document, ModelVersion, Passage, Project
from annotator.queries.corpus import Reader, gold_of
from annotator.queries.definitions import definitions_of
from annotator.queries.document_records import DocumentRelater
from annotator.queries.model_names import ModelNames
from annotator.queries.register_records import EntityNamer
from annotator.services.versions import Scored
from annotator.store.corpus import Part, StoredDocument
from annotator.store.document_links import Link
from models_ml import corpus
from models_ml.active.strategies import Choice
from models_ml.content import Content
from models_ml.corpus import Place, prepare
from models_ml.neural.learning import predict_for
from models_ml.neural.tagger import Tagger
from models_ml.predictions import Prediction
from models_ml.records import Span

PAGE_CHARACTERS = 60_000  # of documents between two reports, so that a cancelled job stops soon
PLACES = 400
DOCUMENTS = 500  # in one query


class Predicted(NamedTuple):
    part: Part
    words: list[str]
    found: Prediction
    on_gold: Prediction | None  # the relations and attributes of its accepted spans, if it has any

    def scored(self, choice: Choice | None = None) -> Scored:
        revisit = _content_of(self.on_gold) if self.on_gold else None
        return Scored(self.part.id, self.part.range, _content_of(self.found), choice, revisit)


def _content_of(found: Prediction) -> Content:
    return Content(tuple(found.spans), relations=tuple(found.relations))


class Predictor:
    """As it goes, it gathers the relations of whole documents, which `take_links` gives."""

    def __init__(self, project: Project, version: ModelVersion, tagger: Tagger, strategy: str = "random") -> None:
        self._project, self._tagger, self._strategy = project, tagger, strategy
        self._reader = Reader(project, version.label_ids)
        keys = ModelNames(version).type_keys
        learned = (kind.name for kind in tagger.scheme.relation_types if kind.of_document)
        self._type_keys = {name: keys[name] for name in learned if name in keys}
        self._namer = EntityNamer(project) if self._type_keys else None
        self._relater = DocumentRelater(self._reader, self._namer)
        self._links: dict[int, list[Link]] = {}
        self._related: set[int] = set()

    @property
    def document_types(self) -> list[str]:
        """The keys of those that the model has learned."""
        return list(self._type_keys.values())

    def take_links(self) -> dict[int, list[Link]]:
        """By document, since it was last asked."""
        links, self._links = self._links, {}
        return links

    def passages(self, ids: Collection[int]) -> Iterator[Predicted]:
        wanted = set(ids)
        for page, prepared in self._pages(set(Passage.objects.filter(pk__in=ids).values_list("document", flat=True))):
            places = [(at, n) for at, one in enumerate(page) for n, part in enumerate(one.parts) if part.id in wanted]
            spans: dict[int, dict[int, list[Span]]] = defaultdict(dict)
            for first in range(0, len(places), PLACES):
                chunk = places[first : first + PLACES]
                on_gold = self._on_gold(prepared, chunk)
                guesses = predict_for(self._strategy, self._tagger, prepared, chunk)
                for (at, n), found in zip(chunk, guesses, strict=True):
                    spans[at][n], words = found.spans, prepared[at].words(prepared[at].passages[n])
                    yield Predicted(page[at].parts[n], words, found, on_gold.get((at, n)))
            self._relate(page, prepared, spans)

    def documents(self, ids: Collection[int]) -> Iterator[None]:
        """Relates those that `passages` has not, by their accepted spans alone. It yields after each page."""
        for page, prepared in self._pages(set(ids) - self._related):
            self._relate(page, prepared, {})
            yield

    def _pages(self, ids: Collection[int]) -> Iterator[tuple[list[StoredDocument], list[corpus.Document]]]:
        documents, reader = sorted(ids), self._reader
        for start in range(0, len(documents), DOCUMENTS):
            some = Document.objects.filter(pk__in=documents[start : start + DOCUMENTS])
            for page in reader.pages(some, PAGE_CHARACTERS):
                # People's pairs reach only these predictions. Training and held-out scores see the rules' alone.
                definitions = definitions_of(self._project, {document.id: document.text for document in page})
                prepared = [
                    prepare(
                        reader.record(document, gold_of(document)),
                        self._tagger.settings.wide,
                        definitions[document.id],
                        [part.range for part in document.parts],
                    )
                    for document in page
                ]
                yield page, prepared

    def _on_gold(self, prepared: Sequence[corpus.Document], places: Sequence[Place]) -> dict[Place, Prediction]:
        """For passages that were accepted before a relation type or an attribute existed."""
        if not self._tagger.scheme or not (accepted := [(at, n) for at, n in places if prepared[at].passages[n].gold]):
            return {}
        return dict(zip(accepted, self._tagger.predict(prepared, accepted, given=True), strict=True))

    def _relate(
        self,
        page: Sequence[StoredDocument],
        prepared: Sequence[corpus.Document],
        guessed: Mapping[int, Mapping[int, Sequence[Span]]],
    ) -> None:
        """`guessed` has spans by the places of a document and a passage. Accepted spans come before those."""
        if self._namer is None:
            return
        self._namer.turn_to([document.id for document in page])
        for at, (stored, document) in enumerate(zip(page, prepared, strict=True)):
            guesses = guessed.get(at, {})
            if not self._can_relate(stored, document, guesses):
                continue
            own = (guesses.get(n, ()) if one.gold is None else one.gold for n, one in enumerate(document.passages))
            spans = self._relater.named(stored, (span for spans in own for span in spans), document.pairs)
            relations = self._tagger.document_relations(document, spans)
            self._links[stored.id] = self._relater.links(stored.text, spans, relations, self._type_keys)
            self._related.add(stored.id)

    def _can_relate(self, stored: StoredDocument, document: corpus.Document, guessed: Collection[int]) -> bool:
        """A few sampled passages say too little of a document that nobody has begun."""
        if self._project.blind_holdout and stored.parts[0].held_out:
            return False
        is_begun = any(passage.gold is not None for passage in document.passages)
        return is_begun or all(n in guessed or part.held_out for n, part in enumerate(stored.parts))
