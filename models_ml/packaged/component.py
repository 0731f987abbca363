"""A packaged model in a spaCy pipeline. spaCy imports this through the wheel's entry point."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, minibatch

from models_ml.packaged.api import Record, load, to_json
from models_ml.packaged.installed import only_package

PACKAGE = __name__.partition(".")[0]
SHARED_NAME = "byname"


class Component:
    """Sets `doc.ents`, and under its name in the pipeline, `doc.spans[name]` and the whole record in `doc._.byname`."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        from models_ml.entities.corpus import with_entities  # not whenever spaCy starts

        for batch in minibatch(docs, batch_size):
            for doc, record in zip(batch, load().tag([doc.text for doc in batch]), strict=True):
                self._annotate(doc, with_entities([record])[0])  # alone, or its ids would depend on the batch
                yield doc

    def _annotate(self, doc: Doc, record: Record) -> None:
        spans: list[Span] = []
        for span in record.spans or ():
            ids: dict[str, Any] = {"kb_id": span.concept or "", "span_id": span.entity or ""}
            # spaCy's tokens may be coarser than the model's.
            if tokens := doc.char_span(span.start, span.end, span.label or "", alignment_mode="expand", **ids):
                spans.append(tokens)
        doc.spans[self.name] = spans
        # As with spaCy's own recogniser, what earlier components found stays.
        free = [span for span in spans if not any(token.ent_type for token in span)]
        doc.ents = (*doc.ents, *filter_spans(free))
        doc._.byname = {**doc._.byname, self.name: to_json(record)}


@Language.factory(PACKAGE, assigns=["doc.ents", "doc.spans"])
def make_component(nlp: Language, name: str) -> Component:
    return Component(name)


def _only_component(nlp: Language, name: str) -> Component:
    only_package()
    return Component(name)


if not Language.has_factory(SHARED_NAME):
    Language.factory(SHARED_NAME, assigns=["doc.ents", "doc.spans"], func=_only_component)
    Doc.set_extension(SHARED_NAME, default={}, force=True)
